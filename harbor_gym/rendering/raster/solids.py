"""Depth-buffered triangles at four samples a pixel, drawn a band of rows at a time so as to stay in the cache."""

import math
from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import (
    HALF,
    LANES,
    ONE,
    ZERO,
    Vector4,
    at_least,
    at_most,
    channels,
    f4,
    mixed,
    packed,
    unit_range,
)
from harbor_gym.rendering.raster.lighting import GHOST, SHADOW, Queue
from harbor_gym.rendering.raster.triangles import Corner, along, edge, gradient

SAMPLES, BAND_ROWS = 4, 16
_ROTATED_GRID = ((0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875))  # smooths edges of every slope
_SHADOW_NEARNESS, _FARTHEST = f4(1e-20), f4(1e-12)  # a shadow is behind everything, yet not empty
_OVERLAP_PX = 0.004  # so that rounding opens no cracks between triangles

Plane = tuple[float, float, float]
"""A value at the picture's origin, and its change per column and per row."""


class Layer(NamedTuple):
    """Each row holds the samples of one row of pixels, pixel after pixel."""

    nearness: np.ndarray
    colours: np.ndarray
    reach: np.ndarray  # for each row, the first pixel drawn and the one past the last
    sample_x: np.ndarray
    sample_y: np.ndarray  # from the top of the row
    samples: int


def new_layer(width: int, height: int, samples: int) -> Layer:
    padded = width + LANES
    offsets = np.tile(np.array(_ROTATED_GRID if samples == SAMPLES else [(0.5, 0.5)], np.float32), (padded, 1))
    shape, columns = (height, samples * padded), np.arange(padded, dtype=np.float32).repeat(samples)
    buffers = np.zeros(shape, np.float32), np.zeros(shape, np.int32), np.zeros((height, 2), np.int64)
    return Layer(*buffers, columns + offsets[:, 0], offsets[:, 1].copy(), samples)


@inlined
def _corner(values: np.ndarray) -> Corner:
    return values[0], values[1], values[2], values[3], 0.0


@inlined
def _inwards(start: Corner, end: Corner, opposite: Corner) -> Plane:
    """Roughly the distance in pixels from one side, towards the corner opposite."""
    x, y = start[1] - end[1], end[0] - start[0]
    scale = math.copysign(1.0 / (abs(x) + abs(y)), x * (opposite[0] - start[0]) + y * (opposite[1] - start[1]))
    return _OVERLAP_PX - scale * (x * start[0] + y * start[1]), scale * x, scale * y


@inlined
def _plane(a: Corner, b: Corner, c: Corner, value: int) -> Plane:
    per_column, per_row = gradient(a, b, c, value)
    return a[value] - per_column * a[0] - per_row * a[1], per_column, per_row


@inlined
def _from_pixel(plane: Plane, column: int, row: int) -> Vector4:
    """Close to its own origin, float32 is precise enough."""
    return f4(plane[0] + column * plane[1] + row * plane[2]), f4(plane[1]), f4(plane[2])


@inlined
def _at(plane: Vector4, x: np.float32, y: np.float32) -> np.float32:
    return plane[0] + x * plane[1] + y * plane[2]


@inlined
def _inside(sides: tuple[Vector4, Vector4, Vector4], x: np.float32, y: np.float32) -> np.bool_:
    return at_most(at_most(_at(sides[0], x, y), _at(sides[1], x, y)), _at(sides[2], x, y)) > ZERO


@inlined
def _put(nearness: np.ndarray, colours: np.ndarray, i: int, here: np.float32, colour: np.int32) -> None:
    # Blended by a mask: given a choice, LLVM would use masked stores, which are very slow on some processors.
    old, old_colour = nearness[i], colours[i]
    colours[i] = old_colour ^ (old_colour ^ colour) & -np.int32(here > old)
    nearness[i] = at_least(here, old)


@inlined
def _lit(colour: Vector4, light: np.float32) -> np.int32:
    return packed(mixed((ZERO, ZERO, ZERO), colour, unit_range(light)))


@subroutine
def _fill(layer: Layer, from_row: int, width: int, corners: np.ndarray, details: np.ndarray) -> None:
    a, b, c, manner = _corner(corners[0]), _corner(corners[1]), _corner(corners[2]), details[3]
    long, upper, lower = edge(a, c), edge(a, b), edge(b, c)
    lefts, rights = ((long, long), (upper, lower)) if along(long, lower[1]) < b[0] else ((upper, lower), (long, long))
    leftmost, rightmost = f4(max(min(a[0], b[0], c[0]), 0.0)), f4(min(max(a[0], b[0], c[0]), width - 0.5))
    planes = _inwards(a, b, c), _inwards(b, c, a), _inwards(c, a, b), _plane(a, b, c, 2), _plane(a, b, c, 3)
    colour, xs, ys = channels(details[2]), layer.sample_x, layer.sample_y
    is_plain, plain = manner != GHOST and a[3] == b[3] == c[3], _lit(colour, f4(a[3]))
    drawn_to = HALF if manner == GHOST else ONE  # a ghost takes half of each pixel's samples
    for row in range(max(details[0], from_row), min(details[1], from_row + len(layer.reach))):
        left, right, top = leftmost, rightmost, f4(row)
        for k in range(2):
            left = at_least(along(lefts[k], top + f4(lefts[k][2] < 0)), left)
            right = at_most(along(rights[k], top + f4(rights[k][2] > 0)), right)
        if left > right:
            continue
        first, stop, reach = int(left), int(right) + 1, layer.reach[row - from_row]
        reach[0], reach[1] = min(reach[0], first), max(reach[1], stop + LANES // layer.samples)
        start, count = np.uint32(first * layer.samples), ((stop - first) * layer.samples + LANES - 1) & -LANES
        nearness, colours = layer.nearness[row - from_row][start:], layer.colours[row - from_row][start:]
        sides = (
            _from_pixel(planes[0], first, row),
            _from_pixel(planes[1], first, row),
            _from_pixel(planes[2], first, row),
        )
        near, light = _from_pixel(planes[3], first, row), _from_pixel(planes[4], first, row)
        if manner == SHADOW:
            for i in range(count):
                nearness[i] += _SHADOW_NEARNESS * f4(np.int32(_inside(sides, xs[i], ys[i])))
        elif is_plain:
            for i in range(count):
                here = _at(near, xs[i], ys[i])
                _put(nearness, colours, i, here if _inside(sides, xs[i], ys[i]) else ZERO, plain)
        else:
            for i in range(count):
                here, drawn = _at(near, xs[i], ys[i]), _inside(sides, xs[i], ys[i]) & (ys[i] < drawn_to)
                _put(nearness, colours, i, here if drawn else ZERO, _lit(colour, _at(light, xs[i], ys[i])))


@subroutine
def _fill_band(layer: Layer, from_row: int, width: int, queue: Queue) -> None:
    for row in range(len(layer.reach)):
        start, stop = layer.reach[row, 0] * layer.samples, layer.reach[row, 1] * layer.samples
        nearness, colours = layer.nearness[row][start:stop], layer.colours[row][start:stop]
        for i in range(len(nearness)):
            nearness[i], colours[i] = ZERO, 0
        layer.reach[row, 0], layer.reach[row, 1] = width, 0
    for k in range(queue.filled[0]):
        if (queue.details[k, 0] < from_row + len(layer.reach)) & (queue.details[k, 1] > from_row):
            _fill(layer, from_row, width, queue.corners[k], queue.details[k])


@subroutine
def _blend_samples(nearness: np.ndarray, colours: np.ndarray, water: np.ndarray, pixels: np.ndarray) -> None:
    for i in range(len(pixels)):
        # Red and blue are summed side by side in one integer.
        pixel, red_blue, green = pixels[i], 0, 0
        shaded = pixel - (pixel >> 2 & 0x3F3F3F)
        for sample in range(SAMPLES):
            near, colour = nearness[SAMPLES * i + sample], colours[SAMPLES * i + sample]
            seen = shaded if (near > ZERO) & (near < _FARTHEST) else colour if near > water[i] else pixel
            red_blue, green = red_blue + (seen & 0xFF00FF), green + (seen & 0xFF00)
        pixels[i] = red_blue >> 2 & 0xFF00FF | green >> 2 & 0xFF00


@kernel
def draw_solids(queue: Queue, band: Layer, water_nearness: np.ndarray, image: np.ndarray) -> None:
    """Lay what is above water, and shadows, over `image`."""
    for from_row in range(0, len(image), len(band.reach)):
        _fill_band(band, from_row, image.shape[1], queue)
        for row in range(min(len(band.reach), len(image) - from_row)):
            first, stop = band.reach[row, 0], band.reach[row, 1]
            water, pixels = water_nearness[from_row + row][first:stop], image[from_row + row][first:stop]
            _blend_samples(band.nearness[row][SAMPLES * first :], band.colours[row][SAMPLES * first :], water, pixels)


@kernel
def draw_reflections(queue: Queue, mirror: Layer, width: int) -> None:
    """`mirror` is as high as the picture, and is left 0 where nothing is reflected."""
    _fill_band(mirror, 0, width, queue)

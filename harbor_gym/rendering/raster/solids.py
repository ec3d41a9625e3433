"""Depth-buffered triangles at four samples a pixel, drawn a band of rows at a time so as to stay in the cache."""

from typing import NamedTuple

import numpy as np

from harbor_gym.physics.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import HALF, LANES, ONE, ZERO, at_least, at_most, channels, f4, packed, unit_range
from harbor_gym.rendering.raster.lighting import GHOST, SHADOW, Queue
from harbor_gym.rendering.raster.triangles import Corner, edge, gradient, index_from, span

SAMPLES, BAND_ROWS = 4, 12
_ROTATED_GRID = ((0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875))  # smooths edges of every slope
_SHADOW_NEARNESS, _FARTHEST = f4(1e-20), f4(1e-12)  # a shadow is behind everything, yet not empty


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


@subroutine
def _fill(layer: Layer, from_row: int, width: int, corners: np.ndarray, details: np.ndarray) -> None:
    a, b, c, colour, manner = _corner(corners[0]), _corner(corners[1]), _corner(corners[2]), details[2], details[3]
    long, upper, lower, top, bottom = edge(a, c), edge(a, b), edge(b, c), f4(a[1]), f4(c[1])
    (near_x, near_y), (light_x, light_y) = gradient(a, b, c, 2), gradient(a, b, c, 3)
    red, green, blue = channels(colour)
    drawn_to = HALF if manner == GHOST else ONE  # a ghost takes half of each pixel's samples
    for row in range(max(details[0], from_row), min(details[1], from_row + len(layer.reach))):
        above, below = at_least(f4(row), top), at_most(f4(row + 1), bottom)
        entering, leaving = span(long, upper, lower, above), span(long, upper, lower, below)
        left, right = at_most(entering[0], leaving[0]), at_least(entering[1], leaving[1])
        if above <= lower[1] <= below:
            left, right = at_most(left, lower[0]), at_least(right, lower[0])
        first, stop = index_from(left - 1, width), index_from(right, width)
        if first >= stop:
            continue
        reach = layer.reach[row - from_row]
        reach[0], reach[1] = min(reach[0], first), max(reach[1], stop)
        start, count = first * layer.samples, ((stop - first) * layer.samples + LANES - 1) & -LANES
        nearness, colours = layer.nearness[row - from_row][start:], layer.colours[row - from_row][start:]
        xs, ys, across, down = layer.sample_x[start:], layer.sample_y[start:], first - a[0], row - a[1]
        near, light = f4(a[2] + across * near_x + down * near_y), f4(a[3] + across * light_x + down * light_y)
        if manner == SHADOW:
            for i in range(count):
                x, y, old = xs[i], ys[i] + f4(row), nearness[i]
                begins, ends = span(long, upper, lower, y)
                inside = (x >= begins) & (x < ends) & (y >= top) & (y < bottom)
                nearness[i] = old + _SHADOW_NEARNESS * f4(np.int32(inside))
            continue
        for i in range(count):
            x, y, old, old_colour = xs[i], ys[i] + f4(row), nearness[i], colours[i]
            begins, ends = span(long, upper, lower, y)
            inside = (x >= begins) & (x < ends) & (y >= top) & (y < bottom) & (ys[i] < drawn_to)
            here = near + (x - f4(first)) * f4(near_x) + ys[i] * f4(near_y) if inside else ZERO
            lit = unit_range(light + (x - f4(first)) * f4(light_x) + ys[i] * f4(light_y))
            # Blended by a mask: given a choice, LLVM would use masked stores, which are very slow on some processors.
            mask = -np.int32(here > old)
            colours[i] = old_colour ^ (old_colour ^ packed((red * lit, green * lit, blue * lit))) & mask
            nearness[i] = at_least(here, old)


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

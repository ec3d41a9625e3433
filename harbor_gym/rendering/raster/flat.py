"""Flat shapes laid over a picture."""

import math
from typing import Any

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import (
    HALF,
    ONE,
    Lens,
    channels,
    f4,
    mixed,
    packed,
    to_camera,
    to_screen,
    unit_range,
)


@inlined
def _crossing(corners: Any, y: float, width: int) -> tuple[np.float32, np.float32]:
    """Where a convex polygon begins and ends at one height. If it is not there, it ends before it begins."""
    left, right = float(width), 0.0
    x1, y1 = corners[len(corners) - 1][0], corners[len(corners) - 1][1]
    for k in range(len(corners)):
        x0, y0, x1, y1 = x1, y1, corners[k][0], corners[k][1]
        if (y0 <= y) != (y1 <= y):
            x = x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            left, right = min(left, x), max(right, x)
    return f4(min(max(left, 0.0), width)), f4(min(max(right, 0.0), width))


@inlined
def _covered(span: tuple[np.float32, np.float32], x: np.float32) -> np.float32:
    return unit_range(unit_range(span[1] - x) + unit_range(x + ONE - span[0]) - ONE)


@subroutine
def _fill(image: np.ndarray, corners: Any, colour: int, opacity: float) -> None:
    (height, width), ink, strength = image.shape, channels(colour), HALF * HALF * f4(opacity)
    top, bottom = float(height), 0.0
    for k in range(len(corners)):
        top, bottom = min(top, corners[k][1]), max(bottom, corners[k][1])
    for row in range(int(max(top, 0.0)), math.ceil(min(bottom, height))):
        a, b = _crossing(corners, row + 0.125, width), _crossing(corners, row + 0.375, width)
        c, d = _crossing(corners, row + 0.625, width), _crossing(corners, row + 0.875, width)
        first = int(min(a[0], b[0], c[0], d[0]))
        pixels = image[row][first : math.ceil(max(a[1], b[1], c[1], d[1], f4(0)))]
        for i in range(len(pixels)):
            x = f4(np.int32(first + i))
            cover = _covered(a, x) + _covered(b, x) + _covered(c, x) + _covered(d, x)
            pixels[i] = packed(mixed(channels(pixels[i]), ink, strength * cover))


@kernel
def fill_polygon(image: np.ndarray, corners: np.ndarray, colour: int, opacity: float) -> None:
    """A convex polygon of (column, row) corners, with smooth edges."""
    _fill(image, corners, colour, opacity)


@kernel
def draw_lines(image: np.ndarray, ends: np.ndarray, colour: int, width: float, opacity: float) -> None:
    """`ends` has two (column, row) for each line."""
    for k in range(len(ends)):
        x0, y0, x1, y1 = ends[k, 0, 0], ends[k, 0, 1], ends[k, 1, 0], ends[k, 1, 1]
        length = math.hypot(x1 - x0, y1 - y0)
        if length > 1e-6 and max(x0, x1) > -width and min(x0, x1) < image.shape[1] + width:
            x, y = 0.5 * width * (y1 - y0) / length, 0.5 * width * (x0 - x1) / length
            _fill(image, ((x0 + x, y0 + y), (x1 + x, y1 + y), (x1 - x, y1 - y), (x0 - x, y0 - y)), colour, opacity)


@kernel
def project_lines(lens: Lens, ends: np.ndarray, out: np.ndarray) -> None:
    """From the world to the picture, cut off where they pass behind the camera. One wholly behind gets no length."""
    for k in range(len(ends)):
        for end in range(2):
            x, y, depth = to_camera(lens, ends[k, end, 0], ends[k, end, 1], ends[k, end, 2])
            if depth < lens.near_m:
                far = to_camera(lens, ends[k, 1 - end, 0], ends[k, 1 - end, 1], ends[k, 1 - end, 2])
                t = (lens.near_m - depth) / (far[2] - depth)
                x, y = (x + t * (far[0] - x), y + t * (far[1] - y)) if far[2] >= lens.near_m else (0.0, 0.0)
            out[k, end, 0], out[k, end, 1] = to_screen(lens, x, y, max(depth, lens.near_m))


@kernel
def stamp(image: np.ndarray, mask: np.ndarray, left: int, top: int, colour: int, opacity: float) -> None:
    """Paint through a mask of 0 to 255, which may hang over the picture's edges."""
    ink, strength, skipped = channels(colour), f4(opacity / 255), max(-left, 0)
    for row in range(max(-top, 0), min(len(mask), len(image) - top)):
        pixels, cover = image[top + row][left + skipped :], mask[row][skipped:]
        for i in range(min(len(pixels), len(cover))):
            pixels[i] = packed(mixed(channels(pixels[i]), ink, strength * f4(cover[i])))


@kernel
def unpack(pixels: np.ndarray, rgb: np.ndarray) -> None:
    """Both are flat."""
    for i in range(len(pixels)):
        rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2] = pixels[i] >> 16, pixels[i] >> 8, pixels[i]

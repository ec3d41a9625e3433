"""A triangle in the picture: its edges, and how values vary across it."""

import math

import numpy as np

from harbor_gym.jit.compiling import inlined
from harbor_gym.rendering.raster.lens import Lens, at_least, at_most, f4, to_screen

Corner = tuple[float, float, float, float, float]
"""x, y and depth, or once projected column, row and 1 / depth; then two values to interpolate."""
Edge = tuple[np.float32, np.float32, np.float32]
"""The column and row of its top, and columns per row."""


@inlined
def projected(lens: Lens, corner: Corner) -> Corner:
    column, row = to_screen(lens, corner[0], corner[1], corner[2])
    return column, row, 1.0 / corner[2], corner[3], corner[4]


@inlined
def top_to_bottom(a: Corner, b: Corner, c: Corner) -> tuple[Corner, Corner, Corner]:
    if a[1] > b[1]:
        a, b = b, a
    if b[1] > c[1]:
        b, c = c, b
    return (b, a, c) if a[1] > b[1] else (a, b, c)


@inlined
def gradient(a: Corner, b: Corner, c: Corner, value: int) -> tuple[float, float]:
    scale = 1.0 / ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]))
    to_b, to_c = (b[value] - a[value]) * scale, (c[value] - a[value]) * scale
    return to_b * (c[1] - a[1]) - to_c * (b[1] - a[1]), to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])


@inlined
def index_from(position: float | np.float32, count: int) -> int:
    return math.ceil(min(max(np.float64(position), 0.0), count))


@inlined
def edge(top: Corner, bottom: Corner) -> Edge:
    return f4(top[0]), f4(top[1]), f4((bottom[0] - top[0]) / max(bottom[1] - top[1], 1e-9))


@inlined
def along(side: Edge, y: np.float32) -> np.float32:
    return side[0] + (y - side[1]) * side[2]


@inlined
def span(long: Edge, upper: Edge, lower: Edge, y: np.float32) -> tuple[np.float32, np.float32]:
    """Where a triangle begins and ends at one height. Two that share an edge work it out alike, and leave no gap."""
    one, other = along(long, y), along(upper, y) if y < lower[1] else along(lower, y)
    return at_most(one, other), at_least(one, other)


@inlined
def unseen(lens: Lens, a: Corner, b: Corner, c: Corner, thinnest_px: float) -> bool:
    twice_area = abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]))
    left, right = min(a[0], b[0], c[0]), max(a[0], b[0], c[0])
    return twice_area <= thinnest_px * max(right - left, c[1] - a[1]) or right < 0 or left > lens.width

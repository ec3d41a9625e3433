"""The wave surface, as a depth and two slopes at every pixel."""

import numpy as np

from harbor_gym.physics.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import (
    Lens,
    f4,
    to_camera,
)
from harbor_gym.rendering.raster.triangles import (
    Corner,
    edge,
    gradient,
    index_from,
    projected,
    span,
    top_to_bottom,
    unseen,
)


@subroutine
def _fill_water(lens: Lens, water: np.ndarray, a: Corner, b: Corner, c: Corner) -> None:
    a, b, c = top_to_bottom(a, b, c)
    top, bottom = index_from(a[1] - 0.5, lens.height), index_from(c[1] - 0.5, lens.height)
    if top >= bottom or unseen(lens, a, b, c, 1e-6):
        return
    near, north, east = gradient(a, b, c, 2), gradient(a, b, c, 3), gradient(a, b, c, 4)
    long, upper, lower = edge(a, c), edge(a, b), edge(b, c)
    for row in range(top, bottom):
        left, right = span(long, upper, lower, f4(row + 0.5))
        first, stop = index_from(left - 0.5, lens.width), index_from(right - 0.5, lens.width)
        nearness, slope_n, slope_e = water[0, row][first:stop], water[1, row][first:stop], water[2, row][first:stop]
        along = row + 0.5 - a[1]
        for i in range(len(nearness)):
            across = first + i + 0.5 - a[0]
            here = a[2] + across * near[0] + along * near[1]
            if here > nearness[i]:
                nearness[i] = here
                slope_n[i] = a[3] + across * north[0] + along * north[1]
                slope_e[i] = a[4] + across * east[0] + along * east[1]


@inlined
def _water_corner(lens: Lens, point: np.ndarray) -> Corner:
    x, y, depth = to_camera(lens, point[0], point[1], -point[2])
    return projected(lens, (x, y, max(depth, lens.near_m), point[3], point[4]))


@kernel
def draw_waves(lens: Lens, water: np.ndarray, grid: np.ndarray) -> None:
    """`grid` has north, east, height and two slopes at each point. `water` gets nearness and slopes at each pixel."""
    for row in range(len(grid) - 1):
        a, b = _water_corner(lens, grid[row, 0]), _water_corner(lens, grid[row + 1, 0])
        for column in range(1, grid.shape[1]):
            c, d = _water_corner(lens, grid[row, column]), _water_corner(lens, grid[row + 1, column])
            _fill_water(lens, water, a, b, c)
            _fill_water(lens, water, b, c, d)
            a, b = c, d

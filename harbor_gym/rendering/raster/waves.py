"""The wave surface, as a depth and two slopes at every pixel."""

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import LANES, Lens, f4, to_camera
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

CHART_CELL_PX = 8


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
        nearness, slope_n, slope_e = water[0, row][first:], water[1, row][first:], water[2, row][first:]
        across, down = first + 0.5 - a[0], row + 0.5 - a[1]
        near_0, north_0 = f4(a[2] + across * near[0] + down * near[1]), f4(a[3] + across * north[0] + down * north[1])
        east_0, count = f4(a[4] + across * east[0] + down * east[1]), f4(stop - first)
        for i in range(min((stop - first + LANES - 1) & -LANES, len(nearness))):
            x, old = f4(np.int32(i)), nearness[i]
            here = near_0 + x * f4(near[0])
            taken = f4(np.int32((here > old) & (x < count)))
            nearness[i] = old + taken * (here - old)
            slope_n[i] += taken * (north_0 + x * f4(north[0]) - slope_n[i])
            slope_e[i] += taken * (east_0 + x * f4(east[0]) - slope_e[i])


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


@kernel
def draw_waves_from_above(lens: Lens, water: np.ndarray, grid: np.ndarray) -> None:
    """Like `draw_waves`, for a grid with a point at every `CHART_CELL_PX` pixels across and down the picture."""
    for row, plane in np.ndindex(lens.height, 3):
        above, below, share = (
            grid[row // CHART_CELL_PX],
            grid[row // CHART_CELL_PX + 1],
            row % CHART_CELL_PX / CHART_CELL_PX,
        )
        right = f4(0)
        for cell in range(grid.shape[1]):
            value = above[cell, 2 + plane] + share * (below[cell, 2 + plane] - above[cell, 2 + plane])
            left, right = right, f4(value if plane else -1.0 / (lens.eye[2] + value))
            if cell > 0:
                pixels, step = water[plane, row][(cell - 1) * CHART_CELL_PX :], (right - left) / f4(CHART_CELL_PX)
                for i in range(min(CHART_CELL_PX, len(pixels))):
                    pixels[i] = left + f4(np.int32(i)) * step

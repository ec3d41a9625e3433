"""Grids of points, turned into triangles and slopes."""

import math

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel
from harbor_gym.physics.algebra import TINY, Vector, cross, dot

_HALVES = (((0, 0), (1, 0), (1, 1)), ((0, 0), (1, 1), (0, 1)))


@inlined
def _between(a: np.ndarray, b: np.ndarray) -> Vector:
    return b[0] - a[0], b[1] - a[1], b[2] - a[2]


@inlined
def _normal_at(grid: np.ndarray, row: int, column: int) -> Vector:
    """From the neighbours on either side. It is not of unit length."""
    down = _between(grid[max(row - 1, 0), column], grid[min(row + 1, len(grid) - 1), column])
    return cross(down, _between(grid[row, max(column - 1, 0)], grid[row, min(column + 1, grid.shape[1] - 1)]))


@kernel
def triangulate(grids: np.ndarray, colours: np.ndarray, smooth: bool, mesh: np.ndarray) -> int:
    """Two triangles for each cell, less those without area. Returns how many there are."""
    count = 0
    for k, row, column in np.ndindex(colours.shape):
        grid = grids[k]
        for half in _HALVES:
            a, b, c = (
                grid[row, column],
                grid[row + half[1][0], column + half[1][1]],
                grid[row + half[2][0], column + half[2][1]],
            )
            face = cross(_between(a, b), _between(a, c))
            if dot(face, face) == 0.0:
                continue
            for corner in range(3):
                at = row + half[corner][0], column + half[corner][1]
                normal, vertex = _normal_at(grid, at[0], at[1]) if smooth else face, mesh[count, corner]
                scale = 1.0 / math.sqrt(dot(normal, normal) + TINY * TINY)
                for axis in range(3):
                    vertex[axis], vertex[3 + axis] = grid[at[0], at[1], axis], normal[axis] * scale
                vertex[6] = colours[k, row, column]
            count += 1
    return count


@kernel
def find_slopes(grid: np.ndarray) -> None:
    """Each point has north, east and height, and gets the slopes towards north and east after them."""
    for row, column in np.ndindex(grid.shape[:2]):
        north, east, up = _normal_at(grid, row, column)
        grid[row, column, 3], grid[row, column, 4] = -north / up, -east / up

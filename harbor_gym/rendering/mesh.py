"""Building triangle meshes. Axes are forward, starboard and down, or north, east and down."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Mesh = NDArray[np.float32]
"""(triangles, 3, 7): each corner's place, its normal, and a colour, whose 24 bits a float32 holds exactly."""
Floats = NDArray[np.float64]

EMPTY: Mesh = np.zeros((0, 3, 7), np.float32)


def joined(*meshes: Mesh) -> Mesh:
    return np.concatenate([EMPTY, *meshes])


def points(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    result = np.empty((*np.broadcast(x, y, z).shape, 3))
    result[..., 0], result[..., 1], result[..., 2] = x, y, z
    return result


def segments(line: Floats) -> Floats:
    """Each point of a line with the next."""
    return np.concatenate([line[:-1, None], line[1:, None]], 1)


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(-1, keepdims=True)), 1e-12)


def sheet(grid: ArrayLike, colour: ArrayLike, smooth: bool = False) -> Mesh:
    """The surface through a (..., rows, columns, 3) grid of points. `colour` may differ from one cell to the next."""
    grid = np.asarray(grid, np.float64)
    cells = _cells(grid)
    if smooth:
        normals = _cells(unit(np.cross(np.gradient(grid, axis=-3), np.gradient(grid, axis=-2))))
    else:
        diagonals = cells[..., 2:3, :] - cells[..., 0:1, :], cells[..., 3:4, :] - cells[..., 1:2, :]
        normals = unit(np.cross(*diagonals))
    quads = np.empty((*cells.shape[:-1], 7), np.float32)
    quads[..., :3], quads[..., 3:6], quads[..., 6] = cells, normals, np.asarray(colour)[..., None]
    mesh = quads[..., [0, 1, 2, 0, 2, 3], :].reshape(-1, 3, 7)
    return mesh[(mesh[:, :, :3] != mesh[:, [1, 2, 0], :3]).any(2).all(1)]


def _cells(grid: Floats) -> Floats:
    return np.stack([grid[..., :-1, :-1, :], grid[..., 1:, :-1, :], grid[..., 1:, 1:, :], grid[..., :-1, 1:, :]], -2)


def both_sides(starboard: ArrayLike, colour: ArrayLike, smooth: bool = False) -> Mesh:
    grid = np.asarray(starboard)
    return sheet([grid, grid * (1, -1, 1)], colour, smooth)


def across(edge: Floats, colour: ArrayLike) -> Mesh:
    """A deck from a line of points to its mirror image."""
    return sheet([edge, edge * (1, -1, 1)], colour)


def rods(starts: ArrayLike, ends: ArrayLike, radius: ArrayLike, colour: ArrayLike, sides: int = 6) -> Mesh:
    """Open tubes between pairs of points."""
    first, last = np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends))
    axis = unit(last - first)
    side = unit(np.cross(axis, (0.83, 0.41, 0.37)))  # any direction that no rod takes
    turn = np.linspace(0, math.tau, sides + 1)[:, None]
    ring = np.reshape(radius, (-1, 1, 1)) * (
        np.cos(turn) * side[:, None] + np.sin(turn) * np.cross(axis, side)[:, None]
    )
    return sheet(np.stack([first[:, None] + ring, last[:, None] + ring], 1), colour, smooth=True)


def turned(profile: ArrayLike, colour: ArrayLike, sides: int = 10, smooth: bool = True) -> Mesh:
    """An upright solid of revolution through (radius, height) pairs, with a colour for each band or for all."""
    (radius, height), turn = np.transpose(profile)[..., None], np.linspace(0, math.tau, sides + 1)
    return sheet(points(radius * np.cos(turn), radius * np.sin(turn), -height), np.reshape(colour, (-1, 1)), smooth)


def house(
    aft: float,
    fore: float,
    half_width: float,
    levels: ArrayLike,
    colours: ArrayLike,
    rake: float = 0.0,
    nose: float = 1.0,
) -> Mesh:
    """A cabin with cut corners. `colours` has one for each band between the heights in `levels`, then the roof's."""
    heights, paints = np.asarray(levels, np.float64)[:, None], np.asarray(colours)
    rise, cut = heights - heights[0], 0.25 * min(half_width, fore - aft)
    x = np.array([aft, aft, aft + cut, fore - 2 * cut, fore - 0.4 * cut, fore]) + rake * rise * [
        *(0.25, 0.25, 0.25),
        *(-1, -1, -1),
    ]
    y = np.array([0, half_width - cut, half_width, nose * half_width, nose * (half_width - cut), 0])
    side = points(x, y * (1 - 0.15 * rake * rise / half_width), -heights)
    return joined(both_sides(side, paints[:-1, None]), across(side[-1], paints[-1]))


def placing(position: ArrayLike, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0) -> Floats:
    """The 3 x 4 matrix that turns a body to this attitude and then moves it."""
    (cr, cp, cy), (sr, sp, sy) = np.cos([roll, pitch, yaw]), np.sin([roll, pitch, yaw])
    matrix = np.empty((3, 4))
    matrix[:, :3] = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    matrix[:, 3] = position
    return matrix


def carried(places: ArrayLike, matrix: Floats) -> Floats:
    return np.asarray(places) @ matrix[:, :3].T + matrix[:, 3]


def moved(mesh: Mesh, position: ArrayLike, yaw: float = 0.0, scale: ArrayLike = 1.0) -> Mesh:
    matrix, result = placing(position, yaw=yaw), mesh.copy()
    result[..., :3] = carried(mesh[..., :3] * scale, matrix)
    result[..., 3:6] = unit(mesh[..., 3:6] / np.asarray(scale)) @ matrix[:, :3].T
    return result


def copies(mesh: Mesh, positions: ArrayLike) -> Mesh:
    offsets = np.pad(np.asarray(positions, np.float32), ((0, 0), (0, 4)))
    return (mesh + offsets[:, None, None]).reshape(-1, 3, 7)


def painted(mesh: Mesh, colour: int) -> Mesh:
    result = mesh.copy()
    result[..., 6] = colour
    return result

"""Building triangle meshes. Axes are forward, starboard and down, or north, east and down."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.rendering.raster.grids import triangulate

Mesh = NDArray[np.float32]
"""(triangles, 3, 7): each corner's place, its normal, and a colour, whose 24 bits a float32 holds exactly.

A negative colour marks cloth, which the light shines through.
"""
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
    grid = np.ascontiguousarray(grid, np.float64)
    colours = np.empty((*grid.shape[:-3], grid.shape[-3] - 1, grid.shape[-2] - 1))
    colours[...], mesh = colour, np.empty((2 * colours.size, 3, 7), np.float32)
    grids, colours = grid.reshape(-1, *grid.shape[-3:]), colours.reshape(-1, *colours.shape[-2:])
    return mesh[: triangulate(grids, colours, smooth, mesh)]


def both_sides(starboard: ArrayLike, colour: ArrayLike, smooth: bool = False) -> Mesh:
    grid = np.asarray(starboard)
    return sheet([grid, grid * (1, -1, 1)], colour, smooth)


def across(edge: Floats, colour: ArrayLike) -> Mesh:
    """A deck from a line of points to its mirror image."""
    return sheet([edge, edge * (1, -1, 1)], colour)


def rod(start: ArrayLike, end: ArrayLike, radius: float, colour: int, sides: int = 6) -> Mesh:
    """An open tube."""
    ends = np.array([start, end], np.float64)
    x, y, z = (ends[1] - ends[0]).tolist()
    swing, slope, turn = math.atan2(y, x), math.atan2(-z, math.hypot(x, y)), np.arange(sides + 1) * math.tau / sides
    ring = carried(points(0, radius * np.cos(turn), radius * np.sin(turn)), placing(0, 0, slope, swing))
    return sheet(ends[:, None] + ring, colour, smooth=True)


def rods(starts: ArrayLike, ends: ArrayLike, radius: float, colour: int, sides: int = 6) -> Mesh:
    pairs = zip(*np.broadcast_arrays(starts, ends), strict=True)
    return joined(*(rod(start, end, radius, colour, sides) for start, end in pairs))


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
    (cr, cp, cy), (sr, sp, sy) = map(math.cos, (roll, pitch, yaw)), map(math.sin, (roll, pitch, yaw))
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


def moved(mesh: Mesh, position: ArrayLike, yaw: float = 0.0, scale: ArrayLike = 1.0, pitch: float = 0.0) -> Mesh:
    matrix, result = placing(position, 0.0, pitch, yaw), mesh.copy()
    result[..., :3] = carried(mesh[..., :3] * np.asarray(scale), matrix)
    result[..., 3:6] = unit(mesh[..., 3:6] / np.asarray(scale)) @ matrix[:, :3].T
    return result


def copies(mesh: Mesh, positions: ArrayLike) -> Mesh:
    places = np.asarray(positions, np.float32)
    result = np.tile(mesh, (len(places), 1, 1, 1))
    result[..., :3] += places[:, None, None]
    return result.reshape(-1, 3, 7)


def painted(mesh: Mesh, colour: int) -> Mesh:
    result = mesh.copy()
    result[..., 6] = colour
    return result

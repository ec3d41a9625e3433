"""Placing, lighting and projecting meshes, into a queue of triangles for `solids` to draw."""

import math
from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel, subroutine
from harbor_gym.physics.algebra import Vector, cross, dot
from harbor_gym.rendering.raster.lens import Lens, to_camera
from harbor_gym.rendering.raster.triangles import Corner, index_from, projected, top_to_bottom, unseen

SOLID, GHOST, MIRRORED, SHADOW = range(4)
_AMBIENT, _SKYLIGHT, _SUNLIGHT = 0.7, 0.09, 0.27
_CLOTH_GLOW = 0.82
_THINNEST_PX = 0.08


class Queue(NamedTuple):
    """Clipping can make two triangles of one, so it needs room for twice as many as are put in."""

    corners: np.ndarray  # from top to bottom: column, row, nearness and light
    details: np.ndarray  # the first row, the one past the last, colour and manner
    filled: np.ndarray


def new_queue(room: int) -> Queue:
    return Queue(np.empty((room, 3, 4)), np.empty((room, 4), np.int32), np.zeros(1, np.int64))


@subroutine
def _add(lens: Lens, queue: Queue, a: Corner, b: Corner, c: Corner, colour: int, manner: int) -> None:
    ordered = a, b, c = top_to_bottom(projected(lens, a), projected(lens, b), projected(lens, c))
    top, bottom = index_from(a[1] - 1, lens.height), index_from(c[1], lens.height)
    if top < bottom and not unseen(lens, a, b, c, _THINNEST_PX):
        corners, details = queue.corners[queue.filled[0]], queue.details[queue.filled[0]]
        for k in range(3):
            corners[k, 0], corners[k, 1], corners[k, 2], corners[k, 3], _ = ordered[k]
        details[0], details[1], details[2], details[3] = top, bottom, colour, manner
        queue.filled[0] += 1


@inlined
def _on_near_plane(lens: Lens, seen: Corner, unseen: Corner) -> Corner:
    t = (seen[2] - lens.near_m) / (seen[2] - unseen[2])
    x, y = seen[0] + t * (unseen[0] - seen[0]), seen[1] + t * (unseen[1] - seen[1])
    return x, y, lens.near_m, seen[3] + t * (unseen[3] - seen[3]), 0.0


@inlined
def _clip_and_add(lens: Lens, queue: Queue, a: Corner, b: Corner, c: Corner, colour: int, manner: int) -> None:
    for _ in range(2):
        if a[2] < b[2] or a[2] < c[2]:
            a, b, c = b, c, a
    if b[2] < c[2]:
        b, c = c, b
    if a[2] <= lens.near_m:
        return
    if b[2] < lens.near_m:
        b, c = _on_near_plane(lens, a, b), _on_near_plane(lens, a, c)
    elif c[2] < lens.near_m:
        _add(lens, queue, b, _on_near_plane(lens, b, c), _on_near_plane(lens, a, c), colour, manner)
        c = _on_near_plane(lens, a, c)
    _add(lens, queue, a, b, c, colour, manner)


@inlined
def _turned(placing: np.ndarray, x: float, y: float, z: float) -> Vector:
    return (
        placing[0, 0] * x + placing[0, 1] * y + placing[0, 2] * z,
        placing[1, 0] * x + placing[1, 1] * y + placing[1, 2] * z,
        placing[2, 0] * x + placing[2, 1] * y + placing[2, 2] * z,
    )


@subroutine
def _place(lens: Lens, vertex: np.ndarray, placing: np.ndarray, sun: Vector, manner: int, water_down: float) -> Corner:
    """In the camera's axes, with how brightly each of its two faces is lit."""
    north, east, down = _turned(placing, vertex[0], vertex[1], vertex[2])
    north, east, down = north + placing[0, 3], east + placing[1, 3], down + placing[2, 3]
    above = max(water_down - down, 0.0)
    if manner == MIRRORED:
        down = water_down + above
    elif manner == SHADOW:
        north, east, down = north + above * sun[0] / sun[2], east + above * sun[1] / sun[2], water_down
    x, y, depth = to_camera(lens, north, east, down)
    normal = _turned(placing, vertex[3], vertex[4], vertex[5])
    sky, direct = -_SKYLIGHT * normal[2], _SUNLIGHT * dot(normal, sun)
    if vertex[6] < 0:
        glow = _CLOTH_GLOW + abs(direct) * (1.0 - _CLOTH_GLOW) / _SUNLIGHT
        return x, y, depth, glow, glow
    return x, y, depth, _AMBIENT + sky + max(direct, 0.3 * direct), _AMBIENT - sky - min(direct, 0.3 * direct)


@inlined
def _highest(triangle: np.ndarray, placing: np.ndarray) -> float:
    down = math.inf
    for k in range(3):
        down = min(down, _turned(placing, triangle[k, 0], triangle[k, 1], triangle[k, 2])[2])
    return down


@inlined
def _other_face(corner: Corner) -> Corner:
    return corner[0], corner[1], corner[2], corner[4], corner[3]


@kernel
def queue_mesh(
    lens: Lens,
    queue: Queue,
    mesh: np.ndarray,
    parts: np.ndarray,
    placing: np.ndarray,
    sun: Vector,
    manner: int,
    water_down: float,
    trough_m: float,
) -> None:
    """The triangles from `parts[k, 0]` up to `parts[k, 1]`, moved by the 3 x 4 matrix `placing`."""
    sunk_below = water_down - placing[2, 3] + (trough_m if manner in (SOLID, GHOST) else 0.0)
    for part in range(len(parts)):
        for index in range(parts[part, 0], parts[part, 1]):
            if _highest(mesh[index], placing) >= sunk_below:
                continue
            a = _place(lens, mesh[index, 0], placing, sun, manner, water_down)
            b = _place(lens, mesh[index, 1], placing, sun, manner, water_down)
            c = _place(lens, mesh[index, 2], placing, sun, manner, water_down)
            normal = cross((b[0], b[1], b[2]), (c[0], c[1], c[2]))
            if (dot((a[0], a[1], a[2]), normal) > 0.0) != (manner == MIRRORED):
                a, b, c = _other_face(a), _other_face(b), _other_face(c)
            _clip_and_add(lens, queue, a, b, c, int(abs(mesh[index, 0, 6])), manner)

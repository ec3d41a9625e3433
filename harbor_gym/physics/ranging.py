"""Range rays: how far the nearest obstacle lies from the centre of gravity, in evenly spread directions.

Four rays at right angles are the axes of a turned frame, and one pass over a cell's shapes serves four such frames.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.jit.prefetching import prefetch_span
from harbor_gym.physics.frames import along
from harbor_gym.physics.obstacles import (
    CORNERS,
    EAST,
    END,
    END_EAST,
    END_NORTH,
    NORTH,
    PILINGS,
    RADIUS,
    SALT,
    SIDES,
    THRESHOLD,
    Frame,
    Scene,
    cell_at,
    cell_with_everything,
    is_present,
    ordered_bits,
)
from harbor_gym.physics.touches import cross

_Nearest = tuple[np.uint32, np.uint32, np.uint32, np.uint32]
"""The bits of the ranges ahead, to starboard, astern and to port in one frame."""
_MISS = np.float32(np.inf)
_ZERO = np.float32(0.0)


@inlined
def cast_rays(
    scene: Scene,
    contact: Record,
    north: float,
    east: float,
    facing: tuple[float, float],
    step: tuple[float, float],
    max_range_m: float,
    out: NDArray[np.float32],
) -> None:
    """Fill `out` with ranges, the first along `facing` and each next one `step` to starboard, both as (cos, sin)."""
    layout = scene.layouts[contact.harbor]
    north, east = north - layout.north_m, east - layout.east_m
    cell = cell_at(layout, north, east) if max_range_m <= layout.sight_m else cell_with_everything(layout)
    rays_per_frame = 4 if len(out) % 4 == 0 else 1
    frames = len(out) // rays_per_frame
    for first in range(0, frames, 4):
        second = _turned(facing, step)
        third = _turned(second, step)
        fourth = _turned(third, step)
        axes = (_single(facing), _single(second), _single(third), _single(fourth))
        nearest = _scan(scene, cell, contact, _single((north, east)), axes, ordered_bits(max_range_m))
        for frame, found in enumerate(nearest):
            for quarter, bits in enumerate(found):
                if first + frame < frames and quarter < rays_per_frame:
                    out[first + frame + quarter * frames] = np.uint32(bits).view(np.float32)
        facing = _turned(fourth, step)


@inlined
def prefetch_surroundings(scene: Scene, contact: Record, boat: Record) -> None:
    """Among many harbours, what the boat will see has long left the cache."""
    layout = scene.layouts[contact.harbor]
    lists = scene.cells[cell_at(layout, boat.north_m - layout.north_m, boat.east_m - layout.east_m)]
    first, size = 4 * np.int64(lists[SIDES]), 4 * np.int64(lists[END] - lists[SIDES])
    for row in range(scene.shapes.shape[0]):
        prefetch_span(scene.shapes, first + row * scene.shapes.strides[0], size)
    for row in range(scene.owners.shape[0]):
        prefetch_span(scene.owners, first + row * scene.owners.strides[0], size)


@inlined
def _turned(facing: Frame, step: Frame) -> Frame:
    return along((step[0], -step[1]), facing[0], facing[1])


@inlined
def _single(pair: Frame) -> Frame:
    return np.float32(pair[0]), np.float32(pair[1])


@inlined
def _scan(
    scene: Scene, cell: int, contact: Record, origin: Frame, axes: tuple[Frame, ...], limit: np.uint32
) -> tuple[_Nearest, ...]:
    shapes, owners, key, vacant = scene.shapes, scene.owners, contact.key, contact.vacant
    a = b = c = d = (limit, limit, limit, limit)
    for side in range(np.uint64(scene.cells[cell, SIDES]), np.uint64(scene.cells[cell, PILINGS])):
        start = shapes[NORTH, side] - origin[0], shapes[EAST, side] - origin[1]
        end = shapes[END_NORTH, side] - origin[0], shapes[END_EAST, side] - origin[1]
        present = is_present(owners[SALT, side], owners[THRESHOLD, side], key, vacant)
        seen = start, end, cross(start, end) if present else _MISS
        a, b = _meet_side(a, axes[0], seen), _meet_side(b, axes[1], seen)
        c, d = _meet_side(c, axes[2], seen), _meet_side(d, axes[3], seen)
    for piling in range(np.uint64(scene.cells[cell, PILINGS]), np.uint64(scene.cells[cell, CORNERS])):
        circle = shapes[NORTH, piling] - origin[0], shapes[EAST, piling] - origin[1], shapes[RADIUS, piling]
        a, b = _meet_circle(a, axes[0], circle), _meet_circle(b, axes[1], circle)
        c, d = _meet_circle(c, axes[2], circle), _meet_circle(d, axes[3], circle)
    return a, b, c, d


@inlined
def _meet_side(nearest: _Nearest, axis: Frame, side: Frame) -> _Nearest:
    """`side` is its two ends and their moment about the origin, which is the same in every frame."""
    start, end, moment = side
    (x0, y0), (x1, y1) = along(axis, start[0], start[1]), along(axis, end[0], end[1])
    x, y = moment / (y1 - y0), moment / (x0 - x1)
    return _nearer(nearest, x if y0 * y1 <= _ZERO else _MISS, y if x0 * x1 <= _ZERO else _MISS)


@inlined
def _meet_circle(nearest: _Nearest, axis: Frame, circle: Frame) -> _Nearest:
    x, y = along(axis, circle[0], circle[1])
    return _nearer(nearest, _circle_crossing(x, y, circle[2]), _circle_crossing(y, x, circle[2]))


@inlined
def _circle_crossing(ahead: float, across: float, radius: float) -> Any:
    """Where an axis first meets a circle. A miss is NaN, whose bits are larger than any distance's."""
    return ahead - math.copysign(math.sqrt(radius * radius - across * across), ahead)


@inlined
def _nearer(nearest: _Nearest, x: np.float32, y: np.float32) -> _Nearest:
    ahead, starboard, astern, port = nearest
    return (
        min(ahead, ordered_bits(x)),
        min(starboard, ordered_bits(y)),
        min(astern, ordered_bits(-x)),
        min(port, ordered_bits(-y)),
    )

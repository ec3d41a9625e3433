"""Which of the harbour's shapes are near the hull. The list is kept until the hull has moved too far for it."""

import math
from typing import Any

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine, trailing_zeros
from harbor_gym.physics.algebra import larger
from harbor_gym.physics.obstacles import (
    END,
    RADIUS,
    SALT,
    SIDES,
    THRESHOLD,
    Frame,
    Scene,
    cell_at,
    ends_seen_from,
    is_present,
    ordered_bits,
)
from harbor_gym.physics.touches import BOAT, PIER, PILING, Point, Shift, cross, touch_circle, touch_side

MAX_NEARBY = 48
_SKIN_FENDERS = 3.0  # how far the hull may move before its list of nearby shapes is made again
_BLOCK = 32
_BITS = (1 << np.arange(_BLOCK)).astype(np.uint32)
# Single precision, or the vector loop would widen to double.
_ZERO: Any = np.float32(0.0)
_HALF: Any = np.float32(0.5)
_FAR: Any = np.float32(np.inf)
_TINY: Any = np.float32(1e-9)

Pose = tuple[float, float, float, float]  # north, east, and the heading's cosine and sine


@subroutine
def find_touches(
    scene: Scene, outline: Record, contact: Record, pose: Pose, shift: Shift, margin: float, listed: bool
) -> None:
    """Put in `contact` the points with a gap under `margin`. Unless they are `listed`, find the shapes nearby first."""
    layout = scene.layouts[contact.harbor]
    local = (pose[0] - layout.north_m, pose[1] - layout.east_m, pose[2], pose[3])
    unread = end = contact.touch_count = 0
    if not listed:
        cell = cell_at(layout, local[0], local[1])
        unread, end = scene.cells[cell, SIDES], scene.cells[cell, END]
        contact.clear_pose[0], contact.clear_pose[1], contact.clear_pose[2], contact.clear_pose[3] = pose
        contact.clearance_m, contact.nearby_count = layout.sight_m - outline.radius_m, 0
    while True:
        if unread < end:
            unread = _list_nearby(
                scene, outline, contact, local, unread, end, margin + _SKIN_FENDERS * outline.fender_m
            )
        _touch_nearby(scene, outline, contact, local, shift, margin)
        if unread >= end:
            return
        contact.clearance_m = 0.0  # there are more shapes than the list holds, so it cannot be kept


@inlined
def _list_nearby(
    scene: Scene, outline: Record, contact: Record, local: Pose, unread: int, end: int, within_m: float
) -> int:
    """Fill the list, lower the clearance to suit, and return the first shape not yet looked at."""
    frame = (np.float32(local[0]), np.float32(local[1]), np.float32(local[2]), np.float32(local[3]))
    count = 0
    while unread < end and count <= MAX_NEARBY - _BLOCK:
        near, room = _sift(scene, outline, contact, frame, unread, min(_BLOCK, end - unread), np.float32(within_m))
        contact.clearance_m = min(contact.clearance_m, max(np.uint32(room).view(np.float32), within_m))
        while near:
            contact.nearby[count] = unread + trailing_zeros(near)
            near, count = near & (near - 1), count + 1
        unread += _BLOCK
    contact.nearby_count = count
    return unread


@inlined
def _sift(
    scene: Scene, outline: Record, contact: Record, frame: Frame, first: int, count: int, within_m: np.float32
) -> tuple[Any, Any]:
    """A bit for each of `count` shapes that is near the box around the hull, and the least room. A vector loop."""
    owners, box, key, vacant = scene.owners, _box(outline), contact.key, contact.vacant
    near, least = np.uint32(0), ordered_bits(math.inf)
    for place in range(count):
        shape = np.uint64(first + place)
        start, end = ends_seen_from(scene, frame, shape)
        room = larger(_room_beside_box(box, start, end), _room_off_line(box, start, end)) - scene.shapes[RADIUS, shape]
        present = is_present(owners[SALT, shape], owners[THRESHOLD, shape], key, vacant)
        near = np.uint32(near | (_BITS[place] if present & (room < within_m) else np.uint32(0)))
        least = min(least, ordered_bits(larger(room, _ZERO) if present else _FAR))
    return np.int64(near), least


@inlined
def _touch_nearby(scene: Scene, outline: Record, contact: Record, local: Pose, shift: Shift, margin: float) -> None:
    for index in range(contact.nearby_count):
        shape = contact.nearby[index]
        start, end = ends_seen_from(scene, local, shape)
        radius = scene.shapes[RADIUS, shape]
        if _room_beside_box(_box(outline), start, end) - radius >= margin:
            continue
        kind = BOAT if scene.owners[SALT, shape] != 0 else PILING if radius > 0.0 else PIER
        if abs(end[0] - start[0]) + abs(end[1] - start[1]) > _TINY:
            touch_side(outline, contact, start, end, shift, margin, kind)
        else:
            touch_circle(outline, contact, start, radius, shift, margin, kind)


@inlined
def _box(outline: Record) -> Frame:
    return outline.box_m[0], outline.box_m[1], outline.box_m[2]


@inlined
def _room_beside_box(box: Frame, start: Point, end: Point) -> float:
    """The gap from the box around the hull to a segment, measured along the hull or across it."""
    centre, half_length, half_beam = box
    along = (abs(start[0] + end[0] - centre - centre) - abs(end[0] - start[0])) * _HALF - half_length
    return larger(along, (abs(start[1] + end[1]) - abs(end[1] - start[1])) * _HALF - half_beam)


@inlined
def _room_off_line(box: Frame, start: Point, end: Point) -> float:
    """The same gap measured square to the segment."""
    centre, half_length, half_beam = box
    dx, dy = end[0] - start[0], end[1] - start[1]
    spanned = abs(cross((start[0] - centre, start[1]), (dx, dy))) - half_length * abs(dy) - half_beam * abs(dx)
    return spanned / (math.sqrt(dx * dx + dy * dy) + _TINY)

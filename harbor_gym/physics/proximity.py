"""Where the hull touches the harbour, or is about to. Points and normals are in the heading's axes."""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from harbor_gym.physics.algebra import larger
from harbor_gym.physics.compiling import Record, inlined, subroutine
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

MAX_TOUCHES = 10
MAX_NEARBY = 48
TOUCH = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("nx", "f8"),  # the way the hull is pushed
        ("ny", "f8"),
        ("gap", "f8"),  # negative when the fender is squeezed
        ("final_gap", "f8"),  # at the end of the substep, if nothing resists
        ("push", "f8"),  # impulses along the normal and across it
        ("rub", "f8"),
        ("is_boat", "?"),
    ],
    align=True,
)

_SKIN_FENDERS = 3.0  # how far the hull may move before its list of nearby shapes is made again
_BLOCK = 32
_BITS = (1 << np.arange(_BLOCK)).astype(np.uint32)
# Single precision, or the vector loop would widen to double.
_ZERO: Any = np.float32(0.0)
_HALF: Any = np.float32(0.5)
_FAR: Any = np.float32(np.inf)
_TINY: Any = np.float32(1e-9)

Point = tuple[float, float]
Pose = tuple[float, float, float, float]  # north, east, and the heading's cosine and sine
Shift = tuple[float, float, float]  # ahead, to starboard and in yaw, over the substep


@subroutine
def find_touches(scene: Scene, contact: Record, pose: Pose, shift: Shift, margin: float, listed: bool) -> None:
    """Put in `contact` the points with a gap under `margin`. Unless they are `listed`, find the shapes nearby first."""
    layout = scene.layout[0]
    local = (pose[0] - layout.north_m, pose[1] - layout.east_m, pose[2], pose[3])
    unread = end = contact.touch_count = 0
    if not listed:
        cell = cell_at(layout, local[0], local[1])
        unread, end = scene.cells[cell, SIDES], scene.cells[cell, END]
        contact.clear_pose[0], contact.clear_pose[1], contact.clear_pose[2], contact.clear_pose[3] = pose
        contact.clearance_m, contact.nearby_count = layout.sight_m - layout.hull_radius_m, 0
    while True:
        if unread < end:
            unread = _list_nearby(scene, contact, local, unread, end, margin + _SKIN_FENDERS * layout.fender_m)
        _touch_nearby(scene, contact, local, shift, margin)
        if unread >= end:
            return
        contact.clearance_m = 0.0  # there are more shapes than the list holds, so it cannot be kept


@inlined
def _list_nearby(scene: Scene, contact: Record, local: Pose, unread: int, end: int, within_m: float) -> int:
    """Fill the list, lower the clearance to suit, and return the first shape not yet looked at."""
    frame = (np.float32(local[0]), np.float32(local[1]), np.float32(local[2]), np.float32(local[3]))
    count = 0
    while unread < end and count <= MAX_NEARBY - _BLOCK:
        near, room = _sift(scene, contact, frame, unread, min(_BLOCK, end - unread), np.float32(within_m))
        contact.clearance_m = min(contact.clearance_m, max(np.uint32(room).view(np.float32), within_m))
        while near:
            contact.nearby[count] = unread + trailing_zeros(near)
            near, count = near & (near - 1), count + 1
        unread += _BLOCK
    contact.nearby_count = count
    return unread


@inlined
def _sift(scene: Scene, contact: Record, frame: Frame, first: int, count: int, within_m: np.float32) -> tuple[Any, Any]:
    """A bit for each of `count` shapes that is near the box around the hull, and the least room. A vector loop."""
    owners, box, key, vacant = scene.owners, _box(scene.layout[0]), contact.key, contact.vacant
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
def _touch_nearby(scene: Scene, contact: Record, local: Pose, shift: Shift, margin: float) -> None:
    layout = scene.layout[0]
    for index in range(contact.nearby_count):
        shape = contact.nearby[index]
        start, end = ends_seen_from(scene, local, shape)
        radius, is_boat = scene.shapes[RADIUS, shape], scene.owners[SALT, shape] != 0
        if _room_beside_box(_box(layout), start, end) - radius >= margin:
            continue
        if abs(end[0] - start[0]) + abs(end[1] - start[1]) > _TINY:
            _touch_side(layout, contact, start, end, shift, margin, is_boat)
        else:
            _touch_circle(layout, contact, start, radius, shift, margin, is_boat)


@inlined
def _box(layout: Record) -> Frame:
    return layout.box_m[0], layout.box_m[1], layout.box_m[2]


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
    spanned = abs(_cross((start[0] - centre, start[1]), (dx, dy))) - half_length * abs(dy) - half_beam * abs(dx)
    return spanned / (np.sqrt(dx * dx + dy * dy) + _TINY)


@inlined
def _drifted(point: Point, shift: Shift) -> Point:
    """Where the boat sees a fixed point after the substep."""
    return point[0] - shift[0] + shift[2] * point[1], point[1] - shift[1] - shift[2] * point[0]


@inlined
def _cross(first: Point, second: Point) -> float:
    return first[0] * second[1] - first[1] * second[0]


@inlined
def _points_between(spoke: Point, start: Point, end: Point) -> bool:
    return _cross(start, spoke) <= 0.0 and _cross(spoke, end) <= 0.0


@inlined
def _reaches(start: Point, end: Point, normal: Point, margin: float) -> bool:
    """Whether the centre of gravity is within `margin` of being abreast of a side."""
    first, second = _cross(start, normal), _cross(end, normal)
    return min(first, second) < margin and max(first, second) > -margin


@inlined
def _touch_side(
    layout: Record, contact: Record, start: Point, end: Point, shift: Shift, margin: float, is_boat: bool
) -> None:
    """The hull's corners against one side of an obstacle."""
    length = math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
    nx, ny = (end[1] - start[1]) / length, (start[0] - end[0]) / length
    offset = -nx * start[0] - ny * start[1]
    if not offset > 0.0:  # its back is turned, so another side is nearer
        return
    least = math.inf
    for index in range(layout.hull_corners):
        least = min(least, offset + nx * layout.hull[index, 0] + ny * layout.hull[index, 1])
    if least >= margin:
        return
    final_start, final_end = _drifted(start, shift), _drifted(end, shift)
    # A boat tumbling end over end can swing its outline into a wall faster than contact sees. Its middle still stops.
    if least < -layout.fender_m and offset < margin + 2 * layout.fender_m and _reaches(start, end, (nx, ny), margin):
        _add_touch(contact, (0.0, 0.0), (nx, ny), offset - 2 * layout.fender_m, shift, is_boat)
    for index in range(layout.hull_corners):
        corner = (layout.hull[index, 0], layout.hull[index, 1])
        gap = offset + nx * corner[0] + ny * corner[1]
        # Where the hull overhangs the end of a side, the obstacle's own corner holds it.
        if gap >= margin or min(gap, 0.0) > least + 2 * layout.fender_m:
            continue
        # A corner is behind a wall exactly when the line to it from the centre of gravity crosses one of the sides.
        if _points_between(corner, final_start, final_end) or (gap < 0.0 and _points_between(corner, start, end)):
            _add_touch(contact, corner, (nx, ny), gap, shift, is_boat)


@inlined
def _touch_circle(
    layout: Record, contact: Record, centre: Point, radius: float, shift: Shift, margin: float, is_boat: bool
) -> None:
    """A piling, or an obstacle's corner, against the hull's sides."""
    hull, normals = layout.hull, layout.hull_normals
    final_centre = _drifted(centre, shift)
    nearest, distance, passes_clear = 0, -math.inf, -1
    for index in range(layout.hull_corners):
        offset = normals[index, 0] * hull[index, 0] + normals[index, 1] * hull[index, 1]
        now = normals[index, 0] * centre[0] + normals[index, 1] * centre[1] - offset
        final = normals[index, 0] * final_centre[0] + normals[index, 1] * final_centre[1] - offset
        if now > distance:
            nearest, distance = index, now
        if min(now, final) > radius:
            passes_clear = index
    if distance - radius >= margin:
        return
    # A side that the circle stays outside of keeps a near miss from counting as a touch.
    side = passes_clear if passes_clear >= 0 else nearest
    nx, ny = normals[side, 0], normals[side, 1]
    distance = nx * (centre[0] - hull[side, 0]) + ny * (centre[1] - hull[side, 1])
    if passes_clear < 0 and distance > 0.0:
        for corner, outwards in ((side, -1.0), (side + 1, 1.0)):
            x, y = centre[0] - hull[corner, 0], centre[1] - hull[corner, 1]
            if outwards * _cross((normals[side, 0], normals[side, 1]), (x, y)) > 0.0:
                distance = math.sqrt(x * x + y * y)
                nx, ny = x / distance, y / distance
    point = (centre[0] - nx * distance, centre[1] - ny * distance)
    _add_touch(contact, point, (-nx, -ny), distance - radius, shift, is_boat)


@inlined
def _add_touch(contact: Record, point: Point, normal: Point, gap: float, shift: Shift, is_boat: bool) -> None:
    """When the list is full, the touch that will be furthest from closing gives way."""
    final_gap = gap + normal[0] * shift[0] + normal[1] * shift[1] + _cross(point, normal) * shift[2]
    slot = contact.touch_count
    if slot < MAX_TOUCHES:
        contact.touch_count += 1
    else:
        slot = 0
        for index in range(1, MAX_TOUCHES):
            if contact.touches[index].final_gap > contact.touches[slot].final_gap:
                slot = index
        if contact.touches[slot].final_gap < final_gap:
            return
    touch = contact.touches[slot]
    touch.x, touch.y, touch.nx, touch.ny = point[0], point[1], normal[0], normal[1]
    touch.gap, touch.final_gap, touch.push, touch.rub, touch.is_boat = gap, final_gap, 0.0, 0.0, is_boat

"""Where the hull touches the harbour, or is about to. Points and normals are in the heading's axes."""

import math
from typing import Any

import numpy as np

from harbor_gym.physics.algebra import larger
from harbor_gym.physics.compiling import Record, inlined, subroutine, vectorised
from harbor_gym.physics.obstacles import (
    CELL_DISTANCE,
    CORNERS,
    EAST,
    END,
    END_EAST,
    END_NORTH,
    NORTH,
    RADIUS,
    SALT,
    SIDES,
    THRESHOLD,
    Frame,
    Scene,
    cell_at,
    is_present,
    ordered_bits,
    seen_from,
)

MAX_TOUCHES = 10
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

# Single precision, or the vector loop would widen to double.
_ZERO: Any = np.float32(0.0)
_HALF: Any = np.float32(0.5)
_TINY: Any = np.float32(1e-9)

Point = tuple[float, float]
Pose = tuple[float, float, float, float]  # north, east, and the heading's cosine and sine
Shift = tuple[float, float, float]  # ahead, to starboard and in yaw, over the substep


@inlined
def clearance(scene: Scene, contact: Record, pose: Pose) -> np.float32:
    """No more than the distance from the hull to the nearest obstacle."""
    layout = scene.layout[0]
    north, east = pose[0] - layout.north_m, pose[1] - layout.east_m
    frame = (np.float32(north), np.float32(east), np.float32(pose[2]), np.float32(pose[3]))
    limit = np.float32(layout.sight_m - layout.hull_radius_m)
    least = _least_room(scene, cell_at(layout, north, east), contact.key, contact.vacant, frame, _box(layout), limit)
    return np.uint32(least).view(np.float32)


@vectorised
def _least_room(
    scene: Scene, cell: int, key: np.uint32, vacant: np.uint32, frame: Frame, box: Frame, limit: np.float32
) -> np.uint32:
    shapes, owners, least = scene.shapes, scene.owners, ordered_bits(limit)
    for shape in range(np.uint64(scene.cells[cell, SIDES]), np.uint64(scene.cells[cell, CORNERS])):
        start = seen_from(frame, shapes[NORTH, shape], shapes[EAST, shape])
        end = seen_from(frame, shapes[END_NORTH, shape], shapes[END_EAST, shape])
        room = larger(_room_beside_box(box, start, end), _room_off_line(box, start, end))
        room = larger(room - shapes[RADIUS, shape], _ZERO)
        present = is_present(owners[SALT, shape], owners[THRESHOLD, shape], key, vacant)
        least = min(least, ordered_bits(room if present else limit))
    return least


@subroutine
def find_touches(scene: Scene, contact: Record, pose: Pose, shift: Shift, margin: float) -> None:
    """List in `contact` the points with a gap under `margin`."""
    layout, shapes, owners = scene.layout[0], scene.shapes, scene.owners
    local, box = (pose[0] - layout.north_m, pose[1] - layout.east_m, pose[2], pose[3]), _box(layout)
    cell = cell_at(layout, local[0], local[1])
    contact.touch_count = 0
    for kind in range(END):
        for shape in range(np.uint64(scene.cells[cell, kind]), np.uint64(scene.cells[cell, kind + 1])):
            if shapes[CELL_DISTANCE, shape] > layout.hull_radius_m + margin:
                break
            start = seen_from(local, shapes[NORTH, shape], shapes[EAST, shape])
            end = seen_from(local, shapes[END_NORTH, shape], shapes[END_EAST, shape])
            radius, salt = shapes[RADIUS, shape], owners[SALT, shape]
            near = _room_beside_box(box, start, end) - radius < margin
            if not (near & is_present(salt, owners[THRESHOLD, shape], contact.key, contact.vacant)):
                continue
            if kind == SIDES:
                _touch_side(layout, contact, start, end, shift, margin, salt != 0)
            else:
                _touch_circle(layout, contact, start, radius, shift, margin, salt != 0)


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

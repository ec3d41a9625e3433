"""Where the hull touches the harbour, or is about to. Points and normals are in the heading's axes."""

import math

import numpy as np

from harbor_gym.physics.compiling import Record, inlined, subroutine
from harbor_gym.physics.obstacles import (
    CELL_DISTANCE,
    EAST,
    END,
    END_EAST,
    END_NORTH,
    NORTH,
    RADIUS,
    SALT,
    SIDES,
    THRESHOLD,
    Scene,
    cell_at,
    is_present,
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

Point = tuple[float, float]
Pose = tuple[float, float, float, float]  # north, east, and the heading's cosine and sine
Shift = tuple[float, float, float]  # ahead, to starboard and in yaw, over the substep


@subroutine
def find_touches(scene: Scene, contact: Record, pose: Pose, shift: Shift, margin: float) -> None:
    """List in `contact` the points with a gap under `margin`, and note how much room the hull has at least."""
    layout, shapes, owners = scene.layout[0], scene.shapes, scene.owners
    local = (pose[0] - layout.north_m, pose[1] - layout.east_m, pose[2], pose[3])
    cell = cell_at(layout, local[0], local[1])
    clearance = layout.reach_m - layout.hull_radius_m
    contact.touch_count = 0
    for kind in range(END):
        for shape in range(np.uint64(scene.cells[cell, kind]), np.uint64(scene.cells[cell, kind + 1])):
            if shapes[CELL_DISTANCE, shape] > layout.hull_radius_m + max(clearance, margin):
                break
            start = _seen_from(local, shapes[NORTH, shape], shapes[EAST, shape])
            end = _seen_from(local, shapes[END_NORTH, shape], shapes[END_EAST, shape])
            radius, salt = shapes[RADIUS, shape], owners[SALT, shape]
            room = _room_beside_box(layout, start, end) - radius
            if room >= max(clearance, margin) or not is_present(
                salt, owners[THRESHOLD, shape], contact.key, contact.vacant
            ):
                continue
            if kind == SIDES:
                room = max(
                    room,
                    _touch_side(layout, contact, start, end, shift, margin if room < margin else -math.inf, salt != 0),
                )
            elif room < margin:
                room = max(room, _touch_circle(layout, contact, start, radius, shift, margin, salt != 0))
            clearance = min(clearance, room)
    contact.clearance_m = clearance
    for index in range(4):
        contact.clear_pose[index] = pose[index]


@inlined
def _seen_from(pose: Pose, north: float, east: float) -> Point:
    north, east = north - pose[0], east - pose[1]
    return north * pose[2] + east * pose[3], east * pose[2] - north * pose[3]


@inlined
def _room_beside_box(layout: Record, start: Point, end: Point) -> float:
    """No more than the distance from the box around the hull to a segment."""
    along = abs((start[0] + end[0]) / 2 - layout.box_centre_m) - abs(end[0] - start[0]) / 2 - layout.box_half_length_m
    across = abs(start[1] + end[1]) / 2 - abs(end[1] - start[1]) / 2 - layout.box_half_beam_m
    return max(along, across)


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
) -> float:
    """The hull's corners against one side of an obstacle. Returns the gap to the side's line."""
    length = math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
    nx, ny = (end[1] - start[1]) / length, (start[0] - end[0]) / length
    offset = -nx * start[0] - ny * start[1]
    if not offset > 0.0:  # its back is turned, so another side is nearer
        return math.inf
    least = math.inf
    for index in range(layout.hull_corners):
        least = min(least, offset + nx * layout.hull[index, 0] + ny * layout.hull[index, 1])
    if least >= margin:
        return least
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
    return least


@inlined
def _touch_circle(
    layout: Record, contact: Record, centre: Point, radius: float, shift: Shift, margin: float, is_boat: bool
) -> float:
    """A piling, or an obstacle's corner, against the hull's sides. Returns the gap."""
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
    gap = distance - radius
    if gap >= margin:
        return gap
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
    return gap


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

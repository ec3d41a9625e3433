"""Where one side, corner or piling meets the hull, or is about to. Points and normals are in the heading's axes."""

import math

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.state import record

MAX_TOUCHES = 10
PIER, PILING, BOAT = 1, 2, 4  # bits, so that one number holds all that was touched
TOUCH = record(
    "x",
    "y",
    "nx",  # the way the hull is pushed
    "ny",
    "gap",  # negative when the fender is squeezed
    "final_gap",  # at the end of the substep, if nothing resists
    "push",  # impulses along the normal and across it
    "rub",
    ("kind", "u1"),
)

Point = tuple[float, float]
Shift = tuple[float, float, float]  # ahead, to starboard and in yaw, over the substep


@inlined
def _drifted(point: Point, shift: Shift) -> Point:
    """Where the boat sees a fixed point after the substep."""
    return point[0] - shift[0] + shift[2] * point[1], point[1] - shift[1] - shift[2] * point[0]


@inlined
def cross(first: Point, second: Point) -> float:
    return first[0] * second[1] - first[1] * second[0]


@inlined
def _points_between(spoke: Point, start: Point, end: Point) -> bool:
    return cross(start, spoke) <= 0.0 and cross(spoke, end) <= 0.0


@inlined
def _reaches(start: Point, end: Point, normal: Point, margin: float) -> bool:
    """Whether the centre of gravity is within `margin` of being abreast of a side."""
    first, second = cross(start, normal), cross(end, normal)
    return min(first, second) < margin and max(first, second) > -margin


@inlined
def touch_side(
    outline: Record, contact: Record, start: Point, end: Point, shift: Shift, margin: float, kind: int
) -> None:
    """The hull's corners against one side of an obstacle."""
    length = math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
    nx, ny = (end[1] - start[1]) / length, (start[0] - end[0]) / length
    offset = -nx * start[0] - ny * start[1]
    if not offset > 0.0:  # its back is turned, so another side is nearer
        return
    least = math.inf
    for index in range(outline.count):
        least = min(least, offset + nx * outline.corners[index, 0] + ny * outline.corners[index, 1])
    if least >= margin:
        return
    final_start, final_end = _drifted(start, shift), _drifted(end, shift)
    # A boat tumbling end over end can swing its outline into a wall faster than contact sees. Its middle still stops.
    if least < -outline.fender_m and offset < margin + 2 * outline.fender_m and _reaches(start, end, (nx, ny), margin):
        _add_touch(contact, (0.0, 0.0), (nx, ny), offset - 2 * outline.fender_m, shift, kind)
    for index in range(outline.count):
        corner = (outline.corners[index, 0], outline.corners[index, 1])
        gap = offset + nx * corner[0] + ny * corner[1]
        # Where the hull overhangs the end of a side, the obstacle's own corner holds it.
        if gap >= margin or min(gap, 0.0) > least + 2 * outline.fender_m:
            continue
        # A corner is behind a wall exactly when the line to it from the centre of gravity crosses one of the sides.
        if _points_between(corner, final_start, final_end) or (gap < 0.0 and _points_between(corner, start, end)):
            _add_touch(contact, corner, (nx, ny), gap, shift, kind)


@inlined
def touch_circle(
    outline: Record, contact: Record, centre: Point, radius: float, shift: Shift, margin: float, kind: int
) -> None:
    """A piling, or an obstacle's corner, against the hull's sides."""
    hull, normals = outline.corners, outline.normals
    final_centre = _drifted(centre, shift)
    nearest, distance, passes_clear = 0, -math.inf, -1
    for index in range(outline.count):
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
            if outwards * cross((normals[side, 0], normals[side, 1]), (x, y)) > 0.0:
                distance = math.sqrt(x * x + y * y)
                nx, ny = x / distance, y / distance
    point = (centre[0] - nx * distance, centre[1] - ny * distance)
    _add_touch(contact, point, (-nx, -ny), distance - radius, shift, kind)


@inlined
def _add_touch(contact: Record, point: Point, normal: Point, gap: float, shift: Shift, kind: int) -> None:
    """When the list is full, the touch that will be furthest from closing gives way."""
    final_gap = gap + normal[0] * shift[0] + normal[1] * shift[1] + cross(point, normal) * shift[2]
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
    touch.gap, touch.final_gap, touch.push, touch.rub, touch.kind = gap, final_gap, 0.0, 0.0, kind

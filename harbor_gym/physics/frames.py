"""Between body axes (forward, starboard, down) and the world (north, east, down)."""

import math
from typing import TypeAlias

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import TINY, Vector, Wrench

Rotation: TypeAlias = tuple[float, float, float, float, float, float, float, float, float]
"""Body to world, row by row."""


@inlined
def rotation(boat: Record) -> Rotation:
    w, x, y, z = boat.attitude[0], boat.attitude[1], boat.attitude[2], boat.attitude[3]
    return (
        1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y),
        2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x),
        2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y),
    )  # fmt: skip


@inlined
def level_rotation(boat: Record) -> Rotation:
    """`rotation` of a boat that is known to be level."""
    w, z = boat.attitude[0], boat.attitude[3]
    cos, sin = 1.0 - 2.0 * z * z, 2.0 * w * z
    return cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0


@inlined
def to_world(r: Rotation, a: Vector) -> Vector:
    return (
        r[0] * a[0] + r[1] * a[1] + r[2] * a[2],
        r[3] * a[0] + r[4] * a[1] + r[5] * a[2],
        r[6] * a[0] + r[7] * a[1] + r[8] * a[2],
    )


@inlined
def to_body(r: Rotation, a: Vector) -> Vector:
    return to_world((r[0], r[3], r[6], r[1], r[4], r[7], r[2], r[5], r[8]), a)


@inlined
def along(axis: Record, north: float, east: float) -> tuple[float, float]:
    """A level vector's parts along a unit vector and to the right of it."""
    return north * axis[0] + east * axis[1], east * axis[0] - north * axis[1]


@inlined
def heading(boat: Record) -> tuple[float, float]:
    """Cosine and sine of the yaw angle."""
    r = rotation(boat)
    level = r[0] * r[0] + r[3] * r[3]
    if level < TINY:
        return 1.0, 0.0
    scale = 1.0 / math.sqrt(level)
    return r[0] * scale, r[3] * scale


@inlined
def euler_angles(boat: Record) -> Vector:
    """Roll, pitch and yaw."""
    r = rotation(boat)
    return math.atan2(r[7], r[8]), math.atan2(-r[6], math.hypot(r[7], r[8])), math.atan2(r[3], r[0])


@inlined
def water_velocity(boat: Record) -> Wrench:
    """Body velocity relative to the current."""
    nu = boat.velocity
    return nu[0], nu[1], nu[2], nu[3], nu[4], nu[5]


@inlined
def current_in_body(boat: Record) -> Vector:
    return to_body(rotation(boat), (boat.current_m_s[0], boat.current_m_s[1], 0.0))


@inlined
def ground_velocity(boat: Record) -> Vector:
    current = current_in_body(boat)
    return boat.velocity[0] + current[0], boat.velocity[1] + current[1], boat.velocity[2] + current[2]


@inlined
def set_ground_velocity(boat: Record, nu: Wrench) -> None:
    current = current_in_body(boat)
    for axis in range(3):
        boat.velocity[axis] = nu[axis] - current[axis]
        boat.velocity[3 + axis] = nu[3 + axis]


@inlined
def set_attitude(boat: Record, roll: float, pitch: float, yaw: float) -> None:
    cr, sr = math.cos(0.5 * roll), math.sin(0.5 * roll)
    cp, sp = math.cos(0.5 * pitch), math.sin(0.5 * pitch)
    cy, sy = math.cos(0.5 * yaw), math.sin(0.5 * yaw)
    boat.attitude[0] = cr * cp * cy + sr * sp * sy
    boat.attitude[1] = sr * cp * cy - cr * sp * sy
    boat.attitude[2] = cr * sp * cy + sr * cp * sy
    boat.attitude[3] = cr * cp * sy - sr * sp * cy


@inlined
def place(boat: Record, north: float, east: float, yaw: float, u: float, v: float, r: float) -> None:
    """Put a boat somewhere, moving level over the ground, at the draught and trim it has."""
    roll, pitch, _ = euler_angles(boat)
    boat.north_m, boat.east_m = north, east
    set_attitude(boat, roll, pitch, 0.0)
    level = rotation(boat)
    ahead, about = to_body(level, (u, v, 0.0)), to_body(level, (0.0, 0.0, r))
    set_attitude(boat, roll, pitch, yaw)
    set_ground_velocity(boat, (ahead[0], ahead[1], ahead[2], about[0], about[1], about[2]))
    boat.placed = True


@inlined
def turn_to(boat: Record, yaw: float, over_ground: Vector) -> None:
    """Give a boat a heading where it is, and a velocity in its own axes."""
    roll, pitch, _ = euler_angles(boat)
    set_attitude(boat, roll, pitch, yaw)
    set_ground_velocity(boat, (*over_ground, boat.velocity[3], boat.velocity[4], boat.velocity[5]))
    boat.placed = True

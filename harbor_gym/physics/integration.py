"""The equations of motion, with added mass in the mass matrix.

A substep drifts for half its length, takes the forces there, and drifts again, which is exact for a thrown body.
Damping enters the mass matrix, so that it can stop a motion but not reverse it. Coriolis terms are taken at the mean
of the old and new velocity, at which they do no work.
"""

from typing import TypeAlias

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import Stiffness, Vector, Wrench, cross, plus, times
from harbor_gym.physics.frames import Rotation, to_world, water_velocity

Mobility: TypeAlias = tuple[float, float, float, float]
"""The inverse of the planar mass matrix: surge, sway, sway-yaw and yaw."""

# Passes towards the midpoint. Two leave an error that drag swamps; a boat spinning in the air has no drag.
_HELD_PASSES, _FREE_PASSES = 2, 3
NO_DAMPERS: Vector = (0.0, 0.0, 0.0)


@inlined
def plus_damper(dampers: Vector, m3_s: float, x: float) -> Vector:
    """Vertical dampers along the hull, as force per speed and density, and its first and second moments in x."""
    return dampers[0] + m3_s, dampers[1] + m3_s * x, dampers[2] + m3_s * x * x


@inlined
def damp_at_mean_velocity(wet: Record, dampers: Vector, forward_m: float, dt: float) -> None:
    """Counted as inertia for half a substep, dampers act on its mean velocity. They push `forward_m` ahead of x."""
    total, first, second = 0.5 * dt * dampers[0], 0.5 * dt * dampers[1], 0.5 * dt * dampers[2]
    wet.ww, wet.wq = wet.ww + total, wet.wq - first
    wet.qw, wet.qq = wet.qw - first - forward_m * total, wet.qq + second + forward_m * first


@inlined
def translate(boat: Record, r: Rotation, dt: float) -> None:
    north, east, down = to_world(r, (boat.velocity[0], boat.velocity[1], boat.velocity[2]))
    boat.north_m += (north + boat.current_m_s[0]) * dt
    boat.east_m += (east + boat.current_m_s[1]) * dt
    boat.down_m += down * dt
    boat.time_s += dt


@inlined
def _half_turn(angle_squared: float, norm_squared: float) -> tuple[float, float]:
    """Cosine and sinc by their series, times one Newton step that brings the quaternion back to unit length."""
    unit = 1.5 - 0.5 * norm_squared
    return (
        unit * (1.0 + angle_squared * (-1.0 / 2.0 + angle_squared * (1.0 / 24.0))),
        unit * (1.0 + angle_squared * (-1.0 / 6.0 + angle_squared * (1.0 / 120.0))),
    )


@inlined
def rotate_level(boat: Record, dt: float) -> None:
    w, z, c = boat.attitude[0], boat.attitude[3], 0.5 * dt * boat.velocity[5]
    cos, sinc = _half_turn(c * c, w * w + z * z)
    boat.attitude[0], boat.attitude[3] = cos * w - sinc * z * c, cos * z + sinc * w * c


@inlined
def rotate(boat: Record, dt: float) -> None:
    a, b, c = 0.5 * dt * boat.velocity[3], 0.5 * dt * boat.velocity[4], 0.5 * dt * boat.velocity[5]
    w, x, y, z = boat.attitude[0], boat.attitude[1], boat.attitude[2], boat.attitude[3]
    cos, sinc = _half_turn(a * a + b * b + c * c, w * w + x * x + y * y + z * z)
    boat.attitude[0] = cos * w - sinc * (x * a + y * b + z * c)
    boat.attitude[1] = cos * x + sinc * (w * a + y * c - z * b)
    boat.attitude[2] = cos * y + sinc * (w * b + z * a - x * c)
    boat.attitude[3] = cos * z + sinc * (w * c + x * b - y * a)


@inlined
def coriolis(model: Record, boat: Record, wet: Record, nu: Wrench) -> Wrench:
    """The apparent force of turning axes on the boat and, in the level plane, on the water that it carries."""
    mass, radii = model.mass_kg * boat.mass_scale, model.gyradii_squared_m2
    density = boat.water_density_kg_m3 * model.hull.munk_share
    spin = (nu[3], nu[4], nu[5])
    linear = cross((nu[0], nu[1], nu[2]), spin)
    angular = cross((radii[0] * nu[3], radii[1] * nu[4], radii[2] * nu[5]), spin)
    rigid = times(mass, (linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]))
    return plus(rigid, _level_coriolis(density * wet.uu, density * wet.vv, density * wet.vr, wet, nu))


@inlined
def _level_coriolis(uu: float, vv: float, vr: float, wet: Record, nu: Wrench) -> Wrench:
    u, v, r = nu[0] - wet.flow_m_s[0], nu[1] - wet.flow_m_s[1], nu[5]
    forward, sideways = uu * u, vv * v + vr * r
    return sideways * r, -forward * r, 0.0, 0.0, 0.0, forward * v - sideways * u


@inlined
def _level_mass(model: Record, boat: Record, wet: Record, stiffness: Stiffness, dt: float) -> Mobility:
    mass, density = model.mass_kg * boat.mass_scale, boat.water_density_kg_m3
    return (
        mass + density * wet.uu + dt * stiffness[0],
        mass + density * wet.vv + dt * stiffness[1],
        density * wet.vr + dt * stiffness[2],
        mass * model.gyradii_squared_m2[2] + density * wet.rr + dt * stiffness[3],
    )


@inlined
def _inverse(a: float, b: float, c: float) -> tuple[float, float, float]:
    """The inverse of the symmetric matrix [[a, b], [b, c]]."""
    scale = 1.0 / (a * c - b * b)
    return c * scale, -b * scale, a * scale


@inlined
def _apply(m: tuple[float, float, float], first: float, second: float) -> tuple[float, float]:
    return m[0] * first + m[1] * second, m[1] * first + m[2] * second


@inlined
def mobility(model: Record, boat: Record, wet: Record, stiffness: Stiffness, dt: float) -> Mobility:
    uu, vv, vr, rr = _level_mass(model, boat, wet, stiffness, dt)
    sway_yaw = _inverse(vv, vr, rr)
    return 1.0 / uu, sway_yaw[0], sway_yaw[1], sway_yaw[2]


@inlined
def held_change(model: Record, boat: Record, wet: Record, force: Wrench, level: Mobility, dt: float) -> Wrench:
    """The change of velocity over a substep with heave, roll and pitch held."""
    mass, density = model.mass_kg * boat.mass_scale, boat.water_density_kg_m3 * model.hull.munk_share
    uu, vv, vr = mass + density * wet.uu, mass + density * wet.vv, density * wet.vr
    u, v, r = boat.velocity[0], boat.velocity[1], boat.velocity[5]
    du = dv = dr = 0.0
    for _ in range(_HELD_PASSES):
        middle = (u + 0.5 * du, v + 0.5 * dv, 0.0, 0.0, 0.0, r + 0.5 * dr)
        x, y, _z, _k, _m, n = times(dt, plus(force, _level_coriolis(uu, vv, vr, wet, middle)))
        du = level[0] * x
        dv, dr = _apply((level[1], level[2], level[3]), y, n)
    return du, dv, 0.0, 0.0, 0.0, dr


@subroutine
def free_change(
    model: Record, boat: Record, wet: Record, force: Wrench, level: Mobility, roll_stiffness: float, dt: float
) -> Wrench:
    """The change of velocity over a substep. Sway and yaw meet heave and pitch only through roll."""
    mass, density, radii = model.mass_kg * boat.mass_scale, boat.water_density_kg_m3, model.gyradii_squared_m2
    sway_yaw = (level[1], level[2], level[3])
    heave_pitch = _inverse(mass + density * wet.ww, density * wet.wq, mass * radii[1] + density * wet.qq)
    vp, pr, wp, pq = density * wet.vp, density * wet.pr, density * wet.wp, density * wet.pq
    v_per_p, r_per_p = _apply(sway_yaw, vp, pr)
    w_per_p, q_per_p = _apply(heave_pitch, wp, pq)
    roll_inertia = mass * radii[0] + density * wet.pp + dt * roll_stiffness
    roll_inertia -= vp * v_per_p + pr * r_per_p + wp * w_per_p + pq * q_per_p
    nu, change = water_velocity(boat), (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for _ in range(_FREE_PASSES):
        x, y, z, k, m, n = times(dt, plus(force, coriolis(model, boat, wet, plus(nu, times(0.5, change)))))
        dp = (k - v_per_p * y - r_per_p * n - w_per_p * z - q_per_p * m) / roll_inertia
        dv, dr = _apply(sway_yaw, y - vp * dp, n - pr * dp)
        dw, dq = _apply(heave_pitch, z - wp * dp, m - pq * dp - density * (wet.qw - wet.wq) * change[2])
        change = (level[0] * x, dv, dw, dp, dq, dr)
    return change

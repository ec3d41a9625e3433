"""Measured coefficients in place of estimates: the MMG standard method (Yasukawa and Yoshimura, 2015), and plain
damping terms. Both are given about amidships.
"""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import TINY, Stiffness, Wrench, side_stiffness, smaller, smoothstep, stiffer

# The captive tests behind MMG coefficients stop near 30 degrees of drift.
_DRIFT_FADE_TAN = (math.tan(math.radians(30.0)), math.tan(math.radians(50.0)))


@inlined
def _sway_amidships(hull: Record, nu: Wrench) -> float:
    return nu[1] + hull.centre_x_m * nu[5]


@inlined
def _about_centre_of_gravity(hull: Record, x: float, y: float, n: float) -> Wrench:
    return x, y, 0.0, 0.0, 0.0, n + hull.centre_x_m * y


@subroutine
def mmg_share(hull: Record, nu: Wrench) -> float:
    """1 where the MMG formulas hold; 0 at rest, astern, sideways and spinning, where they do not."""
    full = hull.mmg.full_speed_m_s
    if nu[0] <= 0.0:
        return 0.0
    drifting = smoothstep(abs(_sway_amidships(hull, nu)) / nu[0], _DRIFT_FADE_TAN[0], _DRIFT_FADE_TAN[1])
    spinning = smoothstep(abs(nu[5]) * hull.mmg_length_m / nu[0], 1.2, 2.0)
    return smoothstep(nu[0], 0.25 * full, full) * (1.0 - drifting) * (1.0 - spinning)


@inlined
def _drift(hull: Record, nu: Wrench) -> tuple[float, float, float]:
    """Speed, drift angle and non-dimensional yaw rate."""
    v = _sway_amidships(hull, nu)
    speed = math.hypot(nu[0], v) + TINY
    return speed, math.atan2(-v, nu[0]), nu[5] * hull.mmg_length_m / speed


@subroutine
def mmg_force(hull: Record, boat: Record, nu: Wrench) -> Wrench:
    c = hull.mmg
    speed, drift, r = _drift(hull, nu)
    v = -math.sin(drift)
    x = -c.R_0 + c.X_vv * v * v + c.X_vr * v * r + c.X_rr * r * r + c.X_vvvv * v * v * v * v
    y = c.Y_v * v + c.Y_r * r + (c.Y_vvv * v + c.Y_vvr * r) * v * v + (c.Y_vrr * v + c.Y_rrr * r) * r * r
    n = c.N_v * v + c.N_r * r + (c.N_vvv * v + c.N_vvr * r) * v * v + (c.N_vrr * v + c.N_rrr * r) * r * r
    pressure = 0.5 * boat.water_density_kg_m3 * hull.mmg_area_m2 * speed * speed
    # N_v already holds the Munk moment, which the integrator applies to every hull, so it is taken out here.
    munk = -(c.m_y - c.m_x) * v * nu[0] / speed
    scale = boat.drag_scale
    return _about_centre_of_gravity(
        hull, pressure * scale * x, pressure * scale * y, pressure * hull.mmg_length_m * (scale * n - munk)
    )


@subroutine
def mmg_wake_factor(hull: Record, wake: Record, nu: Wrench) -> float:
    """How much faster the water reaches the propeller in a drift than on a straight course."""
    _, drift, r = _drift(hull, nu)
    angle = drift - wake.x_P * r
    limit = wake.C_2_positive if angle > 0.0 else wake.C_2_negative
    return 1.0 + mmg_share(hull, nu) * (1.0 - math.exp(-wake.C_1 * abs(angle))) * (limit - 1.0)


@subroutine
def mmg_rudder_sway(hull: Record, rudder: Record, nu: Wrench, unmeasured: float) -> float:
    """The rudder's sideways speed through the water that the hull has straightened."""
    speed, drift, r = _drift(hull, nu)
    angle = drift - rudder.l_R * r
    sway = -speed * angle * (rudder.gamma_positive if angle > 0.0 else rudder.gamma_negative)
    return unmeasured + mmg_share(hull, nu) * (sway - unmeasured)


@inlined
def less_measured(hull: Record, cross_flow: Wrench) -> Wrench:
    """The strips' drag, without the side force or the moment about amidships that measured terms replace."""
    side, amidships = cross_flow[1], cross_flow[5] - hull.centre_x_m * cross_flow[1]
    kept = hull.cross_flow_kept
    level = _about_centre_of_gravity(hull, 0.0, kept[0] * side, kept[1] * amidships)
    return 0.0, level[1], 0.0, kept[0] * cross_flow[3], 0.0, level[5]


@subroutine
def damping_force(hull: Record, nu: Wrench, scale: float) -> tuple[Wrench, Stiffness]:
    c = hull.damping
    u, v, r = nu[0], _sway_amidships(hull, nu), nu[5]
    x_u = scale * (c.X_u + c.X_uu * abs(u) + c.X_uuu * u * u)
    y_v = scale * (c.Y_v + c.Y_vv * abs(v) + c.Y_vvv * v * v + c.Y_rv * abs(r))
    y_r = scale * (c.Y_r + c.Y_vr * abs(v) + c.Y_rr * abs(r))
    n_v = scale * (c.N_v + c.N_vv * abs(v) + c.N_rv * abs(r))
    linear = smaller(c.N_r, -hull.least_yaw_damping_kg_m[int(u < 0.0)] * abs(u))
    n_r = scale * (linear + c.N_vr * abs(v) + c.N_rr * abs(r) + c.N_rrr * r * r)
    stiffness = stiffer(side_stiffness(-y_v, hull.centre_x_m, 0.0), (-x_u, 0.0, 0.0, abs(n_r), 0.0))
    return _about_centre_of_gravity(hull, x_u * u, y_v * v + y_r * r, n_v * v + n_r * r), stiffness

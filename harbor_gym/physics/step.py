"""Advancing one boat."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.actuators import take_orders, work_actuators
from harbor_gym.physics.algebra import NO_STIFFNESS, Wrench, larger, plus
from harbor_gym.physics.contact import collide
from harbor_gym.physics.forces import sum_forces
from harbor_gym.physics.frames import Rotation, heading, level_rotation, rotation, to_body, to_world, water_velocity
from harbor_gym.physics.gusts import blow
from harbor_gym.physics.integration import free_change, held_change, mobility, rotate, rotate_level, translate
from harbor_gym.physics.joystick import allocate, read_stick
from harbor_gym.physics.ride import helm_rise_m_s, log_ride

_MOST_SUBDIVISION = 64.0
_DIVERGED_FROUDE = 1e3
_LEAST_LEVEL = 0.25  # the cosine of pitch, squared: a boat on end has no heading


@inlined
def advance_boat(
    model: Record,
    scene: Record,
    boat: Record,
    contact: Record,
    sea: Record | None,
    wet: Record,
    joystick: bool | None,
    controls: np.ndarray,
    seconds: float,
) -> None:
    """`sea` is `None` for `dof=3`, and `joystick` without one. numba settles tests against `None` while compiling."""
    take_orders(model, boat, controls)
    remaining, usual = seconds, _even_share(seconds, model.step_s)
    while remaining > 0.0 and not boat.diverged:
        dt, usual = _substep_length(model, boat, remaining, usual)
        if joystick is not None:
            allocate(model, boat, dt)
        _substep(model, scene, boat, contact, sea, wet, dt)
        remaining -= dt
    if joystick is not None:
        read_stick(model, boat)
    blow(boat)


@inlined
def _substep(
    model: Record, scene: Record, boat: Record, contact: Record, sea: Record | None, wet: Record, dt: float
) -> None:
    rise_before = 0.0 if sea is None else helm_rise_m_s(model, boat)
    work_actuators(model, boat, dt)
    _translate(boat, sea, 0.5 * dt)
    _rotate(boat, sea, 0.5 * dt)
    blow(boat)

    r = _rotation(boat, sea)
    force, stiffness = sum_forces(model, boat, sea, wet, r, dt, None)
    level = mobility(model, boat, wet, stiffness, dt)
    if sea is None:
        change = held_change(model, boat, wet, force, level, dt)
    else:
        change = free_change(model, boat, wet, force, level, stiffness[4], dt)
    _set_velocity(model, boat, plus(water_velocity(boat), change))
    if boat.diverged:
        return
    _bounce(model, scene, boat, contact, wet, r, (r[0], r[3]) if sea is None else heading(boat), dt)

    _rotate(boat, sea, 0.5 * dt)
    _translate(boat, sea, 0.5 * dt)
    if sea is not None:
        log_ride(model, boat, wet, rise_before, dt)
    boat.placed = False


@inlined
def _rotation(boat: Record, sea: Record | None) -> Rotation:
    return level_rotation(boat) if sea is None else rotation(boat)


@inlined
def _translate(boat: Record, sea: Record | None, dt: float) -> None:
    translate(boat, _rotation(boat, sea), dt)


@inlined
def _rotate(boat: Record, sea: Record | None, dt: float) -> None:
    if sea is None:
        rotate_level(boat, dt)
    else:
        rotate(boat, dt)


@inlined
def _fastest_m_s(model: Record, nu: Wrench) -> float:
    """A bound on how fast any part of the hull moves."""
    turning = 0.5 * model.hull.length_m * (abs(nu[3]) + abs(nu[4]) + abs(nu[5]))
    return abs(nu[0]) + abs(nu[1]) + abs(nu[2]) + turning


@inlined
def _substep_length(model: Record, boat: Record, remaining: float, usual: float) -> tuple[float, float]:
    """An even share of the time remaining: no longer than the model's step, and shorter for a boat moving fast.

    `usual` is the last answer, which stands for as long as the boat is not fast; 0 if it was. It is returned too.
    """
    fastest = _fastest_m_s(model, water_velocity(boat))
    if fastest * model.step_s > model.travel_m:
        return _even_share(remaining, larger(model.travel_m / fastest, model.step_s / _MOST_SUBDIVISION)), 0.0
    if usual == 0.0:
        usual = _even_share(remaining, model.step_s)
    return usual if remaining > 1.5 * usual else remaining, usual


@inlined
def _even_share(remaining: float, longest: float) -> float:
    return remaining if remaining <= longest else remaining / math.ceil(remaining / longest - 1e-6)


@inlined
def _set_velocity(model: Record, boat: Record, nu: Wrench) -> None:
    for axis in range(6):
        boat.velocity[axis] = nu[axis]
    if not _fastest_m_s(model, nu) < _DIVERGED_FROUDE * model.hull.unit_froude_m_s:
        boat.diverged = True
        for axis in range(6):
            boat.velocity[axis] = 0.0


@inlined
def _bounce(
    model: Record,
    scene: Record,
    boat: Record,
    contact: Record,
    wet: Record,
    r: Rotation,
    bow: tuple[float, float],
    dt: float,
) -> None:
    """Contact is worked out in the level plane, in axes that turn with the heading."""
    nu, (cos, sin) = water_velocity(boat), bow
    north, east, _ = to_world(r, (nu[0], nu[1], nu[2]))
    north, east = north + boat.current_m_s[0], east + boat.current_m_s[1]
    # On a boat that is pitched, roll swings the heading too.
    spin = to_world(r, (nu[3], nu[4], nu[5]))
    turning = spin[2] - r[6] * (r[0] * spin[0] + r[3] * spin[1]) / larger(1.0 - r[6] * r[6], _LEAST_LEVEL)
    u, v = north * cos + east * sin, east * cos - north * sin
    level = mobility(model, boat, wet, NO_STIFFNESS, dt)
    du, dv, dr = collide(scene, model.outline, contact, boat.north_m, boat.east_m, cos, sin, u, v, turning, level, dt)
    if du != 0.0 or dv != 0.0 or dr != 0.0:
        along, about = to_body(r, (du * cos - dv * sin, du * sin + dv * cos, 0.0)), to_body(r, (0.0, 0.0, dr))
        for axis in range(3):
            boat.velocity[axis] += along[axis]
            boat.velocity[3 + axis] += about[axis]

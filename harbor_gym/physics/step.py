"""Advancing a batch of boats."""

import numpy as np

from harbor_gym.physics.algebra import NO_STIFFNESS, Wrench, larger, plus, slew
from harbor_gym.physics.compiling import Record, inlined, kernel, scratch_like
from harbor_gym.physics.contact import begin_step, collide
from harbor_gym.physics.forces import driving_forces, free_support, report_held_support
from harbor_gym.physics.frames import Rotation, heading, level_rotation, rotation, to_body, to_world, water_velocity
from harbor_gym.physics.integration import free_change, held_change, mobility, rotate, rotate_level, translate
from harbor_gym.physics.oars import work_oars
from harbor_gym.physics.propeller import work_engines
from harbor_gym.physics.ride import helm_rise_m_s, log_ride
from harbor_gym.physics.sail import work_sail
from harbor_gym.physics.waves import sea_of
from harbor_gym.physics.weather import blow

_MOST_SUBDIVISION = 64.0
_DIVERGED_FROUDE = 1e3


@kernel
def advance(
    start: int,
    stop: int,
    models: np.ndarray,
    scene: Record,
    states: np.ndarray,
    contacts: np.ndarray,
    seas: np.ndarray | None,
    controls: np.ndarray,
    seconds: float,
    reports: np.ndarray,
) -> None:
    """Move boats on by `seconds`. With 0 seconds, write the forces on them into `reports` instead.

    `seas` is `None` for `dof=3`. numba settles tests against `None` while compiling, so each has its own machine code.
    """
    model = models[0]
    wet = model.calm if seas is None else scratch_like(model.calm)
    for index in range(start, stop):
        boat, contact = states[index], contacts[index]
        begin_step(contact)
        report = reports[index if len(reports) > 1 else 0]
        remaining = seconds
        while not boat.diverged:
            dt = _substep_length(model, boat, remaining) if seconds > 0.0 else model.step_s
            rise_before = 0.0 if seas is None else helm_rise_m_s(model, boat)
            if seconds > 0.0:
                _work_controls(model, boat, controls[index], dt)
                if seas is None:
                    translate(boat, level_rotation(boat), 0.5 * dt)
                    rotate_level(boat, 0.5 * dt)
                else:
                    translate(boat, rotation(boat), 0.5 * dt)
                    rotate(boat, 0.5 * dt)
                blow(boat)
            if seas is None:
                r, planing = level_rotation(boat), 0.0
                report_held_support(model, boat, report)
            else:
                r = rotation(boat)
                support, planing = free_support(model, boat, sea_of(seas, index), wet, dt, report)
            force, stiffness = driving_forces(model, boat, wet, r, planing, dt, report)
            if seconds == 0.0:
                break
            level = mobility(model, boat, wet, stiffness, dt)
            if seas is None:
                change = held_change(model, boat, wet, force, level, dt)
            else:
                change = free_change(model, boat, wet, plus(support, force), level, stiffness[4], dt)
            _set_velocity(model, boat, plus(water_velocity(boat), change))
            if boat.diverged:
                break
            if seas is None:
                _bounce(model, scene, boat, contact, wet, r, (r[0], r[3]), dt)
                rotate_level(boat, 0.5 * dt)
                translate(boat, level_rotation(boat), 0.5 * dt)
            else:
                _bounce(model, scene, boat, contact, wet, r, heading(boat), dt)
                rotate(boat, 0.5 * dt)
                translate(boat, rotation(boat), 0.5 * dt)
                log_ride(model, boat, wet, rise_before, dt)
            boat.placed = False
            remaining -= dt
            if remaining <= 1e-9 * dt:
                blow(boat)
                break


@inlined
def _fastest_m_s(model: Record, nu: Wrench) -> float:
    """A bound on how fast any part of the hull moves."""
    turning = 0.5 * model.hull.length_m * (abs(nu[3]) + abs(nu[4]) + abs(nu[5]))
    return abs(nu[0]) + abs(nu[1]) + abs(nu[2]) + turning


@inlined
def _substep_length(model: Record, boat: Record, remaining: float) -> float:
    hurry = _fastest_m_s(model, water_velocity(boat)) * model.step_s / model.travel_m
    per_second = min(larger(hurry, 1.0), _MOST_SUBDIVISION) / model.step_s
    return remaining / larger(np.ceil(remaining * per_second - 1e-6), 1.0)


@inlined
def _work_controls(model: Record, boat: Record, controls: np.ndarray, dt: float) -> None:
    work_engines(model, boat, controls, dt)
    helm = model.steering_control
    if helm >= 0:
        boat.actuators[helm] = slew(boat.actuators[helm], controls[helm], model.steering_rate_per_s * dt)
    if model.sail.control >= 0:
        work_sail(model, boat, controls, dt)
    if model.oars.control >= 0:
        work_oars(model, boat, controls, dt)


@inlined
def _set_velocity(model: Record, boat: Record, nu: Wrench) -> None:
    boat.diverged = not _fastest_m_s(model, nu) < _DIVERGED_FROUDE * model.hull.unit_froude_m_s
    for axis in range(6):
        boat.velocity[axis] = 0.0 if boat.diverged else nu[axis]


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
    turning = to_world(r, (nu[3], nu[4], nu[5]))[2]
    u, v = north * cos + east * sin, east * cos - north * sin
    level = mobility(model, boat, wet, NO_STIFFNESS, dt)
    du, dv, dr = collide(scene, contact, boat.north_m, boat.east_m, cos, sin, u, v, turning, level, dt)
    if du != 0.0 or dv != 0.0 or dr != 0.0:
        along, about = to_body(r, (du * cos - dv * sin, du * sin + dv * cos, 0.0)), to_body(r, (0.0, 0.0, dr))
        for axis in range(3):
            boat.velocity[axis] += along[axis]
            boat.velocity[3 + axis] += about[axis]

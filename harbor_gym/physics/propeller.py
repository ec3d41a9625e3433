"""Propellers in four quadrants, their shafts and engines, ventilation, and the bow thruster."""

import math
from typing import TypeAlias

import numpy as np

from harbor_gym.physics.algebra import (
    TINY,
    Wrench,
    applied_at,
    clamp,
    dot,
    follow,
    larger,
    plus,
    smaller,
)
from harbor_gym.physics.compiling import Record, inlined
from harbor_gym.physics.immersion import depth_at, immersed_disc, through_water, triple
from harbor_gym.physics.measured import mmg_wake_factor
from harbor_gym.physics.model import PROPELLER_CURVE_STEPS

NEUTRAL_BAND = 0.03
RACING_OVERSPEED = 0.2
VENTILATED_GRIP = 0.35
DRAWS_AIR_BELOW = 0.85  # share of the disc immersed
HOLDS_AIR_ABOVE = 0.5  # share of the engine's torque that the blades would take in solid water
VENTILATION_LAG_S = 0.15
REWETTING_LAG_S = 0.3
# Walk grows with headway against a reversed screw, to this many times its value at rest, at this advance ratio.
_HEADWAY_WALK, _HEADWAY_WALK_ADVANCE = 3.0, 0.35
_AHEAD_WALK = 0.2
_THRUSTER_HALVED_AT_M_S = 2.0

Race: TypeAlias = tuple[float, float]
"""The water's speed into a propeller, and what the thrust adds to its square."""


@inlined
def curve_position(advance_m_s: float, blade_m_s: float) -> float:
    """From 0 to 1 as the advance angle goes from -90 to 270 degrees, without an arctangent."""
    sine_like = advance_m_s / (abs(advance_m_s) + abs(blade_m_s) + TINY)
    return 0.25 + 0.25 * sine_like if blade_m_s >= 0.0 else 0.75 - 0.25 * sine_like


@inlined
def open_water(propeller: Record, advance_m_s: float, rps: float, density: float) -> tuple[float, float]:
    """Thrust and torque, deep in the water and clear of the hull."""
    blade_m_s = 0.7 * math.pi * rps * propeller.diameter_m
    position = PROPELLER_CURVE_STEPS * curve_position(advance_m_s, blade_m_s)
    row = int(position) if position < PROPELLER_CURVE_STEPS else PROPELLER_CURVE_STEPS - 1
    curve, share = propeller.curve, position - row
    pressure = 0.5 * density * (advance_m_s * advance_m_s + blade_m_s * blade_m_s) * propeller.disc_m2
    thrust = pressure * (curve[row, 0] + share * (curve[row + 1, 0] - curve[row, 0]))
    return thrust, pressure * propeller.diameter_m * (curve[row, 1] + share * (curve[row + 1, 1] - curve[row, 1]))


@inlined
def turn_shaft(propeller: Record, boat: Record, index: int, throttle: float, dt: float) -> None:
    rps = boat.shaft_rps[index]
    wanted = 0.0 if abs(throttle) < NEUTRAL_BAND else math.copysign(1.0, throttle)
    in_gear_s = 0.0 if wanted == 0.0 else dt
    if wanted * boat.gear[index] < 0.0:
        in_gear_s = clamp(boat.out_of_gear_s[index] + dt - propeller.gear_pause_s, 0.0, dt)
    target = boat.velocity[0] * propeller.freewheel_turns_per_m
    if in_gear_s > 0.0:
        boat.gear[index], boat.out_of_gear_s[index] = wanted, 0.0
        driven = abs(throttle) * propeller.max_rps * (1.0 + RACING_OVERSPEED * (1.0 - boat.propeller_grip[index]))
        overload = boat.overload[index] * wanted
        if overload > 0.25 and rps * wanted >= 0.0:
            # Torque goes roughly as shaft speed squared, so this is the speed at which the engine has no more to give.
            to_spare = (1.0 / math.sqrt(overload) - 1.0) * larger(abs(rps), 0.2 * propeller.max_rps)
            driven = clamp(abs(rps) + to_spare, 0.0, driven)
        target += (wanted * driven - target) * in_gear_s / dt
    else:
        boat.out_of_gear_s[index] += dt
    boat.shaft_rps[index] = follow(rps, target, propeller.lag_s, dt)


@inlined
def _grip(boat: Record, index: int, immersed: float, load: float, dt: float) -> float:
    """A loaded screw that breaks the surface draws air, and keeps drawing it until it is under and eased."""
    ventilation = boat.ventilation[index]
    if immersed < 1.0 or ventilation > 0.0:
        loaded = load > HOLDS_AIR_ABOVE
        if loaded and (immersed < DRAWS_AIR_BELOW or ventilation > 0.5):
            ventilation = follow(ventilation, 1.0, VENTILATION_LAG_S, dt)
        elif immersed >= DRAWS_AIR_BELOW:
            ventilation = larger(ventilation - dt / REWETTING_LAG_S, 0.0)
        boat.ventilation[index] = ventilation
    boat.propeller_grip[index] = immersed * (1.0 - (1.0 - VENTILATED_GRIP) * ventilation)
    return boat.propeller_grip[index]


@inlined
def propeller_force(
    model: Record, boat: Record, wet: Record, nu: Wrench, index: int, helm: tuple[float, float], dt: float
) -> tuple[Wrench, Race]:
    propeller, density, rps = model.propellers[index], boat.water_density_kg_m3, boat.shaft_rps[index]
    place, axis = triple(propeller.place_m), triple(propeller.axis)
    if propeller.steerable:
        axis = (axis[0] * helm[0] + axis[1] * helm[1], axis[1] * helm[0] - axis[0] * helm[1], axis[2])
    moving = through_water(wet.buoys[propeller.buoy], nu, place)
    advance = dot(moving, axis)
    if advance > 0.0:
        advance *= 1.0 - propeller.wake_fraction
        if propeller.has_mmg:
            advance *= mmg_wake_factor(model.hull, propeller.mmg, nu)
    thrust, torque = open_water(propeller, advance, rps, density)
    immersed = immersed_disc(depth_at(model.hull, wet, propeller.buoy, place), 0.5 * propeller.diameter_m)
    load = torque / propeller.max_torque_n_m
    grip = _grip(boat, index, immersed, load if rps > 0.0 else -load, dt)
    boat.overload[index] = load * grip
    thrust, torque = thrust * grip * boat.thrust_scale, torque * grip

    # A right-handed screw walks the stern to port going astern, and a little to starboard getting under way.
    headway = clamp(advance / (_HEADWAY_WALK_ADVANCE * abs(rps) * propeller.diameter_m + TINY), 0.0, 1.0)
    walk = _AHEAD_WALK * (1.0 - headway) if rps >= 0.0 else 1.0 + (_HEADWAY_WALK - 1.0) * headway
    if rps < 0.0:
        walk *= smaller(-rps * propeller.diameter_m / (abs(advance) + TINY), 1.0)  # a stopped screw does not walk
    side = propeller.hand * propeller.prop_walk * walk * thrust
    along = thrust * (1.0 - propeller.thrust_deduction)
    drag = 0.5 * density * propeller.drag_area_m2 * immersed * abs(moving[0]) * moving[0]
    force = (along * axis[0] - side * axis[1] - drag, along * axis[1] + side * axis[0], along * axis[2])
    reaction = -propeller.hand * torque
    wrench = plus(applied_at(force, place), (0.0, 0.0, 0.0, reaction * axis[0], reaction * axis[1], 0.0))
    return wrench, (advance, 2.0 * thrust / (density * propeller.disc_m2))


@inlined
def thruster_force(model: Record, boat: Record, wet: Record) -> Wrench:
    thruster = model.thruster
    place = triple(thruster.place_m)
    immersed = immersed_disc(depth_at(model.hull, wet, thruster.buoy, place), thruster.radius_m)
    # Under way the jet is bent back along the hull, whose suction undoes it.
    swept = 1.0 + (boat.velocity[0] / _THRUSTER_HALVED_AT_M_S) ** 2
    thrust = thruster.thrust_n * boat.thrust_scale * boat.actuators[thruster.control] * immersed / swept
    return applied_at((0.0, thrust, 0.0), place)


@inlined
def work_engines(model: Record, boat: Record, controls: np.ndarray, dt: float) -> None:
    for index in range(model.propeller_count):
        boat.actuators[model.propellers[index].control] = 0.0
    for index in range(model.propeller_count):
        propeller = model.propellers[index]
        turn_shaft(propeller, boat, index, controls[propeller.control], dt)
        share = clamp(boat.shaft_rps[index] / propeller.max_rps, -1.0, 1.0)
        if abs(share) > abs(boat.actuators[propeller.control]):
            boat.actuators[propeller.control] = share
    column = model.thruster.control
    if column >= 0:
        boat.actuators[column] = follow(boat.actuators[column], controls[column], model.thruster.lag_s, dt)

"""Propellers in four quadrants, their shafts and engines, and ventilation."""

import math
from typing import TypeAlias

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import TINY, Wrench, applied_at, clamp, dot, follow, larger, plus, smaller, table_row
from harbor_gym.physics.helm import Turn, swing, swing_of
from harbor_gym.physics.immersion import depth_at, immersed_disc, through_water, triple
from harbor_gym.physics.measured import mmg_wake_factor
from harbor_gym.physics.model import PROPELLER_CURVE_STEPS

NEUTRAL_BAND = 0.03  # a convention of the controls
# The next six are assumed. No measured loss of thrust was found, so only their behaviour is checked.
RACING_OVERSPEED = 0.2
VENTILATED_GRIP = 0.35
DRAWS_AIR_BELOW = 0.85  # share of the disc immersed
HOLDS_AIR_ABOVE = 0.5  # share of the engine's torque that the blades would take in solid water
VENTILATION_LAG_S = 0.15
REWETTING_LAG_S = 0.3
# Walk grows with headway against a reversed screw, to this many times its value at rest, at this advance ratio:
# from the force fits of Miyauchi et al. (2022) to a 3 m ship model, whose side force goes from 0.136 to 0.49 of thrust.
_HEADWAY_WALK, _HEADWAY_WALK_ADVANCE = 3.0, 0.35
AHEAD_WALK = 0.2  # assumed: of the walk astern
# Numerical: the least load and shaft speed at which the torque limit is worked out.
_GOVERNED_ABOVE, _GOVERNED_SPEED = 0.25, 0.2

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
    row = table_row(position, PROPELLER_CURVE_STEPS)
    curve, share = propeller.curve, position - row
    pressure = 0.5 * density * (advance_m_s * advance_m_s + blade_m_s * blade_m_s) * propeller.disc_m2
    thrust = pressure * (curve[row, 0] + share * (curve[row + 1, 0] - curve[row, 0]))
    return thrust, pressure * propeller.diameter_m * (curve[row, 1] + share * (curve[row + 1, 1] - curve[row, 1]))


@inlined
def gear_ordered(throttle: float) -> float:
    return 0.0 if abs(throttle) < NEUTRAL_BAND else math.copysign(1.0, throttle)


@inlined
def engage(boat: Record, index: int, gear: float) -> None:
    """Put an engine in gear or keep it there, and count the change."""
    if boat.out_of_gear_s[index] > 0.0 or boat.gear[index] != gear:
        boat.gear_engagements += boat.out_of_gear_s[index] > 0.0 or boat.gear[index] == 0.0
        boat.gear_reversals += boat.gear[index] * gear < 0.0
        boat.gear[index], boat.out_of_gear_s[index] = gear, 0.0


@inlined
def turn_shaft(boat: Record, drive: Record, propeller: Record, index: int, dt: float) -> float:
    """Returns the shaft's share of its top speed."""
    rps, throttle = boat.shaft_rps[index], boat.orders[drive.control]
    wanted = gear_ordered(throttle)
    in_gear_s = 0.0 if wanted == 0.0 else dt
    if wanted * boat.gear[index] < 0.0:
        in_gear_s = clamp(boat.out_of_gear_s[index] + dt - propeller.gear_pause_s, 0.0, dt)
    target = boat.velocity[0] * propeller.freewheel_turns_per_m
    if drive.circles:
        target *= swing(boat, drive)[0]
    if in_gear_s > 0.0:
        engage(boat, index, wanted)
        racing = 1.0 + RACING_OVERSPEED * (1.0 - boat.propeller_grip[index])
        driven = larger(abs(throttle), drive.idle_share) * propeller.max_rps * racing
        overload = boat.overload[index] * wanted
        if overload > _GOVERNED_ABOVE and rps * wanted >= 0.0:
            # Torque goes roughly as shaft speed squared, so this is the speed at which the engine has no more to give.
            to_spare = (1.0 / math.sqrt(overload) - 1.0) * larger(abs(rps), _GOVERNED_SPEED * propeller.max_rps)
            driven = clamp(abs(rps) + to_spare, drive.idle_share * propeller.max_rps, driven)
        target = wanted * driven if in_gear_s == dt else target + (wanted * driven - target) * in_gear_s / dt
    else:
        boat.out_of_gear_s[index] += dt
    boat.shaft_rps[index] = follow(rps, target, drive.lag_s, dt)
    return clamp(boat.shaft_rps[index] * propeller.per_max_rps, -1.0, 1.0)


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
    model: Record, boat: Record, wet: Record, nu: Wrench, index: int, usual: Turn, dt: float
) -> tuple[Wrench, Race]:
    drive, propeller = model.actuators[index], model.propellers[index]
    density, rps = boat.water_density_kg_m3, boat.shaft_rps[index]
    place, axis, (cos, sin) = triple(drive.place_m), triple(propeller.axis), swing_of(boat, drive, usual)
    axis = (axis[0] * cos + axis[1] * sin, axis[1] * cos - axis[0] * sin, axis[2])
    moving = through_water(wet.buoys[drive.buoy], nu, place)
    advance = dot(moving, axis)
    if advance > 0.0:
        advance *= 1.0 - propeller.wake_fraction
        if propeller.has_mmg:
            advance *= mmg_wake_factor(model.hull, propeller.mmg, nu)
    thrust, torque = open_water(propeller, advance, rps, density)
    immersed = immersed_disc(depth_at(model.hull, wet, drive.buoy, place), drive.radius_m)
    load = torque * propeller.per_max_torque
    grip = _grip(boat, index, immersed, load if rps > 0.0 else -load, dt)
    boat.overload[index] = load * grip
    thrust, torque = thrust * grip * boat.thrust_scale, torque * grip
    if boat.out_of_gear_s[index] == 0.0:
        boat.energy_j += larger(math.tau * rps * torque, 0.0) * dt

    # A right-handed screw walks the stern to port going astern, and a little to starboard getting under way.
    headway = clamp(advance / (_HEADWAY_WALK_ADVANCE * abs(rps) * propeller.diameter_m + TINY), 0.0, 1.0)
    walk = AHEAD_WALK * (1.0 - headway) if rps >= 0.0 else 1.0 + (_HEADWAY_WALK - 1.0) * headway
    if rps < 0.0:
        walk *= smaller(-rps * propeller.diameter_m / (abs(advance) + TINY), 1.0)  # a stopped screw does not walk
    side = propeller.hand * propeller.prop_walk * walk * thrust
    along = thrust * (1.0 - propeller.thrust_deduction)
    drag = 0.5 * density * propeller.drag_area_m2 * immersed * abs(moving[0]) * moving[0]
    force = (along * axis[0] - side * axis[1] - drag, along * axis[1] + side * axis[0], along * axis[2])
    reaction = -propeller.hand * torque
    wrench = plus(applied_at(force, place), (0.0, 0.0, 0.0, reaction * axis[0], reaction * axis[1], 0.0))
    return wrench, (advance, thrust * (2.0 / (density * propeller.disc_m2)))

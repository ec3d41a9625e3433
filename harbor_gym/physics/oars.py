"""The oars: each side's thrust, averaged over the stroke, from a few groups of rowers along the hull."""

import math

from harbor_gym.jit.compiling import Record, subroutine
from harbor_gym.physics.algebra import NO_FORCE, Wrench, applied_at, follow, larger, plus, smoothstep
from harbor_gym.physics.frames import water_velocity
from harbor_gym.physics.immersion import depth_at, through_water, triple
from harbor_gym.physics.model import OAR_GROUPS
from harbor_gym.specs.weather import GRAVITY_M_S2

# Both assumed, as 0.7 m/s and 1 s for a waterline of 26 m.
STRENGTH_LIMITED_FROUDE = 0.0438  # below about this speed a rower runs out of strength before power
CREW_LAG_OVER_ROOT_LENGTH_OVER_G = 0.614


@subroutine
def work_oars(model: Record, boat: Record, dt: float) -> None:
    lag_s = CREW_LAG_OVER_ROOT_LENGTH_OVER_G * model.hull.unit_froude_m_s / GRAVITY_M_S2
    for column in range(model.oars.control, model.oars.control + 2):
        boat.actuators[column] = follow(boat.actuators[column], boat.orders[column], lag_s, dt)


@subroutine
def oars_force(model: Record, boat: Record, wet: Record) -> Wrench:
    oars, nu, total = model.oars, water_velocity(boat), NO_FORCE
    slow_m_s = STRENGTH_LIMITED_FROUDE * model.hull.unit_froude_m_s
    for side in range(2):
        effort = boat.actuators[oars.control + side]
        if effort == 0.0:
            continue
        for group in range(OAR_GROUPS):
            buoy, blade = oars.buoy[side, group], triple(oars.blade_m[side, group])
            reaches = smoothstep(depth_at(model.hull, wet, buoy, blade), -oars.reach_m, -0.5 * oars.reach_m)
            # With the oarport awash the blade cannot be lifted clear for the next stroke.
            oarport_depth_m = depth_at(model.hull, wet, buoy, triple(oars.oarport_m[side, group]))
            recovers = 1.0 - smoothstep(oarport_depth_m, 0.0, 0.25 * oars.reach_m)
            way = larger(through_water(wet.buoys[buoy], nu, blade)[0] * math.copysign(1.0, effort), 0.0)
            power_w = effort * oars.group_power_w * boat.thrust_scale * reaches * recovers
            total = plus(total, applied_at((power_w / math.sqrt(way * way + slow_m_s * slow_m_s), 0.0, 0.0), blade))
    return total

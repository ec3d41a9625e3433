"""Rudders, drive legs and keels: foils that work at any angle to the flow, in or out of a slipstream."""

import math

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import TINY, Stiffness, Wrench, applied_at, larger, plus, side_stiffness
from harbor_gym.physics.helm import Turn, swing_of
from harbor_gym.physics.immersion import depth_at, through_water, triple
from harbor_gym.physics.measured import mmg_rudder_sway
from harbor_gym.physics.propeller import VENTILATED_GRIP, Race

STALLED_NORMAL_FORCE = 1.2  # assumed: a flat plate square to the flow
SECTION_DRAG = 0.009  # assumed: a smooth section at no incidence
# The back of a blade cannot fall below vapour pressure, which caps the load at a little under one atmosphere. The
# figure is assumed. Like cavitation itself, it does not scale by Froude.
CAVITATION_PRESSURE_PA = 80e3
_LEAST_REACH = 0.3  # assumed: a foil that lies on its side wets over this share of its span


@inlined
def _in_slipstream(foil: Record, race: Race) -> float:
    """The mean speed over a rudder that is partly in a propeller's race, by momentum theory."""
    inflow, boost = race
    ahead = larger(inflow, 0.0)
    raced = inflow + foil.slipstream_growth * (math.sqrt(larger(ahead * ahead + boost, 0.0)) - ahead)
    inside, outside = foil.slipstream_share * raced, (1.0 - foil.slipstream_share) * inflow
    # The root of the mean square, in a form that passes smoothly through zero where the two flows are opposed.
    return (inside * abs(raced) + outside * abs(inflow)) / math.sqrt(inside * raced + outside * inflow + TINY)


@inlined
def foil_force(
    model: Record, boat: Record, wet: Record, nu: Wrench, index: int, usual: Turn, race: Race
) -> tuple[Wrench, Stiffness]:
    foil = model.foils[index]
    place, seen = triple(foil.place_m), wet.buoys[foil.buoy]
    u, v, _ = through_water(seen, nu, place)
    v *= foil.straightening
    if foil.propeller >= 0:
        u = _in_slipstream(foil, race)
    if foil.has_mmg:
        u, v = u * foil.mmg.epsilon, mmg_rudder_sway(model.hull, foil.mmg, nu, v)
    cos, sin = swing_of(boat, foil, usual)
    along, across = u * cos - v * sin, u * sin + v * cos

    reach_m = foil.span_m * larger(abs(seen.normal[2]), _LEAST_REACH)
    depth_m = depth_at(model.hull, wet, foil.buoy, place)
    boat.foil_grip[index] = 1.0 if depth_m > 0.5 * reach_m else larger(0.5 + depth_m / reach_m, 0.0)
    if foil.propeller >= 0:
        boat.foil_grip[index] *= 1.0 - (1.0 - VENTILATED_GRIP) * boat.ventilation[foil.propeller]  # its race is froth
    half_density_area = 0.5 * boat.water_density_kg_m3 * foil.area_m2 * boat.foil_grip[index]
    speed_squared = u * u + v * v + TINY
    speed = math.sqrt(speed_squared)
    if foil.has_mmg:
        damper = half_density_area * speed * foil.lift_slope
        side = -damper * across * cos
        hull_x = model.hull.centre_x_m + foil.mmg.x_H * model.hull.mmg_length_m
        on_rudder = applied_at((-(1.0 - foil.mmg.t_R) * damper * across * sin, side, 0.0), place)
        on_hull = applied_at((0.0, foil.mmg.a_H * side, 0.0), (hull_x, 0.0, place[2]))
        return plus(on_rudder, on_hull), side_stiffness(damper, place[0], place[2])

    holds = (speed_squared * foil.stall_sine * foil.stall_sine) ** 4
    attached = holds / (holds + (across * across) ** 4)
    damper = half_density_area * speed * (attached * foil.lift_slope + (1.0 - attached) * STALLED_NORMAL_FORCE)
    most_n = CAVITATION_PRESSURE_PA * foil.area_m2 * boat.foil_grip[index]
    if half_density_area * speed_squared * (foil.lift_slope + STALLED_NORMAL_FORCE) > most_n:  # only at speed
        relief = most_n / larger(damper * abs(across), most_n)
        attached, damper = attached * relief, damper * relief
    normal = -damper * across
    # Suction at the leading edge tilts the force from square to the blade towards square to the flow.
    suction = attached * (foil.suction * foil.lift_slope * across * across / speed)
    chordwise = half_density_area * along * (suction - SECTION_DRAG * speed)
    force = (chordwise * cos + normal * sin, normal * cos - chordwise * sin, 0.0)
    return applied_at(force, place), side_stiffness(damper, place[0], place[2])

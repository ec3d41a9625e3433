"""The water that the hull carries along, by strip theory, and the other totals of what is wet."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import TINY, clamp, larger
from harbor_gym.physics.state import STATIONS

# Of the half cylinder on the wet beam. Fitted, like the heave damping, to a panel code (docs/validation.md).
HEAVE_ADDED_SHARE = 0.8
# A flat plate's added inertia in roll is that of its heave added mass at this share of the way to each half's middle.
_ROLL_ARM_SHARE = math.sqrt(0.5)


@inlined
def heave_arm(buoy: Record, seen: Record) -> float:
    return buoy.hull_y_m + _ROLL_ARM_SHARE * (seen.middle_y_m - buoy.hull_y_m)


@subroutine
def sum_strips(hull: Record, wet: Record) -> None:
    """Fill in the totals of `wet` from its buoys."""
    volume = skin = skin_z = front = surge_flow = sway_flow = deepest = 0.0
    vv = vp = vr = pp = pr = rr = ww = wp = wq = pq = qq = 0.0
    # A buoy carries its share of a half ellipse on its draft in sway, and on its beam in heave.
    quarter_circle = 0.25 * math.pi * hull.strip_m
    per_draft, per_width = quarter_circle * hull.hulls, HEAVE_ADDED_SHARE * quarter_circle / hull.hulls
    for station in range(STATIONS):
        x = hull.station_x_m[station]
        section = section_sway = side = side_z = side_flow = 0.0
        for index in range(2 * station, 2 * station + 2):
            buoy, seen = hull.buoys[index], wet.buoys[index]
            sway, heave = per_draft * seen.draft_m**2, per_width * seen.carried_width_m**2
            seen.added_m3[0], seen.added_m3[1] = sway, heave
            y, z = heave_arm(buoy, seen), seen.z_m
            vv, vp, vr = vv + sway, vp - sway * z, vr + sway * x
            pp, pr, rr = pp + sway * z * z + heave * y * y, pr - sway * z * x, rr + sway * x * x
            ww, wp, wq, pq, qq = ww + heave, wp + heave * y, wq - heave * x, pq - heave * x * y, qq + heave * x * x
            section += seen.area_m2
            section_sway += sway
            surge_flow += seen.area_m2 * seen.flow_m_s[0]
            sway_flow += seen.area_m2 * seen.flow_m_s[1]
            skin += seen.girth_m
            skin_z += seen.girth_m * z
            face = 0.5 * seen.draft_m * hull.strip_m * buoy.cross_flow_drag
            side, side_z, side_flow = side + face, side_z + face * z, side_flow + face * seen.flow_m_s[1]
        wet.side_m2[station] = side
        wet.side_z_m[station], wet.side_flow_m_s[station] = side_z / (side + TINY), side_flow / (side + TINY)
        volume += section
        front, deepest = larger(front, section), larger(deepest, section_sway)
    wet.flow_m_s[0], wet.flow_m_s[1] = surge_flow / (volume + TINY), sway_flow / (volume + TINY)
    wet.volume_m3, wet.front_m2 = volume * hull.strip_m, front
    wet.skin_m2, wet.skin_z_m = skin * hull.strip_m, skin_z / (skin + TINY)
    # Flow leaves a keel of even depth at its end, and a rockered one where it would end if it were all that deep.
    wet.lift_m2 = deepest / hull.strip_m
    centre, half_length = vr / (vv + TINY), 0.5 * vv / (wet.lift_m2 + TINY)
    wet.lift_ends_x_m[0], wet.lift_ends_x_m[1] = centre - half_length, centre + half_length
    wet.uu, wet.vv, wet.vp, wet.vr = hull.surge_added_share * wet.volume_m3, vv, vp, vr
    wet.pp, wet.pr, wet.rr, wet.ww, wet.wp, wet.wq, wet.pq, wet.qq = pp, pr, rr, ww, wp, wq, pq, qq
    wet.qw = wq


@inlined
def wet_share(wet: Record, calm: Record) -> float:
    return clamp(wet.volume_m3 / calm.volume_m3, 0.0, 1.0)


@inlined
def use_measured_added_mass(hull: Record, wet: Record, share: float) -> None:
    added = hull.measured_added
    wet.uu, wet.vv, wet.vr, wet.rr = share * added[0], share * added[1], share * added[2], share * added[3]
    wet.vp = wet.pr = 0.0

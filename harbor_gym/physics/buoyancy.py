"""The water's pressure on the buoys: hydrostatics, the waves' push, added mass, damping and slamming."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import (
    NO_FORCE,
    TINY,
    Wrench,
    applied_at,
    clamp,
    dot,
    larger,
    plus,
    scaled,
    times,
)
from harbor_gym.physics.frames import rotation, water_velocity
from harbor_gym.physics.immersion import through_water, triple
from harbor_gym.physics.integration import NO_DAMPERS, damp_at_mean_velocity, plus_damper
from harbor_gym.physics.state import BUOYS, STATIONS
from harbor_gym.specs.weather import GRAVITY_M_S2

# These two are fitted to a panel code's heave and pitch of Wigley III and a box barge (docs/validation.md).
HEAVE_ADDED_SHARE = 0.8  # of the half cylinder on the wet beam
HEAVE_DAMPING_RATIO = 0.11  # of critical, for each section on its own
VERTICAL_DRAG = 1.0  # assumed, on the wet plan area: about that of a flat plate
# A flat plate's added inertia in roll is that of its heave added mass at this share of the way to each half's middle.
_ROLL_ARM_SHARE = math.sqrt(0.5)


@inlined
def _added_volumes(hull: Record, seen: Record) -> tuple[float, float]:
    """The water that a buoy carries along in sway and in heave: its share of a half ellipse on its draft or beam."""
    quarter_circle = 0.25 * math.pi * hull.strip_m
    sway = quarter_circle * hull.hulls * seen.draft_m * seen.draft_m
    return sway, HEAVE_ADDED_SHARE * quarter_circle / hull.hulls * seen.carried_width_m * seen.carried_width_m


@inlined
def _heave_arm(buoy: Record, seen: Record) -> float:
    return buoy.hull_y_m + _ROLL_ARM_SHARE * (seen.middle_y_m - buoy.hull_y_m)


@subroutine
def sum_strips(hull: Record, wet: Record) -> None:
    """Fill in the totals of `wet` from its buoys."""
    volume = skin = skin_z = front = surge_flow = sway_flow = deepest = 0.0
    vv = vp = vr = pp = pr = rr = ww = wp = wq = pq = qq = 0.0
    for station in range(STATIONS):
        x = hull.station_x_m[station]
        section = section_sway = side = side_z = side_flow = 0.0
        for index in range(2 * station, 2 * station + 2):
            buoy, seen = hull.buoys[index], wet.buoys[index]
            sway, heave = _added_volumes(hull, seen)
            y, z = _heave_arm(buoy, seen), seen.z_m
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


@subroutine
def pressure_forces(model: Record, boat: Record, wet: Record, dt: float) -> tuple[Wrench, Wrench, Wrench]:
    """Buoyancy, the force of the waves and of making waves, and slamming."""
    hull, nu, r = model.hull, water_velocity(boat), rotation(boat)
    down = (r[6], r[7], r[8])
    buoyancy = waves = slamming = NO_FORCE
    damping = NO_DAMPERS
    for index in range(BUOYS):
        buoy, seen = hull.buoys[index], wet.buoys[index]
        sway, heave = _added_volumes(hull, seen)
        picked_up = 0.0 if boat.placed else heave - boat.buoy_added_m3[index]
        boat.buoy_added_m3[index] = heave
        if heave == 0.0:
            continue
        x, volume, a = buoy.x_m, seen.area_m2 * hull.strip_m, triple(seen.flow_m_s2)
        # By Euler's equation the pressure gradient is gravity less the water's acceleration.
        lift = (a[0] - GRAVITY_M_S2 * down[0], a[1] - GRAVITY_M_S2 * down[1], a[2] - GRAVITY_M_S2 * down[2])
        buoyancy = plus(buoyancy, applied_at(scaled(volume, lift), (x, seen.y_m, seen.z_m)))

        carried = (x, _heave_arm(buoy, seen), seen.z_m)
        dragged = (hull.surge_added_share * volume * a[0], sway * a[1], heave * seen.bottom_flow_m_s2)
        waves = plus(waves, applied_at(dragged, carried))
        # On the centreline, because roll has a damping ratio of its own.
        centreline = (x, buoy.hull_y_m, 0.0)
        sinking = dot(down, through_water(seen, nu, centreline))
        plan = seen.width_m * hull.strip_m
        damper = 2.0 * HEAVE_DAMPING_RATIO * math.sqrt(GRAVITY_M_S2 * plan * (volume + heave))
        drag = 0.5 * VERTICAL_DRAG * plan * abs(sinking)
        waves = plus(waves, applied_at(scaled(-(damper + drag) * sinking, down), centreline))
        damping = plus_damper(damping, damper + 2.0 * drag, x)

        # Von Karman's impact: water newly carried along must be brought up to the hull's speed.
        if picked_up > 0.0:
            entering = through_water(seen, nu, carried)[2]
            slamming = plus(slamming, applied_at((0.0, 0.0, -picked_up * entering / dt), carried))
    damp_at_mean_velocity(wet, damping, 0.0, dt)
    roll_damping = hull.roll_damping_m5_s * wet_share(wet, model.calm)
    wet.pp += 0.5 * dt * roll_damping
    waves = plus(waves, (0.0, 0.0, 0.0, -roll_damping * nu[3], 0.0, 0.0))
    density = boat.water_density_kg_m3
    return times(density, buoyancy), times(density, waves), times(density, slamming)

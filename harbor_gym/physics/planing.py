"""Planing lift by Savitsky (1964), driven by what the buoys find wet, so that it also acts in waves.

His lift has a dynamic term, centred three quarters of the way up the wetted length, and a static term. The static term
is the buoyancy that is left once the flow has let go of transom and chines, so it is taken from the buoys.
"""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import (
    NO_FORCE,
    TINY,
    Wrench,
    applied_at,
    clamp,
    larger,
    plus,
    scaled,
    smaller,
    smoothstep,
    times,
)
from harbor_gym.physics.frames import rotation, water_velocity
from harbor_gym.physics.immersion import through_water
from harbor_gym.physics.integration import NO_DAMPERS, damp_at_mean_velocity, plus_damper
from harbor_gym.physics.state import BUOYS
from harbor_gym.specs.weather import GRAVITY_M_S2

KINEMATIC_VISCOSITY_M2_S = 1.19e-6  # sea water at 15 degrees Celsius
ROUGHNESS_ALLOWANCE = 0.0002  # assumed: a clean, painted bottom
SPRAY_RISE = 0.5 * math.pi  # Wagner: water piles up to wet this much more than the calm surface would
PLANING_FROM_BEAM_FROUDE = (0.4, 1.05)  # assumed: a blend about the 0.6 at which Savitsky's formula begins
# Assumed, within the range that geometry gives: a V-bottomed prism displaces
# 0.72 to 0.9 of the flat wedge on its mean wetted length.
_PRISM_OVER_WEDGE = 0.85
_MOST_INCIDENCE = math.tan(math.radians(25.0))  # assumed: a steeper bottom pushes no harder


@inlined
def friction_coefficient(speed_m_s: float, length_m: float) -> float:
    """The ITTC 1957 line, held at its value where the flow stops being turbulent."""
    reynolds = larger(speed_m_s * length_m / KINEMATIC_VISCOSITY_M2_S, 1e5)
    return 0.075 / (math.log10(reynolds) - 2.0) ** 2 + ROUGHNESS_ALLOWANCE


@inlined
def planing_share(hull: Record, boat: Record) -> float:
    """0 for a displacement hull, up to 1 for one that is fast, upright and going ahead."""
    if hull.chine_beam_m == 0.0:
        return 0.0
    beam_froude = boat.velocity[0] / math.sqrt(GRAVITY_M_S2 * hull.chine_beam_m)
    fast = smoothstep(beam_froude, PLANING_FROM_BEAM_FROUDE[0], PLANING_FROM_BEAM_FROUDE[1])
    return fast * smoothstep(rotation(boat)[8], 0.4, 0.8)  # assumed: lost between 37 and 66 degrees of heel


@subroutine
def planing_force(hull: Record, boat: Record, wet: Record, buoyancy: Wrench, share: float, dt: float) -> Wrench:
    """This share of what planing adds to `buoyancy`, with the friction of the planing surface."""
    nu, beam = water_velocity(boat), hull.chine_beam_m
    area = area_x = area_z = speed = 0.0
    push = NO_FORCE  # the wet area, each part times the speed at which it is driven into the water
    dampers = NO_DAMPERS  # the parts that would push harder if driven in faster
    for index in range(BUOYS):
        buoy, seen = hull.buoys[index], wet.buoys[index]
        if seen.area_m2 == 0.0:
            continue
        patch = smaller(SPRAY_RISE * seen.width_m, 0.5 * hull.hulls * beam) * hull.strip_m
        point = (buoy.x_m, seen.middle_y_m, seen.z_m)
        u, v, w = through_water(seen, nu, point)
        outward_y = buoy.side * hull.deadrise_tan
        driven, most = w + u * buoy.keel_slope + v * outward_y, _MOST_INCIDENCE * abs(u)
        into_water = clamp(driven, 0.0, most) * patch
        dampers = plus_damper(dampers, patch if 0.0 < driven < most else 0.0, buoy.x_m)
        push = plus(push, applied_at((-into_water * buoy.keel_slope, -into_water * outward_y, -into_water), point))
        area, speed = area + patch, speed + patch * u
        area_x, area_z = area_x + patch * buoy.x_m, area_z + patch * point[2]
    if area < TINY or speed <= 0.0:
        return NO_FORCE
    speed /= area
    # The coefficients are Savitsky's. The limits on aspect, trim and deadrise are assumed, to tame them off his range.
    length = area / (hull.hulls * beam)
    aspect = larger(length / beam, 0.3)
    root_aspect = math.sqrt(aspect)
    trim_deg = clamp(math.degrees(-push[2] / (area * speed)), 1.0, 15.0)
    tenth_power = trim_deg**0.1
    dynamic, static = 0.012 * root_aspect, 0.0055 * aspect * aspect * root_aspect
    flat_lift = trim_deg * tenth_power * (dynamic + static * GRAVITY_M_S2 * beam / (speed * speed))
    deadrise_factor = larger(1.0 - 0.0065 * hull.deadrise_deg * flat_lift**-0.4, 0.4)
    per_radian = deadrise_factor * tenth_power * math.degrees(1.0)

    density, lift_m_s = boat.water_density_kg_m3, 0.5 * speed * per_radian * dynamic / aspect
    lift = times(density * lift_m_s, push)
    # A quarter of the wetted length ahead of its middle, but (assumed) never in the last tenth of the bow.
    forward = clamp(hull.centre_x_m + 0.4 * hull.length_m - area_x / area, 0.0, 0.25 * length)
    lift = plus(lift, (0.0, 0.0, 0.0, 0.0, -forward * lift[2], forward * lift[1]))
    damp_at_mean_velocity(wet, scaled(share * lift_m_s, dampers), forward, dt)

    kept = smaller(per_radian * static / (aspect * aspect * _PRISM_OVER_WEDGE), 1.0)
    skin = area * math.sqrt(1.0 + hull.deadrise_tan**2)
    friction = 0.5 * density * speed * speed * skin * friction_coefficient(speed, length) * boat.drag_scale
    dry_transom = kept * larger(buoyancy[0], 0.0)
    if hull.has_resistance:
        friction = 0.0
    drag = applied_at((-friction - dry_transom, 0.0, 0.0), (0.0, 0.0, area_z / area))
    return times(share, plus(plus(lift, drag), times(kept - 1.0, buoyancy)))

"""The hull's resistance to moving through the water: along it, across it, and as a wing of low aspect ratio."""

import math

from harbor_gym.jit.compiling import Record, inlined, vectorised
from harbor_gym.physics.added_mass import wet_share
from harbor_gym.physics.algebra import (
    NO_FORCE,
    TINY,
    Stiffness,
    Wrench,
    applied_at,
    larger,
    plus,
    side_stiffness,
    smaller,
    stiffer,
    table_row,
    times,
)
from harbor_gym.physics.measured import damping_force, less_measured, mmg_force, mmg_share
from harbor_gym.physics.model import RESISTANCE_STEPS
from harbor_gym.physics.state import STATIONS

BEAM_LIFT = 0.2 * math.pi  # on the mean section: what beam adds to Y_v in the regression of Clarke et al. (1983)
ASTERN_FORM_DRAG = 0.1  # assumed, on the largest section: a hull is faired for going ahead
# Beam-on the flow has separated all along the hull, which is then as bluff to motion ahead as its upperworks are to
# the wind. Assumed, on the largest section: Blendermann's (1994) figure for a fishing vessel in air.
SEPARATED_DRAG = 0.7
SEPARATES_AT_TAN = math.tan(math.radians(20.0))  # assumed: the drift angle at which half of that has set in
HEEL_DRAG = 0.024  # per radian of heel and Froude number squared: Gerritsma's rule for a typical Delft hull
BURIED_DRAG = 0.5  # assumed, on whatever is under water beyond twice the section at rest


@inlined
def hull_force(model: Record, boat: Record, wet: Record, nu: Wrench, planing: float) -> tuple[Wrench, Stiffness]:
    hull, density = model.hull, boat.water_density_kg_m3 * boat.drag_scale
    relative = (nu[0] - wet.flow_m_s[0], nu[1] - wet.flow_m_s[1], nu[2], nu[3], nu[4], nu[5])
    force, stiffness = _cross_flow(hull, wet, nu[1], nu[3], nu[5], density)

    measured = NO_FORCE
    if hull.has_damping:
        measured, measured_stiffness = damping_force(hull, relative, boat.drag_scale * wet_share(wet, model.calm))
        force, stiffness = less_measured(hull, force), stiffer(stiffness, measured_stiffness)
    if not hull.has_resistance:
        along = _resistance(model, wet, relative[0], planing) * abs(relative[0])
        damper = density * (along + _separated(wet, relative[0], relative[1]))
        force = plus(force, applied_at((-damper * relative[0], 0.0, 0.0), (0.0, 0.0, wet.skin_z_m)))
        stiffness = stiffer(stiffness, (damper, 0.0, 0.0, 0.0, 0.0))
    if hull.damping.Y_v == 0.0:
        # Slender-body lift: sideways momentum is shed into the wake where the flow leaves the hull.
        ends, flux = wet.lift_ends_x_m, density * abs(relative[0])
        trailing, leading = (ends[0], ends[1]) if relative[0] >= 0.0 else (ends[1], ends[0])
        for area, x in (
            (hull.trailing_lift_share * wet.lift_m2, trailing),
            (BEAM_LIFT * wet.volume_m3 / hull.length_m, trailing + hull.beam_lift_place * (leading - trailing)),
        ):
            damper, z = flux * area, wet.skin_z_m
            force = plus(force, applied_at((0.0, -damper * (relative[1] + x * nu[5] - z * nu[3]), 0.0), (x, 0.0, z)))
            stiffness = stiffer(stiffness, side_stiffness(damper, x, z))
    if hull.has_mmg:
        share = mmg_share(hull, relative)
        force = times(1.0 - share, force)
        if share > 0.0:
            measured = times(share * wet_share(wet, model.calm), mmg_force(hull, boat, relative))
    return plus(force, measured), stiffness


@inlined
def _resistance(model: Record, wet: Record, u: float, planing: float) -> float:
    """Drag along the hull, per unit density and speed squared."""
    table = model.hull.resistance
    position = RESISTANCE_STEPS * abs(u) / (abs(u) + model.hull.unit_froude_m_s)
    row = table_row(position, RESISTANCE_STEPS)
    share = position - row
    friction = table[row, 0] + share * (table[row + 1, 0] - table[row, 0])
    wave_making = table[row, 1] + share * (table[row + 1, 1] - table[row, 1])
    heel = abs(wet.buoys[STATIONS].normal[1])
    friction += HEEL_DRAG * heel * smaller((u / model.hull.unit_froude_m_s) ** 2, 0.25)
    form = BURIED_DRAG * larger(wet.front_m2 - 2.0 * model.calm.front_m2, 0.0)
    if u < 0.0:
        form += ASTERN_FORM_DRAG * wet.front_m2
    return (1.0 - planing) * (0.5 * friction * wet.skin_m2 + wave_making * wet.volume_m3) + 0.5 * form


@inlined
def _separated(wet: Record, u: float, v: float) -> float:
    """What drifting adds to the drag along the hull, per unit density and surge speed. It is nil at small leeway."""
    return 0.5 * SEPARATED_DRAG * wet.front_m2 * abs(v) * v * v / ((SEPARATES_AT_TAN * u) ** 2 + v * v + TINY)


@vectorised
def _cross_flow(hull: Record, wet: Record, v: float, p: float, r: float, density: float) -> tuple[Wrench, Stiffness]:
    side = roll = yaw = vv = vr = rr = 0.0
    for station in range(hull.stations):  # given a constant, LLVM would unroll this rather than vectorise it
        x, z = hull.station_x_m[station], wet.side_z_m[station]
        across = v + x * r - z * p - wet.side_flow_m_s[station]
        damper = wet.side_m2[station] * abs(across)
        drag = damper * across
        side, roll, yaw = side - drag, roll + drag * z, yaw - drag * x
        vv, vr, rr = vv + damper, vr + damper * x, rr + damper * x * x
    half = 0.5 * density
    stiffness = (0.0, half * vv, half * vr, half * rr, half * vv * wet.skin_z_m**2)
    return (0.0, half * side, 0.0, half * roll, 0.0, half * yaw), stiffness

"""How a hull and what hangs under it resist moving sideways."""

from typing import Any

import numpy as np

from harbor_gym.jit.compiling import Record
from harbor_gym.naval.equipment import LEG_AREA
from harbor_gym.naval.hydrostatics import Flotation, Hydrostatics
from harbor_gym.naval.published import HOERNER_CROSS_FLOW
from harbor_gym.physics.foil import STALLED_NORMAL_FORCE
from harbor_gym.physics.state import STATIONS
from harbor_gym.specs.hull import Hull
from harbor_gym.specs.weather import SEA_WATER_KG_M3

# Hoerner's sections are bare and round, but a real boat has a keel, deadwood or chines where the flow separates. So a
# generated displacement hull, with any keels that the file gives it, drags at least this much. Assumed: nearly a plate.
_KEELED_DRAG = 1.1
# Assumed: the second of two hulls lies in the wake of the first, and drags up to this share as much, once the gap
# between them is this many draughts.
_LEE_HULL_SHARE, _LEE_HULL_GAP = 0.7, 6.0
# A full stern sheds its flow early and a full bow lifts, so a full hull is unsteady on its course. Both are fitted to
# MARIN's 10 degree zigzag of the KVLCC2 (docs/validation.md): with the extra drag below, and for an MMG hull without.
_FULL_LIFT, _FULL_LIFT_BESIDE_MMG = (0.6, 0.86), (0.68, 0.8)
# More, at the stern, where a ship has a deadwood that the generated hull lacks. Fitted to the Esso Osaka model's logs.
_FULL_STERN_DRAG = 0.5
_STEADYING_MARGIN = 2.0  # assumed: over the yaw damping at which a hull would only just hold its course


def lift_shares(hull: Hull, fullness: float) -> tuple[float, float]:
    """`trailing_lift_share` and `beam_lift_place` of the model."""
    trailing, place = _FULL_LIFT_BESIDE_MMG if hull.mmg else _FULL_LIFT
    return 1 + fullness * (trailing - 1), 0.5 + fullness * (place - 0.5)


def cross_flow_drags(spec: Any, hydrostatics: Hydrostatics, afloat: Flotation) -> np.ndarray:
    """Each station's drag coefficient on its draught, for both hulls together if there are two."""
    ends = spec.hull.factor("cross_flow_stern"), spec.hull.factor("cross_flow_bow")
    along = np.interp(hydrostatics.stations_m, (0, spec.hull.length_m), ends)
    return along * _section_drags(spec, hydrostatics, afloat)


def _section_drags(spec: Any, hydrostatics: Hydrostatics, afloat: Flotation) -> np.ndarray:
    hull = spec.hull
    if hull.cross_flow_drag is not None:
        return np.full(STATIONS, hull.cross_flow_drag)
    stations = zip(hydrostatics.polygons, hydrostatics.stations_m.tolist(), strict=True)
    *_, width, draft, _ = np.array([polygon.below_or_whole(afloat.water_height_m(x)) for polygon, x in stations]).T
    drags = np.interp(width / hull.hulls / np.maximum(draft, 1e-9), *np.transpose(HOERNER_CROSS_FLOW))
    if hull.kind == "displacement" and hull.offsets is None:
        strips_m2 = hydrostatics.wet_sections(afloat)[5] * hull.length_m / STATIONS
        keels_m2 = STALLED_NORMAL_FORCE * sum(keel.area_m2 for keel in spec.keel) / hull.hulls
        drags *= max((_KEELED_DRAG * strips_m2.sum() - keels_m2) / (drags @ strips_m2), 1)
        aft = 1 - hydrostatics.stations_m / hull.length_m
        drags *= 1 + _FULL_STERN_DRAG * hydrostatics.ship_likeness(afloat) * aft
    gap_m = (hull.hulls - 1) * (hull.beam_m - 2 * hull.each_beam_m)
    return drags * (1 + _LEE_HULL_SHARE * min(gap_m / (_LEE_HULL_GAP * hull.draft_m), 1))


def cross_flow_kept(hull: Hull) -> tuple[bool, bool]:
    """Whether the strips' side force, and their moment, act. A measured term of the same order replaces an estimate."""
    if (
        hull.damping is None
        or hull.cross_flow_drag is not None
        or hull.has_factor("cross_flow_bow", "cross_flow_stern")
    ):
        return True, True
    return not (hull.damping.Y_vv or hull.damping.Y_vvv), not (hull.damping.N_rr or hull.damping.N_rrr)


def munk_share(hull: Hull) -> float:
    """How much of the added mass's turning forces act.

    On a real hull the lift offsets their moment, and a measured `N_v` holds both. So they go with the lift, unless
    the file is a whole published model, whose own added mass they belong to.
    """
    damping = hull.damping
    if hull.has_factor("munk") or damping is None or not (damping.Y_v or damping.N_v):
        return hull.factor("munk")
    return float(bool(hull.added_mass and damping.Y_v and damping.N_r))


def least_yaw_damping_kg_m(hull: Any, calm: Record, density_kg_m3: float) -> np.ndarray:
    """For each m/s ahead and astern: what keeps a hull on its course once `Y_v` has replaced its lift."""
    damping = hull.damping
    if damping is None or not damping.Y_v or munk_share(hull) == 1 or (damping.N_v and damping.N_r):
        return np.zeros(2)
    # A side force that acts ahead of the centre of gravity feeds a turn, unless -N_r exceeds its lever times m u.
    amidships_m = 0.5 * hull.length_m - hull.cg_from_stern_m
    lever_m = (amidships_m + damping.N_v / damping.Y_v) * np.array([1, -1])
    least = _STEADYING_MARGIN * hull.mass_kg * np.maximum(lever_m, 0)
    if damping.N_r:
        return least
    return least + hull.factor("lift") * density_kg_m3 * calm.lift_m2 * (calm.lift_ends_x_m - amidships_m) ** 2


def broadside_drag(spec: Any, hydrostatics: Hydrostatics, afloat: Flotation, speed_m_s: float) -> tuple[float, float]:
    """The force on a boat that moves straight sideways, and how far from the stern it acts."""
    hull, amidships_m = spec.hull, 0.5 * spec.hull.length_m
    pressure_pa = 0.5 * SEA_WATER_KG_M3 * speed_m_s**2
    drafts_m = hydrostatics.wet_sections(afloat)[5]
    strips_n = pressure_pa * cross_flow_drags(spec, hydrostatics, afloat) * drafts_m * hull.length_m / STATIONS
    side_kept, moment_kept = cross_flow_kept(hull)
    force_n = side_kept * float(strips_n.sum())
    moment_n_m = moment_kept * float(strips_n @ (hydrostatics.stations_m - amidships_m))

    foils = [(foil.area_m2, foil.from_stern_m) for foil in (*spec.rudder, *spec.keel)]
    foils += [(LEG_AREA * screw.diameter_m**2, screw.from_stern_m) for screw in spec.propeller if screw.steerable]
    for area_m2, from_stern_m in foils:
        force_n += pressure_pa * STALLED_NORMAL_FORCE * area_m2
        moment_n_m += pressure_pa * STALLED_NORMAL_FORCE * area_m2 * (from_stern_m - amidships_m)
    if measured := hull.damping:
        force_n -= speed_m_s * (measured.Y_v + measured.Y_vv * speed_m_s + measured.Y_vvv * speed_m_s**2)
        moment_n_m -= speed_m_s * (measured.N_v + measured.N_vv * speed_m_s)
    return force_n, amidships_m + (moment_n_m / force_n if force_n else 0.0)

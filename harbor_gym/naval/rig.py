"""Sail and oars: estimates for what a boat file leaves out, and their records in the model."""

import math
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.jit.compiling import Record
from harbor_gym.naval.boat import Boat
from harbor_gym.naval.equipment import nearest_buoy
from harbor_gym.naval.hydrostatics import Flotation
from harbor_gym.physics.model import OAR_GROUPS
from harbor_gym.specs.boat import BoatSpec
from harbor_gym.specs.files import filled
from harbor_gym.specs.quantities import check_ranges


class Rig(NamedTuple):
    """What all sails of one kind have in common."""

    aspect: float  # height squared over area, where the file gives no height
    centre_height: float  # of the centre of effort above the foot, over the height
    max_angle_deg: float
    luff_deg: float
    camber_rad: float
    most_lift: float
    eased_loss: float
    least_drag: float


RIGS = {
    # Lift and drag follow the mean of the mainsail and jib of the ORC's 2013 velocity prediction program,
    # with 0.03 more drag for the mast and rigging.
    "fore_and_aft": Rig(2.8, 0.38, 85.0, 8.0, 0.06, 1.45, 0.4, 0.06),
    # Assumed: a deep, soft sail whose unsupported luff collapses early.
    "square": Rig(0.9, 0.5, 65.0, 20.0, 0.2, 1.3, 0.0, 0.08),
}
_END_PLATE = 1.25  # hull and water close part of the gap under the foot, which raises the aspect ratio
_LEAD_OVER_WATERLINE = 0.02  # of the centre of effort, ahead of the keel
_OUTBOARD_SHARE = 0.7  # of an oar, from the oarport to the middle of the blade
_MOST_DIP_RAD = math.radians(15.0)


def estimate_rig(spec: BoatSpec, afloat: Flotation) -> BoatSpec:
    """Fill in `sail` and `oars`. The rest of `spec` is complete."""
    parts = {"sail": spec.sail and _sail(spec, afloat), "oars": spec.oars and _oars(spec, afloat)}
    return spec.model_copy(update=parts)


def _freeboard_m(hull: Any, afloat: Flotation) -> float:
    return max(hull.draft_m + hull.freeboard_m - afloat.draft_m, 0.01 * hull.length_m)


def _sail(spec: Any, afloat: Flotation) -> Any:
    given, length, rig = spec.sail, spec.hull.length_m, RIGS[spec.sail.rig]
    most_m2 = min(2 * length**2, spec.hull.mass_kg ** (2 / 3))
    check_ranges("sail", given, {"area_m2": (0.01 * length**2, most_m2)})
    root_m = math.sqrt(given.area_m2)
    places = dict.fromkeys(("mast_from_stern_m", "centre_from_stern_m"), (0, length))
    check_ranges("sail", given, {"height_m": (0.5 * root_m, 3 * root_m), "foot_above_water_m": (0, length), **places})

    keel_m = np.mean([keel.from_stern_m for keel in spec.keel]) if spec.keel else afloat.buoyancy_from_stern_m
    balanced_m = float(keel_m) + _LEAD_OVER_WATERLINE * afloat.waterline_length_m
    mast_ahead_m = 0.0 if given.rig == "square" else 0.03 * length
    sail = filled(
        given,
        height_m=math.sqrt(rig.aspect) * root_m,
        foot_above_water_m=_freeboard_m(spec.hull, afloat) + 0.05 * root_m,
        centre_from_stern_m=balanced_m if given.mast_from_stern_m is None else given.mast_from_stern_m - mast_ahead_m,
        max_angle_deg=rig.max_angle_deg,
        rate_deg_s=min(150 / root_m, 90.0),
        hoist_time_s=1.5 * root_m,
    )
    return filled(sail, mast_from_stern_m=sail.centre_from_stern_m + mast_ahead_m)


def _oars(spec: Any, afloat: Flotation) -> Any:
    given, hull = spec.oars, spec.hull
    length, freeboard_m = hull.length_m, _freeboard_m(hull, afloat)
    check_ranges(
        "oars", given, {"length_m": (0.3 * hull.each_beam_m, 2 * length), "above_water_m": (0, 2 * freeboard_m)}
    )
    if given.count * given.power_per_rower_w > 10 * hull.mass_kg:
        raise InputError(
            f"oars.count = {given.count} at power_per_rower_w = {given.power_per_rower_w:g} is more than a boat of "
            f"{hull.mass_kg:g} kg can carry; hull.mass_kg includes the crew"
        )
    if given.from_stern_m and not 0 <= given.from_stern_m[0] <= given.from_stern_m[1] <= length:
        raise InputError(f"oars.from_stern_m must be [aftmost, foremost], each from 0 to {length:g}")
    half_span_m = min(0.45 * (given.count / 2 - 1), 0.35 * length)  # a rower needs 0.9 m
    return filled(
        given,
        length_m=min(1.2 * hull.beam_m + 0.5, 2 * length),
        from_stern_m=(0.5 * length - half_span_m, 0.5 * length + half_span_m),
        above_water_m=0.7 * freeboard_m,
    )


def fit_rig(model: Record, boat: Boat) -> None:
    """Write `model.sail` and `model.oars`, whose `control` is already set."""
    if boat.spec.sail:
        _fit_sail(model, boat)
    if boat.spec.oars:
        _fit_oars(model, boat)


def _fit_sail(model: Record, boat: Boat) -> None:
    record, sail, rig = model.sail, boat.spec.sail, RIGS[boat.spec.sail.rig]
    record.square, record.area_m2 = sail.rig == "square", sail.area_m2
    record.aspect = _END_PLATE * sail.height_m**2 / sail.area_m2
    record.centre_x_m = boat.body_point(sail.centre_from_stern_m, 0.0, 0.0)[0]
    record.foot_z_m = -model.rest_down_m - sail.foot_above_water_m
    record.centre_above_foot_m = rig.centre_height * sail.height_m
    # A main and a jib each have half of the mean chord, and their effort a third of it behind the luff.
    record.swing_m = 0.0 if record.square else sail.area_m2 / sail.height_m / 6
    record.max_angle_rad = math.radians(sail.max_angle_deg)
    record.angle_per_s, record.hoist_per_s = sail.rate_deg_s / sail.max_angle_deg, 2 / sail.hoist_time_s
    record.luff_sine, record.camber_rad = math.sin(math.radians(rig.luff_deg)), rig.camber_rad
    record.most_lift, record.eased_loss, record.least_drag = rig.most_lift, rig.eased_loss, rig.least_drag


def _fit_oars(model: Record, boat: Boat) -> None:
    record, oars = model.oars, boat.spec.oars
    record.group_power_w = oars.count * oars.power_per_rower_w * oars.efficiency / (2 * OAR_GROUPS)
    outboard_m = _OUTBOARD_SHARE * oars.length_m
    record.reach_m = outboard_m * math.tan(_MOST_DIP_RAD)
    aftmost, foremost = oars.from_stern_m
    for side, sign in enumerate((-1, 1)):
        for group in range(OAR_GROUPS):
            from_stern_m = aftmost + (foremost - aftmost) * (group + 0.5) / OAR_GROUPS
            half_beam_m = boat.lines.hull_offset_m + max((y for y, _ in boat.lines.section(from_stern_m)), default=0.0)
            x = boat.body_point(from_stern_m, 0.0, 0.0)[0]
            water_z = x * math.tan(model.rest_pitch_rad) - model.rest_down_m / math.cos(model.rest_pitch_rad)
            record.oarport_m[side, group] = x, sign * half_beam_m, water_z - oars.above_water_m
            record.blade_m[side, group] = x, sign * (half_beam_m + outboard_m), water_z
            record.buoy[side, group] = nearest_buoy(model, record.oarport_m[side, group])

"""Rules of thumb for whatever a boat file leaves out of its propellers, waterjets, steering and thrusters.

Every figure here is assumed, as typical of small craft, unless a source is named beside it.
"""

import math
from typing import Any

from harbor_gym.errors import InputError
from harbor_gym.naval.hydrostatics import Flotation, Hydrostatics
from harbor_gym.naval.lines import Lines
from harbor_gym.naval.screw import ahead_curves, at_rest, series_curves, zero_thrust_advance
from harbor_gym.specs.boat import BoatSpec
from harbor_gym.specs.files import filled
from harbor_gym.specs.hull import Hull
from harbor_gym.specs.weather import GRAVITY_M_S2, SEA_WATER_KG_M3

_FAST_IDLE = 0.12  # 600 of 5,000 rpm, in BoatTEST's 2019 test of the Sea Ray SPX 230
_DIESEL_IDLE = 0.24  # a slow inboard, at about 600 of 2,500 rpm
_SPARE_POWER = 1.5  # over what a measured thrust needs at rest
_JET_IDLE = 0.2
_ELECTRIC_UP_TO_W = 2000.0  # few engines are smaller
_CROUCH_SPEED = 2.1  # m/s for each root of W/kg; that same test gives 2.16
_JET_OVER_PLANING_SPEED, _LEAST_JET_FROUDE = 1.4, 1.2
_SIDES = (
    (),
    ("centre",),
    ("port", "starboard"),
    ("port", "centre", "starboard"),
    ("port_outer", "port_inner", "starboard_inner", "starboard_outer"),
)

_FULL_HULL_WAKE = 0.25  # more, at a single screw: the KVLCC2 model has 0.4 in all (Yasukawa and Yoshimura, 2015)


def estimate_drives(spec: BoatSpec, lines: Lines, afloat: Flotation) -> BoatSpec:
    length = lines.hull.length_m
    engines = _placed_and_named(spec, lines.hull)
    screws, jets = engines[: len(spec.propeller)], engines[len(spec.propeller) :]
    thrust_n = 6 * length**2
    parts = {
        "propeller": tuple(_propeller(screw, index, len(screws), lines, afloat) for index, screw in enumerate(screws)),
        "waterjet": tuple(_waterjet(spec, jet, lines) for jet in jets),
        "steering": filled(spec.steering, rate_deg_s=min(200 / length, 60.0)),
    }
    for key, from_stern_m in (("bow_thruster", 0.85 * length), ("stern_thruster", 0.05 * length)):
        if getattr(spec, key):
            parts[key] = filled(getattr(spec, key), thrust_n=thrust_n, from_stern_m=from_stern_m)
    return spec.model_copy(update=parts)


def planing_speed_m_s(spec: BoatSpec) -> float:
    """Crouch's rule, for a boat with waterjets."""
    return _CROUCH_SPEED * math.sqrt(sum(jet.power_w for jet in spec.waterjet) / spec.hull.mass_kg)


def across(hull: Hull, index: int, count: int) -> float:
    """Evenly from port to starboard, or one on each of two hulls."""
    half_span_m = 0.5 * (hull.beam_m - hull.each_beam_m) if hull.hulls == 2 else 0.2 * hull.beam_m
    return 0.0 if count == 1 else half_span_m * (2 * index / (count - 1) - 1)


def _placed_and_named(spec: BoatSpec, hull: Hull) -> list[Any]:
    engines: list[Any] = [*spec.propeller, *spec.waterjet]
    ends = ["fore" if (engine.from_stern_m or 0) > 0.5 * hull.length_m else "aft" for engine in engines]
    # Only with one of these keys, so that a file written without them keeps its controls' names.
    by_end = len(set(ends)) > 1 and (spec.independent_steering or spec.steering.max_angle_deg > 90)
    for end in set(ends) if by_end else [None]:
        group = [index for index in range(len(engines)) if end in (None, ends[index])]
        for rank, index in enumerate(group):
            engines[index] = filled(engines[index], to_starboard_m=across(hull, rank, len(group)))
        for side, index in zip(_SIDES[len(group)], sorted(group, key=lambda i: engines[i].to_starboard_m), strict=True):
            engines[index] = filled(engines[index], name=f"{end}_{side}".removesuffix("_centre") if end else side)
    if len({engine.name for engine in engines}) < len(engines):
        raise InputError("propeller.name: two propellers or waterjets have the same name")
    return engines


def _waterjet(spec: BoatSpec, given: Any, lines: Lines) -> Any:
    length = lines.hull.length_m
    jet_m_s = max(
        _JET_OVER_PLANING_SPEED * planing_speed_m_s(spec), _LEAST_JET_FROUDE * math.sqrt(GRAVITY_M_S2 * length)
    )
    area_m2 = 2 * given.pump_efficiency * given.power_w / (SEA_WATER_KG_M3 * jet_m_s**3)
    jet = filled(
        given,
        nozzle_diameter_m=math.sqrt(4 * area_m2 / math.pi),
        from_stern_m=0.0,
        shaft_lag_s=0.15 * math.sqrt(length),
        bucket_time_s=0.5 * math.sqrt(length),
        idle_share=_JET_IDLE if given.power_w > _ELECTRIC_UP_TO_W else 0.0,
    )
    return filled(jet, above_keel_m=lines.keel_height_m(0.1 * length) + 1.5 * jet.nozzle_diameter_m)


def _propeller(given: Any, index: int, count: int, lines: Lines, afloat: Flotation) -> Any:
    hull = lines.hull
    planing, kilowatts = hull.kind == "planing", (given.power_w or 0) / 1000
    screw = filled(
        given,
        diameter_m=0.11 * kilowatts**0.26 if planing else 0.105 * kilowatts**0.4,
        from_stern_m=-0.04 * hull.length_m if given.steerable else 0.08 * hull.length_m,
    )
    diameter = screw.diameter_m
    if not hull.length_m / 400 <= diameter <= hull.length_m / 4:
        key = "diameter_m" if given.diameter_m else "power_w"
        raise InputError(f"propeller[{index}].{key} = {getattr(given, key):g} does not suit a boat of this length")
    if given.pitch_m and not 0.3 <= given.pitch_m / diameter <= 2.5:
        raise InputError(f"propeller[{index}].pitch_m must be 0.3 to 2.5 times the diameter of {diameter:.3g} m")
    under_hull_m = (0.0 if planing else lines.keel_height_m(screw.from_stern_m)) - 0.6 * diameter
    screw = filled(
        screw,
        pitch_m=diameter * (1.3 if planing else 0.75),
        hand="left" if screw.to_starboard_m < 0 else "right",
        above_keel_m=min(under_hull_m, afloat.water_height_m(screw.from_stern_m) - 0.9 * diameter),
        shaft_lag_s=0.15 * math.sqrt(hull.length_m),
        wake_fraction=0.04 if planing else 0.15 + _FULL_HULL_WAKE * Hydrostatics(lines).fullness(afloat) * (count == 1),
        thrust_deduction=0.04 if planing else 0.12,
        prop_walk=0.05 if given.steerable else 0.136,  # a ship model's, from the fits of Miyauchi et al. (2022)
        appendage_drag_area_m2=0.03 * diameter**2,
    )
    torque = series_curves(screw)[1]
    watts_per_cubed_rps = 2 * math.pi * SEA_WATER_KG_M3 * diameter**5 / screw.drivetrain_efficiency
    if screw.power_w is None:  # enough never to limit the shaft
        series_w = watts_per_cubed_rps * torque(0) * (screw.max_shaft_rpm / 60) ** 3
        needed_w = at_rest(screw)[1].max() / screw.drivetrain_efficiency
        screw = filled(screw, power_w=float(max(2 * series_w, _SPARE_POWER * needed_w)))
    else:  # geared so that the screw takes full power at the slip usual for the kind of hull
        advance = zero_thrust_advance(series_curves(screw)[0]) * (0.78 if planing else 0.45)
        full_rps = (screw.power_w / (watts_per_cubed_rps * ahead_curves(screw)[1](advance))) ** (1 / 3)
        screw = filled(screw, max_shaft_rpm=float(60 * full_rps))
    idle_share = _FAST_IDLE if planing or screw.steerable else _DIESEL_IDLE
    # Only a drive that the file calls electric loses its gearbox.
    return filled(
        screw,
        idle_share=idle_share if screw.power_w > _ELECTRIC_UP_TO_W else 0.0,
        gear_pause_s=0.0 if given.idle_share == 0 else 0.4,
    )

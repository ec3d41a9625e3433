"""Writing a boat's foils and windage into its model."""

import math
from itertools import zip_longest
from typing import Any

import numpy as np

from harbor_gym.jit.compiling import Record
from harbor_gym.naval.boat import Boat, full_turn_rad, steering_of
from harbor_gym.specs.fittings import WIND_PROFILES, Rudder

# These are assumed, as are the mirrored spans and the angles of stall below.
_SPAN_EFFICIENCY = 0.9
_SLIPSTREAM_GROWTH = 0.6  # share of its final speed that the race has gained at the rudder
_HULL_STRAIGHTENING = 0.7
# Behind a full hull's single screw the race gains less, and the stern adds a side force of its own to the rudder's:
# kappa and a_H of the KVLCC2 (Yasukawa and Yoshimura, 2015).
_FULL_SLIPSTREAM_GROWTH, _FULL_HULL_SIDE_FORCE = 0.5, 0.312
# A steerable drive's leg as a foil, in propeller diameters.
LEG_AREA, _LEG_SPAN = 0.9, 1.3


def nearest_buoy(model: Record, place: tuple[float, float, float]) -> int:
    buoys = model.hull.buoys
    return int(np.argmin(np.hypot(buoys["x_m"] - place[0], buoys["y_m"] - place[1])))


def fit_steering(record: Record, boat: Boat, fitting: Any, columns: tuple[str, ...], helm: str | None) -> None:
    record.helm, record.range_rad = columns.index(helm) if helm else -1, full_turn_rad(boat, fitting)
    record.is_usual = record.range_rad > 0 and [name for name in columns if name.startswith("steering")][:1] == [helm]


def equip(model: Record, boat: Boat, columns: tuple[str, ...]) -> None:
    spec = boat.spec
    _fit_foils(model, boat, columns)
    windage, given = model.windage, spec.windage
    windage.side_drag, windage.bow_drag, windage.stern_drag, windage.cross_force, rolling = WIND_PROFILES[given.profile]
    windage.side_area_m2, windage.front_area_m2 = given.side_area_m2, given.front_area_m2
    windage.centre_x_m = boat.body_point(given.centre_from_stern_m, 0.0, 0.0)[0]
    windage.centre_z_m = -model.rest_down_m - rolling * given.centre_above_water_m


def _race_over(foil: Any, propellers: tuple) -> tuple[int, float]:
    """The fixed propeller just ahead of a foil, if any, and the share of the span in its race."""
    for index, screw in enumerate(propellers):
        radius = 0.5 * screw.diameter_m
        top = min(foil.above_keel_m + 0.5 * foil.span_m, screw.above_keel_m + radius)
        bottom = max(foil.above_keel_m - 0.5 * foil.span_m, screw.above_keel_m - radius)
        behind = 0 <= screw.from_stern_m - foil.from_stern_m <= 12 * radius
        if behind and top > bottom and abs(foil.to_starboard_m - screw.to_starboard_m) < radius and not screw.steerable:
            return index, (top - bottom) / foil.span_m
    return -1, 0.0


def _fit_foils(model: Record, boat: Boat, columns: tuple[str, ...]) -> None:
    spec = boat.spec
    legs = [
        Rudder(
            **screw.model_dump(include={"from_stern_m", "to_starboard_m", "above_keel_m"}),
            area_m2=LEG_AREA * screw.diameter_m**2,
            span_m=_LEG_SPAN * screw.diameter_m,
        )
        for screw in spec.propeller
        if screw.steerable
    ]
    helms = ["steering"] * len(spec.rudder) + [steering_of(boat, screw) for screw in spec.propeller if screw.steerable]
    foils: list[Any] = sorted(
        zip_longest([*spec.rudder, *legs, *spec.keel], helms), key=lambda pair: _race_over(pair[0], spec.propeller)[0]
    )
    model.foil_count = len(foils)
    ship_like = boat.hydrostatics.ship_likeness(boat.afloat()) if len(spec.propeller) == 1 else 0.0
    for record, (foil, helm) in zip(model.foils, foils, strict=False):
        record.place_m = boat.place_of(foil)
        fit_steering(record, boat, foil, columns, helm)
        record.buoy = nearest_buoy(model, record.place_m)
        record.propeller, record.slipstream_share = _race_over(foil, spec.propeller)
        record.area_m2, record.span_m = foil.area_m2, foil.span_m
        # The hull is a mirror that doubles a keel's span; a rudder has a gap at its root.
        aspect = foil.span_m**2 / foil.area_m2 * (1.3 if helm else 2.0)
        record.lift_slope = 2 * math.pi * aspect / (2 + math.hypot(aspect, 2))  # Helmbold
        record.suction = 1 - record.lift_slope / (math.pi * aspect * _SPAN_EFFICIENCY)
        record.suction = max(record.suction, 0.0)
        record.stall_sine = min((1.7 if record.propeller >= 0 else 1.35) / record.lift_slope, 0.75)
        record.slipstream_growth = _SLIPSTREAM_GROWTH + ship_like * (_FULL_SLIPSTREAM_GROWTH - _SLIPSTREAM_GROWTH)
        record.area_m2 *= 1 + _FULL_HULL_SIDE_FORCE * ship_like * (record.propeller >= 0)
        record.straightening = _HULL_STRAIGHTENING if record.propeller >= 0 else 1.0
        if getattr(foil, "mmg", None):
            record.has_mmg, record.mmg = True, tuple(foil.mmg.model_dump().values())
            record.lift_slope, record.slipstream_growth = foil.mmg.f_alpha, foil.mmg.kappa

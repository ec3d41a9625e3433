"""The weather keys shared by `Simulation`, the environments, `--set` and config files."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from harbor_gym.errors import idle_option
from harbor_gym.specs.files import Spec

GRAVITY_M_S2 = 9.81
SEA_WATER_KG_M3 = 1025.0
SEA_LEVEL_AIR_KG_M3 = 1.225
MATCHING = "matching"
MATCHING_PERIOD_OVER_ROOT_HEIGHT = (4.0, 5.0)
# Pierson-Moskowitz: the height of a fully developed sea is this times the wind speed squared.
DEVELOPED_HEIGHT_S2_M = 0.21 / GRAVITY_M_S2
# JONSWAP growth over 10 km of open water: the height is this times the wind speed.
COASTAL_HEIGHT_S = 0.0016 * math.sqrt(10_000 / GRAVITY_M_S2)

LIMITS = {
    "wind_speed_m_s": (0.0, 40.0),
    "wind_from_deg": (-720.0, 720.0),
    "gust_intensity": (0.0, 0.5),
    "current_speed_m_s": (0.0, 5.0),
    "current_to_deg": (-720.0, 720.0),
    "wave_height_m": (0.0, 15.0),
    "wave_period_s": (0.0, 30.0),
    "wave_from_deg": (-720.0, 720.0),
    "water_density_kg_m3": (950.0, 1250.0),
    "air_density_kg_m3": (0.0, 2.0),
}
_CAN_MATCH = ("wind_speed_m_s", "wind_from_deg", "wave_height_m", "wave_period_s", "wave_from_deg")
# Shortest wavelength over height: Michell's limit for one wave, and the usual design limit for a sea state.
_LENGTH_OVER_HEIGHT = {"regular": 7, "jonswap": 15}

Span = tuple[float, float]
SpanOrMatching = Span | Literal["matching"]


class Weather(Spec):
    """Each number is held as (low, high), and drawn per boat at every reset."""

    wind_speed_m_s: SpanOrMatching = (0.0, 0.0)
    wind_from_deg: SpanOrMatching = (0.0, 0.0)
    gust_intensity: Span = (0.0, 0.0)
    current_speed_m_s: Span = (0.0, 0.0)
    current_to_deg: Span = (0.0, 0.0)
    wave_height_m: SpanOrMatching = (0.0, 0.0)
    wave_period_s: SpanOrMatching = (0.0, 0.0)
    wave_from_deg: SpanOrMatching = (0.0, 0.0)
    wave_spectrum: Literal["jonswap", "regular"] = "jonswap"
    water_density_kg_m3: Span = (SEA_WATER_KG_M3, SEA_WATER_KG_M3)
    air_density_kg_m3: Span = (SEA_LEVEL_AIR_KG_M3, SEA_LEVEL_AIR_KG_M3)

    @field_validator(*LIMITS, mode="before")
    @classmethod
    def _as_span(cls, value: Any, info: ValidationInfo) -> Any:
        key = str(info.field_name)
        value = value.tolist() if hasattr(value, "tolist") else value
        if value == MATCHING and key in _CAN_MATCH:
            return value
        span = value if isinstance(value, list | tuple) else (value, value)
        if len(span) != 2 or not all(isinstance(end, Real) for end in span):
            raise ValueError(f"must be a number or [low, high], not {str(value)[:40]!r}")
        least, most = LIMITS[key]
        if not all(least <= end <= most for end in span):
            raise ValueError(f"must lie between the limits {least:g} and {most:g}, not {value}")
        if span[0] > span[1] and not key.endswith("_deg"):
            raise ValueError(f"[low, high] must not decrease, as {value} does")
        return tuple(span)

    @model_validator(mode="after")
    def _check_sea(self) -> Self:
        for wind, waves in (("wind_speed_m_s", "wave_height_m"), ("wind_from_deg", "wave_from_deg")):
            if getattr(self, wind) == getattr(self, waves) == MATCHING:
                raise ValueError(f"{wind} and {waves} cannot both be {MATCHING!r}")
        if self.has_waves and not isinstance(self.wave_period_s, str):
            ratio = _LENGTH_OVER_HEIGHT[self.wave_spectrum]
            shortest_s = math.sqrt(2 * math.pi * ratio * self.highest_wave_m / GRAVITY_M_S2)
            if self.wave_period_s[0] < shortest_s:
                raise ValueError(
                    f"the sea is too steep to exist: the steepness limit for a {self.wave_spectrum} sea is a height of "
                    f"1/{ratio} of the wavelength, so wave_height_m = {self.highest_wave_m:g} needs wave_period_s of "
                    f"at least {shortest_s:.3g} (or {MATCHING!r}), not {self.wave_period_s[0]:g}"
                )
        return self

    @property
    def highest_wave_m(self) -> float:
        if isinstance(self.wave_height_m, str):
            return COASTAL_HEIGHT_S * float(self.wind_speed_m_s[1])
        return self.wave_height_m[1]

    @property
    def has_waves(self) -> bool:
        return self.highest_wave_m > 0


WEATHER_KEYS = tuple(Weather.model_fields)
_MATCHED_BY = {"wind_from_deg": "wave_from_deg", "wave_from_deg": "wind_from_deg"}
_NEEDS = {
    "wind_speed_m_s": ("wind_from_deg", "gust_intensity"),
    "current_speed_m_s": ("current_to_deg",),
    "wave_height_m": ("wave_period_s", "wave_from_deg", "wave_spectrum"),
}
CALM = dict.fromkeys(_NEEDS, 0.0)


def refuse_idle_keys(weather: Weather, given: Collection[str]) -> None:
    """A direction, say, given without its strength. Whoever sets the strength to zero as well has meant it."""
    for strength, keys in _NEEDS.items():
        if strength not in given and getattr(weather, strength) == (0.0, 0.0):
            for key in keys:
                partner = _MATCHED_BY.get(key)
                if key in given and not (partner and getattr(weather, partner) == MATCHING):
                    raise idle_option(key, f"{strength} is 0; give that too")

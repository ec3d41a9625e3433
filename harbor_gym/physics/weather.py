"""Drawing an episode's weather, and its boat's differences from the file."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.gusts import blow, start_gusts
from harbor_gym.physics.state import record
from harbor_gym.physics.streams import uniform
from harbor_gym.specs.weather import (
    COASTAL_HEIGHT_S,
    DEVELOPED_HEIGHT_S2_M,
    LIMITS,
    MATCHING_PERIOD_OVER_ROOT_HEIGHT,
    Weather,
)

SCALES = {name: f"{name}_scale" for name in ("mass", "drag", "thrust", "windage")}
SPREADS = tuple(f"{name}_spread" for name in SCALES)
STATE_FIELDS = {key: key.replace("_deg", "_rad") for key in LIMITS}
CLIMATE = record(
    *[(field, "f8", (2,)) for field in STATE_FIELDS.values()],  # low and high; NaN for "matching"
    *[(field, "f8", (2,)) for field in SCALES.values()],
    ("regular_waves", "?"),
)


def build_climate(weather: Weather, spreads: dict[str, tuple[float, float]]) -> np.ndarray:
    climate = np.zeros(1, CLIMATE)
    for key, field in STATE_FIELDS.items():
        span = getattr(weather, key)
        if isinstance(span, str):
            span = (math.nan, math.nan)
        elif key.endswith("_deg"):
            low, high = span
            span = np.radians([low, high if high >= low else low + (high - low) % 360])
        climate[field] = span
    for name, field in zip(SPREADS, SCALES.values(), strict=True):
        climate[field] = np.add(1.0, spreads[name])
    climate["regular_waves"] = weather.wave_spectrum == "regular"
    return climate


@inlined
def _draw(boat: Record, span: np.ndarray) -> float:
    return uniform(boat, span[0], span[1])


@subroutine
def draw_scales(climate: Record, boat: Record) -> None:
    boat.mass_scale = _draw(boat, climate.mass_scale)
    boat.drag_scale = _draw(boat, climate.drag_scale)
    boat.thrust_scale = _draw(boat, climate.thrust_scale)
    boat.windage_scale = _draw(boat, climate.windage_scale)


@subroutine
def draw_weather(climate: Record, boat: Record) -> None:
    wind_speed, wind_from = _draw(boat, climate.wind_speed_m_s), _draw(boat, climate.wind_from_rad)
    height, waves_from = _draw(boat, climate.wave_height_m), _draw(boat, climate.wave_from_rad)
    period = _draw(boat, climate.wave_period_s)
    period_factor = uniform(boat, MATCHING_PERIOD_OVER_ROOT_HEIGHT[0], MATCHING_PERIOD_OVER_ROOT_HEIGHT[1])
    boat.wave_height_m = COASTAL_HEIGHT_S * wind_speed if math.isnan(height) else height
    boat.wave_period_s = period_factor * math.sqrt(boat.wave_height_m) if math.isnan(period) else period
    boat.wave_from_rad = wind_from if math.isnan(waves_from) else waves_from

    boat.current_speed_m_s = _draw(boat, climate.current_speed_m_s)
    boat.current_to_rad = _draw(boat, climate.current_to_rad)
    boat.current_m_s[0] = boat.current_speed_m_s * math.cos(boat.current_to_rad)
    boat.current_m_s[1] = boat.current_speed_m_s * math.sin(boat.current_to_rad)
    boat.water_density_kg_m3 = _draw(boat, climate.water_density_kg_m3)
    boat.air_density_kg_m3 = _draw(boat, climate.air_density_kg_m3)

    boat.gust_intensity = _draw(boat, climate.gust_intensity)
    start_gusts(boat)
    set_wind(
        boat,
        math.sqrt(height / DEVELOPED_HEIGHT_S2_M) if math.isnan(wind_speed) else wind_speed,
        waves_from if math.isnan(wind_from) else wind_from,
    )


@inlined
def set_wind(boat: Record, speed_m_s: float, from_rad: float) -> None:
    boat.wind_speed_m_s, boat.wind_from_rad = speed_m_s, from_rad
    boat.mean_wind_m_s[0] = -speed_m_s * math.cos(from_rad)
    boat.mean_wind_m_s[1] = -speed_m_s * math.sin(from_rad)
    blow(boat)

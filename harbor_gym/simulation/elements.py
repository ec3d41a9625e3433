"""The weather that a batch draws from, and the seas that it has raised."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError
from harbor_gym.jit.compiling import loop_over_boats
from harbor_gym.physics.fleet import surface_heights
from harbor_gym.physics.waves import SEA
from harbor_gym.physics.weather import SPREADS, build_climate
from harbor_gym.simulation.arguments import MAX_DISTANCE_M, Floats, as_floats
from harbor_gym.specs.files import validate
from harbor_gym.specs.simulation import Settings
from harbor_gym.specs.weather import WEATHER_KEYS, Weather, refuse_idle_keys

CLIMATE_KEYS = (*WEATHER_KEYS, *SPREADS)


class Climate(NamedTuple):
    """What a reset draws from."""

    weather: Weather
    settings: Settings  # for their spreads
    record: np.ndarray


class Elements:
    climate: Climate
    seas: np.ndarray
    """One for each boat once any has had waves. Until then they share an empty one."""

    def __init__(self, weather: Weather, settings: Settings) -> None:
        self.num_boats = settings.num_boats
        self.use(_climate(weather, settings))

    def use(self, climate: Climate) -> None:
        """The seas are left flat."""
        self.set_seas(None)
        self.draw_from(climate)

    def draw_from(self, climate: Climate) -> None:
        """The seas stay as they are."""
        self.climate = climate
        if not self.has_waves and climate.weather.has_waves:
            self.set_seas(np.zeros(self.num_boats, SEA))

    def set_seas(self, seas: np.ndarray | None) -> None:
        self.seas, self.has_waves = np.zeros(1, SEA) if seas is None else seas, seas is not None

    def climate_with(self, keys: Mapping[str, Any]) -> Climate:
        weather, settings, _ = self.climate
        spreads = {key: value for key, value in keys.items() if key in SPREADS}
        weather = validate(Weather, dict(weather) | {key: keys[key] for key in keys if key not in spreads}, "weather")
        refuse_idle_keys(weather, keys)
        return _climate(weather, validate(Settings, dict(settings) | spreads, "options") if spreads else settings)

    def surface(self, states: np.ndarray, boats: slice, north: Floats, east: Floats) -> Floats:
        """The height of these boats' seas, at points of any one shape whose first axis is the boats'."""
        heights = np.zeros(north.shape)
        if self.has_waves and heights.size:
            north, east = (np.array(axis, order="C").reshape(len(axis), -1) for axis in (north, east))
            flat = heights.reshape(len(north), -1)
            loop_over_boats(surface_heights)(0, len(flat), None, (states[boats], self.seas[boats], north, east, flat))
        return heights


def _climate(weather: Weather, settings: Settings) -> Climate:
    if weather.has_waves and settings.dof == 3:
        raise InputError("wave_height_m needs dof=6: dof=3 holds heave, roll and pitch, and is for flat water")
    return Climate(weather, settings, build_climate(weather, {name: getattr(settings, name) for name in SPREADS}))


def points_for_each(num_boats: int, north: ArrayLike, east: ArrayLike) -> list[Floats]:
    points = [as_floats("north", north, limit=MAX_DISTANCE_M), as_floats("east", east, limit=MAX_DISTANCE_M)]
    shape = max((axis.shape for axis in points), key=len) or (num_boats,)
    # Of two that differ, the smaller goes with the boats if it can, and otherwise with the points of each row.
    points = [a.reshape(a.shape + (1,) * (len(shape) - a.ndim)) if a.shape == shape[: a.ndim] else a for a in points]
    fits = [all(n in (1, whole) for n, whole in zip(a.shape[::-1], shape[::-1], strict=False)) for a in points]
    if shape[0] != num_boats or not all(fits):
        raise InputError(f"north and east must have a row for each of the {num_boats} boats, not shape {shape}")
    return [np.broadcast_to(axis, shape) for axis in points]

"""The weather that a batch draws from, and the seas that it has raised."""

from collections.abc import Mapping
from typing import Any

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
from harbor_gym.specs.weather import Weather, refuse_idle_keys


class Elements:
    weather: Weather
    reset_weather: Weather
    """What the last reset drew from."""
    seas: np.ndarray
    """One for each boat once any has had waves. Until then they share an empty one."""

    def __init__(self, weather: Weather, settings: Settings) -> None:
        self.num_boats, self._dof = settings.num_boats, settings.dof
        self._spreads = {name: getattr(settings, name) for name in SPREADS}
        self.use(weather)

    def use(self, weather: Weather) -> None:
        """The seas are left flat."""
        self.climate = self._climate_of(weather)
        self.weather = self.reset_weather = weather
        self.set_seas(np.zeros(self.num_boats, SEA) if weather.has_waves else None)

    def set_seas(self, seas: np.ndarray | None) -> None:
        self.seas, self.has_waves = np.zeros(1, SEA) if seas is None else seas, seas is not None

    def weather_with(self, keys: Mapping[str, Any]) -> Weather:
        weather = validate(Weather, self.weather.model_dump() | dict(keys), "weather")
        refuse_idle_keys(weather, keys)
        return weather

    def prepare_reset(self, keys: Mapping[str, Any]) -> np.ndarray:
        """The climate from which boats are to be reset."""
        weather = self.weather_with(keys) if keys else self.weather
        climate = self._climate_of(weather) if keys else self.climate
        if not self.has_waves and weather.has_waves:
            self.set_seas(np.zeros(self.num_boats, SEA))
        self.reset_weather = weather
        return climate

    def _climate_of(self, weather: Weather) -> np.ndarray:
        if weather.has_waves and self._dof == 3:
            raise InputError("wave_height_m needs dof=6: dof=3 holds heave, roll and pitch, and is for flat water")
        return build_climate(weather, self._spreads)

    def surface(self, states: np.ndarray, boats: slice, north: Floats, east: Floats) -> Floats:
        """The height of these boats' seas, at points of any one shape whose first axis is the boats'."""
        heights = np.zeros(north.shape)
        if self.has_waves and heights.size:
            north, east = (np.array(axis, order="C").reshape(len(axis), -1) for axis in (north, east))
            flat = heights.reshape(len(north), -1)
            loop_over_boats(surface_heights)(0, len(flat), None, (states[boats], self.seas[boats], north, east, flat))
        return heights


def points_for_each(num_boats: int, north: ArrayLike, east: ArrayLike) -> list[Floats]:
    points = [as_floats("north", north, limit=MAX_DISTANCE_M), as_floats("east", east, limit=MAX_DISTANCE_M)]
    shape = max((axis.shape for axis in points), key=len) or (num_boats,)
    # Of two that differ, the smaller goes with the boats if it can, and otherwise with the points of each row.
    points = [a.reshape(a.shape + (1,) * (len(shape) - a.ndim)) if a.shape == shape[: a.ndim] else a for a in points]
    fits = [all(n in (1, whole) for n, whole in zip(a.shape[::-1], shape[::-1], strict=False)) for a in points]
    if shape[0] != num_boats or not all(fits):
        raise InputError(f"north and east must have a row for each of the {num_boats} boats, not shape {shape}")
    return [np.broadcast_to(axis, shape) for axis in points]

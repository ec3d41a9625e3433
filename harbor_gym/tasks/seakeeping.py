"""Reach a waypoint through a seaway before a deadline, without shaking the crew beyond the NORDFORSK limit."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.tasks.open_water.passages import PassageTask
from harbor_gym.tasks.open_water.seakeeping_routine import (
    ARRIVAL_RADIUS_M,
    DISTANCE_M,
    LOOK_AHEAD_LENGTHS,
    OBSERVATIONS,
    PASSAGE,
    RIDE_LIMIT_M_S2,
    SEAKEEPING,
    START_OFF_COURSE_RAD,
    SeakeepingKit,
    deadline_s,
    end,
    pay,
)

__all__ = ["ARRIVAL_RADIUS_M", "DISTANCE_M", "RIDE_LIMIT_M_S2", "START_OFF_COURSE_RAD", "Seakeeping", "deadline_s"]


class Seakeeping(PassageTask):
    """Reach a waypoint through a seaway, on time and within the ride limit."""

    defaults: ClassVar[Mapping[str, Any]] = {
        "boat": "pt_boat",
        "wave_height_m": (1.0, 2.5),
        "wave_period_s": "matching",
        "wave_from_deg": (0.0, 360.0),
        "wind_speed_m_s": "matching",
        "wind_from_deg": "matching",
        "gust_intensity": 0.1,
    }
    reward_weights: ClassVar[Mapping[str, float]] = {
        "progress": 4.0,
        "ride": -2.0,
        "behind_schedule": -2.0,
        "success": 5.0,
        "failure": -2.0,
    }
    pilot = "harbor_gym.policies.seakeeping_pilot:SeakeepingPilot"
    envelope_element = "waves"
    routine = SEAKEEPING
    _end_and_pay: ClassVar[tuple[Any, Any]] = end, pay
    _first_observations: ClassVar[dict[str, str]] = OBSERVATIONS
    _look_ahead_lengths: ClassVar[tuple[float, ...]] = LOOK_AHEAD_LENGTHS

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        sim = self.sim
        if sim.harbor is not None or sim.dof != 6:
            raise InputError("Seakeeping is set in open water with dof=6, so it takes no harbor and no other dof")
        self.goal_radius_m = ARRIVAL_RADIUS_M
        self._passages, self._highest_wave_m = np.ones(num_boats, PASSAGE), -1.0
        self.prepare_starts()
        self.offer_observations(
            self._first_observations
            | {f"actuator_{name}": "1" for name in sim.control_names}
            | {f"grip_{engine.name}": "1" for engine in sim.boat.engines}
            | {f"surface_{lengths:g}_lengths_ahead": "m" for lengths in self._look_ahead_lengths}
        )

    @property
    def kit(self) -> Any:
        speed_m_s, step_s = float(self.sim.boat.design_speed_m_s), float(self.control_step_s)
        return SeakeepingKit(self._passages, self._goal_rows, speed_m_s, step_s)

    def prepare_starts(self) -> None:
        """Keep the time limit beyond every deadline, so that LATE comes first in whatever sea a reset asks for."""
        if (highest_m := self.sim.reset_weather.highest_wave_m) > self._highest_wave_m:
            longest_s = deadline_s(DISTANCE_M[1], self.sim.boat.design_speed_m_s, highest_m, 0.0)
            self.time_limit_s, self._highest_wave_m = float(longest_s) + 2 * self.control_step_s, highest_m

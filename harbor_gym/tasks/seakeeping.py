"""Reach a waypoint through a seaway before a deadline, without shaking the crew beyond the NORDFORSK limit."""

from collections.abc import Mapping
from typing import ClassVar

from harbor_gym.tasks.open_water import seakeeping_routine as stages
from harbor_gym.tasks.open_water.passages import SEAWAY, SeawayTask
from harbor_gym.tasks.open_water.seakeeping_routine import (
    ARRIVAL_RADIUS_M,
    DISTANCE_M,
    RIDE_LIMIT_M_S2,
    START_OFF_COURSE_RAD,
    deadline_s,
)

__all__ = ["ARRIVAL_RADIUS_M", "DISTANCE_M", "RIDE_LIMIT_M_S2", "START_OFF_COURSE_RAD", "Seakeeping", "deadline_s"]


class Seakeeping(SeawayTask):
    """Reach a waypoint through a seaway, on time and within the ride limit."""

    defaults = SEAWAY | {"boat": "pt_boat", "wave_height_m": (1.0, 2.5), "wave_from_deg": (0.0, 360.0)}
    reward_weights: ClassVar[Mapping[str, float]] = {
        "progress": 4.0,
        "ride": -2.0,
        "behind_schedule": -2.0,
        "success": 5.0,
        "failure": -2.0,
    }
    pilot = "harbor_gym.policies.seakeeping_pilot:SeakeepingPilot"
    routine, routine_terms, routine_metrics = stages.SEAKEEPING, stages.TERMS, stages.METRICS
    _first_observations, _look_ahead_lengths = stages.OBSERVATIONS, stages.LOOK_AHEAD_LENGTHS
    _highest_wave_m = -1.0

    def prepare_starts(self) -> None:
        """Keep the time limit beyond every deadline, so that LATE comes first in whatever sea a reset asks for."""
        if (highest_m := self.sim.weather.highest_wave_m) > self._highest_wave_m:
            longest_s = deadline_s(DISTANCE_M[1], self.sim.boat.design_speed_m_s, highest_m, 0.0)
            self.time_limit_s, self._highest_wave_m = float(longest_s) + 2 * self.control_step_s, highest_m

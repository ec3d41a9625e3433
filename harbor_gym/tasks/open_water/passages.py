"""What the tasks on open water share: a deadline for each boat, and for Seakeeping a passage through a seaway."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError
from harbor_gym.simulation import Floats
from harbor_gym.tasks.compiled import CompiledTask
from harbor_gym.tasks.open_water.seakeeping_routine import ARRIVAL_RADIUS_M, PASSAGE, SeakeepingKit

SEAWAY = {
    "wave_period_s": "matching",
    "wind_speed_m_s": "matching",
    "wind_from_deg": "matching",
    "gust_intensity": 0.1,
}


class PassageTask(CompiledTask):
    _passages: np.ndarray

    @property
    def deadline_s(self) -> Floats:
        """The time that each boat is allowed. It may be changed."""
        return self._passages["deadline_s"]

    @deadline_s.setter
    def deadline_s(self, seconds: ArrayLike) -> None:
        self._passages["deadline_s"] = self.per_boat(seconds, f"{type(self).__name__}.deadline_s")


class SeawayTask(PassageTask):
    envelope_element = "waves"
    _first_observations: ClassVar[dict[str, str]]
    _look_ahead_lengths: ClassVar[tuple[float, ...]]

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        sim = self.sim
        if sim.harbor is not None or sim.dof != 6:
            raise InputError("Seakeeping is set in open water with dof=6, so it takes no harbor and no other dof")
        self.goal_radius_m = ARRIVAL_RADIUS_M
        self._passages = np.ones(num_boats, PASSAGE)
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

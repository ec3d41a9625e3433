"""What Seakeeping and Sailing share: a deadline for each boat, and a step that is ended first and paid after."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.simulation import Floats
from harbor_gym.simulation.arguments import Mask
from harbor_gym.tasks import checks
from harbor_gym.tasks.compiled import CompiledTask
from harbor_gym.tasks.kernels.routine import Stage


class PassageTask(CompiledTask):
    _end_and_pay: ClassVar[tuple[Stage, Stage]]
    """The two halves of the routine's `judge`, between which a subclass may change the outcomes."""
    _passages: np.ndarray

    @property
    def deadline_s(self) -> Floats:
        """The time that each boat is allowed. It may be changed."""
        return self._passages["deadline_s"]

    @deadline_s.setter
    def deadline_s(self, seconds: ArrayLike) -> None:
        self._passages["deadline_s"] = self.per_boat(seconds, f"{type(self).__name__}.deadline_s")

    def _begin_episodes(self, mask: Mask) -> None:
        super()._begin_episodes(mask)
        self._begin_routine(mask)

    def outcomes(self) -> NDArray[np.integer]:
        self._launch(self._end_and_pay[0], self.verdicts)
        return self._outcomes.copy()

    def reward_terms(self, outcomes: NDArray[np.integer]) -> dict[str, Floats]:
        source = f"{type(self).__name__}.outcomes"
        self._outcomes[:] = checks.outcome_codes(self.per_boat(outcomes, source), source)
        self._launch(self._end_and_pay[1], self.verdicts)
        return dict(zip(self.routine.terms, self._terms.copy(), strict=True))

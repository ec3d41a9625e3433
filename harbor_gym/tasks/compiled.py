"""The base of the bundled tasks, whose methods launch a `Routine`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.simulation import Floats
from harbor_gym.simulation.arguments import Mask, as_floats, as_mask
from harbor_gym.tasks import checks
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.kernels.levers import plain_levers, work_levers
from harbor_gym.tasks.kernels.routine import Routine, Stage, Verdicts, do_nothing

SEAM = frozenset({"start", "controls", "observe", "outcomes", "reward_terms", "assess", "metrics", "cost"})
"""The methods through which a subclass changes a step."""


class CompiledTask(Task):
    routine: ClassVar[Routine]

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        self.levers = plain_levers([1.0] * len(self.action_names))
        self._outcomes, self._terms = np.zeros(num_boats, np.int64), np.zeros((len(self.routine.terms), num_boats))

    @property
    def kit(self) -> Any:
        """The arrays that the routine's functions take."""
        raise NotImplementedError

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(np.ascontiguousarray(self.ordered_actions, np.float64), self._outcomes, self._terms)

    def overrides(self, method: str) -> bool:
        """Whether this method is one from outside the package."""
        return method in self.__dict__ or not getattr(type(self), method).__module__.startswith("harbor_gym.tasks.")

    def prepare_starts(self) -> None:
        """Bring the kit up to date with the task's attributes and with `sim.reset_weather`."""

    @property
    def goal(self) -> NDArray[np.float64]:
        """Kernels read it, so whatever is assigned is checked and copied."""
        return self._goal_rows

    @goal.setter
    def goal(self, goal: ArrayLike) -> None:
        rows = checks.numbers(goal, f"{type(self).__name__}.goal", (self.sim.num_boats, 3), "north, east and heading")
        self._goal_rows = np.array(rows, np.float64, order="C")

    def start(self, mask: Mask) -> None:
        self.prepare_starts()
        self._launch(self.routine.start, mask=as_mask(mask, self.sim.num_boats))

    def _begin_routine(self, mask: Mask) -> None:
        if self.routine.begin is not do_nothing:
            self._launch(self.routine.begin, mask=mask)

    def controls(self, actions: Floats) -> Floats:
        controls = np.empty((self.sim.num_boats, len(self.levers)))
        self.sim.launch(work_levers, self.levers, self.as_actions(actions), controls)
        return controls

    def observe(self) -> NDArray[np.float32]:
        """Those of the task's own observations that `observation_names` lists, in that order."""
        offered = np.empty((self.sim.num_boats, len(self.offered_observations)), np.float32)
        self._launch(self.routine.observe, offered)
        return self.listed_observations(offered)

    def cost(self) -> Floats:
        return self._figures()[0]

    def metrics(self) -> dict[str, Floats]:
        return dict(zip(self.routine.metrics, self._figures()[1:], strict=True))

    def _figures(self) -> Floats:
        figures = np.empty((1 + len(self.routine.metrics), self.sim.num_boats))
        self._launch(self.routine.report, self.verdicts, figures)
        return figures

    def _launch(self, stage: Stage, *arguments: Any, mask: Mask | None = None) -> None:
        self.sim.launch(stage, self.sim.fleet, self.kit, *arguments, mask=mask)

    def as_actions(self, actions: Any) -> Floats:
        shape = (self.sim.num_boats, len(self.levers))
        if type(actions) is np.ndarray and actions.dtype == np.float64 and actions.shape == shape:
            return np.ascontiguousarray(actions)
        return as_floats("actions", actions, shape, one_row=True)

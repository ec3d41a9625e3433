"""What the single, vector and Stable-Baselines3 environments have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harbor_gym.envs.batch import Batch
from harbor_gym.envs.forms.goals import GoalForm
from harbor_gym.simulation import Simulation
from harbor_gym.tasks.base import Task

RENDER_MODES = ["human", "rgb_array"]


class BatchView:
    """What every form of environment shows of the batch behind it."""

    batch: Batch

    @property
    def task(self) -> Task:
        """With NumPy arrays. Those of a device hold the state until the next step, reset or use of `sim`."""
        self.batch.stepper.backend.to_host()
        return self.batch.task

    @property
    def sim(self) -> Simulation:
        sim, mirror = self.batch.task.sim, self.batch.stepper.mirror
        return sim.seen_through(mirror) if mirror else sim

    @property
    def goal(self) -> NDArray[np.float64]:
        return self.batch.stepper.backend.of(self.batch.task.goal)

    @property
    def control_step_s(self) -> float:
        return self.batch.task.control_step_s

    @property
    def observation_names(self) -> tuple[str, ...]:
        return self.batch.observation_names

    @property
    def observation_units(self) -> tuple[str, ...]:
        return self.batch.observation_units

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(self.batch.task.action_names)

    def draw_from(self, **options: Any) -> None:
        """Change what all later episodes draw, as a reset's options do for one. Those under way go on as they are."""
        self.batch.draw_from(options)

    # Properties, because libraries tell a goal-conditioned environment by whether it has these.
    @property
    def compute_reward(self) -> Callable[..., Any]:
        return self._goal_form().compute_reward

    @property
    def compute_terminated(self) -> Callable[..., Any]:
        return self._goal_form().compute_terminated

    @property
    def compute_truncated(self) -> Callable[..., Any]:
        return self._goal_form().compute_truncated

    def _goal_form(self) -> GoalForm:
        if not isinstance(self.batch.form, GoalForm):
            raise AttributeError(f"{type(self.batch.task).__name__} is not goal-conditioned; HarborDockingGoal-v0 is")
        return self.batch.form

    def _render_metadata(self) -> dict[str, Any]:
        return {"render_modes": list(RENDER_MODES), "render_fps": 1 / self.control_step_s}

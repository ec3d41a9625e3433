"""A goal-conditioned task's observations and functions, as Gymnasium-Robotics lays them out."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError
from harbor_gym.simulation.arguments import Floats, Mask


class GoalForm:
    name = "a dict with goals"

    def __init__(self, task: Any, vector_space: spaces.Box, weights: Floats) -> None:
        """`weights` are the batch's own, so that a change to them reaches relabelled rewards too."""
        self._task, self._weights = task, weights
        limit = task.observation_limit
        goals = {key: spaces.Box(-limit, limit, (len(task.goal_columns),)) for key in ("achieved_goal", "desired_goal")}
        self.space = spaces.Dict({"observation": vector_space, **goals})

    def observe(self, vectors: NDArray[np.float32], mask: Mask | None = None) -> dict[str, NDArray[np.float32]]:
        task = self._task
        return {"achieved_goal": task.achieved_goals(), "desired_goal": task.desired_goals(), "observation": vectors}

    def compute_reward(self, achieved_goal: ArrayLike, desired_goal: ArrayLike, info: Any = None) -> Any:
        """The reward of a step that ends at `achieved_goal`. Both may have any leading axes, and `info` is not read."""
        terms = self._terms(achieved_goal, desired_goal)
        return sum(weight * terms[name] for name, weight in zip(self._task.reward_weights, self._weights, strict=True))

    def compute_terminated(self, achieved_goal: ArrayLike, desired_goal: ArrayLike, info: Any = None) -> Any:
        terms = self._terms(achieved_goal, desired_goal)
        return (terms["failure"] > 0) | (terms["success"] > 0)

    def compute_truncated(self, achieved_goal: ArrayLike, desired_goal: ArrayLike, info: Any = None) -> Any:
        """Never: only the clock truncates an episode, and goals do not tell the time."""
        return np.zeros_like(self.compute_terminated(achieved_goal, desired_goal))[()]

    def _terms(self, achieved_goal: ArrayLike, desired_goal: ArrayLike) -> dict[str, Floats]:
        names, goals = self._task.goal_columns, [np.asarray(goal, np.float64) for goal in (achieved_goal, desired_goal)]
        for name, goal in zip(("achieved_goal", "desired_goal"), goals, strict=True):
            if goal.shape[-1:] != (len(names),):
                raise InputError(f"{name} must end in an axis of {', '.join(names)}, but has shape {goal.shape}")
        return self._task.goal_terms(*goals)

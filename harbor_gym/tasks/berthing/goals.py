"""Docking whose reward and ending follow from two goals alone, so that hindsight can swap the berth for another."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from harbor_gym.outcome import Outcome
from harbor_gym.simulation.arguments import Floats
from harbor_gym.tasks.berthing.observations import SITUATION
from harbor_gym.tasks.berthing.rules import Rules
from harbor_gym.tasks.berthing.task import HarborTask

_POSE = {"north": "boat lengths", "east": "boat lengths", "heading_cos": "1", "heading_sin": "1"}
_MOTION = ("surge", "sway", "yaw_rate")
_PLACE, _FACING, _VELOCITY, _TURN, _FAILED = slice(0, 2), slice(2, 4), slice(4, 6), 6, 7
_ABOUT_THE_BERTH = {*SITUATION, "held"} - {*_MOTION, "wind_ahead", "wind_starboard"}
# Assumed: the lengths of distance that a radian of heading and 1 m/s of motion count for, and where the term is 1/2.
_LENGTHS_PER_RAD, _LENGTHS_PER_M_S, _HALF_WAY_LENGTHS = 0.5, 0.2, 1.0


class GoalRules(Rules):
    hold_s: float = 0.0

    @field_validator("hold_s", "hold_in_neutral")
    @classmethod
    def _refuse_a_hold(cls, value: Any) -> Any:
        if value:
            raise ValueError("a goal is one moment, so this task has no hold")
        return value


class GoalTask(HarborTask):
    """It changes the harbour task as any subclass may."""

    goal_columns = (*_POSE, *_MOTION, "failed")
    observation_limit = 1e5  # places are from the harbour's origin, which may be far away
    _unpaid: dict[str, Floats] | None = None  # the terms that `outcomes` has just worked out

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        own = {name: unit for name, unit in self.offered_observations.items() if name not in _ABOUT_THE_BERTH}
        self.observation_names, self.observation_units = zip(*(_POSE | own).items(), strict=True)

    @property
    def _failed(self) -> NDArray[np.bool_]:
        outcomes = self.episodes["outcome"]
        return (outcomes != int(Outcome.RUNNING)) & (outcomes != int(Outcome.SUCCESS))

    def observe(self) -> NDArray[np.float32]:
        return np.hstack([self.achieved_goals()[:, : len(_POSE)], super().observe()])

    def achieved_goals(self) -> NDArray[np.float32]:
        """A row of `goal_columns` for each boat."""
        goals, velocity = self._at_rest(self.sim.pose[:, [0, 1, 5]]), self.sim.velocity
        goals[:, _VELOCITY], goals[:, _TURN] = velocity[:, :2], velocity[:, 5] * self.sim.boat.length_m / 2
        goals[:, _FAILED] = self._failed
        return goals

    def desired_goals(self) -> NDArray[np.float32]:
        return self._at_rest(self.goal)

    def _at_rest(self, poses: Floats) -> NDArray[np.float32]:
        goals = np.zeros((len(poses), len(self.goal_columns)), np.float32)
        goals[:, _PLACE] = poses[:, :2] / self.sim.boat.length_m
        goals[:, _FACING] = np.column_stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
        return goals

    def goal_terms(self, achieved: Floats, desired: Floats) -> dict[str, Floats]:
        """The unweighted terms, for goals with any leading axes. Whether the desired one has failed does not count."""
        rules, error = self.options, achieved - desired
        place, facing, speed = (np.sqrt(np.square(error[..., part]).sum(-1)) for part in (_PLACE, _FACING, _VELOCITY))
        turn = np.abs(error[..., _TURN])
        failed = np.broadcast_to(achieved[..., _FAILED] > 0.5, place.shape)
        reached = (
            (place <= rules.berthed_lengths)
            & (facing <= 2 * math.sin(math.radians(rules.berthed_heading_deg) / 2))
            & (speed < rules.berthed_speed_m_s)
            & (turn < math.radians(rules.berthed_turn_deg_s) * self.sim.boat.length_m / 2)
            & ~failed
        )
        lengths = place + _LENGTHS_PER_RAD * facing + _LENGTHS_PER_M_S * (speed + turn)
        distance = ~reached * lengths / (lengths + _HALF_WAY_LENGTHS)
        return {"distance": distance, "success": 1.0 * reached, "failure": 1.0 * failed}

    def _terms_now(self) -> dict[str, Floats]:
        """From the goals as the agent gets them, so that `compute_reward` gives the same to the last bit."""
        return self.goal_terms(self.achieved_goals().astype(np.float64), self.desired_goals().astype(np.float64))

    def outcomes(self) -> NDArray[np.integer]:
        judged, self._unpaid = super().outcomes(), self._terms_now()
        return np.select([self._failed, self._unpaid["success"] > 0], [judged, Outcome.SUCCESS])

    def reward_terms(self, outcomes: NDArray[np.integer]) -> dict[str, Floats]:
        terms, self._unpaid = self._unpaid or self._terms_now(), None
        return terms

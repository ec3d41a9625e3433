"""Trying failed episodes again, so that a good agent spends its steps on the boats and berths that it finds hard."""

from collections import deque
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

from harbor_gym.envs.sb3 import BoatVecEnv
from harbor_gym.errors import InputError
from harbor_gym.outcome import Outcome

_KEPT_FAILURES = 2048
_STREAMS = ["seed_stream", "episode_stream", "gust_stream"]  # a slot keeps its own, so that no two tries are alike


class Retrying(VecEnvWrapper):
    """A `share` of the episodes begin as a recent failure did. If one of those fails, it is not kept again."""

    def __init__(self, boats: BoatVecEnv, share: float, seed: int) -> None:
        super().__init__(boats)
        self._batch, self._share, self._random = boats.batch, share, np.random.default_rng(seed)
        task = boats.batch.task
        if not task.episode_arrays() or task.overrides("start") or task.slots_per_world > 1:
            raise InputError("retry_share needs a harbour task with its usual start, no waves and one agent in a world")
        self._failures: deque[list[np.ndarray]] = deque(maxlen=_KEPT_FAILURES)

    def reset(self) -> Any:
        observations = self.venv.reset()
        self._starts = [rows.copy() for rows in self._bytes_by_slot(observations)]
        self._is_retry = np.zeros(self.num_envs, np.bool_)
        return observations

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        arrays, ended = self._bytes_by_slot(observations), np.flatnonzero(dones).tolist()
        for slot in ended:
            if _has_failed(infos[slot]) and not self._is_retry[slot]:
                self._failures.append([rows[slot].copy() for rows in self._starts])
            # Fewer at first, or the first few failures would fill the batch.
            self._is_retry[slot] = self._random.random() < self._share * len(self._failures) / _KEPT_FAILURES
            if self._is_retry[slot]:
                self._put_back(slot, arrays, self._failures[self._random.integers(len(self._failures))])
        for starts, rows in zip(self._starts, arrays, strict=True):
            starts[ended] = rows[ended]
        return observations, rewards, dones, infos

    def _bytes_by_slot(self, observations: Any) -> list[np.ndarray]:
        arrays = *self._batch.task.episode_arrays(), *self._batch.stepper.episode_arrays(), observations
        return [rows.reshape(self.num_envs, -1).view(np.uint8) for rows in arrays if rows.size]

    def _put_back(self, slot: int, arrays: list[np.ndarray], start: list[np.ndarray]) -> None:
        streams = self._batch.task.sim.states[_STREAMS]
        own = streams[slot].item()
        for rows, row in zip(arrays, start, strict=True):
            rows[slot] = row
        streams[slot] = own


def _has_failed(info: dict[str, Any]) -> bool:
    """A time-out on the route is usually `cruise_limit_s`, which cuts off an episode that is going well."""
    return info["outcome"] == Outcome.CRASH or (info["outcome"] == Outcome.TIMEOUT and not info.get("route_left_m"))

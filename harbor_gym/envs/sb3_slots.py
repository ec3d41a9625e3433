"""One boat of a `VecEnv` as an environment of its own, which `get_attr`, `set_attr` and `env_method` reach."""

import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor

from harbor_gym.envs.batch import Batch
from harbor_gym.envs.forms.choice import row_of
from harbor_gym.envs.info import by_boat
from harbor_gym.envs.resets import episode_options, seed_from_np_random
from harbor_gym.envs.view import BatchView
from harbor_gym.errors import InputError

_MONITOR_DECIMALS = 6


class Tally:
    """Each boat's return and length so far in its episode, and the steps that the batch has taken."""

    def __init__(self, num_envs: int) -> None:
        self.returns, self.lengths, self.steps = np.zeros(num_envs), np.zeros(num_envs, np.int64), 0

    def add(self, rewards: NDArray[np.float64]) -> None:
        self.returns += rewards
        self.lengths += 1
        self.steps += 1

    def clear(self, boats: Any) -> None:
        self.returns[boats] = self.lengths[boats] = 0


class Slot(BatchView, gymnasium.Env):
    """Its `sim` and `task` are those of the whole batch."""

    def __init__(self, batch: Batch, index: int, tally: Tally, spec: EnvSpec | None) -> None:
        self.batch, self.index, self.tally, self.spec = batch, index, tally, spec
        self.observation_space, self.action_space = batch.observation_space, batch.action_space
        self.render_mode, self.metadata = batch.options.render_mode, self._render_metadata()

    @property
    def goal(self) -> NDArray[np.float64]:
        return self.task.goal[self.index : self.index + 1]

    def take_seed(self, seed: int | None) -> int | None:
        """The seed for the boat's next episode, with `np_random` kept as a single environment keeps it."""
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        return seed_from_np_random(self, self.batch.started[self.index]) if seed is None else seed

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        batch, mask = self.batch, np.arange(self.batch.num_envs) == self.index
        batch.restart([self.take_seed(seed)] * batch.num_envs, mask, episode_options(options))
        self.tally.clear(self.index)
        step = batch.look()
        columns = batch.info.columns(step.outcomes, step.weighted, step.figures)
        return row_of(step.observations, self.index), by_boat(columns, np.flatnonzero(mask))[0]

    def step(self, action: Any) -> Any:
        raise InputError("the boats of a batch move together: call the VecEnv's own step")

    def render(self) -> Any:
        """The `human` window shows the first boat."""
        shown = self.render_mode == "rgb_array" or (self.render_mode == "human" and self.index == 0)
        return self.batch.render(self.index) if shown else None

    def close(self) -> None:
        self.batch.close()


class SlotMonitor(Monitor):
    """A `Monitor` that takes its figures from the batch's tally, since no step passes through it."""

    def __init__(self, env: gymnasium.Env, slot: Slot) -> None:
        super().__init__(env)
        self._slot, self.needs_reset = slot, False

    def end_episode(self) -> dict[str, Any]:
        tally, index = self._slot.tally, self._slot.index
        total, length, seconds = tally.returns.item(index), tally.lengths.item(index), time.time() - self.t_start
        self.episode_returns.append(total)
        self.episode_lengths.append(length)
        self.episode_times.append(seconds)
        return {"r": round(total, _MONITOR_DECIMALS), "l": length, "t": round(seconds, _MONITOR_DECIMALS)}

    def get_total_steps(self) -> int:
        return self._slot.tally.steps

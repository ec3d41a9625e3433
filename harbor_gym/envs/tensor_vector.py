"""The native vector environment on a device, with torch tensors for arrays."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import torch
from gymnasium.vector import AutoresetMode, VectorEnv

from harbor_gym.envs.resets import episode_weather, seed_from_np_random
from harbor_gym.envs.tensor_steps import TensorSteps
from harbor_gym.envs.vector import BoatVectorEnv, with_masks
from harbor_gym.errors import InputError
from harbor_gym.simulation.tensors import TensorSimulation
from harbor_gym.tasks.base import Task


class TensorVectorEnv(BoatVectorEnv):
    """What `make_vec(..., device="cuda")` returns. The host never learns which episodes end, so `info` is flat."""

    def __init__(self, *arguments: Any, device: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._steps = TensorSteps(self.batch, device)
        self._mirror = self._steps.mirror
        self.device = self._mirror.device
        self._ended, self._everyone = self._steps.nobody, ~self._steps.nobody

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None, env_id: Any = None) -> Any:
        _refuse_env_id(env_id)
        mask = self._mirror.as_mask(options.get("reset_mask") if isinstance(options, Mapping) else None)
        own_seed = seed_from_np_random(self, self.batch.started[0]) if seed is None else seed
        step: Any = self._steps.reset(own_seed, mask, episode_weather(self.batch.task, options))
        if isinstance(seed, Integral):
            VectorEnv.reset(self, seed=int(seed))
        self._ended = self._ended & ~mask
        if self.render_mode == "human":
            self.render()
        return step.observations, self._flat(step.outcomes.zero_(), step.weighted.zero_(), step.figures, mask)

    def step(self, actions: Any, env_id: Any = None) -> Any:
        _refuse_env_id(env_id)
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        step: Any = self._steps.step(actions, self._ended, same_step)
        terminated, truncated, ended = step.flags
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._ended = ended
        if same_step:
            going_on = ~ended
            info = self._flat(step.outcomes * going_on, step.weighted * going_on, step.figures)
            final_info = self._flat(step.outcomes, step.weighted, step.last_figures, ended)
            final_observations = torch.where(ended[:, None], step.last_observations, 0)
            info |= with_masks([("final_obs", final_observations), ("final_info", final_info)], ended)
        else:
            info = self._flat(step.outcomes, step.weighted, step.figures)
        if self.render_mode == "human":
            self.render()
        return step.observations, step.weighted[-1], terminated, truncated, info

    def _flat(self, outcomes: Any, weighted: Any, figures: Any, mask: Any = None) -> dict[str, Any]:
        """With zeros outside `mask`."""
        if mask is not None:
            outcomes, weighted, figures = (torch.where(mask, part, 0) for part in (outcomes, weighted, figures))
        batch: Any = self.batch
        columns = batch.flat_info.columns(outcomes, weighted, figures, batch.task.routine.metrics)
        return with_masks(columns.items(), self._everyone if mask is None else mask)

    @property
    def task(self) -> Task:
        """On the host, with NumPy arrays. It holds the state until the next step, reset or use of `sim`."""
        self._mirror.to_host()
        return self.batch.task

    @property
    def sim(self) -> Any:
        return TensorSimulation(self.batch.task.sim, self._mirror)

    @property
    def goal(self) -> Any:
        return self._mirror.of(self.batch.task.goal)

    def render(self) -> Any:
        if self.render_mode:
            self._mirror.to_host()
        return super().render()


def _refuse_env_id(env_id: Any) -> None:
    if env_id is not None:
        raise InputError("env_id: on a device every environment steps; to reset only some, use reset_mask")

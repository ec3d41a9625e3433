"""The batch as a Stable-Baselines3 `VecEnv`, equal to the `DummyVecEnv` of monitors that its `make_vec_env` builds."""

import dataclasses
import warnings
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from harbor_gym.envs.batch import Batch, refuse_unknown_keywords
from harbor_gym.envs.forms.choice import row_of
from harbor_gym.envs.info import by_boat
from harbor_gym.envs.options import EnvOptions
from harbor_gym.envs.resets import episode_options
from harbor_gym.envs.step import ENDED, Stepped
from harbor_gym.envs.view import BatchView
from harbor_gym.errors import InputError, idle_option, require
from harbor_gym.registry import find_task

require("stable_baselines3", "train")

from stable_baselines3.common.env_util import is_wrapped  # noqa: E402
from stable_baselines3.common.vec_env import VecEnv  # noqa: E402

from harbor_gym.envs.sb3_slots import Slot, SlotMonitor, Tally  # noqa: E402

Indices = Any
Infos = list[dict[str, Any]]
Mask = NDArray[np.bool_]
_NOTHING: Any = MappingProxyType({})


def make_sb3_env(
    id: str, num_envs: int = 1, seed: int | None = None, max_episode_steps: int | None = None, **options: Any
) -> "BoatVecEnv":
    """The native batch of a registered task as a `VecEnv`. `options` are those of `gymnasium.make_vec`."""
    registration = find_task(id)
    refuse_unknown_keywords("make_sb3_env", registration.task, options)
    spec = gymnasium.spec(registration.id)
    batch = Batch(registration.task, num_envs, max_episode_steps, **options)
    env = BoatVecEnv(batch, spec=dataclasses.replace(spec, kwargs=spec.kwargs | options))
    if seed is not None:
        env.seed(seed)
    return env


class BoatVecEnv(BatchView, VecEnv):
    """With `describe_every_step` off, only an episode's last step has anything in its info: a learner reads no more."""

    def __init__(self, batch: Batch, describe_every_step: bool = True, spec: EnvSpec | None = None) -> None:
        self.batch, self._describe_every_step = batch, describe_every_step
        self._actions: Any = None
        self._tally = Tally(batch.num_envs)
        self.envs = [self._wrapped(Slot(batch, index, self._tally, spec)) for index in range(batch.num_envs)]
        super().__init__(batch.num_envs, batch.observation_space, batch.action_space)
        self.metadata = self._render_metadata()

    def _wrapped(self, slot: Slot) -> Any:
        """Under the wrappers whose work the batch does."""
        steps = self.batch.max_episode_steps
        env = gymnasium.wrappers.TimeLimit(slot, steps) if steps else slot
        return SlotMonitor(env, slot) if self._describe_every_step else gymnasium.Wrapper(env)

    def reset(self) -> Any:
        batch = self.batch
        if len(self._options) != self.num_envs:
            raise InputError(f"set_options takes a dict or a list of {self.num_envs}, not of {len(self._options)}")
        each = [episode_options(options) for options in self._options]
        seeds = [env.unwrapped.take_seed(seed) for env, seed in zip(self.envs, self._seeds, strict=True)]
        batch.restart(seeds, None, each)
        self._tally.clear(...)
        step = batch.look()
        if self._describe_every_step:
            self.reset_infos = by_boat(batch.info.columns(step.outcomes, step.weighted, step.figures))
        self._reset_seeds()
        self._reset_options()
        if self.render_mode == "human":
            batch.render(0)
        return step.observations

    def step_async(self, actions: NDArray[np.floating]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], Mask, Infos]:
        step = self.batch.advance(self._actions, restart_ended=True)
        terminated, _, dones = step.flags
        ended = np.flatnonzero(dones)
        columns = self.batch.info.columns(step.outcomes, step.weighted, step.last_figures)
        columns["TimeLimit.truncated"] = dones & ~terminated
        if self._describe_every_step:
            infos = by_boat(columns)
            step = self._end_monitored(step, infos)
        else:
            infos = [_NOTHING] * self.num_envs
            for env, info in zip(ended.tolist(), by_boat(columns, ended), strict=True):
                infos[env] = info
        for env in ended.tolist():
            infos[env]["terminal_observation"] = row_of(step.last_observations, env)
        if self.render_mode == "human":
            self.batch.render(0)
        return step.observations, step.weighted[-1].astype(np.float32), dones, infos

    def _end_monitored(self, step: Stepped, infos: Infos) -> Stepped:
        batch, ended, seeds = self.batch, np.flatnonzero(step.flags[ENDED]), [None] * self.num_envs
        self._tally.add(step.weighted[-1])
        for env in ended.tolist():
            infos[env]["episode"] = self.envs[env].end_episode()
            seeds[env] = self.envs[env].unwrapped.take_seed(None)
        self._tally.clear(ended)
        if seeds.count(None) < self.num_envs:
            step = batch.reseed(step, seeds, np.array([seed is not None for seed in seeds]))
        if len(ended):
            nothing = np.zeros_like(step.outcomes), np.zeros_like(step.weighted)
            columns = batch.info.columns(*nothing, step.figures)
            for env, info in zip(ended.tolist(), by_boat(columns, ended), strict=True):
                self.reset_infos[env] = info
        return step

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"images need render_mode='rgb_array', not {self.render_mode!r}", stacklevel=2)
            return [None] * self.num_envs
        return [env.render() for env in self.envs]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [env.get_wrapper_attr(attr_name) for env in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        """As on a `DummyVecEnv`, this sets it on the outermost wrapper, where the task does not look."""
        if attr_name in {*self.task.option_names(), *EnvOptions.model_fields} or hasattr(self.task, attr_name):
            raise idle_option(attr_name, "set_attr does not reach the task; use set_options, or env_method")
        for env in self._chosen(indices):
            setattr(env, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        """A method of the task is called once, for the whole batch. Any other is called on each environment."""
        chosen = self._chosen(indices)
        if chosen and hasattr(self.task, method_name):
            return [getattr(self.task, method_name)(*args, **kwargs)] * len(chosen)
        return [env.get_wrapper_attr(method_name)(*args, **kwargs) for env in chosen]

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: Indices = None) -> list[bool]:
        return [is_wrapped(env, wrapper_class) for env in self._chosen(indices)]

    def _chosen(self, indices: Indices) -> list[Any]:
        return [self.envs[index] for index in self._get_indices(indices)]

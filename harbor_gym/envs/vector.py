"""The batch as a native `gymnasium.vector.VectorEnv`, equal step for step to `SyncVectorEnv` over single ones."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from harbor_gym.envs.batch import Batch, refuse_unknown_keywords
from harbor_gym.envs.forms.choice import row_of
from harbor_gym.envs.resets import ASSIGNED, episode_options, seed_from_np_random
from harbor_gym.envs.step import ENDED, TERMINATED, TRUNCATED, Stepped
from harbor_gym.envs.view import RENDER_MODES, BatchView
from harbor_gym.errors import InputError
from harbor_gym.simulation.arguments import as_floats, as_indices
from harbor_gym.simulation.devices import CPU, uses_tensors

Mask = NDArray[np.bool_]
Step = tuple[Any, NDArray[np.float64], Mask, Mask, dict[str, Any]]


class BatchedActions(Box):
    """Tianshou draws an environment's random action from `action_space[index]`."""

    def __init__(self, single: Box, num_envs: int) -> None:
        super().__init__(np.tile(single.low, (num_envs, 1)), np.tile(single.high, (num_envs, 1)), None, np.float32)

    def __getitem__(self, index: int) -> Box:
        return Box(self.low[index], self.high[index], seed=self.np_random)


class BoatVectorEnv(BatchView, VectorEnv):
    """What `gymnasium.make_vec` returns for every task. `len`, `is_async` and `env_id` are Tianshou's conventions.

    On a device its arrays are tensors, and the host never learns which episodes end.
    """

    is_async = False
    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: type | str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` hands this on, though it has no checker
        device: Any = CPU,
        **options: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise InputError(f"autoreset_mode must be one of {modes}, not {autoreset_mode!r}") from None
        refuse_unknown_keywords("BoatVectorEnv", task, options)
        self.batch = Batch(task, num_envs, max_episode_steps, **options)
        self._has_tensors = uses_tensors(device)
        if self._has_tensors:
            self.batch.move_to(device)
        self.num_envs, self._backend = self.batch.num_envs, self.batch.stepper.backend
        self.device = self._backend.device
        self.single_observation_space = self.batch.observation_space
        self.single_action_space = self.batch.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = BatchedActions(self.batch.action_space, self.num_envs)
        self.render_mode = self.batch.options.render_mode
        self.metadata = {**self._render_metadata(), "autoreset_mode": self.autoreset_mode}
        self._everyone = self._backend.as_mask(None)
        self._awaiting_reset = self._left_out = ~self._everyone

    def __len__(self) -> int:
        return self.num_envs

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
        env_id: ArrayLike | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """With `env_id`, only those environments are reset, and the results are theirs alone."""
        rows, mask = (None, self._reset_mask(options)) if env_id is None else self._chosen(env_id)
        own_seed = seed_from_np_random(self, self.batch.started[0]) if seed is None else seed
        self.batch.reset(own_seed, None if mask is self._everyone else mask, episode_options(options))
        if isinstance(seed, Integral):
            super().reset(seed=int(seed))
        self._awaiting_reset, self._left_out = self._awaiting_reset & ~mask, self._left_out & ~mask
        if self.render_mode == "human":
            self.render()
        step = self.batch.look()
        result = (
            step.observations,
            self._info(step.outcomes, step.weighted, step.figures * mask, self._backend.copy(mask)),
        )
        return result if rows is None else _rows_of(result, rows)

    def _chosen(self, env_id: ArrayLike) -> tuple[NDArray[np.intp], Mask]:
        if self._has_tensors:
            raise InputError("env_id: on a device every environment steps; to reset only some, use reset_mask")
        rows, mask = as_indices("env_id", env_id, self.num_envs), np.zeros(self.num_envs, np.bool_)
        mask[rows] = True
        if np.count_nonzero(mask) < len(rows):
            raise InputError("env_id names an environment twice")
        return rows, mask

    def _reset_mask(self, options: Any) -> Mask:
        if not (isinstance(options, Mapping) and "reset_mask" in options):
            return self._everyone
        mask = options["reset_mask"]  # left in place: wrappers above look for it too
        if self._has_tensors:
            return self._backend.as_mask(mask)
        if not (isinstance(mask, np.ndarray) and mask.dtype == np.bool_ and mask.shape == (self.num_envs,)):
            raise InputError(f"reset_mask must be a NumPy array of booleans with shape ({self.num_envs},)")
        if not mask.any():
            raise InputError("reset_mask must select at least one environment")
        return mask.copy()

    def step(self, actions: ArrayLike, env_id: ArrayLike | None = None) -> Step:
        """With `env_id`, actions and results are those environments' alone, and the others' episodes are given up."""
        if env_id is not None:
            return self._step_some(actions, *self._chosen(env_id))
        if not self._has_tensors:
            self._check_ready(...)
        return self._step(actions)

    def _step_some(self, actions: ArrayLike, rows: NDArray[np.intp], mask: Mask) -> Step:
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            raise InputError("env_id is for callers that do their own resets, so autoreset_mode cannot be SameStep")
        self._check_ready(mask)
        every = np.zeros((self.num_envs, len(self.action_names)))
        every[rows] = as_floats("actions", actions, (len(rows), every.shape[1]))
        result = self._step(every)
        self._left_out = ~mask
        return _rows_of(result, rows)

    def _check_ready(self, boats: Any) -> None:
        if np.count_nonzero(self._left_out[boats]):
            raise ResetNeeded(f"environments {np.flatnonzero(self._left_out)} were left out of a step; reset them")
        if self.autoreset_mode is AutoresetMode.DISABLED and np.count_nonzero(self._awaiting_reset[boats]):
            ended = np.flatnonzero(self._awaiting_reset)
            raise ResetNeeded(f"environments {ended} have ended; reset them with reset_mask")

    def _step(self, actions: ArrayLike) -> Step:
        mode, restarted = self.autoreset_mode, self._awaiting_reset
        same_step = mode is AutoresetMode.SAME_STEP
        step = self.batch.advance(actions, restarted if mode is AutoresetMode.NEXT_STEP else None, same_step)
        terminated, truncated, ended = step.flags[TERMINATED], step.flags[TRUNCATED], step.flags[ENDED]
        if same_step:
            restarted = ended
        else:
            self._awaiting_reset = ended
        if self._np_random_seed == ASSIGNED and not self._has_tensors and restarted.any():
            step = self.batch.reseed(step, seed_from_np_random(self, True), restarted)
        everyone = self._backend.copy(self._everyone)
        if same_step and (self._has_tensors or np.count_nonzero(ended)):
            info = self._info(step.outcomes * ~ended, step.weighted * ~ended, step.figures, everyone)
            final_info = self._info(step.outcomes * ended, step.weighted * ended, step.last_figures * ended, ended)
            info |= _with_masks({"final_obs": self._final_observations(step), "final_info": final_info}, ended)
        else:
            info = self._info(step.outcomes, step.weighted, step.figures, everyone)
        if self.render_mode == "human":
            self.render()
        return step.observations, step.weighted[-1], terminated, truncated, info

    def _final_observations(self, step: Stepped) -> Any:
        if self._has_tensors:
            return step.last_observations.masked_fill_(~step.flags[ENDED, :, None], 0)
        observations = np.full(self.num_envs, None, object)
        for env in np.flatnonzero(step.flags[ENDED]):
            observations[env] = row_of(step.last_observations, env)
        return observations

    def _info(self, outcomes: Any, weighted: Any, figures: Any, mask: Mask) -> dict[str, Any]:
        return _with_masks(self.batch.info.columns(outcomes, weighted, figures), mask)

    def render(self) -> Any:
        """A frame for each environment. The `human` window shows the first."""
        if self.render_mode == "rgb_array":
            return tuple(self.batch.render(env) for env in range(self.num_envs))
        return self.batch.render(0) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "batch"):  # gymnasium 1.2 also closes an environment whose options were refused
            self.batch.close()


def _with_masks(entries: dict[str, Any], mask: Mask) -> dict[str, Any]:
    """As Gymnasium lays an info out."""
    info = {}
    for key, value in entries.items():
        info[key], info["_" + key] = value, mask
    return info


def _rows_of(result: Any, rows: NDArray[np.intp]) -> Any:
    if isinstance(result, tuple):
        return tuple(_rows_of(part, rows) for part in result)
    return {key: _rows_of(part, rows) for key, part in result.items()} if isinstance(result, dict) else result[rows]

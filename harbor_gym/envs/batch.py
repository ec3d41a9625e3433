"""One task stepped over a batch of boats. The single, vector and Stable-Baselines3 environments are views of it."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, cast

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from harbor_gym.envs.bookkeeping import ENDED, Stepped, raise_flags
from harbor_gym.envs.flat_info import Columns, FlatInfo
from harbor_gym.envs.forms.choice import Form, choose_form
from harbor_gym.envs.fused import FusedSteps, obstacle_to_fusing
from harbor_gym.envs.hiding import hidden_names, shown
from harbor_gym.envs.imperfections import make_imperfections
from harbor_gym.envs.options import MAX_ENVS, EnvOptions, keys_of_environment
from harbor_gym.envs.staged import StagedSteps
from harbor_gym.errors import InputError, UnknownKeywordError, refuse_unknown_options, require, suggest, warn_ignored
from harbor_gym.importing import import_callable
from harbor_gym.simulation.arguments import Mask, Seed, as_mask, clip_to_one
from harbor_gym.specs.files import validate
from harbor_gym.tasks import seam
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.compiled import SEAM, CompiledTask

CUSTOM_TERM = "custom"


def task_class(task: type | str) -> type[Task]:
    found = import_callable(task) if isinstance(task, str) else task
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise InputError(f"{task!r} is not a subclass of harbor_gym.Task")
    return found


def _option_names(task: type[Task]) -> set[str]:
    return {*EnvOptions.model_fields, *task.option_names()}


def refuse_unknown_keywords(caller: str, task: type | str, given: Iterable[str]) -> None:
    known = _option_names(task_class(task))
    for key in given:
        if key not in known:
            advice = "only make_vec and Simulation take one" if key == "device" else suggest(key, known)
            raise UnknownKeywordError(
                f"{caller}() got an unexpected keyword argument {key!r}: unknown option {key!r}; {advice}"
            )


class Batch:
    """Steps, observes and resets on request. When to reset is left to the views, whose libraries disagree on it."""

    def __init__(
        self, task: type | str, num_envs: int, max_episode_steps: int | None = None, /, **options: Any
    ) -> None:
        if not isinstance(num_envs, Integral) or not 1 <= num_envs <= MAX_ENVS:
            raise InputError(f"num_envs must be a whole number from 1 to {MAX_ENVS:,}, not {num_envs!r}")
        if max_episode_steps not in (None, -1) and not (isinstance(max_episode_steps, int) and max_episode_steps > 0):
            raise InputError(f"max_episode_steps must be a positive whole number, not {max_episode_steps!r}")
        make_task = task_class(task)
        refuse_unknown_options(options, _option_names(make_task))
        own = {key: options.pop(key) for key in keys_of_environment(make_task) if key in options}
        self.options: EnvOptions = validate(EnvOptions, {**make_task.env_defaults, **own}, "options")
        self.num_envs: int = int(num_envs)
        self.task: Task = make_task(self.num_envs, **options)
        seam.prepare(self.task)
        self.max_episode_steps: int | None = None if max_episode_steps == -1 else max_episode_steps
        self._cut_off_s: float = ((self.max_episode_steps or math.inf) - 0.5) * self.task.control_step_s
        self._warn_of_idle_options(own)
        self._make_rewards()
        self._make_spaces()
        flaws = make_imperfections(self.task, self.options)
        self._staged: StagedSteps = StagedSteps(self.task, self._weights, flaws, self._reward_fn)
        self.obstacle_to_fusing: str | None = "a reward_fn" if self._reward_fn else obstacle_to_fusing(self.task)
        """Why a step takes a launch for each of the task's methods, if it does."""
        self._fused: FusedSteps | None = None
        if not self.obstacle_to_fusing:
            self._fused = FusedSteps(cast(CompiledTask, self.task), self._weights, flaws, self._cut_off_s)
        self.metric_names: tuple[str, ...] = ()
        """Those of the last `advance`."""
        self.flat_info: FlatInfo | None = FlatInfo(type(self.task).__name__, self.term_names)
        self._renderer: Any = None
        self._started: bool = False  # `started.all()`, kept since every step asks
        self.started: NDArray[np.bool_] = np.zeros(self.num_envs, np.bool_)
        """Which boats have had their first reset."""

    def _warn_of_idle_options(self, given: Mapping[str, Any]) -> None:
        if "camera" in given and self.options.render_mode is None:
            warn_ignored("camera", "there is no render_mode")
        limit_s = self.task.time_limit_s
        if self.max_episode_steps and (self.max_episode_steps - 1) * self.task.control_step_s >= limit_s:
            warn_ignored("max_episode_steps", f"the task's own limit of {limit_s:g} s comes first")

    def _make_spaces(self) -> None:
        task = self.task
        limit = task.observation_limit
        task._hidden_observations = hidden_names(task.observation_names, self.options.hide)
        self.observation_names: tuple[str, ...] = shown(task, task.observation_names)
        self.observation_units: tuple[str, ...] = shown(task, task.observation_units)
        vector_space = Box(-limit, limit, (len(self.observation_names),), np.float32)
        self.form: Form | None = choose_form(task, self.options, vector_space, self._weights)
        self.observation_space: Any = self.form.space if self.form else vector_space
        self.action_space = Box(-1.0, 1.0, (len(task.action_names),), np.float32)
        self._action_shape = (len(task.action_names),)
        self._actions_shape = (self.num_envs, *self._action_shape)

    def _make_rewards(self) -> None:
        weights = dict(self.task.reward_weights)
        reward_fn = self.options.reward_fn
        self._reward_fn = import_callable(reward_fn) if isinstance(reward_fn, str) else reward_fn
        if reward_fn is not None:
            weights[CUSTOM_TERM] = 1.0
        for name, weight in (self.options.reward_weights or {}).items():
            if name not in weights:
                raise InputError(f"reward_weights: no term is named {name!r}; {suggest(name, weights)}")
            weights[name] = weight
        self.term_names = tuple(weights)
        self._weights = np.array(list(weights.values()), np.float64)

    @property
    def reward_weights(self) -> dict[str, float]:
        return dict(zip(self.term_names, self._weights.tolist(), strict=True))

    @reward_weights.setter
    def reward_weights(self, changes: Mapping[str, float]) -> None:
        for name, weight in changes.items():
            self._weights[self.term_names.index(name)] = weight

    def reset(
        self, seed: Seed = None, mask: NDArray[np.bool_] | None = None, weather: Mapping[str, Any] | None = None
    ) -> None:
        """The `weather` keys hold for the episodes that this starts."""
        if mask is None:
            mask = np.ones(self.num_envs, np.bool_)
        elif not self._started and not mask.all():
            raise ResetNeeded("reset every environment once before resetting only some")
        self.restart(seed, mask, weather)

    def restart(self, seed: Seed, mask: NDArray[np.bool_], weather: Mapping[str, Any] | None) -> None:
        """`reset`, for a view that gives its boats their first reset a few at a time."""
        mask = as_mask(mask, self.num_envs)
        (self.fused or self._staged).restart(seed, mask, weather or {})
        if not self._started:
            self.started |= mask
            self._started = bool(self.started.all())

    def step(self, actions: ArrayLike, batched: bool = True) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Each boat's outcome, and a row per weighted term followed by the row of their sums, the rewards.

        Unless `batched`, the actions are one boat's.
        """
        accepted = self._accept(actions, batched)
        if fused := self.fused:
            return fused.step(accepted, None, False, observing=False)[1:3]
        return self._staged.step(accepted)

    def advance(
        self, actions: ArrayLike, restarting: Mask | None = None, restart_ended: bool = False, batched: bool = True
    ) -> Stepped:
        """Step and observe. `restarting` boats are reset instead; with `restart_ended`, so are those that end."""
        accepted = self._accept(actions, batched)
        if fused := self.fused:
            self.metric_names = fused.metric_names
            if self.form:
                return self._in_form(self.form, fused.step(accepted, restarting, False), restart_ended)
            return fused.step(accepted, restarting, restart_ended)
        restarting = np.zeros(self.num_envs, np.bool_) if restarting is None else restarting
        # Stepping the restarting boats with the rest and wiping the result is cheaper than leaving them out.
        outcomes, weighted = self._staged.step(accepted)
        flags, endings = self.flags(outcomes, weighted, restarting)
        figures = self.figures() if self.flat_info or outcomes.any() else np.zeros((1, self.num_envs))
        unseen = np.empty((0, 0), np.float32)
        last_observations = self.observe() if restart_ended and endings else unseen
        step = Stepped(unseen, outcomes, weighted, flags, figures, last_observations, figures)
        if restart_ended:
            restarting = restarting | flags[ENDED]
        return self.reseed(step, None, restarting) if restarting.any() else step._replace(observations=self.observe())

    def _in_form(self, form: Form, step: Stepped, restart_ended: bool) -> Stepped:
        """A form looks at the boats themselves, so those that ended restart only once it has seen them."""
        step, ended = step._replace(last_figures=step.figures), step.flags[ENDED]
        if not (restart_ended and ended.any()):
            return step._replace(observations=form.observe(step.observations))
        return self.reseed(step._replace(last_observations=form.observe(step.observations, ended)), None, ended)

    def reseed(self, step: Stepped, seed: Seed, mask: Mask) -> Stepped:
        """Start these boats again, and bring the step's observations and figures up to date."""
        self.reset(seed, mask)
        figures = np.where(mask, self.figures(stepped=False), step.figures) if self.flat_info else step.figures
        return step._replace(observations=self.observe(), figures=figures)

    def figures(self, stepped: bool = True) -> NDArray[np.float64]:
        """A row for the cost of the step just taken, and one for each of `metric_names`."""
        metrics = self.flat_info.in_order(seam.metrics(self.task)) if self.flat_info else seam.metrics(self.task)
        cost = seam.cost(self.task) if stepped and self.flat_info else np.zeros(self.num_envs)
        self.metric_names, figures = tuple(metrics), np.array([cost, *metrics.values()])
        return np.where(np.isfinite(figures), figures, 0.0)  # only a diverged boat's can be otherwise

    def reset_info(self) -> Columns:
        """The flat info of boats that have just been reset, or nothing."""
        if not self.flat_info:
            return {}
        figures, nothing = self.figures(stepped=False), np.zeros((len(self.term_names), self.num_envs))
        return self.flat_info.columns(np.zeros(self.num_envs, np.int64), nothing, figures, self.metric_names)

    @property
    def fused(self) -> FusedSteps | None:
        """`None` too while a method has been replaced on the task itself, or on its simulation."""
        task = self.task
        return self._fused if task.__dict__.keys().isdisjoint(SEAM) and "step" not in task.sim.__dict__ else None

    def refuse_unless_flat(self, taker: str, advice: str = "") -> None:
        if self.form:
            raise InputError(f"{taker} takes only a flat vector, and here an observation is {self.form.name}{advice}")

    def refuse_unless_fused(self, device: Any) -> None:
        self.refuse_unless_flat(f"device {str(device)!r}")
        if self.obstacle_to_fusing:
            raise InputError(
                f"device {str(device)!r} runs only the bundled tasks' compiled steps, "
                f"and this {type(self.task).__name__} has {self.obstacle_to_fusing}"
            )

    def _accept(self, actions: ArrayLike, batched: bool) -> NDArray[np.float64]:
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        try:
            accepted = np.array(actions, np.float64, order="C")
        except (TypeError, ValueError) as error:
            raise InputError(f"actions must be an array of numbers: {error}") from None
        shape = self._actions_shape if batched else self._action_shape
        if accepted.shape != shape:
            names = ", ".join(self.task.action_names)
            raise InputError(f"actions must have shape {shape} ({names}), not {accepted.shape}")
        if not batched:
            accepted = accepted[None]
        if not clip_to_one(accepted):
            env, column = np.argwhere(~np.isfinite(accepted))[0]
            name = self.task.action_names[column]
            raise InputError(f"actions must be finite, but {name} is {accepted[env, column]} in environment {env}")
        return accepted

    def observe(self) -> Any:
        """A row per boat, or a dict of such arrays."""
        vectors = fused.observe().observations if (fused := self.fused) else self._staged.observe()
        return self.form.observe(vectors) if self.form else vectors

    def flags(
        self, outcomes: NDArray[np.int64], weighted: NDArray[np.float64], restarting: NDArray[np.bool_]
    ) -> tuple[NDArray[np.bool_], int]:
        """Rows of terminated, truncated and either, and how many ended. Wipes the step of each restarting boat.

        `max_episode_steps` acts as Gymnasium's TimeLimit would, so it truncates and leaves the outcome alone.
        """
        sim, flags = self.task.sim, np.empty((3, self.num_envs), np.bool_)
        sim.launch(raise_flags, sim.states, self._cut_off_s, restarting, outcomes, weighted, flags)
        return flags, int(np.count_nonzero(flags[ENDED]))

    def render(self, index: int) -> NDArray[np.uint8] | None:
        if not self._started:
            raise ResetNeeded("call reset() before render()")
        if self._renderer is None:
            require("pygame", "render")
            from harbor_gym.rendering import Renderer

            self._renderer = Renderer(self.task, self.options.render_mode, self.options.camera)
        return self._renderer.render(index)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
            self._renderer = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_renderer": None}

"""A whole step of a bundled task in one launch, composed of the functions that `Batch` otherwise launches in turn."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.envs.bookkeeping import ENDED, Stepped, clip_observations, raise_flags, settle, time_limit_s
from harbor_gym.envs.hiding import columns_to_pick
from harbor_gym.envs.imperfections import Imperfections, add_errors, draw_imperfections, pass_on
from harbor_gym.jit.compiling import inlined
from harbor_gym.physics.fleet import Fleet, advance, prefetch_boat, raise_waves, reset, take_controls
from harbor_gym.simulation import Seed, Simulation
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.compiled import SEAM, CompiledTask
from harbor_gym.tasks.kernels.levers import work_levers
from harbor_gym.tasks.kernels.routine import Routine, Verdicts

Array = np.ndarray


class Bridge(NamedTuple):
    """The environment's side of a step."""

    step_s: float
    time_limit_s: float
    cut_off_s: float
    observation_limit: float
    weights: Array
    levers: Array
    flaws: Imperfections
    actions: Array  # those in force; the agent's own are the verdicts' orders
    controls: Array
    picked: Array  # the columns that `hide` leaves; empty without it
    unpicked: Array  # with it, room for every observation
    restarting: Array  # these boats are reset instead of stepped
    stepping: bool  # the others
    restart_ended: bool  # and then resetting those whose episode that ends


def obstacle_to_fusing(task: Task) -> str | None:
    """What a task has of its own, so that its methods must be called one by one."""
    if not isinstance(task, CompiledTask) or type(task.sim) is not Simulation:
        return "methods written in NumPy"
    for method in sorted(filter(task.overrides, SEAM)):
        return f"its own {method}"
    if tuple(task.reward_weights) != task.routine.terms:
        return "its own reward terms"
    if tuple(task.observation_names) != tuple(task.offered_observations):
        return "its own observation_names"
    return "its own action_names" if len(task.action_names) != len(task.levers) else None


class FusedSteps:
    """Launches `whole_step` to step, to reset or to observe, so that an environment compiles one kernel in all."""

    def __init__(self, task: CompiledTask, weights: Array, flaws: Imperfections, cut_off_s: float) -> None:
        self._task, self._weights, self._flaws, self._cut_off_s = task, weights, flaws, cut_off_s
        self.metric_names = task.routine.metrics
        self._nobody = np.zeros(task.sim.num_boats, np.bool_)
        self._controls = np.empty((task.sim.num_boats, len(task.levers)))
        self._picked, offered = columns_to_pick(task), len(task.offered_observations)
        self._unpicked = np.empty((task.sim.num_boats if len(self._picked) else 0, offered), np.float32)
        self._width = len(self._picked) or offered

    def step(self, actions: Array, restarting: Array | None, restart_ended: bool, observing: bool = True) -> Stepped:
        return self._launch(self._arguments_of_step(actions, restarting, restart_ended, observing))

    def restart(self, seed: Seed, mask: Array, weather: Mapping[str, Any]) -> None:
        fleet = self._task.sim._prepare_reset(seed, mask, weather)
        self._task.prepare_starts()
        self._launch(self.arguments(fleet, mask, stepping=False, restart_ended=False, observing=False))

    def observe(self) -> Stepped:
        """Only its observations and figures are set."""
        return self._launch(self.arguments(self._task.sim.fleet, self._nobody, False, False, observing=True))

    def _arguments_of_step(
        self, actions: Array, restarting: Array | None, restart_ended: bool, observing: bool = True
    ) -> tuple[Any, ...]:
        task, sim = self._task, self._task.sim
        if restart_ended or restarting is not None:
            sim.reset_weather = sim.weather
            task.prepare_starts()
        task.ordered_actions, task.actions = actions, np.empty_like(actions)
        return self.arguments(
            sim.fleet, self._nobody if restarting is None else restarting, True, restart_ended, observing
        )

    def arguments(
        self, fleet: Fleet, restarting: Array, stepping: bool, restart_ended: bool, observing: bool
    ) -> tuple[Any, ...]:
        task, count = self._task, len(restarting)
        if not stepping:
            task.actions, task.ordered_actions = task.as_actions(task.actions), task.as_actions(task.ordered_actions)
        bridge = Bridge(
            float(task.control_step_s), time_limit_s(task), self._cut_off_s, float(task.observation_limit),
            self._weights, task.levers, self._flaws, task.actions, self._controls, self._picked, self._unpicked,
            restarting, stepping, restart_ended,
        )  # fmt: skip
        shown, kept = count if observing else 0, count if restart_ended else 0
        width, figures = self._width, 1 + len(task.routine.metrics)
        out = Stepped(
            np.empty((shown, width), np.float32),
            np.empty(count, np.int64),
            np.empty((len(self._weights) + 1, count)),
            np.empty((3, count), np.bool_),
            np.empty((figures, shown)),
            np.empty((kept, width), np.float32),
            np.empty((figures, kept)),
        )
        return fleet, task.kit, task.verdicts, bridge, out

    def _launch(self, arguments: tuple[Any, ...]) -> Stepped:
        self._task.sim.launch(whole_step(self._task.routine), *arguments)
        return arguments[-1]


@cache
def whole_step(routine: Routine) -> Callable[..., None]:
    start, begin, observe, judge, report = routine[:5]

    @inlined
    def step(index: int, fleet: Fleet, kit: Any, verdicts: Verdicts, bridge: Bridge, out: Stepped) -> None:
        states, restart = fleet.states, bridge.restarting[index]
        if bridge.stepping and not restart:
            prefetch_boat(index + 1, fleet)
            take_controls(index, states, verdicts.orders)
            pass_on(index, bridge.flaws, verdicts.orders, bridge.actions)
            work_levers(index, bridge.levers, bridge.actions, bridge.controls)
            advance(index, fleet, bridge.controls, bridge.step_s, False)
            judge(index, fleet, kit, verdicts)
            judged, terms = verdicts.outcomes, verdicts.terms
            settle(index, states, bridge.time_limit_s, judged, terms, bridge.weights, out.outcomes, out.weighted)
        if bridge.stepping:
            raise_flags(index, states, bridge.cut_off_s, bridge.restarting, out.outcomes, out.weighted, out.flags)
        while True:  # twice for a boat that ends and restarts, so that the code stands once
            if restart:
                _reset(index, fleet, verdicts.orders, bridge.actions)
                start(index, fleet, kit)
                begin(index, fleet, kit)
                draw_imperfections(index, states, bridge.flaws)
            if len(out.observations) == 0:
                return
            seen = bridge.unpicked if len(bridge.picked) > 0 else out.observations
            observe(index, fleet, kit, seen)
            add_errors(index, states, bridge.flaws, seen)
            clip_observations(index, bridge.observation_limit, seen)
            for column in range(len(bridge.picked)):
                out.observations[index, column] = seen[index, bridge.picked[column]]
            report(index, fleet, kit, verdicts, out.figures)
            _tidy_figures(index, restart, out.figures)
            if restart or not (bridge.restart_ended and out.flags[ENDED, index]):
                return
            _keep_the_last(index, out.observations, out.last_observations, out.figures, out.last_figures)
            restart = True

    return step


@inlined
def _reset(index: int, fleet: Fleet, orders: Array, actions: Array) -> None:
    reset(index, fleet)
    raise_waves(index, fleet, True)
    for column in range(actions.shape[1]):
        orders[index, column] = actions[index, column] = 0.0


@inlined
def _tidy_figures(index: int, restarted: bool, figures: Array) -> None:
    for row in range(len(figures)):
        if not math.isfinite(figures[row, index]) or (restarted and row == 0):
            figures[row, index] = 0.0


@inlined
def _keep_the_last(index: int, observations: Array, last_seen: Array, figures: Array, last_figures: Array) -> None:
    for column in range(observations.shape[1]):
        last_seen[index, column] = observations[index, column]
    for row in range(len(figures)):
        last_figures[row, index] = figures[row, index]

"""Launching phases of the step. Where a task has a method of its own, it runs between two launches, in its phase."""

import math
from typing import Any

import numpy as np

from harbor_gym.envs.imperfections import make_imperfections, with_delays
from harbor_gym.envs.info import Info
from harbor_gym.envs.options import EnvOptions
from harbor_gym.envs.step import AGAIN, COST, JUDGE, LEVERS, OBSERVE, ORDER, REPORT, START, Bridge, Stepped, whole_step
from harbor_gym.envs.worlds import world_step
from harbor_gym.errors import InputError, suggest
from harbor_gym.importing import import_callable
from harbor_gym.simulation.arguments import as_floats
from harbor_gym.simulation.host import Host
from harbor_gym.simulation.worlds import WorldSimulation
from harbor_gym.tasks import checks, seam
from harbor_gym.tasks.base import Task

CUSTOM_TERM = "custom"
PHASE_OF = {
    "start": START,
    "observe": OBSERVE,
    "outcomes": JUDGE,
    "reward_terms": JUDGE,
    "controls": LEVERS,
    "metrics": REPORT,
    "cost": COST,
}
"""The methods through which a subclass changes a step."""
_METHODS = frozenset(PHASE_OF)
_NO_OBSERVATIONS, _NO_FIGURES = np.empty((0, 0), np.float32), np.empty((0, 0))


class Stepper:
    def __init__(self, task: Task, options: EnvOptions | None = None, cut_off_s: float = math.inf) -> None:
        """Without `options` the terms are the routine's own and unweighted, and nothing is delayed or noisy."""
        self.task, self._cut_off_s = task, cut_off_s
        self.mirror: Host | None = None
        self._kernel = world_step if isinstance(task.sim, WorldSimulation) else whole_step
        reward_fn = options.reward_fn if options else None
        self._reward_fn = import_callable(reward_fn) if isinstance(reward_fn, str) else reward_fn
        weights = _weights(task, options) if options else dict.fromkeys(task.routine_terms, 1.0)
        self.term_names, self.weights = tuple(weights), np.array(list(weights.values()), np.float64)
        self.info = Info(type(task).__name__, self.term_names, task.routine_metrics)
        self.controls = np.zeros((task.sim.num_boats, task.levers.shape[1]))
        self._flaws = make_imperfections(task, options or EnvOptions())
        self.draw_delays_from(options.action_delay_s if options else (0.0, 0.0))
        task._imperfections = self._flaws.drawn
        self._nobody, self._cost = np.zeros(task.sim.num_boats, np.bool_), np.zeros(task.sim.num_boats)
        self._own = self._find_own()

    def draw_delays_from(self, delay_s: tuple[float, float]) -> None:
        self.delay_s, self._flaws = delay_s, with_delays(self._flaws, np.divide(delay_s, self.task.control_step_s))

    def episode_arrays(self) -> tuple[np.ndarray, ...]:
        return self._flaws.drawn, self._flaws.newest_first

    @property
    def backend(self) -> Host:
        return self.mirror or self.task.sim.backend

    @property
    def own(self) -> dict[int, str]:
        """The phases that run in Python, and why. A method may have been replaced on the task itself since."""
        return self._own if vars(self.task).keys().isdisjoint(_METHODS) else self._find_own()

    def _find_own(self) -> dict[int, str]:
        task = self.task
        reasons = [
            (JUDGE, self._reward_fn is not None, "a reward_fn"),
            *((phase, task.overrides(method), f"its own {method}") for method, phase in PHASE_OF.items()),
            (JUDGE, self.term_names != task.routine_terms, "its own reward terms"),
            (OBSERVE, tuple(task.observation_names) != tuple(task.offered_observations), "its own observation_names"),
            (LEVERS, len(task.action_names) != len(task.lever_names), "its own action_names"),
        ]
        own: dict[int, str] = {}
        for phase, holds, reason in reasons:
            if holds:
                own.setdefault(phase, reason)
        if reason := own.get(COST) or own.get(REPORT, ""):  # they fill one array
            own[COST] = own[REPORT] = reason
        return own

    def run(self, phases: int, restarting: Any = None, **move: Any) -> Stepped:
        """As `launch`, with the task's own methods in their places. `AGAIN` is only for a task with none."""
        if not (own := self.own):
            return self.launch(phases, restarting, **move)
        if self.mirror:
            raise InputError(f"a device cannot run a task that has {next(iter(own.values()))}")
        out, left = self._outputs(phases), phases
        for phase in sorted(own):
            if phases & phase:
                if earlier := left & (phase - 1):
                    self.launch(earlier, restarting, out, **move)
                out, left = self._stand_in(phase, restarting, out), left & ~(earlier | phase)
        return self.launch(left, restarting, out, **move) if left else out

    def launch(
        self,
        phases: int,
        restarting: Any = None,
        out: Stepped | None = None,
        seconds: float | None = None,
        continued: bool = False,
    ) -> Stepped:
        """The routine's own work in these phases, in one launch. What they do not give is left unset."""
        task, out = self.task, out or self._outputs(phases)
        if not phases & ORDER:  # the task's methods may have assigned anything to these
            task.actions, task.ordered_actions = self._checked(task.actions), self._checked(task.ordered_actions)
        bridge = Bridge(
            phases, self._nobody if restarting is None else restarting, seconds or float(task.control_step_s),
            continued, float(task.time_limit_s), self._cut_off_s, float(task.observation_limit), self.weights,
            task.levers, self._flaws, task.ordered_actions, task.actions, self.controls,
        )  # fmt: skip
        self.backend.launch(self._kernel(task.routine), task.sim.fleet, task.kit, bridge, out)
        return out

    def _outputs(self, phases: int) -> Stepped:
        task, count, empty = self.task, len(self._nobody), self.backend.empty
        observations = last_observations = _NO_OBSERVATIONS
        figures = last_figures = _NO_FIGURES
        if phases & OBSERVE:
            observations = empty((count, len(task.offered_observations)), np.float32)
            figures = empty((1 + len(task.routine_metrics) if phases & REPORT else 0, count))
        if phases & AGAIN:
            last_observations, last_figures = empty(observations.shape, np.float32), empty(figures.shape)
        verdicts = empty(count, np.int64), empty((len(self.weights) + 1, count)), empty((3, count), np.bool_)
        return Stepped(observations, *verdicts, figures, last_observations, last_figures)

    def _checked(self, actions: Any) -> np.ndarray:
        shape = (len(self._nobody), len(self.task.action_names))
        if type(actions) is np.ndarray and actions.dtype == np.float64 and actions.shape == shape:
            return np.ascontiguousarray(actions)
        return as_floats("actions", actions, shape, one_row=True)

    def _stand_in(self, phase: int, restarting: Any, out: Stepped) -> Stepped:
        """Fill what the phase would have filled."""
        task = self.task
        if phase == LEVERS:
            self.controls[:] = seam.controls(task)
        elif phase == JUDGE:
            out.outcomes[:], terms = task.assess()
            rows, meaning = out.weighted[: -2 if self._reward_fn else -1], "a row for each term that it began with"
            rows[:] = checks.numbers(terms, f"{type(task).__name__}.reward_weights", rows.shape, meaning)
            if self._reward_fn:
                out.weighted[-2] = task.per_boat(self._reward_fn(task), "reward_fn")
        elif phase == COST:
            self._cost = seam.cost(task)
        elif phase == START:
            if restarting.any():
                task.start_by_hand(restarting)
        elif phase == OBSERVE:
            return out._replace(observations=seam.observations(task))
        else:
            return out._replace(figures=np.array([self._cost, *self.info.in_order(seam.metrics(task))]))
        return out


def _weights(task: Task, options: EnvOptions) -> dict[str, float]:
    if options.reward_fn is not None and CUSTOM_TERM in task.reward_weights:
        raise InputError(f"reward_fn: its term is called {CUSTOM_TERM!r}, and {type(task).__name__} has one already")
    weights = dict(task.reward_weights) | ({} if options.reward_fn is None else {CUSTOM_TERM: 1.0})
    for name in (name for name in options.reward_weights or () if name not in weights):
        raise InputError(f"reward_weights: no term is named {name!r}; {suggest(name, weights)}")
    return weights | (options.reward_weights or {})

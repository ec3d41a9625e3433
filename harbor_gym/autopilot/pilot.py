"""`Autopilot`: when to ask the policy, and when to go to neutral instead."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from harbor_gym.autopilot.agent import CONTROL_OPTIONS, fitted, in_trained_manner, trained_controls, warn_of_differences
from harbor_gym.autopilot.navigator import FromTheEntrance, FromTheFairway, Navigator
from harbor_gym.autopilot.readings import Reading, UnusableError, number, take_reading
from harbor_gym.envs.options import Names
from harbor_gym.errors import InputError, refuse_unknown_options
from harbor_gym.naval.boat import Boat
from harbor_gym.policies.loading import load_policy
from harbor_gym.policies.memory import as_policy
from harbor_gym.policies.network import Network
from harbor_gym.simulation import Floats
from harbor_gym.specs.files import Spec, validate
from harbor_gym.specs.harbor import Harbor, load_harbor

_EARLY_SHARE = 0.25  # of a step: a loop that wakes this much too soon is on time
_REMEMBERED_STEPS = 100  # by then the fading mean of the orders has settled


class _Options(Spec):
    berth: str
    task: Literal["docking", "docking-v1", "crosswind", "crosswind-v1", "arrival"] | None = None
    antenna_m: tuple[float, float] | None = None
    max_age_s: Annotated[float, Field(gt=0, le=60)] = 1.0
    hide: Names = ()


class Orders(NamedTuple):
    controls: dict[str, float]
    """By name, as `Simulation.step` takes them."""
    reason: str = ""
    """Why the controls are in neutral, and empty while the policy steers."""
    berthed: bool = False
    """By the readings, the boat has lain still in its berth for as long as the task asks."""


class Autopilot:
    """Docks one boat from its readings, as an agent of Docking-v1 or Arrival does in its environment.

    No agent has steered a real boat. A person must be able to take over at once.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] | Callable[..., Any],
        boat: str | os.PathLike[str] | Boat,
        harbor: str | os.PathLike[str] | Harbor,
        berth: str,
        **options: Any,
    ) -> None:
        refuse_unknown_options(options, (*_Options.model_fields, *CONTROL_OPTIONS))
        told = {key: options.pop(key) for key in CONTROL_OPTIONS if key in options}
        self._options = own = validate(_Options, {"berth": berth, **options}, "Autopilot")
        agent, harbor = policy if callable(policy) else load_policy(policy), load_harbor(harbor)
        header = agent.header if isinstance(agent, Network) else None
        has_route = own.task == "arrival" if own.task else header is not None and "Arrival" in header.task
        task = (FromTheEntrance if has_route else FromTheFairway)(
            1,
            boat=boat,
            harbor=harbor,
            berth=in_trained_manner(berth, harbor, header) if header else berth,
            hold_in_neutral=False,
            instrument_error=0,
            **(trained_controls(header) if header else {}) | told,
        )
        self._policy, observed = fitted(agent, task, own.hide)
        self._columns = [list(task.offered_observations).index(name) for name in observed]
        if header:
            warn_of_differences(header, task, told)
        self.control_names: tuple[str, ...] = tuple(task.action_names)
        self.control_step_s: float = task.control_step_s
        self._needs_wind = any(name.startswith("wind_") for name in observed)
        self._antenna_m = _antenna_m(own.antenna_m, task.sim.boat)
        self._navigator = Navigator(task)
        self.reset()

    def reset(self) -> None:
        """Forget the orders, the clock, the route and whatever the policy remembers, before another approach."""
        as_policy(self._policy).reset(np.ones(1, np.bool_))
        self._navigator.reset()
        self._actions: Floats = np.zeros(len(self.control_names))
        self._read_s, self._interrupted = -math.inf, False
        self._due_s: float | None = None

    def step(self, readings: Mapping[str, Any] | None, now_s: float | None = None) -> Orders:
        """The controls to hold until the next call. `now_s` is the time now, on the clock of `time_s`."""
        try:
            if not isinstance(readings, Mapping):
                raise UnusableError("there are no readings" if readings is None else "the readings are not a mapping")
            time_s = number(readings, "time_s")
            clock_s = self._clock_s(time_s, now_s)
            reading = take_reading(readings, self._navigator.task.harbor, self._antenna_m, self._needs_wind)
            self._navigator.check_on_chart(reading)
            self._read_s = time_s
            self._steer(reading, clock_s)
        except UnusableError as fault:
            self._actions, self._interrupted = np.zeros_like(self._actions), True
            self._navigator.interrupt_hold()
            return self._orders(str(fault))
        return self._orders("")

    def _orders(self, reason: str) -> Orders:
        controls = dict(zip(self.control_names, self._navigator.controls(self._actions), strict=True))
        return Orders(controls, reason, self._navigator.berthed)

    def _clock_s(self, time_s: float, now_s: float | None) -> float:
        """Without a clock of the caller's, a reading is fresh only if it is later than the last."""
        if time_s < self._read_s or (time_s == self._read_s and now_s is None):
            raise UnusableError(
                f"the readings are stale: time_s is {time_s:.3f}, and was {self._read_s:.3f} before. "
                "If the clock has started again, call reset()"
            )
        if now_s is None:
            return time_s
        now_s, most_s = number({"now_s": now_s}, "now_s"), self._options.max_age_s
        if (age_s := now_s - time_s) > most_s:
            raise UnusableError(f"the readings are stale: {age_s:.3g} s old, and max_age_s is {most_s:g}")
        if -age_s > most_s:
            raise UnusableError(f"time_s is {-age_s:.3g} s later than now_s; they must be on one clock")
        return now_s

    def _steer(self, reading: Reading, clock_s: float) -> None:
        """The policy acts at the rate at which it learnt, however often the boat's loop comes round."""
        step_s = self.control_step_s
        if self._due_s is None:
            self._due_s = clock_s
        elif self._interrupted:
            self._pass(max(round((clock_s - self._due_s) / step_s), 1))
            self._due_s = clock_s
        elif (missed := math.floor((clock_s - self._due_s) / step_s + _EARLY_SHARE)) < 0:
            return
        else:
            self._pass(missed)
            self._due_s += missed * step_s
        self._actions = self._ask(self._navigator.observe(reading)[self._columns])
        self._navigator.remember(self._actions)
        self._due_s, self._interrupted = self._due_s + step_s, False

    def _pass(self, steps: int) -> None:
        """Steps in which the last orders stood, without the policy being asked."""
        for _ in range(min(steps, _REMEMBERED_STEPS)):
            self._navigator.remember(self._actions)

    def _ask(self, observation: np.ndarray) -> Floats:
        actions = np.asarray(self._policy(observation), np.float64).ravel()
        if len(actions) != len(self.control_names):
            raise InputError(f"the policy gave {len(actions)} actions for {', '.join(self.control_names)}")
        if not np.isfinite(actions).all():
            raise UnusableError(f"the policy's actions are not finite: {actions.tolist()}")
        return np.clip(actions, -1.0, 1.0)


def _antenna_m(from_amidships_m: Sequence[float] | None, boat: Boat) -> complex:
    """From the centre of gravity."""
    if from_amidships_m is None:
        return 0j
    if math.hypot(*from_amidships_m) > boat.length_m:
        raise InputError(f"antenna_m is in metres from amidships, so it must be within {boat.length_m:g} of it")
    return complex(*from_amidships_m) + boat.centre_x_m

"""What separates a real boat's instruments and controls from perfect ones: noise, bias and delay."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from harbor_gym.envs.options import EnvOptions
from harbor_gym.errors import InputError, idle_option, suggest
from harbor_gym.jit.compiling import inlined
from harbor_gym.physics.streams import error_streams, sensor_error, uniform
from harbor_gym.tasks.base import Task

Array = np.ndarray
_DRAWN = np.dtype([("sensor_key", "u8"), ("delay_steps", "f8")], align=True)


class Imperfections(NamedTuple):
    errors: Array  # each observation's noise and bias; no rows if there are none
    delay_range_steps: tuple[float, float]
    drawn: Array  # for each boat's episode
    newest_first: Array  # each boat's recent actions


def make_imperfections(task: Task, options: EnvOptions) -> Imperfections:
    count, errors = task.sim.num_boats, np.zeros((0, 2))
    if options.sensor_noise or options.sensor_bias:
        spreads = {"sensor_noise": options.sensor_noise, "sensor_bias": options.sensor_bias}
        errors = np.column_stack([_per_observation(spread, task, option) for option, spread in spreads.items()])
    return Imperfections(errors, (0.0, 0.0), np.zeros(count, _DRAWN), np.zeros((count, 0, len(task.action_names))))


def with_delays(flaws: Imperfections, range_steps: Array) -> Imperfections:
    """The history only ever grows, since episodes under way may need it."""
    (shortest, longest), history = range_steps.tolist(), flaws.newest_first
    if longest and (more := math.floor(longest) + 2 - history.shape[1]) > 0:
        history = np.pad(history, ((0, 0), (0, more), (0, 0)))
    return flaws._replace(delay_range_steps=(shortest, longest), newest_first=history)


def _per_observation(spread: float | Mapping[str, float], task: Task, option: str) -> Array:
    """Hidden ones keep their columns, so that `hide` changes no other's errors."""
    names = task.observation_names
    if not isinstance(spread, Mapping):
        return np.full(len(names), spread, np.float64)
    for name in spread.keys() - names:
        raise InputError(f"{option}: no observation is named {name!r}; {suggest(name, names)}")
    for name in spread.keys() & task._hidden_observations:
        raise idle_option(f"{option}.{name}", "hide leaves that observation out")
    return np.array([spread.get(name, 0.0) for name in names], np.float64)


@inlined
def draw_imperfections(index: int, states: Array, flaws: Imperfections) -> None:
    """After the task's own draws, so that a seed gives the same start with and without these."""
    boat, drawn, history = states[index], flaws.drawn[index], flaws.newest_first
    if len(flaws.errors) > 0:
        drawn.sensor_key = np.uint64(uniform(boat, 0.0, 2.0**53))
    if history.shape[1] > 0:
        drawn.delay_steps = uniform(boat, flaws.delay_range_steps[0], flaws.delay_range_steps[1])
    for age in range(history.shape[1]):
        for column in range(history.shape[2]):
            history[index, age, column] = 0.0


@inlined
def add_errors(index: int, states: Array, flaws: Imperfections, observations: Array) -> None:
    """A bias drawn per episode, and noise drawn per step."""
    errors = flaws.errors
    if len(errors) > 0:
        streams = error_streams(flaws.drawn[index].sensor_key, states[index].time_s)
        for column in range(len(errors)):
            observations[index, column] += sensor_error(streams, column, errors[column, 0], errors[column, 1])


@inlined
def pass_on(index: int, flaws: Imperfections, ordered: Array, in_force: Array) -> None:
    """Hold actions back by the episode's delay. A step that straddles two actions gets their weighted mean."""
    history = flaws.newest_first
    for column in range(ordered.shape[1]):
        action = ordered[index, column]
        if history.shape[1] > 0:
            for age in range(history.shape[1] - 1, 0, -1):
                history[index, age, column] = history[index, age - 1, column]
            history[index, 0, column], steps = action, flaws.drawn[index].delay_steps
            whole = int(steps)
            older_share = steps - whole
            action = (1.0 - older_share) * history[index, whole, column] + older_share * history[
                index, whole + 1, column
            ]
        in_force[index, column] = action

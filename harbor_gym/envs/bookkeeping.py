"""The environment's own work in each step, for one boat: a dozen NumPy calls would cost more than its physics."""

import math
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined
from harbor_gym.outcome import Outcome
from harbor_gym.tasks.base import Task

Array = np.ndarray
# Plain integers, which compare faster than members of the enum.
RUNNING, SUCCESS = int(Outcome.RUNNING), int(Outcome.SUCCESS)
TIMEOUT, DIVERGED = int(Outcome.TIMEOUT), int(Outcome.DIVERGED)
TERMINATED, TRUNCATED, ENDED = range(3)
_CLOCK_ROUNDING_S = 1e-6


class Stepped(NamedTuple):
    """What a step gives. Observations have a row per boat, and all else a column."""

    observations: Any  # after any restart; a dict of arrays in some forms
    outcomes: Array
    weighted: Array  # the reward's terms, and last their sum
    flags: Array  # TERMINATED, TRUNCATED and ENDED
    figures: Array  # the cost and the metrics, after any restart
    last_observations: Any  # these two are set only for boats that ended and were restarted in this step
    last_figures: Array


def time_limit_s(task: Task) -> float:
    return float(task.time_limit_s) - _CLOCK_ROUNDING_S


@inlined
def settle(
    index: int, states: Array, limit_s: float, judged: Array, terms: Array, weights: Array, outcomes: Array, out: Array
) -> None:
    """Add time-outs and divergence to the task's outcomes, and weight its terms. The last row gets their sum."""
    total, reward = len(weights), 0.0
    for term in range(total):
        out[term, index] = weights[term] * terms[term, index]
        reward += out[term, index]
    out[total, index], outcomes[index] = reward, judged[index]
    if states[index].diverged or not math.isfinite(reward):
        outcomes[index] = DIVERGED
        for term in range(total + 1):
            out[term, index] = 0.0
    elif outcomes[index] == RUNNING and states[index].time_s >= limit_s:
        outcomes[index] = TIMEOUT


@inlined
def raise_flags(
    index: int, states: Array, cut_off_s: float, restarting: Array, outcomes: Array, weighted: Array, flags: Array
) -> None:
    """A restarting boat's step is wiped."""
    if restarting[index]:
        outcomes[index] = RUNNING
        for term in range(len(weighted)):
            weighted[term, index] = 0.0
    terminated = outcomes[index] != RUNNING and outcomes[index] != TIMEOUT
    truncated = outcomes[index] == TIMEOUT or (states[index].time_s > cut_off_s and not restarting[index])
    flags[TERMINATED, index], flags[TRUNCATED, index], flags[ENDED, index] = (
        terminated,
        truncated,
        terminated or truncated,
    )


@inlined
def clip_observations(index: int, limit: float, observations: Array) -> None:
    """Bring a row within the observation space. NaN becomes zero."""
    row, bound = observations[index], np.float32(limit)
    for column in range(len(row)):
        value = row[column] if row[column] == row[column] else np.float32(0.0)
        value = value if value < bound else bound
        row[column] = value if value > -bound else -bound

"""The form in which a bundled task offers its compiled parts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined
from harbor_gym.physics.fleet import Fleet

Stage = Callable[..., None]


class Routine(NamedTuple):
    """A task as functions of one boat. Each takes its index, the `Fleet`, and the task's own arrays, its kit.

    The task's methods launch them one at a time, and an environment strings them together into one launch.
    """

    start: Stage
    """Place a boat that has been reset, and give it a goal."""
    begin: Stage
    """Begin the episode from there, or from wherever a subclass has put the boat."""
    observe: Stage
    """Also takes the observations, a row per boat."""
    judge: Stage
    """Also takes the `Verdicts`, and fills in this boat's."""
    report: Stage
    """Also takes the `Verdicts` and the figures: a row for the cost, and then one for each metric."""
    terms: tuple[str, ...]
    metrics: tuple[str, ...]


class Verdicts(NamedTuple):
    """On the step just taken."""

    orders: np.ndarray  # the actions as the agent gave them
    outcomes: np.ndarray
    terms: np.ndarray  # a row for each, unweighted


@inlined
def do_nothing(index: int, fleet: Fleet, kit: Any) -> None:
    pass


@inlined
def fill(column: np.ndarray, first: int, values: tuple[float, ...]) -> None:
    for place in range(len(values)):
        column[first + place] = values[place]

"""Robust least squares over windows of a log, with a pull towards the estimates. Unknowns are in doubts."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, approx_fprime, least_squares

from harbor_gym.simulation import Floats

Misses = Callable[[Floats], Floats]
"""From the unknowns to an array by window, by mark, and by north, east and heading."""

# These are numerical, and assumed.
_NUDGE, _ROUNDS_TOGETHER, _MOST_TRIES = 0.02, 2, 10
_SETTLED = 0.005  # a fall in the cost, as a share of it
_ROBUST = 2.0  # a window that misses by more than this many times the usual counts for less
_WEIGHTS = np.array([0.6, 0.6, 1.8])  # of north, east and heading; by cross-validation on two real boats
_KNOWN_WITHIN, MOVED_BY = 0.6, 2.0  # doubts, and standard errors


class Solution(NamedTuple):
    doubts: Floats
    slopes: Floats
    """Of the weighted misses, with a column for each unknown."""
    weigh: Callable[[Floats], Floats]

    def cost(self, misses: Floats) -> float:
        """In squared standard errors."""
        return float(np.sum(self.weigh(misses) ** 2))

    def standard_errors(self, among: list[int] | slice = slice(None)) -> Floats:
        """If the other unknowns are held."""
        slopes = self.slopes[:, among]
        return np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes + np.eye(slopes.shape[1]))))

    def determined(self, among: list[int], optional: NDArray[np.bool_]) -> list[int]:
        """The worst known is given up first, so that of two that can stand in for each other one is kept.

        An `optional` unknown is kept only if it clearly differs from its estimate.
        """
        known = list(among)
        while known:
            errors = self.standard_errors(known)
            vagueness = np.where(optional[known], _KNOWN_WITHIN + errors, errors)
            vagueness[abs(self.doubts[known]) > MOVED_BY * errors] = 0.0
            if vagueness.max() < _KNOWN_WITHIN:
                break
            known.pop(int(vagueness.argmax()))
        return known


def solve(misses_at: Misses, start: Floats, reach: Floats, independent: float, floors: Floats, rounds: int) -> Solution:
    """Within each unknown's `reach`, in about so many `rounds` of slopes.

    Every few rounds, position and heading are weighed anew, by how far they then miss or by `floors` if that is more.
    Windows overlap, so each counts as only the `independent` share of an observation.
    """
    remembered = cache(lambda *doubts: misses_at(np.array(doubts)))

    def residuals(doubts: Floats) -> Floats:
        return np.concatenate([weigh(remembered(*doubts)), doubts])

    def slopes(doubts: Floats) -> Floats:
        """The model has steps, such as a gear that engages, so a tiny nudge would mislead."""
        return approx_fprime(doubts, residuals, np.where(doubts + _NUDGE < reach[:, 1], _NUDGE, -_NUDGE))

    for _ in range(math.ceil(rounds / _ROUNDS_TOGETHER)):
        weigh = _weighing(remembered(*start), independent, floors)
        # It sizes its first step by where it starts, so it starts from a step of 0, which gives it one doubt.
        found = least_squares(
            lambda step, at=start: residuals(at + step),
            np.zeros_like(start),
            lambda step, at=start: slopes(at + step),
            (reach - start[:, None]).T,
            method="dogbox",
            max_nfev=_MOST_TRIES,
            callback=_pause,
        )
        before, start = np.sum(residuals(start) ** 2), np.clip(start + found.x, *reach.T)
        if 2 * found.cost > (1 - _SETTLED) * before:
            break
    return Solution(start, found.jac[: -len(start)], weigh)


def _pause(intermediate_result: OptimizeResult) -> None:
    if intermediate_result.nit >= _ROUNDS_TOGETHER:
        raise StopIteration


def _weighing(misses: Floats, independent: float, floors: Floats) -> Callable[[Floats], Floats]:
    squares = np.mean(misses**2, axis=0)
    squares[:, :2] = squares[:, :2].mean(axis=1, keepdims=True)
    usual = np.sqrt((squares + floors**2) / _WEIGHTS)

    def weigh(misses: Floats) -> Floats:
        """Their squares sum to a soft L1 loss, window by window."""
        scaled = misses / usual
        straying = np.mean(scaled**2, axis=(1, 2), keepdims=True) / _ROBUST**2
        return (scaled * np.sqrt(2 / (1 + np.sqrt(1 + straying)) * independent / misses.shape[1])).ravel()

    return weigh

"""Holding the boat's motion against what its orders should have done.

Two simulated boats are given the motion that is read, at every step: one has the orders, and one has none. That parts
what the file expects of the controls from what it expects of the hull and the wind. The file is wrong, and orders
arrive late, so a Kalman filter learns the weight of each part. What it then cannot explain is a fault.
"""

import math
from collections.abc import Sequence

import numpy as np

from harbor_gym.autopilot.readings import Reading
from harbor_gym.simulation import Simulation
from harbor_gym.simulation.filed import as_filed

_LONGEST_STEP_S = 2.5  # assumed; over a longer gap in the readings, the orders are not known well enough
# From the skipper's simulated approaches in boats 25 % off their files: the quickest that doubt 1 % of sound ones.
# It steers gently, so a fault adds up slowly and the memory must be long.
_MEMORY_S, _PATIENCE_S = 4.0, 0.7
# The weights of the controls' part a step ago, its change since and before, the hull's part, and a steady push.
_WEIGHTS, _DOUBTS = (1.0, 0.3, 0.1, 1.0, 0.0), (0.3, 0.4, 0.3, 0.3, 0.005)
_NOISE_M_S, _NOISE_SHARE = 0.25, 0.4  # of all that was expected; generous, since steps are far from independent
_SLACK_DEVIATIONS, _SLACK_SHARE, _SLACK_M_S = 1.2, 0.07, 0.11
_FENDER_M, _FENDER_SLACK_M_S = 0.35, 0.3  # so near to anything, the boat may have been knocked
_COMPLAINTS = (
    ("slower ahead, or faster astern,", "faster ahead, or slower astern,"),
    ("turning further to port", "turning further to starboard"),
)


class Answering:
    def __init__(self, sim: Simulation, neutral: Sequence[float]) -> None:
        self._twins, self._half_length_m = as_filed(sim, np.zeros(2, np.intp)), sim.boat.length_m / 2
        self._neutral, self._at_rest = neutral, self._twins.states.copy()
        self._twins.step([neutral, neutral], 1.0)  # compiled now, and not with the boat under way
        self.reset()

    def reset(self) -> None:
        self._twins.states[:] = self._at_rest
        self._last: Reading | None = None
        (self._gained, self._expected, self._odd_s), self._nearness = np.zeros((3, 2)), 0.0
        self._dues, self._parts = np.zeros((2, 2)), np.zeros((2, len(_WEIGHTS)))
        self._weights, self._covariances = np.array([_WEIGHTS] * 2), np.array([np.diag(_DOUBTS) ** 2] * 2)

    def check(self, reading: Reading, controls: Sequence[float], seconds: float, gap_m: float) -> str:
        """What is amiss, or "". `controls` have stood for the `seconds` since the last call."""
        last, self._last = self._last, reading
        if last is None or seconds > _LONGEST_STEP_S:
            return ""
        before, fading = self._motion(last), math.exp(-seconds / _MEMORY_S)
        ordered, left_alone = self._simulate(last, controls, seconds) - before
        due, (late, later) = ordered - left_alone, self._dues
        parts = np.column_stack([late, due - late, later - late, left_alone, np.ones(2)])
        self._dues, self._parts = np.array([due, late]), fading * self._parts + parts
        self._gained = fading * self._gained + self._motion(reading) - before
        self._expected = fading * self._expected + abs(due) + abs(left_alone)
        self._nearness = fading * self._nearness + (gap_m < _FENDER_M)

        surprise = self._gained - (self._parts * self._weights).sum(1)
        leverage = np.einsum("aij,aj->ai", self._covariances, self._parts)
        variance = (leverage * self._parts).sum(1)
        slack = _SLACK_M_S + _SLACK_SHARE * self._expected + _FENDER_SLACK_M_S * min(self._nearness, 1.0)
        is_odd = abs(surprise) > slack + _SLACK_DEVIATIONS * np.sqrt(variance)
        gains = leverage * (~is_odd / (variance + (_NOISE_M_S + _NOISE_SHARE * self._expected) ** 2))[:, None]
        self._weights += gains * surprise[:, None]
        self._covariances -= gains[:, :, None] * leverage[:, None]
        self._odd_s = (self._odd_s + seconds) * is_odd
        for axis in np.flatnonzero(self._odd_s > _PATIENCE_S):
            complaint = _COMPLAINTS[axis][int(surprise[axis] > 0)]
            return f"the boat does not answer its controls: it is {complaint} than they can explain"
        return ""

    def _motion(self, reading: Reading) -> np.ndarray:
        """Surge, and yaw as the speed of the bow."""
        return np.array([reading.velocity_m_s.real, reading.turn_rad_s * self._half_length_m])

    def _simulate(self, reading: Reading, controls: Sequence[float], seconds: float) -> np.ndarray:
        states, wind = self._twins.states, (reading.wind_m_s or 0j) * np.exp(-1j * reading.heading_rad)
        states["attitude"], states["mean_wind_m_s"], states["diverged"] = (1, 0, 0, 0), (wind.real, wind.imag), False
        states["velocity"] = reading.velocity_m_s.real, reading.velocity_m_s.imag, 0, 0, 0, reading.turn_rad_s
        self._twins.step([controls, self._neutral], seconds)
        return states["velocity"][:, [0, 5]] * (1.0, self._half_length_m)

"""What one instrument logged: samples at any times, with noise, held values and gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from harbor_gym.simulation import Floats

# These are assumed. The shortest gap and the widths of smoothing are also limited by the boat's own time scale.
_GAP_INTERVALS = 4.0
_FINEST_S = 0.04  # samples closer together than this are averaged
_WIDTHS_IN_INTERVALS = 2.5 * 1.4 ** np.arange(10)
_LEAST_SAMPLES, _MOST_SAMPLES = 5, 160  # under one parabola
_TRIED_SAMPLES = 600
_SLOPE_WIDENING = 1.3  # a slope is noisier than a value
_NEIGHBOURS, _WILD_STEPS = 7, 6.0  # a wild sample is this many usual steps from the median of those round it


@dataclass(frozen=True)
class Signal:
    time_s: Floats
    values: Floats
    """A row for each time."""
    scale_s: float
    """About the time in which the boat's motion can change."""

    @classmethod
    def of(cls, time_s: Floats, values: Floats, scale_s: float) -> Self:
        """The rows that are complete, and of several with one time the last."""
        values = values.reshape(len(time_s), -1)
        whole = np.flatnonzero(np.isfinite(time_s) & np.isfinite(values).all(axis=1))
        whole = whole[np.diff(time_s[whole], append=np.inf) > 0]
        return cls(time_s[whole], values[whole], scale_s)

    def only(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.time_s[kept], self.values[kept], self.scale_s)

    @cached_property
    def interval_s(self) -> float:
        return float(np.median(np.diff(self.time_s))) if len(self.time_s) > 1 else 0.0

    @property
    def gap_s(self) -> float:
        """A longer silence than this is not bridged."""
        return max(_GAP_INTERVALS * self.interval_s, self.scale_s) + 1e-3

    def wild(self, least_step: float) -> NDArray[np.bool_]:
        """Samples that lie far off their neighbours, or that follow a jump. Leaving out the latter makes a gap."""
        is_new = np.linalg.norm(np.diff(self.values, axis=0, prepend=np.inf), axis=1) > 0
        new, held = self.only(is_new), np.cumsum(is_new) - 1
        least_step *= 1 + 2 * (min(new.interval_s, 5 * self.interval_s) / self.scale_s) ** 2  # the boat can swerve
        steps = np.linalg.norm(np.diff(new.values, axis=0, prepend=new.values[:1]), axis=1)
        usual = np.maximum(median_filter(steps, _NEIGHBOURS + 2, mode="mirror"), np.median(steps))
        most = np.maximum(_WILD_STEPS * usual, least_step)[held]
        middles = median_filter(new.values, (_NEIGHBOURS, 1), mode="mirror")
        wild = np.linalg.norm(new.values - middles, axis=1)[held] > most
        tame = self.only(~wild).without_holds(least_step)
        intervals = np.maximum(np.diff(tame.time_s) / (tame.interval_s or 1.0), 1)
        jumps = np.linalg.norm(np.diff(tame.values, axis=0), axis=1) / intervals
        for time_s in tame.time_s[1:][jumps > most[np.searchsorted(self.time_s, tame.time_s[1:])]]:
            wild[slice(*np.searchsorted(self.time_s, [time_s, time_s + tame.gap_s]))] = True
        # Two instruments by turns make every step a jump there and back.
        bends = np.linalg.norm(np.diff(new.values, 2, axis=0), axis=1)
        return wild | ((bends > 1.5 * least_step).sum() > max(len(bends) / 2, _NEIGHBOURS))

    def without_holds(self, small_step: float) -> Self:
        """A logger repeats a slow instrument's last value. A long repeat is real only if a small step ends it."""
        steps = np.linalg.norm(np.diff(self.values, axis=0), axis=1)
        is_new = np.concatenate([[True], steps > 0])
        lasts_s = np.diff(self.time_s[is_new], append=self.time_s[-1])
        is_long = lasts_s > min(self.only(is_new).gap_s, _GAP_INTERVALS * self.scale_s) * (is_new.sum() > 1)
        is_still = is_long & (np.append(steps[steps > 0], 0.0) <= small_step)
        return self.only(is_new | is_still[np.cumsum(is_new) - 1])

    def averaged(self) -> Self:
        """A very fast log at a rate that is quick to smooth."""
        if self.interval_s >= _FINEST_S:
            return self
        _, firsts, counts = np.unique(self.time_s // _FINEST_S, return_index=True, return_counts=True)
        means = np.add.reduceat(np.column_stack([self.time_s, self.values]), firsts) / counts[:, None]
        return type(self)(means[:, 0], means[:, 1:], self.scale_s)

    @cached_property
    def _stretches(self) -> NDArray[np.intp]:
        """How many gaps come before each sample."""
        return np.cumsum(np.diff(self.time_s, prepend=self.time_s[0]) > self.gap_s)

    def covers(self, from_s: Floats, to_s: Floats) -> NDArray[np.bool_]:
        """Whether it ran without a gap all through each of these spans."""
        before = np.searchsorted(self.time_s, from_s + 1e-6) - 1
        after = np.searchsorted(self.time_s, to_s - 1e-6)
        within = (before >= 0) & (after < len(self.time_s))
        return within & (self._stretches[before * within] == self._stretches[after * within])

    def held_means(self, edges_s: Floats) -> Floats:
        """The means between the edges on the last axis, if each value holds until the next and the ends for ever."""
        areas = np.cumsum(np.diff(self.time_s)[:, None] * self.values[:-1], axis=0)
        areas = np.vstack([np.zeros_like(self.values[:1]), areas])
        last = np.maximum(np.searchsorted(self.time_s, edges_s, "right") - 1, 0)
        so_far = areas[last] + (edges_s - self.time_s[last])[..., None] * self.values[last]
        return np.diff(so_far, axis=-2) / np.diff(edges_s)[..., None]

    def at(self, time_s: Floats) -> Floats:
        """The values at these times, smoothed as far as their noise calls for."""
        return self._parabolas(time_s, self._width_s)[0]

    def rate_at(self, time_s: Floats) -> Floats:
        # Errors that drift are invisible to the choice of width, and would still show in a slope.
        return self._parabolas(time_s, max(_SLOPE_WIDENING * self._width_s, self.scale_s))[1]

    @cached_property
    def _width_s(self) -> float:
        """The half width that best predicts each sample from its neighbours."""
        widths_s = self.interval_s * _WIDTHS_IN_INTERVALS
        widths_s = widths_s[widths_s <= max(_GAP_INTERVALS * self.scale_s, widths_s[0])]
        tried = slice(None, None, len(self.time_s) // _TRIED_SAMPLES + 1)
        guesses = (self._parabolas(self.time_s[tried], width_s, blind=True)[0] for width_s in widths_s)
        return float(widths_s[np.argmin([np.abs(guess - self.values[tried]).mean() for guess in guesses])])

    def _parabolas(self, time_s: Floats, width_s: float, blind: bool = False) -> tuple[Floats, Floats]:
        """Value and slope of a weighted parabola round each time. A `blind` one ignores the sample at that time."""
        times_s, count = time_s.ravel(), len(self.time_s)
        reach = min(int(1.5 * width_s / (self.interval_s or 1.0)) + _LEAST_SAMPLES, _MOST_SAMPLES)
        centres = np.maximum(np.searchsorted(self.time_s, times_s + 1e-6) - 1, 0)
        around = centres[:, None] + np.arange(-reach, reach + 1)
        near = np.clip(around, 0, count - 1)
        offsets_s = self.time_s[near] - times_s[:, None]
        usable = (around == near) & (self._stretches[near] == self._stretches[centres, None])
        distances_s = np.where(usable & ((offsets_s != 0) | (not blind)), np.abs(offsets_s), np.inf)
        enough_s = np.partition(distances_s, _LEAST_SAMPLES - 1, axis=1)[:, _LEAST_SAMPLES - 1]
        widths_s = np.clip(1.05 * enough_s, width_s, _GAP_INTERVALS * self.gap_s + width_s)[:, None]
        weights = np.maximum(1 - (distances_s / widths_s) ** 2, 0.0) ** 2
        shares = offsets_s / widths_s
        powers = np.stack([np.ones_like(shares), shares, shares * shares], axis=1)
        weighted = weights[:, None] * powers
        changes = self.values[near] - self.values[centres, None]
        terms = np.linalg.solve(weighted @ powers.mT + 1e-9 * np.eye(3), weighted @ changes)
        shape = (*time_s.shape, self.values.shape[1])
        return (self.values[centres] + terms[:, 0]).reshape(shape), (terms[:, 1] / widths_s).reshape(shape)

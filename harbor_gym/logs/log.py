"""One run, as a boat's instruments logged it. Level vectors are complex: north + east j, or ahead + starboard j."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harbor_gym.logs.signals import Signal
from harbor_gym.simulation import Floats

Vectors = NDArray[np.complex128]
VELOCITIES = ("surge_m_s", "sway_m_s", "yaw_rate_deg_s")
_COMPARED_TIMES = 1000


def as_vectors(pairs: Floats) -> Vectors:
    return pairs[..., 0] + 1j * pairs[..., 1]


@dataclass(frozen=True, eq=False)
class Log:
    path: Path
    position: Signal
    """Of the antenna."""
    heading: Signal
    """In radians, and never wrapped."""
    controls: tuple[Signal, ...]
    velocities: dict[str, Signal]
    """Those of `VELOCITIES` that were logged, with the rate of turn in radians a second."""
    wind: Signal | None
    """The air's velocity north and east."""
    antenna_m: complex
    """From amidships."""
    notes: list[str]

    @property
    def needed(self) -> tuple[Signal, ...]:
        """A gap in any of these is a gap in the log."""
        return self.position, self.heading, *self.controls

    @cached_property
    def sample_times_s(self) -> Floats:
        """A spread of times at which the motion is known."""
        times_s = self.position.time_s[:: len(self.position.time_s) // _COMPARED_TIMES + 1]
        return times_s[self.heading.covers(times_s, times_s)]

    def pose_at(self, time_s: Floats) -> tuple[Vectors, Floats]:
        """The place of amidships, and the heading."""
        heading = self.heading.at(time_s)[..., 0]
        return as_vectors(self.position.at(time_s)) - self.antenna_m * np.exp(1j * heading), heading

    def tracked_motion_at(self, time_s: Floats) -> Floats:
        """`VELOCITIES` of the antenna along a new last axis, from positions and headings alone."""
        moving = as_vectors(self.position.rate_at(time_s)) * np.exp(-1j * self.heading.at(time_s)[..., 0])
        return np.stack([moving.real, moving.imag, self.heading.rate_at(time_s)[..., 0]], axis=-1)

    def motion_at(self, time_s: Floats) -> tuple[Vectors, Floats]:
        """The velocity of amidships in the boat's axes, and the rate of turn: as logged, or else from the track."""
        motion, is_logged = self.tracked_motion_at(time_s), np.zeros((*time_s.shape, 3), np.bool_)
        for name, signal in self.velocities.items():
            column, known = VELOCITIES.index(name), signal.covers(time_s, time_s)
            motion[known, column], is_logged[known, column] = signal.at(time_s[known])[..., 0], True
        swing = self._swing_m_s(motion[..., 2]) * ~(is_logged[..., :2] & self._logs_amidships)
        return as_vectors(motion[..., :2] - swing), motion[..., 2]

    def _swing_m_s(self, turn: Floats) -> Floats:
        """What turning adds to the antenna's surge and sway."""
        return turn[..., None] * (-self.antenna_m.imag, self.antenna_m.real)

    @cached_property
    def _logs_amidships(self) -> bool:
        """Some instruments give the velocity of their antenna, and some move it to amidships. The track tells which."""
        times_s, evidence = self.sample_times_s, 0.0
        tracked = self.tracked_motion_at(times_s)
        swing = self._swing_m_s(tracked[:, 2])
        for column, name in enumerate(VELOCITIES[:2]):
            if signal := self.velocities.get(name):
                excess = tracked[:, column] - signal.at(times_s)[:, 0]
                votes = (excess - swing[:, column] / 2) * swing[:, column]
                evidence += float(votes[signal.covers(times_s, times_s)].sum())
        return bool(evidence > 0)

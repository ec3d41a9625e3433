"""The sail."""

import numpy as np

from harbor_gym.physics.algebra import NO_FORCE, Wrench
from harbor_gym.physics.compiling import Record, subroutine

SAIL = np.dtype([("control", "i8")], align=True)  # the first of its two control columns, or -1


@subroutine
def work_sail(model: Record, boat: Record, controls: np.ndarray, dt: float) -> None:
    """Move the actuators."""


@subroutine
def sail_force(model: Record, boat: Record, wet: Record) -> Wrench:
    return NO_FORCE

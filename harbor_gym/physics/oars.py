"""The oars."""

import numpy as np

from harbor_gym.physics.algebra import NO_FORCE, Wrench
from harbor_gym.physics.compiling import Record, subroutine

OARS = np.dtype([("control", "i8")], align=True)  # the first of its two control columns, or -1


@subroutine
def work_oars(model: Record, boat: Record, controls: np.ndarray, dt: float) -> None:
    """Move the actuators."""


@subroutine
def oars_force(model: Record, boat: Record, wet: Record) -> Wrench:
    return NO_FORCE

"""From an agent's actions to the boat's controls, through levers that have a neutral detent and an idle notch."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import clamp
from harbor_gym.physics.propeller import NEUTRAL_BAND
from harbor_gym.specs.rig import FURLED

DETENT = 1 / 3
IDLE_NOTCH = 1 / 2
_LEAST_THROTTLE = 1.2 * NEUTRAL_BAND  # where an electric drive, which has no idle, begins

LEVER = np.dtype(
    [
        ("detent", "f8"),  # within this much of the middle the control stays at `rest`
        ("notch", "f8"),  # from there to this it is at `least`, and beyond it rises to `most`
        ("least", "f8"),
        ("most", "f8"),
        ("rest", "f8"),
    ],
    align=True,
)


def plain_levers(gains: Sequence[float], rests: Sequence[float] | float = 0.0) -> np.ndarray:
    """A row for one boat. Each control is its action times a gain, and one whose gain is 0 stays at its rest."""
    levers = np.zeros((1, len(gains)), LEVER)
    levers["most"], levers["rest"], levers["detent"] = gains, rests, np.where(np.equal(gains, 0), np.inf, 0.0)
    return levers


def detented_levers(names: Sequence[str], idle_shares: Mapping[str, float], throttle_limit: float) -> np.ndarray:
    """A row for one boat."""
    levers = np.zeros(len(names), LEVER)
    for column, name in enumerate(names):
        if name in idle_shares:
            least = max(idle_shares[name], _LEAST_THROTTLE)
            levers[column] = DETENT, IDLE_NOTCH if idle_shares[name] else DETENT, least, max(throttle_limit, least), 0
        elif name in FURLED:
            levers[column] = 1, 0, 0, 0, FURLED[name]
        elif name.startswith("steering"):
            levers[column] = 0, 0, 0, 1, 0
        else:  # a thruster, the oars, or an axis of the joystick
            levers[column] = DETENT, DETENT, 0, 1, 0
    return levers[np.newaxis]


@inlined
def control_for(lever: Record, action: float) -> float:
    if abs(action) <= lever.detent:
        return lever.rest
    travel = clamp((abs(action) - lever.notch) / (1.0 - lever.notch), 0.0, 1.0)
    return math.copysign(lever.least + travel * (lever.most - lever.least), action)


@inlined
def work_levers(index: int, states: np.ndarray, levers: np.ndarray, actions: np.ndarray, controls: np.ndarray) -> None:
    for column in range(levers.shape[1]):
        controls[index, column] = control_for(levers[states[index].model, column], actions[index, column])


def actions_for(levers: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The inverse of `control_for`, over arrays. What lies under half of `least` is left in neutral."""
    size = np.abs(controls)
    travel = np.clip((size - levers["least"]) / np.maximum(levers["most"] - levers["least"], 1e-9), 0.0, 1.0)
    return np.sign(controls) * (size > levers["least"] / 2) * (levers["notch"] + travel * (1.0 - levers["notch"]))

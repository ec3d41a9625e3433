"""Whatever steers: rudders, outboards, pods, nozzles, and azimuth drives that turn all the way round."""

import math
from typing import TypeAlias

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import clamp, cos_sin

Turn: TypeAlias = tuple[float, float]
"""The cosine and sine of an angle."""


@inlined
def wrapped(position: float) -> float:
    """The same bearing within [-1, 1], where 1 is half a turn."""
    return position - math.copysign(2.0, position) if abs(position) > 1.0 else position


@inlined
def turn_helm(model: Record, boat: Record, helm: Record, dt: float) -> None:
    now, order, most = boat.actuators[helm.control], boat.orders[helm.control], helm.rate_per_s * dt
    if helm.circles:
        move = clamp(wrapped(order - now), -most, most)
        boat.actuators[helm.control] = order if abs(move) < most else wrapped(now + move)
    else:
        move = clamp(order - now, -most, most)
        boat.actuators[helm.control] = now + move
    boat.helm_travel_rad += abs(move) * model.travel_per_helm_rad


@inlined
def _turned(angle: float) -> Turn:
    if abs(angle) <= 0.5 * math.pi:
        return cos_sin(angle)
    cos, sin = cos_sin(math.copysign(math.pi, angle) - angle)
    return -cos, sin


@inlined
def swing(boat: Record, steered: Record) -> Turn:
    """How far a drive or a foil is turned, with its front end to port."""
    return (1.0, 0.0) if steered.helm < 0 else _turned(boat.actuators[steered.helm] * steered.range_rad)


@inlined
def usual_swing(model: Record, boat: Record) -> Turn:
    """That of the first helm, aft. On most boats all that steers shares it, so it is worked out once and early."""
    return _turned(boat.actuators[model.first_helm] * model.helm_range_rad)


@inlined
def swing_of(boat: Record, steered: Record, usual: Turn) -> Turn:
    return usual if steered.is_usual else swing(boat, steered)

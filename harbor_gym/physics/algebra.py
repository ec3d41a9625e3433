"""Small vectors as tuples, and the elementary functions that are too slow to take from libm."""

import math
from typing import TypeAlias

import numpy as np

from harbor_gym.jit.compiling import inlined

Vector: TypeAlias = tuple[float, float, float]
Wrench: TypeAlias = tuple[float, float, float, float, float, float]
"""Force and moment about the centre of gravity, or linear and angular velocity, in body axes."""
Stiffness: TypeAlias = tuple[float, float, float, float, float]
"""Force per unit velocity that the integrator treats implicitly: surge, sway, sway-yaw, yaw and roll."""

NO_FORCE: Wrench = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
NO_STIFFNESS: Stiffness = (0.0, 0.0, 0.0, 0.0, 0.0)
TINY = 1e-12


@inlined
def plus(a: Wrench, b: Wrench) -> Wrench:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]


@inlined
def times(factor: float, a: Wrench) -> Wrench:
    return factor * a[0], factor * a[1], factor * a[2], factor * a[3], factor * a[4], factor * a[5]


@inlined
def stiffer(a: Stiffness, b: Stiffness) -> Stiffness:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]


@inlined
def side_stiffness(n_s_m: float, x: float, z: float) -> Stiffness:
    """The stiffness of a sideways damper at (x, z)."""
    return 0.0, n_s_m, n_s_m * x, n_s_m * x * x, n_s_m * z * z


@inlined
def scaled(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def applied_at(force: Vector, point: Vector) -> Wrench:
    moment = cross(point, force)
    return force[0], force[1], force[2], moment[0], moment[1], moment[2]


@inlined
def velocity_at(nu: Wrench, point: Vector) -> Vector:
    turning = cross((nu[3], nu[4], nu[5]), point)
    return nu[0] + turning[0], nu[1] + turning[1], nu[2] + turning[2]


@inlined
def larger(a: float, b: float) -> float:
    return a if a > b else b


@inlined
def smaller(a: float, b: float) -> float:
    return a if a < b else b


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return smaller(larger(value, low), high)


@inlined
def table_row(position: float, steps: int) -> np.uint32:
    """The row before `position`, even if that is NaN. Being unsigned spares the test for a negative index."""
    return np.uint32(smaller(position, steps - 1.0))


@inlined
def smoothstep(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end`, and level at both."""
    share = clamp((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@inlined
def cos_sin(angle: float) -> tuple[float, float]:
    """A unit vector at `angle`, within 1e-7 rad up to 30 degrees and 3e-4 rad at 90, from a Padé half-angle tangent."""
    half = 0.5 * angle
    over, under = half * (15.0 - half * half), 15.0 - 6.0 * half * half
    scale = 1.0 / (over * over + under * under)
    return (under * under - over * over) * scale, 2.0 * over * under * scale


@inlined
def arctan(opposite: float, adjacent: float) -> float:
    """`atan2` for `adjacent` >= 0, within 2e-5 rad (Abramowitz and Stegun 4.4.47)."""
    size = abs(opposite)
    t = (size - adjacent) / (size + adjacent + TINY)
    s = t * t
    eighth = t * (0.9998660 + s * (-0.3302995 + s * (0.1801410 + s * (-0.0851330 + s * 0.0208351))))
    return math.copysign(0.25 * math.pi + eighth, opposite)


@inlined
def follow(value: float, target: float, lag_s: float, dt: float) -> float:
    """One step of a first-order lag."""
    return value + (target - value) * smaller(dt / (lag_s + 0.5 * dt), 1.0)


@inlined
def slew(value: float, target: float, most: float) -> float:
    """One step towards `target` of at most `most`."""
    return value + clamp(target - value, -most, most)

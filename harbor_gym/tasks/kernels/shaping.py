"""The functions of `harbor_gym.rewards`, made callable from kernels. That module itself stays free of numba."""

import math

import numpy as np

from harbor_gym import rewards
from harbor_gym.jit.compiling import compile_as, inlined
from harbor_gym.physics.algebra import larger

compile_as(rewards._larger, larger)
event = inlined(rewards.event)
excess = inlined(rewards.excess)
progress = inlined(rewards.progress)
tolerance = inlined(rewards.tolerance)


def cosine(angle_rad: rewards.Values) -> rewards.Values:
    """For formulas that users call with arrays."""
    return np.cos(angle_rad)


compile_as(cosine, lambda angle_rad: math.cos(angle_rad))

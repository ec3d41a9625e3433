"""The functions of `harbor_gym.rewards`, made callable from kernels. That module itself stays free of numba."""

from harbor_gym import rewards
from harbor_gym.physics.compiling import inlined

event = inlined(rewards.event)
excess = inlined(rewards.excess)
progress = inlined(rewards.progress)
tolerance = inlined(rewards.tolerance)

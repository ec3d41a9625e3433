"""Every task with spaces of one size, so that one set of workers covers them all. Workers import this, not torch."""

from functools import partial

import gymnasium
import numpy as np


def padded(env_id):
    env = gymnasium.make(f"harbor_gym:{env_id}", max_episode_steps=2)
    box = partial(gymnasium.spaces.Box, -1e3, 1e3)
    size = env.action_space.shape[0]
    env = gymnasium.wrappers.TransformObservation(env, lambda values: np.resize(values, 128), box((128,)))
    return gymnasium.wrappers.TransformAction(env, lambda action: action[:size], box((10,)))

"""How much of training is spent on the environment."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize

from harbor_gym.envs.batch import Batch
from harbor_gym.envs.sb3 import BoatVecEnv
from harbor_gym.registry import find_task
from harbor_gym.training.config import resolve_config
from harbor_gym.training.learners import make_learner, make_normalised_env

from .timing import Row, Stepper, compare


class _DoesNothing(BoatVecEnv):
    """The same spaces, and no work."""

    def reset(self) -> Any:
        self._still = super().reset()
        return self._still

    def step_wait(self) -> Any:
        count = self.num_envs
        return self._still.copy(), np.zeros(count, np.float32), np.zeros(count, np.bool_), [{} for _ in range(count)]


def measure(rounds: int) -> Iterator[Row]:
    config = resolve_config("docking", {})
    batches = [Batch(find_task("docking").task, config.num_envs, **config.env | config.train_env) for _ in range(2)]

    def stepper(env: VecNormalize) -> Stepper:
        learner, rollout = make_learner(config, env), config.num_envs * config.ppo.n_steps

        def step() -> float:
            learner.learn(rollout, reset_num_timesteps=False)
            return rollout

        return step

    ours, idle = stepper(make_normalised_env(config, batches[0])), stepper(VecNormalize(_DoesNothing(batches[1])))
    yield compare("PPO on Docking, against an env that does nothing", ours, idle, "steps/s", 0.85, rounds)

"""A curriculum: the wind rises whenever the learner succeeds often enough.

Run it as: python -m examples.rising_wind [STEPS]
"""

import sys
from collections import deque
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

import harbor_gym as hg


class RisingWind(BaseCallback):
    def __init__(self, boats: Any) -> None:
        super().__init__()
        self.boats, self.most_m_s, self.successes = boats, 1.0, deque[bool](maxlen=2000)

    def _on_step(self) -> bool:
        self.successes.extend(self.locals["infos"][env]["is_success"] for env in np.flatnonzero(self.locals["dones"]))
        if len(self.successes) == self.successes.maxlen and np.mean(self.successes) > 0.7:
            self.most_m_s += 1
            self.boats.draw_from(wind_speed_m_s=[0, self.most_m_s])
            self.successes.clear()
            print(f"{self.num_timesteps:,} steps: winds up to {self.most_m_s:g} m/s")
        return True


def main(steps: str = "4000000") -> None:
    torch.set_num_threads(1)
    aids = {"easy_starts": 0.2, "reward_weights": {"gear_reversal": -0.05, "gear_engagement": -0.008, "helm": -0.015}}
    env = VecNormalize(hg.make_sb3_env("HarborDocking-v1", 1024, wind_speed_m_s=[0, 1], **aids))
    model = PPO(hg.SkipperPolicy, env, 2e-3, n_steps=16, batch_size=2048, n_epochs=1, gae_lambda=0.92, seed=1_000_000)
    model.learn(int(steps), RisingWind(env))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A researcher's own PPO on a task as it is registered: Stable-Baselines3's default network, and no options.

Run it as: python -m examples.own_ppo [ID] [SEED] [STEPS]
"""

import sys

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import harbor_gym as hg

EPISODES = 1000


def train(env_id: str, seed: int, steps: int) -> tuple[PPO, VecNormalize]:
    torch.set_num_threads(1)
    env = VecNormalize(hg.make_sb3_env(env_id, num_envs=512))
    # Only the sizes differ from the defaults, which are made for a single environment.
    model = PPO("MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, seed=1_000_000 * (seed + 1))
    return model.learn(steps), env


def outcomes(env_id: str, model: PPO, normaliser: VecNormalize) -> np.ndarray:
    """Of each boat's first episode, on the evaluation seeds."""
    env = hg.make_sb3_env(env_id, num_envs=EPISODES, seed=0)
    results: dict[int, int] = {}
    observations = env.reset()
    while len(results) < EPISODES:
        actions, _ = model.predict(np.asarray(normaliser.normalize_obs(observations)), deterministic=True)
        observations, _, dones, infos = env.step(actions)
        for boat in np.flatnonzero(dones).tolist():
            results.setdefault(boat, infos[boat]["outcome"])
    return np.array(list(results.values()))


def main(env_id: str = "HarborDocking-v1", seed: str = "0", steps: str = "8000000") -> None:
    ends = outcomes(env_id, *train(env_id, int(seed), int(steps)))
    success, crashes = (100 * np.mean(ends == each) for each in (hg.Outcome.SUCCESS, hg.Outcome.CRASH))
    print(f"{env_id}, seed {seed}: {success:.1f} % of {EPISODES:,} episodes, and {crashes:.1f} % crashes")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Run every task through TorchRL, Minari and Tianshou, with no option and no glue.

They are too heavy for `make test`, so they have an extra of their own:

    pip install -c constraints.txt -e ".[libraries]"
    python scripts/check_libraries.py
"""

import os
import tempfile
import warnings
from importlib.metadata import version
from typing import Any

import gymnasium
import minari
import numpy as np
from tianshou.algorithm.algorithm_base import Policy
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from torchrl.envs import GymEnv, check_env_specs

from harbor_gym.registry import TASKS

STEPS = 6
OPTIONS: dict[str, Any] = {"max_episode_steps": STEPS}


def info_keys(env_id: str) -> set[str]:
    return set(gymnasium.make(env_id, **OPTIONS).reset()[1])


def check_torchrl(env_id: str) -> None:
    check_env_specs(GymEnv(env_id, **OPTIONS))
    env = GymEnv(env_id, **OPTIONS).auto_register_info_dict()
    check_env_specs(env, break_when_any_done=False)
    after = env.rollout(3 * STEPS, break_when_any_done=False)["next"]
    assert info_keys(env_id) <= set(after.keys())
    assert after["done"].sum() >= 3
    terms = sum(after[key].ravel() for key in info_keys(env_id) if key.startswith("reward_"))
    np.testing.assert_allclose(terms, after["reward"].ravel(), atol=1e-5)


def check_minari(env_id: str) -> None:
    env = minari.DataCollector(gymnasium.make(env_id, **OPTIONS), record_infos=True)
    for _ in range(3):
        env.reset()
        while not any(env.step(env.action_space.sample())[2:4]):
            pass
    with warnings.catch_warnings(action="ignore"):  # of the author, address and so on that a published set should have
        dataset = env.create_dataset(f"check/{env_id.lower()}")
    assert dataset.total_episodes == 3
    for episode in minari.load_dataset(dataset.id):
        assert set(episode.infos) == info_keys(env_id)
        terms = sum(values[1:] for key, values in episode.infos.items() if key.startswith("reward_"))
        np.testing.assert_allclose(terms, episode.rewards, atol=1e-9)
    np.testing.assert_equal(dataset.recover_environment().reset(seed=1)[0], env.reset(seed=1)[0])
    env.close()


class Mimic(Policy):
    """Acts on what it sees, so that an observation handed to the wrong environment shows."""

    def forward(self, batch: Any, state: Any = None, **_: Any) -> Any:
        seen = batch.obs.observation if isinstance(batch.obs, Batch) else batch.obs
        return Batch(act=np.tanh(seen[:, : self.action_space.shape[0]]))


def check_tianshou(env_id: str, count: int = 4) -> None:
    """The native batch fills a buffer with what Tianshou's own vector env does."""
    native: Any = gymnasium.make_vec(env_id, count, **OPTIONS)
    theirs = DummyVectorEnv([lambda: gymnasium.make(env_id, **OPTIONS)] * count)
    native.reset(seed=0)
    for index in range(count):
        theirs.reset(index, seed=index)
    policy, buffers = Mimic(action_space=native.single_action_space), []
    has_goals = isinstance(native.observation_space, gymnasium.spaces.Dict)  # Tianshou cannot index a dict by rows
    for envs in (theirs,) if has_goals else (native, theirs):
        collector = Collector(policy, envs, VectorReplayBuffer(1000, count))
        collector.reset()
        collector.collect(n_step=count * (2 * STEPS + 1))
        assert collector.collect(n_episode=count + 1).n_collected_episodes == count + 1
        buffers.append(collector.buffer.sample(0)[0])
        assert collector.collect(n_step=count * STEPS, random=True).n_collected_steps == count * STEPS
    if has_goals:
        return
    for key in ("obs", "act", "rew", "terminated", "truncated", "obs_next"):
        np.testing.assert_array_equal(buffers[0][key], buffers[1][key], key)
    for key in info_keys(env_id):
        np.testing.assert_array_equal(buffers[0].info[key], buffers[1].info[key], key)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MINARI_DATASETS_PATH"] = folder
        for library, check in (("torchrl", check_torchrl), ("minari", check_minari), ("tianshou", check_tianshou)):
            for task in TASKS.values():
                check(task.id)
                print(f"{library} {version(library)}: {task.id} passes")


if __name__ == "__main__":
    main()

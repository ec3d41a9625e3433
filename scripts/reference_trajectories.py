"""Store a short trajectory of each environment, against which the tests reveal any drift between releases.

Run it only for a new environment id, or after correcting a wrong result. A changed task gets a new -vN instead.
"""

import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from harbor_gym.registry import TASKS

STORE = Path(__file__).parents[1] / "tests" / "data" / "trajectories.json"
_BOATS, _STEPS, _KEPT_EVERY = 2, 30, 10


def trajectory(env_id: str) -> dict[str, Any]:
    env: Any = gymnasium.make_vec(env_id, _BOATS)
    observations, rewards = [env.reset(seed=1)[0]], []
    boats, controls = np.indices(env.action_space.shape)
    for step in range(1, _STEPS + 1):
        observation, reward, _, _, _ = env.step(0.3 + 0.6 * np.sin(0.3 * step + boats + 2 * controls))
        rewards.append(reward)
        if step % _KEPT_EVERY == 0:
            observations.append(observation)
    kept = {"observations": observations, "rewards": rewards}
    return {name: np.round(np.array(values, np.float64), 5).tolist() for name, values in kept.items()}


if __name__ == "__main__":
    lines = [f"{json.dumps(task.id)}: {json.dumps(trajectory(task.id))}" for task in TASKS.values()]
    STORE.write_text("{\n" + ",\n".join(lines) + "\n}\n")

"""Store whole episodes of each environment under its shipped agent, against which the tests reveal any drift.

Run it only for a new environment id, or after correcting a wrong result. A changed task gets a new -vN instead.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import harbor_gym as hg
from harbor_gym.policies.loading import shipped_agents
from harbor_gym.registry import TASKS

STORE = Path(__file__).parents[1] / "tests" / "data" / "episodes"
_STEPS_AFTER_RESET = 5
# With how many steps lie between the observations kept. Eight boats make sure that some touch their berth.
_BOATS_AND_STRIDE = {"arrival": (8, 20), "seakeeping-v0": (2, 5), "seakeeping-v1": (2, 5), "sailing": (2, 20)}
_IN_HARBOUR = (8, 3)
# Here the agent's throttle magnifies rounding a hundredfold in seconds, so its orders are stored and given again.
_REPLAYED = ("seakeeping-v0", "seakeeping-v1")


def episodes(name: str, orders: Iterable[Any] = ()) -> dict[str, Any]:
    """Until every boat has ended an episode, been reset, and gone a little way into the next."""
    boats, stride = _BOATS_AND_STRIDE.get(name, _IN_HARBOUR)
    env: Any = gymnasium.make_vec(TASKS[name].id, boats)
    policy, seen = hg.load_policy(name), env.reset(seed=1)[0]
    kept: dict[str, list[Any]] = {"observations": [], "rewards": [], "outcomes": [], "touched": [], "orders": []}
    steps_since_ending, orders = np.full(boats, -1), iter(orders)
    while steps_since_ending.min() <= _STEPS_AFTER_RESET:
        if len(kept["rewards"]) % stride == 0:
            kept["observations"].append(seen)
        actions = next(orders, policy(seen))
        if name in _REPLAYED:
            kept["orders"].append(actions)
        seen, reward, terminated, truncated, info = env.step(actions)
        kept["rewards"].append(reward.astype(np.float32))
        kept["outcomes"].append(info.get("outcome", np.zeros(boats)).astype(np.int8))
        kept["touched"].append(env.sim.contact()["touching"])
        steps_since_ending += (steps_since_ending >= 0) | terminated | truncated
    return {key: np.array(values) for key, values in kept.items()}


if __name__ == "__main__":
    STORE.mkdir(exist_ok=True)
    for task in sys.argv[1:] or TASKS.keys() & shipped_agents():
        np.savez_compressed(STORE / f"{TASKS[task].id}.npz", **episodes(task))

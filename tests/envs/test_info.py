import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.envs.sb3 import BoatVecEnv
from harbor_gym.envs.single import BoatEnv
from harbor_gym.envs.vector import BoatVectorEnv
from harbor_gym.errors import InputError
from tests import sprint

AHEAD = np.array([1.0, 0.0])
FLOATS = ("cost", "reward_speed", "reward_time", "reward_success", "clock_s")
TYPES = {"outcome": int, "is_success": bool} | dict.fromkeys(FLOATS, float)


class Costly(sprint.Sprint):
    def cost(self):
        return 2 + self.actions[:, 0]

    def metrics(self):
        return {"clock_s": self.sim.time_s + 1}


def types(info):
    return {key: type(value) for key, value in info.items()}


def dtypes(info):
    assert all(value.shape == () for value in info.values())
    return {key: value.dtype for key, value in info.items()}


def test_a_single_env_has_the_same_keys_and_types_throughout():
    env = BoatEnv(Costly)
    _, info = env.reset(seed=0)
    assert (dtypes(info), info) == (TYPES, dict.fromkeys(TYPES, 0) | {"clock_s": 1})
    steps = 0
    while not info["outcome"]:
        _, reward, _, _, info = env.step(AHEAD)
        steps += 1
        assert (dtypes(info), info["cost"], info["clock_s"]) == (TYPES, 3, pytest.approx(1 + steps / 2))
        assert info["reward_speed"] + info["reward_time"] + info["reward_success"] == pytest.approx(reward)
    assert info["is_success"]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_env_gives_a_resets_info_for_the_boats_that_restart(mode):
    env = BoatVectorEnv(Costly, 2, mode)
    infos = [env.reset(seed=0)[1]]
    for _ in range(20):
        *_, terminated, truncated, info = env.step([AHEAD, -AHEAD])
        infos.append(info)
        if mode is AutoresetMode.DISABLED and (terminated | truncated).any():
            infos.append(env.reset(options={"reset_mask": terminated | truncated})[1])
    finals = [info["final_info"] for info in infos if "final_info" in info]
    for info in infos + finals:
        assert {key: info[key].dtype for key in info if key[0] != "_" and "final" not in key} == TYPES
        present = info["_cost"]
        assert (info["cost"] == np.where(info["clock_s"] == 1, 0, [3, 1]))[present].all()
    assert sum((info["clock_s"] == 1).sum() for info in infos[1:]) >= 2
    assert any(info["is_success"][0] for info in (finals if mode is AutoresetMode.SAME_STEP else infos))


def test_sb3_gets_the_last_step_in_infos_and_the_reset_in_reset_infos():
    env = BoatVecEnv(Batch(Costly, 2, 2))
    env.reset()
    first, last = (env.step(np.array([AHEAD, -AHEAD]))[3] for _ in range(2))
    assert [types(info) for info in first] == [TYPES | {"TimeLimit.truncated": bool}] * 2
    assert [(info["cost"], info["clock_s"]) for info in last] == [(3, pytest.approx(2)), (1, pytest.approx(2))]
    assert [(types(info), info["cost"], info["clock_s"]) for info in env.reset_infos] == [(TYPES, 0, 1)] * 2


def test_cost_is_zero_unless_supplied():
    env = gymnasium.make(sprint.ID)
    env.reset(seed=0)
    assert env.step(AHEAD)[4]["cost"] == 0


@pytest.mark.parametrize("name", ["cost", "outcome", "reward_time", "episode", "_cost"])
def test_a_metric_may_not_take_another_key(name):
    env = BoatEnv(type("Clash", (Costly,), {"metrics": lambda self: {name: 1.0}}))
    with pytest.raises(InputError, match=f"Clash.metrics gave '{name}'.*rename it"):
        env.reset()


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("metrics", {"late_m": 1.0}, "same names at every reset and step"),
        ("cost", np.nan, "Costly.cost gave a value that is not a finite"),
        ("cost", np.zeros(3), "Costly.cost must give one number per boat"),
    ],
)
def test_what_the_task_gives_is_checked(method, value, message):
    env = BoatEnv(Costly)
    env.reset()
    setattr(env.task, method, lambda: value)
    with pytest.raises(InputError, match=message):
        env.step(AHEAD)


def test_a_diverged_boats_info_is_finite():
    env = BoatEnv(Costly)
    env.reset()
    env.sim.external_force = np.full(6, 1e308)
    env.task.cost, env.task.metrics = lambda: np.nan, lambda: {"clock_s": np.inf}
    assert env.step(AHEAD)[4] == dict.fromkeys(TYPES, 0) | {"outcome": hg.Outcome.DIVERGED}

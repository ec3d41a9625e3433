"""One launch for a whole step must give what a launch for each of the task's methods gives."""

import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.envs.stepper import PHASE_OF
from harbor_gym.envs.vector import BoatVectorEnv
from harbor_gym.registry import TASKS
from harbor_gym.tasks.arrival import Arrival
from harbor_gym.tasks.docking import Docking

FLAWS = {"action_delay_s": [0, 0.8], "sensor_noise": 0.01, "sensor_bias": 0.01}


def unfused(**options):
    env = BoatVectorEnv(**options)
    for method in PHASE_OF:
        setattr(env.task, method, getattr(env.task, method))
    assert env.batch.obstacle_to_fusing
    return env


def assert_alike(one, other, tolerance):
    if isinstance(one, dict):
        assert one.keys() == other.keys()
        one, other = list(one.values()), [other[key] for key in one]
    if isinstance(one, tuple | list) or getattr(one, "dtype", None) == np.dtype(object):
        for pair in zip(one, other, strict=True):
            assert_alike(*pair, tolerance)
    elif one is not None or other is not None:
        np.testing.assert_allclose(np.float64(one), np.float64(other), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    ("name", "steps", "options"),
    [
        ("docking-v0", 120, {}),
        ("crosswind-v0", 120, FLAWS),
        ("docking-v1", 150, {}),
        ("arrival", 120, {"harbor_seeds": [0, 1], "late_starts": 0.5, "fairway_starts": 0.5}),
        ("seakeeping-v0", 12, FLAWS | {"max_episode_steps": 4}),
        ("seakeeping-v1", 12, {"hard_landing_g": 0.05, "hard_landings_allowed": 1}),
        ("sailing", 12, {"time_limit_s": 2}),
    ],
)
def test_the_fused_step_agrees_with_the_staged_one(name, steps, options, mode):
    given = options | {"task": TASKS[name].task, "num_envs": 6, "autoreset_mode": mode}
    fused, staged, policy = BoatVectorEnv(**given), unfused(**given), hg.load_policy(name)
    assert not fused.batch.obstacle_to_fusing
    result, endings = fused.reset(seed=0), 0
    assert_alike(result, staged.reset(seed=0), 1e-6)
    for _ in range(steps):
        actions = policy(result[0])
        result = fused.step(actions)
        assert_alike(result, staged.step(actions), 1e-4)
        endings += np.sum(result[2] | result[3])
    assert endings >= 3


def test_a_reward_of_ones_own_takes_the_staged_step():
    env = gymnasium.make_vec("HarborDocking-v0", 2, reward_fn=lambda task: task.sim.time_s).unwrapped
    env.reset(seed=0)
    assert env.step(np.zeros((2, 2)))[-1]["reward_custom"].tolist() == [0.5, 0.5]


def test_a_cost_is_taken_before_the_restart_and_a_step_is_judged_once():
    class Tallying(Docking):
        total = np.zeros(1)

        def start(self, mask):
            super().start(mask)
            self.total = np.zeros(1)

        def cost(self):
            self.total = self.total + 1
            return self.total

    env = BoatVectorEnv(Tallying, time_limit_s=1, reward_fn=lambda task: task.outcomes())
    env.reset(seed=0)
    assert [env.step([[0, 0]])[-1]["cost"].item() for _ in range(6)] == [1, 2, 0, 1, 2, 0]
    env.sim.set_state([*env.goal[0, :2], 0, 0, 0, env.goal[0, 2]], np.zeros(6))
    env.step([[0, 0]])
    assert env.task.episodes["held_s"] == 0


def test_a_planner_keeps_its_own_berth_and_routes():
    planner, other = (BoatVectorEnv(Arrival, harbor="marina", berth=berth) for berth in ("north-12", "visitors"))
    first, _ = planner.reset(seed=1), other.reset(seed=1)
    planner.task.copy_from(other.task, [0])
    np.testing.assert_array_equal(planner.task.route_of(0), other.task.route_of(0))
    assert_alike(planner.reset(seed=1), first, 0)

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import harbor_gym as hg
from harbor_gym.envs.single import BoatEnv
from harbor_gym.errors import InputError
from tests import sprint

AHEAD, IDLE = np.array([1.0, 0.0]), np.zeros(2)


def started(**options):
    env = gymnasium.make(sprint.ID, **options)
    env.reset(seed=0)
    return env


def test_importing_the_package_loads_nothing_heavy():
    check = "import sys, harbor_gym; sys.exit(bool({'numba', 'torch', 'pygame'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_time_limit_truncates_on_its_last_step():
    env = started()
    steps = [env.step(IDLE) for _ in range(16)]
    assert [step[2:4] for step in steps] == [(False, False)] * 15 + [(False, True)]
    assert (steps[-1][4]["outcome"], steps[-1][4]["is_success"]) == (hg.Outcome.TIMEOUT, False)


def test_a_time_out_reaches_sb3_as_a_truncation():
    env = hg.make_sb3_env("sprint", 2, seed=0)
    env.reset()
    infos = [env.step(np.array([IDLE, AHEAD]))[3] for _ in range(16)]
    assert infos[-1][0]["TimeLimit.truncated"]
    assert any(info[1]["is_success"] and not info[1]["TimeLimit.truncated"] for info in infos)


def test_the_reward_is_the_sum_of_the_weighted_terms():
    env = started(reward_weights={"time": -2, "custom": 3}, reward_fn=sprint.throttle_cost)
    _, reward, _, _, info = env.step(0.5 * AHEAD)
    speed = 0.1 * env.unwrapped.sim.velocity[0, 0]
    terms = [info[f"reward_{name}"] for name in ("speed", "time", "success", "custom")]
    assert terms == pytest.approx([speed, -2, 0, -1.5])
    assert reward == pytest.approx(speed - 3.5)


def test_actions_beyond_the_space_are_clipped_without_touching_the_callers_array():
    action = np.array([7.0, -3.0])
    np.testing.assert_array_equal(started().step(action)[0], started().step([1, -1])[0])
    assert action.tolist() == [7, -3]


def test_observations_are_clipped_to_the_space():
    assert gymnasium.make(sprint.ID, head_start_m=-100).reset(seed=0)[0][0] == 10


def test_a_diverged_boat_ends_alone():
    envs, twin = (gymnasium.make_vec("HarborDocking-v0", 3) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    envs.sim.states["velocity"][1] = np.nan
    actions = np.tile(AHEAD, (3, 1))
    observations, rewards, terminated, _, info = envs.step(actions)
    assert info["outcome"].tolist() == [0, hg.Outcome.DIVERGED, 0]
    assert terminated.tolist() == [False, True, False]
    assert observations in envs.observation_space
    assert rewards[1] == 0
    np.testing.assert_array_equal(observations[::2], twin.step(actions)[0][::2])
    envs.step(actions)
    assert not envs.step(actions)[4]["outcome"].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wind_sped_m_s": 1}, "did you mean 'wind_speed_m_s'"),
        ({"reward_weight": {}}, "did you mean 'reward_weights'"),
        ({"reward_weights": {"sucess": 1}}, "did you mean 'success'"),
        ({"reward_weights": {"time": float("nan")}}, "reward_weights.time"),
        ({"reward_fn": "tests.sprint:absent"}, "no function or class named 'absent'"),
        ({"reward_fn": "absent_module:cost"}, "cannot import 'absent_module'"),
        ({"sensor_noise": -1}, "sensor_noise"),
        ({"sensor_bias": {"surg": 1}}, "did you mean 'surge'"),
        ({"action_delay_s": 1e9}, "action_delay_s"),
        ({"action_delay_s": [2, 1]}, r"\[low, high\]"),
        ({"render_mode": "ansi"}, "render_mode"),
        ({"camera": "drone"}, "camera"),
        ({"autoreset_mode": "same_step"}, "SameStep"),
        ({"num_envs": 10**9}, "1,048,576"),
        ({"num_envs": 0}, "num_envs"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec(sprint.ID, **options)


@pytest.mark.parametrize("key", ["autoreset_mode", "num_envs"])
def test_a_vector_option_is_refused_by_the_single_env(key):
    with pytest.raises(InputError, match=key):
        gymnasium.make(sprint.ID, **{key: 2})


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("observe", np.zeros((1, 2)), "a column per observation name"),
        ("outcomes", np.array([99]), "codes of Outcome"),
        ("outcomes", np.zeros(5), "one number per boat"),
        ("reward_terms", {"speed": 0}, "reward_weights has"),
        ("reward_terms", {"speed": np.nan, "time": 0, "success": 0}, "'speed' gave a value that is not a finite"),
    ],
)
def test_a_mistake_in_a_task_is_named(method, result, message):
    env = BoatEnv(sprint.Sprint)
    env.reset(seed=0)
    setattr(env.task, method, lambda *_: result)
    with pytest.raises(InputError, match=message):
        env.step(IDLE)


def test_stepping_needs_a_reset():
    envs = gymnasium.make_vec(sprint.ID, 2, autoreset_mode="Disabled", max_episode_steps=1)
    with pytest.raises(ResetNeeded):
        envs.step(np.zeros((2, 2)))
    envs.reset()
    envs.step(np.zeros((2, 2)))
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step(np.zeros((2, 2)))


@pytest.mark.parametrize("mask", [[True, False], np.array([1, 0]), np.ones(3, bool), np.zeros(2, bool)])
def test_a_bad_reset_mask_is_refused(mask):
    envs = gymnasium.make_vec(sprint.ID, 2)
    envs.reset()
    with pytest.raises(InputError, match="reset_mask"):
        envs.reset(options={"reset_mask": mask})


def test_a_partial_reset_keeps_the_statistics_of_the_others():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(sprint.ID, 2, max_episode_steps=3))
    envs = gymnasium.wrappers.vector.DictInfoToList(envs)
    envs.reset(seed=[0, None])
    envs.step(np.zeros((2, 2)))
    envs.unwrapped.reset(options=(options := {"reset_mask": np.array([False, True])}))
    assert "reset_mask" in options
    envs.step(np.zeros((2, 2)))
    first, second = envs.step(np.zeros((2, 2)))[4]
    assert first["episode"]["l"] == 3
    assert "episode" not in second

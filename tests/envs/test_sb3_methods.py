"""Each method of the `VecEnv`, against the `DummyVecEnv` of monitors that `make_vec_env` builds."""

import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import harbor_gym as hg
from harbor_gym.errors import InputError
from tests import sprint
from tests.envs.test_contracts import BUNDLED, assert_same

AHEAD = np.tile(np.float32([1, 0]), (3, 1))
every_choice = pytest.mark.parametrize("indices", [None, 1, -1, [2, 0], range(2), []], ids=str)


def pair(started=True, **options):
    options = {"max_episode_steps": 12, **options}
    envs = hg.make_sb3_env(sprint.ID, 3, **options), DummyVecEnv([lambda: monitored(options)] * 3)
    if started:
        same(envs, lambda env: (env.seed(5), env.reset()))
    return envs


def monitored(options):
    return Monitor(gymnasium.make(sprint.ID, **options))


def same(envs, call):
    ours, theirs = map(call, envs)
    assert_same(ours, theirs)
    return ours


def run(env, steps=30):
    results = [env.step(AHEAD) for _ in range(steps)]
    for info in (info for step in results for info in step[3] if "episode" in info):
        del info["episode"]["t"]
    return results, env.reset_infos


@every_choice
def test_get_attr(indices):
    envs = pair(head_start_m=1.0)
    for name in ("render_mode", "metadata", "goal", "control_step_s", "action_names", "np_random_seed"):
        same(envs, lambda env, name=name: env.get_attr(name, indices))
    for name in ("observation_space", "action_space"):
        assert envs[0].get_attr(name, indices) == envs[1].get_attr(name, indices)
    # The monitor's class is a subclass here, under a name of its own.
    ours, theirs = ([replace(spec, additional_wrappers=()) for spec in env.get_attr("spec", indices)] for env in envs)
    assert ours == theirs


def test_attributes():
    envs = pair()
    for name in ("num_envs", "observation_space", "action_space", "render_mode", "metadata", "reset_infos"):
        assert getattr(envs[0], name) == getattr(envs[1], name)
    assert same(envs, lambda env: [env.has_attr(name) for name in ("sim", "difficulty")]) == [True, False]
    same(envs, lambda env: (env.unwrapped is env, [one.unwrapped.goal for one in env.envs]))
    for env in envs:
        with pytest.raises(IndexError):
            env.get_attr("spec", 3)


@every_choice
def test_set_attr(indices):
    envs = pair()
    same(envs, lambda env: (env.set_attr("level", 1), env.set_attr("level", 2, indices), env.get_attr("level")))
    with pytest.raises(InputError, match="set_attr does not reach the task"):
        envs[0].set_attr("control_step_s", 2, indices)


def test_an_assigned_generator_acts_on_its_own_environment():
    envs, plain = pair(), pair()[0]
    same(envs, lambda env: (env.set_attr("np_random", np.random.default_rng(1), 1), run(env)))
    run(plain)
    assert (envs[0].goal != plain.goal).any(axis=1).tolist() == [False, True, False]


def test_np_random_seed_replays_an_unseeded_episode():
    ours, theirs = pair(started=False)
    first, seeds = ours.reset(), ours.get_attr("np_random_seed")
    assert_same([theirs.env_method("reset", seed=seed, indices=i)[0][0] for i, seed in enumerate(seeds)], list(first))


@every_choice
def test_env_method_resets_only_those_chosen(indices):
    envs = pair()
    same(envs, lambda env: run(env, 3))
    same(envs, lambda env: env.env_method("reset", seed=9, options={"wind_speed_m_s": 8}, indices=indices))
    same(envs, run)
    for name in ("get_episode_lengths", "get_episode_rewards", "get_total_steps", "close"):
        same(envs, lambda env, name=name: env.env_method(name, indices=indices))


def test_env_method_can_give_the_first_reset():
    same(pair(started=False), lambda env: (env.env_method("reset", seed=2), run(env)))


@pytest.mark.parametrize("env_id", BUNDLED)
def test_a_bundled_task_takes_its_first_resets_one_at_a_time(env_id):
    assert_same(hg.make_sb3_env(env_id, 2).env_method("reset", seed=2), [gymnasium.make(env_id).reset(seed=2)] * 2)


def test_env_method_calls_the_task_once_and_cannot_step_one_boat():
    env, calls = pair()[0], []
    env.task.set_level = lambda level: calls.append(level) or "set"
    assert (env.env_method("set_level", 4, indices=[0, 2]), calls) == (["set", "set"], [4])
    with pytest.raises(AttributeError):
        env.env_method("no_such_method")
    with pytest.raises(InputError, match="move together"):
        env.env_method("step", AHEAD[0])


@every_choice
def test_env_is_wrapped(indices):
    wrappers = (Monitor, gymnasium.wrappers.TimeLimit, gymnasium.wrappers.ClipAction)
    same(pair(), lambda env: [env.env_is_wrapped(wrapper, indices) for wrapper in wrappers])


@pytest.mark.parametrize("options", [{"wind_speed_m_s": 7}, [{"wind_speed_m_s": 7}, {}, {"wind_speed_m_s": [8, 9]}]])
@pytest.mark.parametrize("started", [False, True])
def test_options_and_seeds_serve_one_reset(options, started):
    envs = pair(started)
    same(envs, lambda env: (env.seed(8), env.set_options(options), env.reset()))
    winds = [sim.conditions()["wind_speed_m_s"][0] for sim in envs[1].get_attr("sim")]
    assert (envs[0].sim.conditions()["wind_speed_m_s"].tolist(), winds[0]) == (winds, 7)
    same(envs, lambda env: (run(env), env.reset(), run(env, 2)))


def test_images():
    envs = pair(render_mode="rgb_array")
    images = same(envs, lambda env: (env.get_images(), env.render(), env.env_method("render", indices=2)))[0]
    assert (images[0] != images[1]).any()


def test_without_a_render_mode_there_are_warnings_and_no_images():
    for env in pair():
        with pytest.warns(UserWarning, match="rgb_array"):
            assert env.get_images() == [None] * 3
        with pytest.warns(UserWarning, match="render_mode"):
            assert env.render() is None


def test_the_human_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env, drawn = pair(started=False, render_mode="human")[0], []
    env.reset()
    assert env.render() is None
    env.batch.render = drawn.append
    assert (env.env_method("render"), drawn) == ([None] * 3, [0])
    env.close()


def test_a_pickled_copy_goes_on():
    env = pair()[0]
    run(env, 3)
    same([pickle.loads(pickle.dumps(env)), env], run)


@pytest.mark.filterwarnings("error")
def test_ppo_logs_returns_and_evaluation_sees_them_unscaled():
    model = PPO("MlpPolicy", hg.make_sb3_env(sprint.ID, 4), n_steps=32, n_epochs=1, seed=0, device="cpu").learn(128)
    model.logger.dump = lambda *_, **__: None
    model.dump_logs(1)
    assert model.logger.name_to_value["rollout/ep_rew_mean"] == pytest.approx(
        np.mean([total for totals in model.env.env_method("get_episode_rewards") for total in totals]), abs=1e-5
    )
    same(pair(), lambda env: evaluate_policy(model, VecNormalize(env), 3, return_episode_rewards=True))

"""A reset's options, options that cannot act, and `np_random`."""

import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.errors import InputError
from harbor_gym.interactive.attempt import Attempt

DOCKING = "HarborDocking-v0"
MAKERS = {
    "single": gymnasium.make,
    "vector": lambda id, **options: gymnasium.make_vec(id, 2, **options),
    "sb3": lambda id, **options: hg.make_sb3_env(id, 2, **options),
}
every_form = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
gymnasium_forms = pytest.mark.parametrize("make", [MAKERS["single"], MAKERS["vector"]], ids=["single", "vector"])


def reset(env, options=None, seed=3):
    if not hasattr(env, "set_options"):
        return env.reset(seed=seed, options=options)[0]
    env.seed(seed)
    env.set_options(options)
    return env.reset()


def weather(env, key="wind_speed_m_s"):
    return env.unwrapped.sim.conditions()[key]


@every_form
@pytest.mark.parametrize("env_id", [DOCKING, "HarborCrosswind-v0", "HarborSeakeeping-v0", "HarborSailing-v0"])
def test_weather_at_a_reset_is_as_at_construction_and_lasts_one_episode(make, env_id):
    keys = {"wind_speed_m_s": 9, "wind_from_deg": 40, "wave_height_m": 0.3, "wave_from_deg": 80}
    env = make(env_id, dof=6)
    usual = reset(env)
    np.testing.assert_array_equal(reset(env, keys), reset(make(env_id, dof=6, **keys)))
    assert [weather(env, key)[0] for key in keys] == pytest.approx(list(keys.values()))
    np.testing.assert_array_equal(reset(env), usual)


def test_a_partial_reset_takes_weather_and_an_automatic_one_drops_it():
    envs = gymnasium.make_vec(DOCKING, 2, max_episode_steps=1, wind_speed_m_s=1)
    envs.reset(seed=0)
    envs.reset(options={"reset_mask": np.array([False, True]), "wind_speed_m_s": 9})
    envs.step(np.zeros((2, 2)))
    assert weather(envs).tolist() == [1, 9]
    envs.step(np.zeros((2, 2)))
    assert weather(envs).tolist() == [1, 1]


@every_form
@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("boat", "trawler", "give it when the environment is made"),
        ("camera", "helm", "give it when the environment is made"),
        ("wind_sped_m_s", 3, "did you mean 'wind_speed_m_s'"),
        (7, 3, "for an episode"),
        ("wave_height_m", 0.5, "dof=6"),
        ("wave_height_m", "matching", "dof=6"),
        ("wave_height_m", np.array([0, 0.2]), "dof=6"),
        ("wave_period_s", 4, "wave_height_m is 0"),
    ],
)
def test_an_option_that_cannot_act_is_refused(make, key, value, reason):
    with pytest.raises(InputError, match=f"{key}.*{reason}"):
        reset(make(DOCKING), {key: value, "wind_speed_m_s": 9})


@every_form
def test_the_libraries_own_options_pass_in_silence_and_a_bad_value_is_refused(make):
    env = make(DOCKING)
    options = {"minari_autoseed": False, "reset_mask": np.ones(2, bool), "wave_height_m": 0}
    np.testing.assert_array_equal(reset(env, options), reset(env))
    with pytest.raises(InputError, match="wind_speed_m_s"):
        reset(env, {"wind_speed_m_s": -1})


@every_form
def test_a_camera_needs_a_render_mode(make):
    make(DOCKING, camera="chase", render_mode="rgb_array")
    with pytest.raises(InputError, match="camera would have no effect"):
        make(DOCKING, camera="chase")


def test_a_step_limit_beyond_the_tasks_own_is_refused():
    gymnasium.make_vec(DOCKING, max_episode_steps=240)
    with pytest.raises(InputError, match="time_limit_s of 120 comes first"):
        gymnasium.make_vec(DOCKING, max_episode_steps=241)


@pytest.mark.parametrize("task", ["docking-v0", "crosswind-v0", "seakeeping-v0", "sailing"])
def test_play_changes_the_weather_without_an_error(task):
    attempt = Attempt(task, {}, 0)
    for key, change in [("wind_speed_m_s", -40), ("wind_from_deg", 15), ("wave_height_m", 0.2), ("wave_height_m", -9)]:
        attempt.change_weather(key, change)
        attempt.restart(1)
    assert attempt.task.sim.conditions()["wave_height_m"] == 0


@every_form
def test_an_unknown_keyword_is_a_type_error_too(make):
    with pytest.raises(TypeError, match="got an unexpected keyword argument 'frameskip'") as caught:
        make(DOCKING, frameskip=1)
    assert isinstance(caught.value, InputError)


@gymnasium_forms
def test_np_random_seed_replays_unseeded_episodes(make):
    env, other = make(DOCKING), make(DOCKING)
    episodes = [env.reset()[0], env.reset()[0]]
    assert not np.array_equal(other.reset()[0], episodes[0])
    np.testing.assert_array_equal([other.reset(seed=env.np_random_seed)[0], other.reset()[0]], episodes)


@gymnasium_forms
def test_an_assigned_generator_decides_the_episodes_until_a_seed_is_given(make):
    def episodes(env, seed):
        env.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[0], env.reset()[0]])

    fresh, used = make(DOCKING), make(DOCKING)
    seeded = [used.reset(seed=1)[0], used.reset()[0]]
    first = episodes(fresh, 5)
    assert not np.array_equal(*first)
    np.testing.assert_array_equal(episodes(used, 5), first)
    assert not np.array_equal(episodes(used, 6), first)
    np.testing.assert_array_equal([used.reset(seed=1)[0], used.reset()[0]], seeded)

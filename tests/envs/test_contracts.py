"""What Gymnasium and Stable-Baselines3 expect, for every bundled task and one of a user's own."""

import copy
import pickle
import warnings
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as check_sb3_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import harbor_gym as hg
from tests import sprint
from tests.envs.padding import padded

BUNDLED = ["HarborDocking-v0", "HarborCrosswind-v0", "HarborSeakeeping-v0", "HarborSailing-v0"]
BUNDLED += ["HarborDocking-v1", "HarborSeakeeping-v1"]
IMPERFECT = {"sensor_noise": 0.01, "sensor_bias": 0.02, "action_delay_s": [0.1, 0.9], "mass_spread": 0.1}
every_task = pytest.mark.parametrize("env_id", [*BUNDLED, sprint.ID])
# Without max_episode_steps, the task itself ends episodes, each at its own time.
ENDINGS = [
    *((env_id, {"max_episode_steps": 7}, 20) for env_id in BUNDLED),
    ("HarborDocking-v0", {"max_episode_steps": 7, **IMPERFECT}, 20),
    ("HarborDocking-v0", {"throttle_limit": 1.0}, 70),
    (sprint.ID, {"reward_fn": "tests.sprint:throttle_cost"}, 50),
    *((env_id, {"max_episode_steps": 7}, 20) for env_id in BUNDLED),
    (sprint.ID, {"reward_fn": "tests.sprint:throttle_cost"}, 50),
    ("HarborDocking-v0", {"throttle_limit": 1.0, "observation": "image"}, 70),
    ("HarborDocking-v1", {"max_episode_steps": 7, "observation": "image_and_vector", "hide": "wind_*"}, 20),
    ("HarborDockingGoal-v0", {"throttle_limit": 1.0}, 70),
]
every_ending = pytest.mark.parametrize(("env_id", "options", "steps"), ENDINGS)


def assert_same(ours, theirs, where="result"):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), where
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{where}[{key}]")
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        assert len(ours) == len(theirs), where
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        np.testing.assert_array_equal(ours, theirs, err_msg=where, strict=True)


def random_actions(space, steps, envs=None):
    shape = (steps, *([] if envs is None else [envs]), *space.shape)
    return np.random.default_rng(0).uniform(-0.5, 1, shape).astype(np.float32)


def rollout(env, actions):
    return [env.step(action) for action in actions]


@every_task
def test_both_checkers_pass_without_a_warning(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*is out of date")  # Gymnasium says so of any -v0 that has a -v1
        check_env(gymnasium.make(env_id).unwrapped, skip_render_check=True)
        check_sb3_env(gymnasium.make(env_id))


@every_task
def test_names_units_and_control_step_are_stated(env_id):
    env = gymnasium.make(env_id).unwrapped
    env.reset(seed=0)
    size = env.observation_space.shape[0]
    assert len(set(env.observation_names)) == len(env.task.observation_units) == size
    assert len(env.action_names) == env.action_space.shape[0]
    assert 0.2 <= env.control_step_s <= 0.5
    assert env.metadata["render_fps"] == 1 / env.control_step_s
    assert (env.goal.shape, env.sim.pose.shape) == ((1, 3), (1, 6))


@every_ending
@pytest.mark.parametrize("mode", AutoresetMode)
def test_native_batch_equals_sync(env_id, options, steps, mode):
    native = gymnasium.make_vec(env_id, 3, autoreset_mode=mode.value, **options)
    sync = gymnasium.make_vec(env_id, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] is mode
    assert_same(native.reset(seed=5), sync.reset(seed=5))
    endings = 0
    for step, actions in enumerate(random_actions(native.single_action_space, steps, 3)):
        result = native.step(actions)
        assert_same(result, sync.step(actions), f"step {step}")
        ended = result[2] | result[3]
        endings += ended.sum()
        to_reset = (ended & (mode is AutoresetMode.DISABLED)) | ((np.arange(3) == 1) & (step == 2))
        if to_reset.any():
            assert_same(*(env.reset(options={"reset_mask": to_reset}) for env in (native, sync)))
    assert endings >= 3


@every_ending
def test_sb3_batch_equals_dummy_vec_env(env_id, options, steps):
    native = hg.make_sb3_env(env_id, 3, seed=5, **options)
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **options))] * 3)
    dummy.seed(5)
    assert_same(native.reset(), dummy.reset())
    actions = random_actions(native.action_space, steps, 3)
    results = rollout(native, actions)
    expected = rollout(dummy, actions)
    for info in (info for step in results + expected for info in step[3] if "episode" in info):
        assert info["episode"].pop("t") >= 0  # the wall clock
    assert_same(results, expected)
    assert_same(native.reset_infos, dummy.reset_infos)
    assert sum(dones.sum() for _, _, dones, _ in results) >= 3
    assert_same(native.reset(), dummy.reset())


@every_task
def test_a_slot_depends_on_its_seed_alone(env_id):
    narrow, wide = gymnasium.make_vec(env_id, 1), gymnasium.make_vec(env_id, 70, threads=2)
    first, _ = wide.reset(seed=0)
    assert_same(narrow.reset(seed=69)[0][0], first[69])
    assert len(np.unique(first, axis=0)) == 70
    for actions in random_actions(wide.single_action_space, 3, 70):
        assert_same(narrow.step(actions[69:])[0][0], wide.step(actions)[0][69])
    assert (wide.reset()[0] != first).any(axis=1).all()


@every_task
@pytest.mark.parametrize("make", [gymnasium.make, partial(gymnasium.make_vec, num_envs=2)], ids=["single", "vector"])
def test_copies_continue_the_episode(env_id, make):
    env = make(env_id, max_episode_steps=6, **IMPERFECT)
    env.reset(seed=1)
    actions = random_actions(env.action_space, 12)
    rollout(env, actions[:3])
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = rollout(env, actions[3:]), env.reset()
    for twin in copies:
        assert_same((rollout(twin, actions[3:]), twin.reset()), expected)


@every_task
def test_frames_leave_the_episode_and_its_copies_alone(env_id):
    drawn, plain = gymnasium.make_vec(env_id, 2, render_mode="rgb_array"), gymnasium.make_vec(env_id, 2)
    actions = random_actions(plain.action_space, 3)
    assert_same(drawn.reset(seed=2), plain.reset(seed=2))
    frames = drawn.render()
    assert [(frame.dtype, frame.shape[2]) for frame in frames] == [(np.uint8, 3)] * 2
    assert (frames[0] != frames[1]).any()
    twin, expected = pickle.loads(pickle.dumps(drawn)), rollout(plain, actions)
    assert_same(rollout(drawn, actions), expected)
    assert_same(rollout(twin, actions), expected)
    drawn.close()


@every_task
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_action_is_named_and_changes_nothing(env_id, bad):
    env = gymnasium.make_vec(env_id, 2, action_delay_s=0.5)
    env.reset(seed=0)
    twin, actions = copy.deepcopy(env), random_actions(env.action_space, 3)
    spoilt = actions[0].copy()
    spoilt[1, -1] = bad
    with pytest.raises(ValueError, match=f"{env.action_names[-1]} is {bad} in environment 1"):
        env.step(spoilt)
    with pytest.raises(ValueError, match="must have shape"):
        env.step(actions[0, 0])
    assert_same(rollout(env, actions), rollout(twin, actions))


@every_task
def test_the_spec_survives_json(env_id):
    env = gymnasium.make(env_id, wind_speed_m_s=[1, 2], action_delay_s=[0, 1])
    rebuilt = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert_same(rebuilt.reset(seed=2**64 - 1), env.reset(seed=2**64 - 1))


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_async_workers_equal_sync(context):
    threaded = gymnasium.make_vec(BUNDLED[0], 256, threads=2)  # threads in the parent must not harm a forked child
    threaded.reset(seed=0)
    threaded.step(threaded.action_space.sample())
    makers = [partial(padded, env_id) for env_id in BUNDLED]
    sync = gymnasium.vector.SyncVectorEnv(makers)
    actions = random_actions(gymnasium.spaces.Box(-1, 1, (10,)), 4, len(makers))
    expected = sync.reset(seed=3), rollout(sync, actions)
    workers = gymnasium.vector.AsyncVectorEnv(makers, context=context)
    try:
        assert_same((workers.reset(seed=3), rollout(workers, actions)), expected)
    finally:
        workers.close()


def test_subproc_workers_equal_dummy():
    makers = [partial(gymnasium.make, f"harbor_gym:{BUNDLED[0]}", max_episode_steps=2)]
    results = []
    for env in (DummyVecEnv(makers), SubprocVecEnv(makers)):
        env.seed(3)
        results.append((env.reset(), [step[::2] for step in rollout(env, np.ones((3, 1, 2), np.float32))]))
        env.close()
    np.testing.assert_equal(*results)

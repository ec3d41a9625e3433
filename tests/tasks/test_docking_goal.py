import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import harbor_gym as hg
from harbor_gym.errors import InputError
from tests.commands import refusal
from tests.envs.test_contracts import assert_same

ID = "HarborDockingGoal-v0"


def test_both_checkers_pass_and_only_this_task_looks_goal_conditioned():
    check_env(gymnasium.make(ID).unwrapped, skip_render_check=True)
    check_sb3_env(gymnasium.make(ID).unwrapped)
    assert not hasattr(gymnasium.make("HarborDocking-v1").unwrapped, "compute_reward")


def test_every_reward_and_ending_follows_from_the_goals():
    """Docking-v0's agent steers, and some boats are left to ram."""
    options = {"autoreset_mode": "Disabled", "easy_starts": 0.5}
    env = gymnasium.make_vec(ID, 16, reward_weights={"success": 3.3, "distance": -0.7}, sensor_noise=0.1, **options)
    plain, agent = gymnasium.make_vec("HarborDocking-v0", 16, hold_s=0, **options), hg.load_policy("docking-v0")
    env.reset(seed=0)
    vectors, outcomes = plain.reset(seed=0)[0], set()
    for _ in range(80):
        actions = agent(vectors)
        actions[:4] = 1, 0.1
        (seen, rewards, terminated, truncated, info), (vectors, *_, plain_info) = env.step(actions), plain.step(actions)
        goals = seen["achieved_goal"], seen["desired_goal"]
        assert_same(env.compute_reward(*goals, info), rewards)
        assert_same(
            (env.compute_terminated(*goals, info), env.compute_truncated(*goals, info)), (terminated, truncated)
        )
        assert_same(info["outcome"], plain_info["outcome"])
        assert env.compute_reward(goals[0][5], goals[1][5], {}) == rewards[5]
        outcomes.update(info["outcome"])
        if terminated.any():
            assert not env.reset(options={"reset_mask": terminated})[0]["achieved_goal"][:, -1].any()
            vectors = plain.reset(options={"reset_mask": terminated})[0]
    assert outcomes >= {hg.Outcome.SUCCESS, hg.Outcome.CRASH}


def test_the_observation_says_nothing_of_the_goal():
    env = gymnasium.make_vec(ID, 8, easy_starts=1)
    before, _ = env.reset(seed=0)
    env.task.goal += (3, -2, 1)
    env.task.episodes["held_s"] = 1
    after = env.batch.observe()
    assert (after.pop("desired_goal")[:, :4] != before.pop("desired_goal")[:, :4]).all()
    assert_same(after, before)


def test_hindsight_is_paid_for_where_it_got_but_never_for_a_crash():
    vec_env = hg.make_sb3_env(ID, 2, seed=0)
    achieved = np.repeat(vec_env.reset()["achieved_goal"][:1], 3, axis=0)
    achieved[2, -1] = 1
    desired = achieved.copy()
    desired[1, 0] += 1
    (rewards,) = vec_env.env_method("compute_reward", achieved, desired, [{}] * 3, indices=[0])
    assert rewards == pytest.approx([0, -0.05, vec_env.task.reward_weights["failure"]])
    assert vec_env.compute_terminated(achieved[:, None], desired[None]).tolist() == [[True, False, True]] * 2 + [
        [True] * 3
    ]
    with pytest.raises(InputError, match="desired_goal must end in an axis of north, east"):
        vec_env.compute_reward(achieved, desired[:, :3], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold_s": 3}, "has no hold"),
        ({"observation": "image"}, "an image shows the berth"),
        ({"reward_fn": "tests.sprint:throttle_cost"}, "from its goals alone"),
        ({"device": "cpu-tensors"}, "a dict with goals"),
    ],
)
def test_what_would_make_relabelling_wrong_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec(ID, 2, **options)


def test_train_says_what_to_use_instead(tmp_path):
    assert "Use Stable-Baselines3 itself" in refusal("train", "docking-goal", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()

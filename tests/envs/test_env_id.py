"""Tianshou's conventions for a vector env. scripts/check_libraries.py runs its real collector."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector.utils import batch_space

from harbor_gym.errors import InputError
from tests import sprint

AHEAD = np.tile([1.0, 0.0], (3, 1))


def started(**options):
    envs = gymnasium.make_vec(sprint.ID, 3, **options)
    envs.reset(seed=0)
    return envs


def test_length_truth_and_each_environments_actions():
    envs = started()
    assert (len(envs), bool(envs), envs.is_async) == (3, True, False)
    assert envs.action_space == batch_space(envs.single_action_space, 3)
    assert list(envs.action_space) == [envs.single_action_space] * 3
    assert (envs.action_space[0].sample() != envs.action_space[0].sample()).all()


@pytest.mark.parametrize("mode", ["NextStep", "Disabled"])
def test_some_environments_go_on_as_they_would_alone(mode):
    envs, alone, ids = started(autoreset_mode=mode), gymnasium.make(sprint.ID), [2, 0]
    alone.reset(seed=2)
    endings = 0
    for _ in range(40):
        observations, rewards, terminated, truncated, info = envs.step(AHEAD[:2], ids)
        expected = alone.step(AHEAD[0])
        assert (observations[0].tolist(), rewards[0], terminated[0]) == (expected[0].tolist(), *expected[1:3])
        assert {key: info[key][0] for key in expected[4]} == expected[4]
        if (ended := terminated | truncated).any():
            observations, info = envs.reset(env_id=np.array(ids)[ended])
            assert len(observations) == len(info["cost"]) == ended.sum()
        if ended[0]:
            endings += 1
            assert observations[0].tolist() == alone.reset()[0].tolist()
    assert endings >= 2


def test_one_left_out_must_be_reset_before_it_steps_again():
    envs = started()
    envs.step(AHEAD[:2], [0, 1])
    with pytest.raises(ResetNeeded, match=r"\[2\] were left out"):
        envs.step(AHEAD)
    envs.reset(env_id=2)
    envs.step(AHEAD)
    assert envs.sim.time_s == pytest.approx([1, 1, 0.5])


@pytest.mark.parametrize(
    ("mode", "ids", "message"),
    [
        ("NextStep", [0, 3], "0 to 2"),
        ("NextStep", [1, 1], "twice"),
        ("NextStep", [1], "shape"),
        ("SameStep", [0, 1], "SameStep"),
    ],
)
def test_bad_ids_are_refused(mode, ids, message):
    with pytest.raises(InputError, match=message):
        started(autoreset_mode=mode).step(AHEAD[:2], ids)

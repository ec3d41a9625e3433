"""Training episodes that begin as an earlier failure did."""

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.errors import InputError
from harbor_gym.training import retrying
from harbor_gym.training.config import resolve_config

SLOTS, SHARE = 32, 0.5
CALM = {"boat_seeds": [0, 3], "harbor_seeds": [0, 3], "gust_intensity": 0, "instrument_error": 0}


@pytest.fixture(autouse=True)
def few_failures_fill_the_store(monkeypatch):
    monkeypatch.setattr(retrying, "_KEPT_FAILURES", 16)


def endings(task, throttle=0.6, **options):
    """The last observations of boats that hold their throttles still: of the new episodes, and of the retries."""
    env, found = retrying.Retrying(hg.make_sb3_env(task, SLOTS, seed=0, **CALM | options), SHARE, 0), ([], [])
    env.reset()
    for _ in range(600):
        is_retry = env._is_retry.tolist()
        _, _, dones, infos = env.step(np.tile([throttle] * 3 + [0] * 3, (SLOTS, 1)))
        for slot in np.flatnonzero(dones):
            found[is_retry[slot]].append(infos[slot]["terminal_observation"].tobytes())
    return found


@pytest.mark.parametrize("task", ["fleet", "traffic"])
def test_the_same_orders_end_a_retry_as_they_ended_its_failure_and_other_episodes_are_all_new(task):
    new, retries = endings(task)
    assert len(retries) / len(new + retries) == pytest.approx(SHARE, abs=0.15)
    assert len({*new}) == len(new)
    assert {*retries} <= {*new}


def test_each_retry_has_instrument_errors_of_its_own():
    new, retries = endings("fleet", instrument_error=1)
    assert len({*retries} - {*new}) == len(retries) > 20


def test_a_time_out_is_a_failure_unless_it_only_cuts_the_route_short():
    new, retries = endings("fleet", 0, cruise_limit_s=10)
    assert len(new) > 100
    assert not retries
    assert endings("fleet", 0, fairway_starts=1, time_limit_s=10)[1]


@pytest.mark.parametrize(("task", "options"), [("sailing", {}), ("traffic", {"agents_per_world": 2, **CALM})])
def test_it_is_refused_where_an_episode_cannot_be_put_back(task, options):
    with pytest.raises(InputError, match="retry_share needs"):
        retrying.Retrying(hg.make_sb3_env(task, 2, **options), SHARE, 0)


def test_a_device_refuses_it():
    with pytest.raises(InputError, match="takes no retry_share"):
        resolve_config("docking", {"retry_share": SHARE, "device": "cpu-tensors"})

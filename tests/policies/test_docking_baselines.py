import numpy as np
import pytest

from harbor_gym import Outcome
from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import evaluate, run_episodes
from harbor_gym.policies.mpc import Mpc
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.docking import Crosswind, Docking


def test_the_pilot_docks_in_calm_water():
    episodes = evaluate("docking-v0", "pilot", range(1000), {"wind_speed_m_s": 0, "current_speed_m_s": 0})
    assert (episodes.outcomes == Outcome.SUCCESS).mean() >= 0.9


@pytest.mark.parametrize("options", [{"berth": "stern_in"}, {"boat": "otter"}])
def test_the_pilot_says_what_it_cannot_do(options):
    with pytest.raises(InputError, match="only goes bow_in"):
        evaluate("docking-v0", "pilot", range(1), options)


def test_mpc_docks_the_same_in_any_batch():
    alone, together = (Batch(Docking, count) for count in (1, 3))
    first, second = (run_episodes(batch, Mpc(batch.task), range(3)) for batch in (alone, together))
    assert (first.outcomes == Outcome.SUCCESS).sum() >= 2
    assert first.returns.tolist() == second.returns.tolist()


def test_mpc_knows_the_mean_wind_but_not_the_gusts_and_disturbs_nothing():
    def plan(**changes):
        batch = Batch(Crosswind, 4)
        batch.reset(0)
        states = batch.task.sim.states
        for field, value in changes.items():
            states[field] = value
        before, mpc = states.copy(), Mpc(batch.task)
        actions = mpc(batch.observe())
        assert (states == before).all()
        return actions

    assert np.array_equal(plan(), plan(gust_stream=1, gust_knots=3.0, wind_m_s=(9, 9)))
    assert not np.array_equal(plan(), plan(mean_wind_m_s=(15, 0)))


@pytest.mark.parametrize(
    "options",
    [
        {"wave_height_m": 0.2},
        {"boat": "cruiser", "separate_throttles": True},
        {"boat": "longship", "berth": "visitors"},
    ],
    ids=str,
)
def test_mpc_makes_headway_with_other_boats_and_in_waves(options):
    batch = Batch(Docking, 1, **options)
    batch.reset(0)
    mpc = Mpc(batch.task)
    steps = [batch.step(mpc(batch.observe())) for _ in range(20)]
    assert not any(outcomes[0] for outcomes, _ in steps)
    assert sum(terms[0, 0] for _, terms in steps) > 0.2


def test_mpc_is_for_docking_only():
    with pytest.raises(InputError, match="docking tasks only"):
        Mpc(Task(1))


@pytest.mark.parametrize(("policy", "episodes", "least"), [("pilot", 200, 180), ("mpc", 4, 2)])
def test_the_scripts_dock_by_a_real_lever(policy, episodes, least):
    assert (evaluate("docking-v1", policy, range(episodes), {}).outcomes == Outcome.SUCCESS).sum() >= least

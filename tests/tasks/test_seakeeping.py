import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.evaluation.episodes import run_episodes
from harbor_gym.policies.seakeeping_pilot import Autopilot, SeakeepingPilot
from harbor_gym.tasks.seakeeping import RIDE_LIMIT_M_S2, Seakeeping, deadline_s


@pytest.fixture
def env():
    env = gymnasium.make("HarborSeakeeping-v0", wave_height_m=0).unwrapped
    env.reset(seed=0)
    return env


def outcome_at(env, metres_short, time_share=0.5, ride_share=0.0, roll=0.0):
    north, east, bearing = env.goal[0]
    pose = env.sim.pose[0]
    pose[[0, 1, 3]] = north - metres_short * np.cos(bearing), east - metres_short * np.sin(bearing), roll
    env.sim.set_state(pose)
    env.sim.states["time_s"] = time_s = time_share * env.task.deadline_s
    env.sim.states["acceleration_squared_m2_s3"] = (ride_share * RIDE_LIMIT_M_S2) ** 2 * time_s
    return hg.Outcome(env.step([0, 0])[4]["outcome"]).name


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({"metres_short": 24}, "SUCCESS"),
        ({"metres_short": 26}, "RUNNING"),
        ({"metres_short": 0, "ride_share": 0.98}, "SUCCESS"),
        ({"metres_short": 0, "ride_share": 1.02}, "ROUGH_RIDE"),
        ({"metres_short": 500, "ride_share": 1.3}, "RUNNING"),
        ({"metres_short": 500, "ride_share": 1.5}, "ROUGH_RIDE"),
        ({"metres_short": 0, "time_share": 0.98}, "SUCCESS"),
        ({"metres_short": 0, "time_share": 1.0}, "LATE"),
        ({"metres_short": 0, "roll": 3.0}, "CAPSIZED"),
    ],
)
def test_each_rule_either_side_of_its_threshold(env, case, expected):
    assert outcome_at(env, **case) == expected


def test_the_deadline_is_the_published_formula():
    assert deadline_s(1000, 20, 2, 0) == pytest.approx(50 * (1.04 + 0.2 + 0.2 + 1.8))
    assert deadline_s(1000, 20, 2, np.pi) == pytest.approx(50 * 1.24)


def test_the_pilot_outscores_idling_circling_and_running_flat_out():
    batch = Batch(Seakeeping, 12, wave_from_deg=0)
    policies = {
        "pilot": SeakeepingPilot(batch.task),
        "flat out": Autopilot(batch.task, 1.0),
        "idle": lambda seen: np.zeros((12, 2)),
        "circle": lambda seen: np.full((12, 2), 0.6),
    }
    runs = {name: run_episodes(batch, policy, range(12)) for name, policy in policies.items()}
    assert max(runs, key=lambda name: runs[name].returns.mean()) == "pilot"
    assert (runs["idle"].outcomes == hg.Outcome.LATE).all()
    assert hg.Outcome.ROUGH_RIDE in runs["flat out"].outcomes

import gymnasium
import numpy as np
import pytest

from harbor_gym import Outcome
from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import evaluate, run_episodes
from harbor_gym.policies.sailing_pilot import SailingPilot
from harbor_gym.tasks.sailing import Sailing, deadline_s

FLAT = {"wave_height_m": 0, "dof": 3, "time_stride": 3}  # for tests of rewards, which need whole episodes


def started(count=1, **options):
    batch = Batch(Sailing, count, **options)
    batch.reset(0)
    return batch


def bearing_of_mark(observations):
    return np.arctan2(observations[:, 1], observations[:, 0])


def row_to_the_mark(observations):
    helm = np.clip(3 * bearing_of_mark(observations), -1, 1)
    return np.column_stack([helm, 0 * helm - 1, 0 * helm, 1 + 2 * helm, 1 - 2 * helm])


def test_marks_lie_on_every_bearing_to_a_gusty_wind_with_matching_waves():
    task = started(2000).task
    weather = task.sim.conditions()
    distance_m, off_wind = np.hypot(*task.goal[:, :2].T), task.goal[:, 2] - np.radians(weather["wind_from_deg"])
    assert (distance_m.min(), distance_m.max()) == pytest.approx((300, 500), abs=2)
    assert np.histogram(off_wind % (2 * np.pi), 8)[0].min() > 200
    assert (weather["wind_speed_m_s"].min(), weather["wind_speed_m_s"].max()) == pytest.approx((4, 12), abs=0.1)
    assert weather["gust_intensity"].min() > 0.1
    assert np.corrcoef(weather["wave_height_m"], weather["wind_speed_m_s"])[0, 1] > 0.99
    np.testing.assert_array_equal(weather["wave_from_deg"], weather["wind_from_deg"])
    np.testing.assert_allclose(task.deadline_s, deadline_s(distance_m, off_wind, weather["wind_speed_m_s"]))
    assert task.deadline_s.max() < task.time_limit_s


def test_the_deadline_is_the_published_formula():
    assert deadline_s(400, np.radians([0, 90, 180]), 8) == pytest.approx([982.5, 426.25, 270])
    assert deadline_s(400, np.pi, [0, 20]) == pytest.approx([720, 220])


@pytest.mark.parametrize(
    ("radii_off", "roll", "seconds_left", "outcome"),
    [
        (0.9, 0.0, 5.0, Outcome.SUCCESS),
        (1.1, 0.0, 5.0, Outcome.RUNNING),
        (0.9, 0.0, 0.6, Outcome.SUCCESS),
        (0.9, 0.0, 0.4, Outcome.LATE),
        (3.0, 0.0, 0.4, Outcome.LATE),
        (3.0, 1.0, 5.0, Outcome.RUNNING),
        (0.9, 2.5, 5.0, Outcome.CAPSIZED),
    ],
)
def test_each_ending_either_side_of_its_threshold(radii_off, roll, seconds_left, outcome):
    env = gymnasium.make("harbor_gym:HarborSailing-v0")
    env.reset(seed=0)
    task = env.unwrapped.task
    north, east, _ = task.goal[0]
    task.sim.set_state([north + radii_off * task.goal_radius_m, east, task.sim.pose[0, 2], roll, 0, 0], np.zeros(6))
    task.deadline_s[:] = seconds_left
    _, _, terminated, truncated, info = env.step(np.zeros(5))
    assert (terminated, truncated) == (outcome != Outcome.RUNNING, False)
    assert info.get("outcome", Outcome.RUNNING) == outcome


@pytest.mark.parametrize("options", [{"oars": False}, {"boat": "sloop"}], ids=str)
def test_oars_that_are_shipped_and_the_engine_do_nothing(options):
    batches = started(**options), started(**options)
    unused = np.array([name.startswith(("oars", "throttle")) for name in batches[0].task.action_names])
    for _ in range(20):
        weighted = [batch.step([effort * unused])[1] for effort, batch in enumerate(batches)]
    np.testing.assert_array_equal(*(batch.observe() for batch in batches))
    np.testing.assert_array_equal(*weighted)
    np.testing.assert_array_equal(*(batch.task.sim.pose for batch in batches))


def test_turning_the_wind_turns_the_whole_episode():
    batches = [started(4, wind_from_deg=bearing) for bearing in (0, 133)]
    for actions in np.random.default_rng(0).uniform(-1, 1, (20, 4, 5)):
        rewards = [batch.step(actions)[1] for batch in batches]
    np.testing.assert_allclose(*(batch.observe() for batch in batches), atol=1e-3)
    np.testing.assert_allclose(*rewards, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"oars": False}, {"boat": "sloop"}], ids=str)
def test_the_pilot_reaches_marks_on_all_bearings_in_waves(options):
    batch = started(24, time_stride=2, **options)
    episodes = run_episodes(batch, SailingPilot(batch.task), range(24))
    upwind = episodes.metrics["mark_off_wind_deg"] < 45
    assert upwind.sum() >= 5
    assert np.sum(episodes.outcomes != Outcome.SUCCESS) <= 2


def test_the_agent_without_oars_reaches_marks_within_45_degrees_of_the_wind():
    upwind = np.flatnonzero(started(48).task.metrics()["mark_off_wind_deg"] < 45).tolist()
    episodes = evaluate("sailing", "pretrained", upwind, {"oars": False})
    assert len(upwind) >= 10
    assert np.mean(episodes.outcomes == Outcome.SUCCESS) >= 0.7


def test_the_pilot_tacks_the_sloop_through_the_wind():
    batch = started(boat="sloop", wind_from_deg=0, wind_speed_m_s=6, **FLAT)
    batch.task.goal[0], batch.task.deadline_s[0] = (300, 0, 0), 400
    batch.task.sim.set_state(pose=[0, 0, 0, 0, 0, 0.8])
    pilot, headings = SailingPilot(batch.task), []
    while not (outcome := batch.step(pilot(batch.observe()))[0][0]):
        headings.append(np.degrees(batch.task.sim.pose[0, 5]))
    assert outcome == Outcome.SUCCESS
    assert -90 < min(headings) < -35
    assert 35 < max(headings) < 90


def test_the_pilot_outscores_every_way_of_not_trying():
    batch = started(16, **FLAT)
    pilot = SailingPilot(batch.task)
    distance = batch.task.observation_names.index("mark_distance")

    def hover(observations):
        return np.where(observations[:, [distance]] > 0.2, pilot(observations), [1, -1, 0, -0.3, -0.6])

    others = {
        "idle": lambda _: np.tile([0, -1, 0, 0, 0], (16, 1)),
        "circle": lambda _: np.tile([1, 1, 0, 1, -1], (16, 1)),
        "hover": hover,
        "leave": lambda observations: row_to_the_mark(-observations),
    }
    sailed = run_episodes(batch, pilot, range(16)).returns
    for name, policy in others.items():
        episodes = run_episodes(batch, policy, range(16))
        assert (episodes.returns < sailed)[episodes.outcomes != Outcome.SUCCESS].all(), name
        assert episodes.returns.mean() < sailed.mean() - 2, name


def test_capsizing_at_once_is_worse_than_waiting_out_the_longest_deadline():
    weights = Sailing.reward_weights
    assert weights["capsized"] < weights["late"] + weights["time"] * deadline_s(500, 0, 4)


@pytest.mark.parametrize("wind_m_s", [4, 12])
def test_on_reaches_and_runs_sailing_earns_more_than_rowing(wind_m_s):
    batch = started(32, wind_speed_m_s=wind_m_s, **FLAT)
    sailed, rowed = (run_episodes(batch, policy, range(32)) for policy in (SailingPilot(batch.task), row_to_the_mark))
    free = sailed.metrics["mark_off_wind_deg"] > 90
    assert (rowed.outcomes[free] == Outcome.SUCCESS).mean() > 0.5
    assert (sailed.returns > rowed.returns)[free].all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"boat": "runabout"}, r"needs a boat with a \[sail\]"),
        ({"harbor": "marina"}, "open water"),
        ({"oars": "maybe"}, "oars"),
        ({"mark_distance_m": 10}, "mark_distance_m"),
        ({"mark_distance_m": [500, 300]}, "mark_distance_m"),
        ({"time_stride": 9}, "time_stride"),
    ],
)
def test_impossible_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Sailing(1, **options)

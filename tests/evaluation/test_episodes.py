import csv

import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.evaluation.episodes import evaluate, start_episode
from harbor_gym.evaluation.scores import wilson_interval
from tests import sprint
from tests.commands import SPRINT, refusal, run

NEAR = "tests.sprint:only_when_near"


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0.0, 0.1611)), (29, 29, (0.8830, 1.0))],
)
def test_the_interval_is_wilsons(successes, trials, interval):
    assert wilson_interval(successes, trials) == pytest.approx(interval, abs=1e-4)


def test_short_episodes_are_not_favoured():
    """Near goals end soon in success and far ones time out, so counting the first to finish would flatter."""
    near = gymnasium.make_vec(sprint.ID, 100).reset(seed=7)[0][:, 0] < 4.5
    far = gymnasium.make_vec(sprint.ID, 100).reset(seed=7)[0][:, 0] > 5.5
    episodes = evaluate("sprint", NEAR, range(7, 107), {"wind_speed_m_s": [0, 1]})
    assert (episodes.outcomes[near] == 1).all()
    assert (episodes.durations_s[far] == 8).all()
    assert near.sum() > 20 < far.sum()


@pytest.mark.parametrize("policy", ["pretrained", "pilot", "random"])
def test_a_seed_replays_its_episode_alone(policy):
    episodes = evaluate("docking-v0", policy, range(100, 120), {})
    batch, driver = start_episode("docking-v0", policy, 117, {})
    total, outcome = 0.0, 0
    while not outcome:
        (outcome,), weighted = batch.step(driver(batch.observe()))
        total += weighted[-1, 0]
    assert (outcome, total) == (episodes.outcomes[17], pytest.approx(episodes.returns[17], abs=1e-6))


def test_the_cost_is_what_the_environment_reports():
    envs, policy = gymnasium.make_vec("HarborCrosswind-v1", 12, wind_speed_m_s=11), hg.load_policy("crosswind")
    (observations, _), costs, running = envs.reset(seed=0), np.zeros(12), np.ones(12, bool)
    while running.any():
        observations, _, terminated, truncated, info = envs.step(policy(observations))
        costs, running = costs + running * info["cost"], running & ~(terminated | truncated)
    score = run("evaluate", "crosswind", "--set", "wind_speed_m_s=11", "--episodes", 12, "--json").json
    assert score["mean_cost"] == pytest.approx(costs.mean())
    assert score["crash_rate"] == score["outcomes"]["crash"] / 12 > 0 < score["mean_cost"]
    assert score["crash_ci95"] == list(wilson_interval(score["outcomes"]["crash"], 12))


def test_json_is_all_that_is_printed():
    score = run("evaluate", *SPRINT, "--policy", "tests.sprint:idle", "--episodes", 5, "--seed", 3, "--json").json
    assert (score["episodes"], score["success_rate"], score["outcomes"]) == (5, 0, {"timeout": 5})
    assert score["failed_seeds"] == [3, 4, 5, 6, 7]
    assert score["mean_return"] == pytest.approx(-8, abs=0.1)


def test_several_policies_share_episodes_and_one_table(tmp_path):
    files = ("--csv", tmp_path / "episodes.csv", "--trajectories", tmp_path / "tracks.csv")
    result = run("evaluate", *SPRINT, "--policy", "pilot", "--policy", NEAR, "--episodes", 20, *files)
    assert result.out.splitlines()[0].split() == ["sprint", "pilot", NEAR]
    assert "100.0 % (83.9 to 100.0)" in result.out
    assert f"harbor-gym watch sprint --policy {NEAR} --seed " in result.out
    episodes, tracks = read_rows(tmp_path / "episodes.csv"), read_rows(tmp_path / "tracks.csv")
    weather = [(row["seed"], row["wind_from_deg"]) for row in episodes]
    assert weather[:20] == weather[20:]
    assert len(set(weather)) == 20
    for episode in episodes:
        track = [row for row in tracks if (row["policy"], row["seed"]) == (episode["policy"], episode["seed"])]
        times_s = [float(row["time_s"]) for row in track]
        np.testing.assert_allclose(times_s, np.arange(0, float(episode["duration_s"]) + 0.1, 0.5))
        assert float(track[-1]["north_m"]) == pytest.approx(float(episode["north_m"]), abs=1e-4)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--episodes", 0], "episodes must be"),
        (["--episodes", 10**12], "1,000,000"),
        (["--seed", -1], "seeds must be"),
        (["--seed", 2**63], "seeds must be"),
        (["--policy", "pilott"], "did you mean 'pilot'"),
        (["--policy", "numpy:abs"], "actions must have shape"),
        (["--set", "num_envs=3"], "num_envs"),
        (["--set", "wind_speed_m_s=-1"], "wind_speed_m_s"),
        (["--set", "render_mode=human"], "use `harbor-gym watch`"),
        (["--csv", "absent/folder.csv"], "cannot write"),
        (["--trajectories", "t.csv", "--episodes", 20_000], "at most 10,000"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(words, message):
    assert message in refusal("evaluate", *SPRINT, "--policy", "pilot", *words)

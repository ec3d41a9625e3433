"""Run folders as commits 247d80c (`stern_in`) and 2ee1f44 wrote them, with options that did nothing."""

import shutil
import tomllib
from pathlib import Path

import pytest

import harbor_gym as hg
from harbor_gym.evaluation.episodes import evaluate
from harbor_gym.registry import find_task
from harbor_gym.training.config import resolve_config
from tests.commands import ROOT, refusal, run

STORED = ROOT / "tests" / "data" / "format_1"
# The task, and the options that acted.
RUNS = {
    "stern_in": ("docking-v0", {"berth", "throttle_limit"}),
    "own_boat": ("docking-v0", {"boat", "berth", "throttle_limit"}),
    "hidden": ("docking-v1", {"hide", "sensor_noise"}),
}
every_run = pytest.mark.parametrize("name", RUNS)


@pytest.fixture(autouse=True)
def _copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copies"))


@every_run
def test_it_scores_as_when_told_its_task_and_options(name):
    (task, acting), stored = RUNS[name], tomllib.loads(Path(name, "config.toml").read_text())["env"]
    told = {key: f"{name}/{stored[key]}" if key == "boat" else stored[key] for key in acting}
    told |= {"sensor_noise": {"sway": 0.01}} if "sensor_noise" in told else {}
    score = run("evaluate", "--policy", name, "--episodes", 4, "--json").json
    assert (score["task"], score["options"].keys()) == (find_task(task).id, acting)
    assert score["mean_return"] == evaluate(task, name, range(4), told).returns.mean()


@every_run
def test_it_is_plotted_shown_and_resumed_as_format_2(name):
    assert run("plot", name).status == 0
    assert "crashes (95 % interval)" in run("train", "docking", "--out", name, "--resume").out
    record = run("train", "docking", "--out", name, "--resume", "--steps", 768, "--json").json
    config = tomllib.loads(Path(name, "config.toml").read_text())
    assert (record["format"], record["task"], record["steps"]) == (2, RUNS[name][0], 768)
    assert (config["format"], config["task"], config["env"].keys()) == (2, *RUNS[name])


@every_run
def test_its_config_trains_again(name):
    record = run("train", "docking", "--config", Path(name, "config.toml"), "--out", "again", "--json").json
    assert (record["task"], record["score"]["options"].keys()) == RUNS[name]


def test_a_file_with_no_format_has_format_1_and_only_its_own_idle_options_are_let_off():
    text = 'task = "docking"\n[env]\nflat_info = true\nwave_period_s = 4\n[sac]\ntau = 1'
    Path("old.toml").write_text(text)
    config = resolve_config("docking", {}, "old.toml")
    assert (config.task, config.env) == ("docking-v0", {})
    assert resolve_config("docking", {"wave_height_m": 0.2}, "old.toml").env["wave_period_s"] == 4
    assert "wave_period_s would have no" in refusal(
        "train", "docking", "--config", "old.toml", "--set", "wave_period_s=3"
    )
    Path("new.toml").write_text('format = 2\ntask = "docking"\n[env]\nwave_period_s = 4')
    assert resolve_config("docking", {}, "new.toml").task == "docking-v1"
    assert "wave_period_s would have no" in refusal("train", "docking", "--config", "new.toml")


def test_a_policy_file_away_from_its_run_knows_its_boats_name_and_its_berth():
    alone = shutil.copy("own_boat/policy.npz", "alone.npz")
    assert hg.load_policy(alone).header.options == {"boat": "fisher", "berth": "stern_in"}
    words = ("evaluate", "--policy", alone, "--episodes", 1, "--json")
    assert "the boat fisher, which is not found; give --set boat=FILE" in refusal(*words)
    assert run(*words, "--set", "boat=own_boat/inputs/boat.toml").json["options"]["berth"] == "stern_in"

import os
import shutil
import signal
import sys

import gymnasium
import minari
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.evaluation.episodes import evaluate
from tests import sprint
from tests.commands import ROOT, SPRINT, files_limited_to, refusal, run, start_python

HERE = "tests.evaluation.test_datasets"
RECORD = ("record", *SPRINT, "--policy", "pilot", "--episodes", 20, "--dataset")
REPLAY = """
import sys, minari, numpy as np
dataset = minari.load_dataset("own-v0")
assert "harbor_gym" not in sys.modules
env = dataset.recover_environment()
for episode, about in zip(dataset, dataset.storage.get_episode_metadata(dataset.episode_indices)):
    seen = [env.reset(seed=about["seed"])[0], *(env.step(action)[0] for action in episode.actions)]
    np.testing.assert_array_equal(seen, episode.observations)
print(env.unwrapped.sim.boat.name, env.unwrapped.sim.harbor.name)
"""


class Jostled(sprint.Sprint):
    """Draws numbers in mid-episode, and is registered by its class."""

    def reward_terms(self, outcomes):
        return super().reward_terms(outcomes) | {"time": self.sim.uniform()}


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def seeds_of(dataset):
    return [about["seed"] for about in dataset.storage.get_episode_metadata(dataset.episode_indices)]


def assert_replays(dataset):
    env = dataset.recover_environment()
    for episode, seed in zip(dataset, seeds_of(dataset), strict=True):
        first, first_info = env.reset(seed=seed)
        seen, rewards, terminations, truncations, infos = zip(*map(env.step, episode.actions), strict=True)
        stored = gymnasium.vector.utils.iterate(
            gymnasium.vector.utils.batch_space(env.observation_space, len(episode) + 1), episode.observations
        )
        np.testing.assert_equal([first, *seen], list(stored))
        np.testing.assert_array_equal(
            [rewards, terminations, truncations], [episode.rewards, episode.terminations, episode.truncations]
        )
        np.testing.assert_equal(
            {key: [info[key] for info in (first_info, *infos)] for key in first_info}, episode.infos
        )
        assert all(action in env.action_space for action in episode.actions)
        assert np.flatnonzero(episode.terminations | episode.truncations).tolist() == [len(episode) - 1]


@pytest.mark.parametrize(
    ("task", "policy", "settings"),
    [("docking-v1", "pilot", ["wind_speed_m_s=[2,4]", "reward_weights.time=-1"]), ("docking-v0", "random", [])],
)
def test_a_dataset_loads_and_replays(task, policy, settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    told = run("record", task, "--policy", policy, "--episodes", 10, "--seed", 5, *flags, "--dataset", "a-v0", "--json")
    dataset = minari.load_dataset("a-v0")
    assert seeds_of(dataset) == list(range(5, 15))
    assert_replays(dataset)
    assert told.json["steps"] == dataset.total_steps == sum(map(len, dataset))
    assert told.json["success_rate"] == np.mean([episode.infos["is_success"][-1] for episode in dataset])
    assert not {"author", "author_email", "code_permalink"} & dataset.storage.metadata.keys()


def test_a_policy_brings_its_task_and_options_unless_told_otherwise():
    words = ("record", "--policy", "docking-v0-stern_in", "--episodes", 10, "--json", "--dataset")
    own, told = run(*words, "own-v0"), run(*words, "told-v0", "--set", "berth=bow_in")
    assert (own.json["task"], own.json["options"]) == ("HarborDocking-v0", {"berth": "stern_in"})
    assert own.json["success_rate"] > 0.7 > told.json["success_rate"]
    assert "trained with berth=stern_in, and now runs with berth=bow_in" in told.err
    assert_replays(minari.load_dataset("own-v0"))


def test_the_episodes_are_those_that_evaluate_scores_even_with_memory():
    policy = "tests.remembering:model"
    assert "20 episodes" in run(*RECORD, "sprint/waits/model-v0", "--policy", policy).out
    returns = [episode.rewards.sum() for episode in minari.load_dataset("sprint/waits/model-v0")]
    np.testing.assert_allclose(returns, evaluate("sprint", policy, range(20), {}).returns)
    assert list(minari.list_local_datasets()) == ["sprint/waits/model-v0"]
    assert minari.namespace.list_local_namespaces() == ["sprint", "sprint/waits"]


def test_a_task_that_draws_in_mid_episode_replays_under_the_random_policy(monkeypatch):
    monkeypatch.setitem(hg.registry.TASKS, "jostled", hg.registry.Registration(sprint.ID, "jostled", Jostled))
    monkeypatch.setitem(gymnasium.spec(sprint.ID).kwargs, "task", Jostled)
    monkeypatch.setitem(sys.modules, HERE, sys.modules[__name__])
    assert run("record", "jostled", "--policy", "random", "--episodes", 10, "--dataset", "a-v0").status == 0
    assert_replays(minari.load_dataset("a-v0"))


def test_a_moved_dataset_replays_in_a_fresh_process_without_the_users_files(tmp_path, datasets, monkeypatch):
    boat, harbor = (shutil.copy(ROOT / "examples" / f"own_{kind}.toml", tmp_path) for kind in ("boat", "harbor"))
    names = f"{hg.load_boat(boat).name} {hg.load_harbor(harbor).name}"
    files = ("--set", f"boat={boat}", "--set", f"harbor={harbor}")
    assert run("record", "docking-v1", "--policy", "random", "--episodes", 2, *files, "--dataset", "own-v0").status == 0
    os.remove(boat)
    os.remove(harbor)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(datasets.rename(tmp_path / "moved")))
    out, err = start_python("-c", REPLAY).communicate()
    assert out.strip() == names, err


def test_a_dataset_is_never_overwritten_or_nested(datasets):
    assert run(*RECORD, "taken-v0").status == 0
    before = {path: path.read_bytes() for path in datasets.rglob("*.*")}
    assert "never overwritten" in refusal(*RECORD, "taken-v0", "--seed", 9)
    assert "not a namespace" in refusal(*RECORD, "taken-v0/inner-v0")
    assert {path: path.read_bytes() for path in datasets.rglob("*.*")} == before


@pytest.mark.parametrize("bad", ["", "docking", "../up-v0", "/root-v0", "a b-v0", "a/b-v0", "ab//cd/e-v0", "data/a-v0"])
def test_a_bad_id_is_refused_before_any_work(bad, datasets):
    assert "is not a Minari dataset id" in refusal(*RECORD, bad, "--policy", "absent")
    assert not datasets.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "num_envs=3"], "unknown option 'num_envs'"),
        (["--set", "boat=absent.toml"], "neither a file"),
        (["--policy", "numpy:abs"], "actions must have shape"),
        (["--policy", "builtins:str"], "policy builtins:str is a class"),
    ],
)
def test_a_mistake_exits_2_and_leaves_nothing(words, message, datasets):
    assert message in refusal(*RECORD, "sprint/a-v0", *words)
    assert list(datasets.iterdir()) == []


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "harbor_gym.evaluation.datasets", raising=False)
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert "harbor-gym[minari]" in refusal(*RECORD, "a-v0")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(stop, datasets, monkeypatch):
    def until_some_are_written(observations):
        if any(path.stat().st_size > 100_000 for path in datasets.glob(".*/*/data/*.hdf5")):
            assert minari.list_local_datasets() == {}
            signal.raise_signal(stop)
        return sprint.full_ahead(observations)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    monkeypatch.setattr(sprint, "stopper", until_some_are_written, raising=False)
    assert run(*RECORD, "sprint/a-v0", "--policy", "tests.sprint:stopper", "--episodes", 10_000).status == 130
    assert list(datasets.iterdir()) == []


@pytest.mark.parametrize("most_bytes", [100, 4_000, 100_000])
def test_a_failed_write_gives_one_line_and_leaves_nothing(most_bytes, datasets):
    assert run(*RECORD, "whole-v0").status == 0  # and whatever is compiled is stored before the limit holds
    with files_limited_to(most_bytes):
        (line,) = refusal(*RECORD, "sprint/a-v0").splitlines()
    assert "File too large" in line
    assert str(datasets / "sprint/a-v0") in line
    assert [path.name for path in datasets.iterdir()] == ["whole-v0"]

"""Resuming either goes on from the checkpoint, or refuses and leaves the folder as it was."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import harbor_gym as hg
from harbor_gym.specs.files import bundled
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.session import Session
from tests.commands import QUICK_PPO, ROOT, SPRINT, as_flags, refusal, run

TRAIN = ("train", *SPRINT, *as_flags(QUICK_PPO))
RESUME = ("train", *SPRINT, "--out", "run", "--resume")
RUNABOUT = bundled("configs", "boats", "runabout.toml")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(trained):
    return RunFolder(shutil.copytree(trained, Path("run")))


def harmless_refusal(*words):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != ".lock"}

    before, message = contents(), refusal(*words)
    assert contents() == before
    return message


def test_a_shipped_agent_has_no_checkpoint_to_resume():
    shutil.copytree(bundled("agents", "docking-v0"), "agent")
    assert "has no checkpoint.pt" in harmless_refusal("train", "docking-v0", "--out", "agent", "--resume")


@pytest.mark.parametrize("length", [0, 999, -30])
@pytest.mark.parametrize("more", [(), ("--steps", 5000)])
def test_a_truncated_checkpoint_is_refused(folder, length, more):
    folder.checkpoint_file.write_bytes(folder.checkpoint_file.read_bytes()[:length])
    message = harmless_refusal(*RESUME, *more)
    assert "checkpoint.pt: damaged" in message
    assert "intact" not in message


def test_one_wrong_bit_in_a_checkpoints_weights_is_noticed(folder):
    with zipfile.ZipFile(folder.checkpoint_file) as archive:
        weights = archive.read(next(name for name in archive.namelist() if name.endswith("data/1")))
    content = bytearray(folder.checkpoint_file.read_bytes())
    content[content.index(weights)] ^= 1
    folder.checkpoint_file.write_bytes(content)
    assert "checksum" in harmless_refusal(*RESUME, "--steps", 5000)


def test_another_runs_checkpoint_is_refused(folder):
    shutil.copy(ROOT / "tests" / "data" / "format_1" / "run" / "checkpoint.pt", folder.path)
    assert "made for another network" in harmless_refusal(*RESUME, "--steps", 5000)


def test_a_run_cannot_be_made_shorter_than_it_is(folder):
    assert "already trained for 4,096 steps" in harmless_refusal(*RESUME, "--steps", 100)


def test_a_read_only_policy_is_not_replaced(folder):
    folder.policy_file.chmod(0o444)
    assert "read-only run/policy.npz" in harmless_refusal(*RESUME, "--steps", 5000)


@pytest.mark.parametrize("key", ["steps", "score", "cpu_s", "status"])
def test_a_record_that_lacks_a_key_is_named_and_can_be_written_anew(folder, key):
    record = dict(folder.read_record())
    folder.record_file.write_text(json.dumps({name: value for name, value in record.items() if name != key}))
    assert f"run.json: {key}" in harmless_refusal(*RESUME)
    folder.record_file.unlink()
    assert run(*RESUME, "--json").json["score"] == record["score"]


def test_a_run_made_longer_keeps_its_score_until_it_has_another(folder, monkeypatch):
    def interrupt(_session):
        raise KeyboardInterrupt

    score = folder.read_record()["score"]
    with monkeypatch.context() as patch:
        patch.setattr(Session, "run", interrupt)
        for _ in range(2):
            assert "at step 4,096" in run(*RESUME, "--steps", 4352).err
    assert folder.read_record()["earlier"] == {"steps": 4096, "score": score}
    assert run(*RESUME, "--json").json["steps"] == 4352


def test_a_lost_policy_is_replaced_at_the_start_and_a_damaged_one_is_named(folder):
    folder.policy_file.write_text("cut short")
    assert "Move it away" in harmless_refusal(*RESUME, "--steps", 5000)
    folder.policy_file.unlink()
    result = run(*RESUME, "--json")
    assert "policy.npz is missing" in result.err
    assert (result.json["score"]["success_rate"], hg.load_policy("run").header.steps) == (1, 4096)


def test_a_run_goes_on_with_its_own_copies_wherever_it_is_moved():
    boat, harbor = shutil.copy(RUNABOUT, Path("own.toml")), shutil.copy(ROOT / "examples/own_harbor.toml", "quay.toml")
    files = ("--set", "boat=own.toml", "--set", "train_env.harbor=quay.toml")
    assert run(*TRAIN, *files, "--steps", 256, "--out", "first").status == 0
    shutil.move("first", "run")
    Path(harbor).unlink()
    assert "note" not in run(*RESUME, "--steps", 512).err
    boat.write_text("no boat at all")
    for steps, flags in ((768, ()), (1024, files)):
        result = run(*RESUME, *flags, "--steps", steps, "--json")
        assert result.json["steps"] == steps
        assert "own.toml has been edited" in result.err
    assert Path("run/inputs/boat.toml").read_bytes() == RUNABOUT.read_bytes()
    other = shutil.copy(bundled("configs", "boats", "cruiser.toml"), "other.toml")
    assert "another env.boat" in harmless_refusal(*RESUME, "--set", f"boat={other}")
    assert run("train", *SPRINT, "--config", "run/config.toml", "--steps", 256, "--out", "again").status == 0


def test_a_run_of_format_1_takes_copies_and_can_be_told_where_its_boat_went(tmp_path):
    config = shutil.copytree(ROOT / "tests" / "data" / "format_1" / "run", Path("run")) / "config.toml"
    config.write_text(config.read_text().replace("[env]", f"[env]\nboat = '{tmp_path / 'gone.toml'}'"))
    assert "--set env.boat=FILE" in harmless_refusal(*RESUME, "--steps", 1280)
    boat = shutil.copy(RUNABOUT, Path("own.toml"))
    assert run(*RESUME, "--steps", 1280, "--set", "env.boat=own.toml").status == 0
    boat.unlink()
    assert run(*RESUME, "--steps", 1536, "--json").json["steps"] == 1536

import json
import multiprocessing
import os
import pickle
import shutil
import socket
import time

import pytest

from harbor_gym.errors import InputError
from harbor_gym.specs.files import bundled
from harbor_gym.training import sweep
from harbor_gym.training.config import resolve_config
from harbor_gym.training.curves import logs_by_setting
from harbor_gym.training.runs import RunFolder
from tests.commands import QUICK_PPO, SPRINT, as_flags, refusal, run

SWEEP = ("sweep", *SPRINT, "--steps", 4096, *as_flags(QUICK_PPO))


def test_a_sweep_skips_what_is_finished_and_survives_failures(trained, tmp_path):
    finished = shutil.copytree(trained, tmp_path / "clip_range=0.2,seed=0")
    written = (finished / "run.json").stat().st_mtime_ns
    result = run(*SWEEP, "--seeds", "0,1", "--vary", "clip_range=0.2,-1", "--out", tmp_path, "--jobs", 1, "--json")
    runs = json.loads(result.out)["runs"]
    assert result.status == 1
    assert [entry["status"] for entry in runs] == ["finished", "finished", "failed", "failed"]
    assert "clip_range" in runs[2]["error"]
    assert (finished / "run.json").stat().st_mtime_ns == written
    table = run(*SWEEP, "--seeds", "0,1", "--vary", "clip_range=0.2", "--out", tmp_path)
    assert table.status == 0
    assert "0 to train, 2 finished before" in table.err
    assert [line.split()[1] for line in table.out.splitlines()[2:]] == ["seed=0", "seed=1", "mean"]
    assert (
        "with another steps"
        in run(*SWEEP, "--vary", "clip_range=0.2", "--out", tmp_path, "--seeds", 0, "--steps", 9).err
    )


def test_a_process_that_dies_takes_no_other_with_it(tmp_path, monkeypatch):
    (tmp_path / "dying.py").write_text("import os; os._exit(9)")
    monkeypatch.chdir(tmp_path)
    config = resolve_config("docking-v0", {})
    jobs = [sweep.Job(config, RunFolder(tmp_path / name), [name]) for name in ("dying", "absent")]
    dying, absent = (problem for _, problem in sweep.run_locally(jobs, 1))
    assert dying == "its process ended with status 9"
    assert absent.startswith("cannot import 'absent'")


def test_a_run_travels_without_a_shared_disk(tmp_path):
    boat = shutil.copy(bundled("configs", "boats", "runabout.toml"), tmp_path / "own.toml")
    job = sweep.Job(
        resolve_config("sprint", QUICK_PPO | {"steps": 256, "boat": str(boat)}), RunFolder(tmp_path / "run")
    )
    inputs = sweep.pack_inputs(job.config)
    boat.unlink()
    files = sweep.train_elsewhere(job, {}, inputs)
    assert not job.folder.path.exists()
    sweep.bring_back(job, files)
    assert not job.needs_training()
    assert job.folder.checkpoint_file.exists()
    assert job.folder.read_origins() == {"env.boat": boat}
    assert b"pathlib" not in pickle.dumps(job)


def test_an_address_where_nothing_answers_is_refused_before_ray_is_asked(tmp_path, monkeypatch):
    def refuse(address, timeout):
        tried.append((address, timeout))
        raise ConnectionRefusedError("refused")

    tried = []
    monkeypatch.setattr(socket, "create_connection", refuse)
    for address in ("127.0.0.1:6379", "ray://127.0.0.1"):
        assert f"Ray cluster at '{address}': refused" in refusal(*SWEEP, "--out", tmp_path, "--ray", address)
    assert tried == [(("127.0.0.1", 6379), 5), (("127.0.0.1", 10001), 5)]
    assert "expected HOST:PORT" in refusal(*SWEEP, "--out", tmp_path, "--ray", "127.0.0.1")


def test_jobs_default_to_the_cores_that_may_be_used(tmp_path, monkeypatch):
    def fail_all(jobs, at_once):
        return [(job, f"{at_once} at once") for job in jobs]

    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: {3, 5, 8}, raising=False)
    monkeypatch.setattr(sweep, "run_locally", fail_all)
    assert "3 at once" in run(*SWEEP, "--out", tmp_path).err


def test_a_sweep_that_is_stopped_lets_its_runs_save_without_a_signal(tmp_path, monkeypatch):
    def interrupt_once_training(_receivers):
        while not folder.record_file.exists():
            assert multiprocessing.active_children()
            time.sleep(0.05)
        raise KeyboardInterrupt

    folder = RunFolder(tmp_path)
    config = resolve_config("sprint", QUICK_PPO | {"steps": 10**9, "validate_every_steps": 10**9})
    monkeypatch.setattr(sweep, "wait", interrupt_once_training)
    monkeypatch.delattr(multiprocessing.process.BaseProcess, "terminate")
    with pytest.raises(KeyboardInterrupt):
        list(sweep.run_locally([sweep.Job(config, folder, ["tests.sprint"])], 1))
    assert folder.read_record()["steps"] > 0


def test_a_sweep_starts_over_only_a_run_that_has_trained_nothing(trained, tmp_path):
    shutil.copy(trained / "config.toml", tmp_path)
    job = sweep.Job(RunFolder(trained).read_config(), RunFolder(tmp_path))
    job.run()
    job.folder.checkpoint_file.unlink()
    with pytest.raises(InputError, match="has no checkpoint"):
        job.run()
    assert job.folder.policy_file.read_bytes() == (trained / "policy.npz").read_bytes()


def test_runs_with_a_boat_file_are_grouped_by_its_content(tmp_path):
    boat = shutil.copy(bundled("configs", "boats", "runabout.toml"), tmp_path / "own.toml")
    configs = [resolve_config("sprint", QUICK_PPO | {"steps": 256, "boat": str(boat), "seed": n}) for n in range(3)]
    jobs = [sweep.Job(config, RunFolder(tmp_path / str(config.seed))) for config in configs]
    jobs[0].run(), jobs[1].run()
    assert not jobs[0].needs_training()
    boat.write_text(boat.read_text() + "# edited")
    with pytest.raises(InputError, match="has been edited"):
        jobs[0].needs_training()
    jobs[2].run()
    groups = {label: len(logs) for label, logs in logs_by_setting([tmp_path]).items()}
    assert groups == {"sprint ppo, env.boat=own.toml": 2, "sprint ppo, env.boat=own.toml (2)": 1}


def test_an_absurd_sweep_is_refused():
    assert "1,000 runs" in refusal(*SWEEP, "--seeds", ",".join(map(str, range(600))), "--vary", "gamma=0.1,0.2")
    assert "--seeds" in refusal(*SWEEP, "--vary", "seed=1,2")


def test_learning_curves_group_runs_by_everything_but_seed(trained, tmp_path):
    changes = {"a": ("", ""), "b": ("seed = 0", "seed = 1"), "c": ("[env]", "[env]\nboat = '$\\own{$'")}
    for name, change in changes.items():
        config = shutil.copytree(trained, tmp_path / name) / "config.toml"
        config.write_text(config.read_text().replace(*change))
    groups = {label: len(logs) for label, logs in logs_by_setting([tmp_path]).items()}
    assert groups == {"sprint ppo": 2, "sprint ppo, env.boat=$\\own{$": 1}
    assert run("plot", *(tmp_path / name for name in changes), "--out", tmp_path / "curves.svg").status == 0
    assert "sprint ppo (2 runs)" in (tmp_path / "curves.svg").read_text()
    assert "not a run folder" in refusal("plot", tmp_path / "absent", "--out", tmp_path / "none.png")

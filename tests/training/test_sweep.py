import json
import shutil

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
    assert [line.split()[1] for line in table.out.splitlines()[2:]] == ["seed=0", "seed=1"]
    assert (
        "with another steps"
        in run(*SWEEP, "--vary", "clip_range=0.2", "--out", tmp_path, "--seeds", 0, "--steps", 9).err
    )


def test_a_process_that_dies_takes_no_other_with_it(tmp_path, monkeypatch):
    (tmp_path / "dying.py").write_text("import os; os._exit(9)")
    monkeypatch.chdir(tmp_path)
    config = resolve_config("docking", {})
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

import errno
import os
import shutil
import signal
import time
from pathlib import Path

import filelock
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.nn import LayerNorm, Linear, ReLU, Tanh

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import FIRST_RESERVED_SEED
from harbor_gym.training.config import MAX_SEED, MAX_TRAINING_ENVS, resolve_config
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.session import QuickTanh, Session
from harbor_gym.training.sitting import FIRST_VALIDATION_SEED, as_network, first_training_seed
from harbor_gym.training.train import train
from tests import sprint
from tests.commands import QUICK, QUICK_PPO, SPRINT, as_flags, refusal, run, start_python

QUICK_SAC = QUICK | {"algo": "sac", "learning_starts": 64, "batch_size": 64, "net_arch": [16], "buffer_size": 4096}
both_algorithms = pytest.mark.parametrize("settings", [QUICK_PPO, QUICK_SAC], ids=["ppo", "sac"])
CRASH_OR_SUCCESS = hg.Outcome.CRASH, hg.Outcome.SUCCESS
TRAIN = ("train", *SPRINT, *as_flags(QUICK_PPO))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def session_for(config, folder):
    return Session(config, folder, Batch(sprint.Sprint, 16), Batch(sprint.Sprint, 8), lambda row: None)


def test_ppo_learns_and_the_folder_says_how(trained):
    folder = RunFolder(trained)
    record, log = folder.read_record(), folder.read_progress()
    assert record["score"]["success_rate"] == 1
    assert log[-1]["mean_return"] > log[0]["mean_return"] + 1
    assert (record["steps"], record["seed"], record["versions"]["torch"]) == (4096, 0, torch.__version__)
    assert folder.read_config().ppo.net_arch == (16,)
    events = EventAccumulator(str(folder.tensorboard_folder)).Reload()
    assert [event.step for event in events.Scalars("run/steps")] == [row["steps"] for row in log]
    assert events.Scalars("train/value_loss")


def test_the_saved_policy_is_the_best_in_validation(trained):
    validations = [row for row in RunFolder(trained).read_progress() if row["validation_success_rate"] >= 0]
    best = max(
        validations, key=lambda row: (row["validation_success_rate"], row["validation_mean_return"], row["steps"])
    )
    assert [row["steps"] for row in validations] == [2048, 4096]
    assert hg.load_policy(trained).header.steps == best["steps"]


def test_a_new_process_without_torch_gets_the_same_score(trained):
    code = "import sys; sys.modules['torch'] = None; from harbor_gym.cli.app import main; main()"
    out, err = start_python(
        "-c", code, "evaluate", *SPRINT, "--policy", trained, "--episodes", 32, "--json"
    ).communicate()
    assert f'"mean_return": {RunFolder(trained).read_record()["score"]["mean_return"]!r}' in out, err


def test_the_seed_decides_the_policy(trained, tmp_path):
    for seed in (0, 1):
        run(*TRAIN, "--steps", 4096, "--seed", seed, "--out", tmp_path / str(seed))
    policies = [(folder / "policy.npz").read_bytes() for folder in (trained, tmp_path / "0", tmp_path / "1")]
    assert policies[0] == policies[1] != policies[2]


def test_seeds_of_runs_sittings_validation_and_evaluation_never_meet():
    firsts = [first_training_seed(seed, sitting) for seed in (0, 1, MAX_SEED) for sitting in (0, 1, 2)]
    assert firsts[0] >= FIRST_RESERVED_SEED
    bounds = [*firsts, FIRST_VALIDATION_SEED]
    assert all(later - earlier >= MAX_TRAINING_ENVS for earlier, later in zip(firsts, bounds[1:], strict=True))


@both_algorithms
def test_the_numpy_network_acts_as_the_learner_does(settings, tmp_path):
    session = session_for(resolve_config("sprint", settings), RunFolder(tmp_path))
    model = session.model.learn(256)
    raw = np.random.default_rng(0).uniform(-10, 10, (50, 3)).astype(np.float32)
    expected, _ = model.predict(model.get_vec_normalize_env().normalize_obs(raw), deterministic=True)
    np.testing.assert_allclose(session.network()(raw), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("modules", "lost"),
    [
        ([Linear(3, 4), Tanh(), LayerNorm(4), Tanh(), Linear(4, 2)], "layer 2 .* LayerNorm"),
        ([Linear(3, 4), ReLU(), Linear(4, 2)], "layer 1 .* ReLU"),
        ([Linear(3, 4), Linear(4, 2)], "layer 1 .* Linear"),
        ([Linear(3, 2), Tanh()], "layer 1 .* Tanh"),
        ([Linear(3, 2, bias=False)], "bias=False"),
    ],
)
def test_a_layer_that_a_policy_file_cannot_keep_is_refused(modules, lost):
    with pytest.raises(InputError, match=lost):
        as_network(
            resolve_config("sprint", {"activation": "tanh"}), Batch(sprint.Sprint, 1), 0, modules, *np.ones((2, 3)), 10
        )


def test_crashes_are_logged_and_printed_beside_success(tmp_path, monkeypatch):
    monkeypatch.setattr(sprint.Sprint, "outcomes", lambda task: np.where(task.goal[:, 0] > 3.5, *CRASH_OR_SUCCESS))
    result = run(*TRAIN, "--steps", 256, "--out", tmp_path)
    (row,), score = RunFolder(tmp_path).read_progress(), RunFolder(tmp_path).read_record()["score"]
    assert row["crash_rate"] == pytest.approx(1 - row["success_rate"], abs=1e-3) == pytest.approx(0.75, abs=0.1)
    assert row["validation_crash_rate"] == 1 - row["validation_success_rate"]
    assert f"crashes {100 * row['validation_crash_rate']:.1f} % (" in result.err
    assert f"{100 * score['outcomes']['crash'] / 32:.1f} % (" in result.out.splitlines()[5]


def test_quick_tanh_is_tanh():
    values = torch.linspace(-30, 30, 201, dtype=torch.float64, requires_grad=True)
    torch.testing.assert_close(QuickTanh()(values), values.tanh())
    assert torch.autograd.gradcheck(QuickTanh(), values[90:110])


def test_train_env_reaches_training_only(tmp_path):
    config = resolve_config("sprint", QUICK_PPO | {"steps": 256, "train_env": {"head_start_m": 100}})
    rows = []
    record = train(config, RunFolder(tmp_path), report=rows.append)
    assert (rows[0]["episodes"], rows[0]["success_rate"]) == (256, 1)
    assert rows[0]["validation_mean_return"] < 4 > record["score"]["mean_return"]


@both_algorithms
def test_resuming_restores_weights_optimiser_normaliser_and_steps(settings, tmp_path):
    config, folder = resolve_config("sprint", settings | {"steps": 512}), RunFolder(tmp_path)
    folder.write_config(config)
    first = session_for(config, folder)
    first.run()
    before, after = (session._learner_state() for session in (first, session_for(config, folder)))
    assert after["steps"] == 512
    for name, parameters in before["parameters"].items():
        saved, restored = (found.get("state", found) for found in (parameters, after["parameters"][name]))
        assert saved
        torch.testing.assert_close(restored, saved, rtol=0, atol=0)
    np.testing.assert_equal(*([vars(statistics) for statistics in state["normaliser"]] for state in (before, after)))
    if config.algo == "sac":
        assert after["log_ent_coef"] == before["log_ent_coef"]
        assert after["replay_buffer"].size() == 512 // 16
    assert train(config.model_copy(update={"steps": 768}), folder, resume=True)["steps"] == 768


def test_ctrl_c_saves_and_says_how_to_go_on(tmp_path, monkeypatch):
    def interrupt(task):
        if task.sim.num_boats == 16 and task.sim.time_s[0] == 1 and not (tmp_path / "sent").exists():
            (tmp_path / "sent").touch()
            signal.raise_signal(signal.SIGINT)
        return 0.0

    monkeypatch.setattr(sprint, "interrupt", interrupt, raising=False)
    monkeypatch.chdir(tmp_path)
    stopped = run(*TRAIN, "--steps", 1024, "--out", "my run", "--set", "reward_fn=tests.sprint:interrupt")
    assert stopped.status == 130
    assert "at step 256" in stopped.err
    assert "harbor-gym train sprint --out 'my run' --resume --import tests.sprint" in stopped.err
    assert run("train", *SPRINT, "--out", "my run", "--resume", "--json").json["steps"] == 1024


def test_a_killed_run_goes_on_from_its_last_checkpoint(tmp_path):
    folder = RunFolder(tmp_path)
    process = start_python("-m", "harbor_gym", *TRAIN, "--steps", 10**8, "--out", tmp_path)
    try:
        while folder.read_record().get("steps", 0) == 0:
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)
        assert "another process is training" in refusal("train", *SPRINT, "--out", tmp_path, "--resume")
    finally:
        process.kill()
        process.communicate()
    (tmp_path / ".partial-x").mkdir()
    (tmp_path / ".partial-x" / "checkpoint.pt").write_text("cut short")
    saved = torch.load(folder.checkpoint_file, weights_only=False)
    steps, rows = saved["learner"]["steps"], len(saved["history"]["rows"])
    assert run("train", *SPRINT, "--out", tmp_path, "--resume", "--steps", steps + 256).status == 0
    assert [row["steps"] for row in folder.read_progress()[rows - 1 :]] == [steps, steps + 256]
    assert not list(tmp_path.glob(".partial-*"))


def test_a_run_stopped_before_its_first_checkpoint_leaves_its_folder_free(tmp_path, monkeypatch):
    def interrupt(*_arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Session, "run", interrupt)
        assert run(*TRAIN, "--out", tmp_path) == (130, "", "Stopped.\n")
    assert run(*TRAIN, "--out", tmp_path, "--steps", 256).status == 0


@pytest.mark.parametrize("steps", [1024, 769])
def test_the_rate_falls_from_the_whole_and_the_last_update_still_learns(tmp_path, monkeypatch, steps):
    rates, update = [], PPO.train

    def note_rate(model):
        update(model)
        rates.append(model.policy.optimizer.param_groups[0]["lr"])

    monkeypatch.setattr(PPO, "train", note_rate)
    settings = QUICK_PPO | {"steps": steps, "warm_up_rollouts": 0, "falling_share": 1}
    session_for(resolve_config("sprint", settings), RunFolder(tmp_path)).run()
    assert rates == pytest.approx([0.01, 0.0075, 0.005, 0.0025])


def test_a_resumed_replay_buffer_does_not_join_episodes(tmp_path):
    config = resolve_config("sprint", QUICK_SAC | {"steps": 320, "n_steps": 3})
    session_for(config, RunFolder(tmp_path)).run()
    resumed = session_for(config.model_copy(update={"steps": 400}), RunFolder(tmp_path))
    resumed.run()
    buffer = resumed.model.replay_buffer
    jumps = (buffer.next_observations[19] != buffer.observations[20]).any(axis=1)
    assert jumps.all()
    samples = buffer._get_samples(np.full(200, 19))
    assert samples.discounts.numpy() == pytest.approx(config.sac.gamma)  # one step, and not three
    assert samples.dones.mean() < 0.5  # and the value beyond it still counts


def test_a_log_held_open_by_a_spreadsheet_does_not_stop_training(tmp_path, monkeypatch):
    def replace(source, target):
        if target.name == "progress.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return os.replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        held = run(*TRAIN, "--out", tmp_path, "--steps", 512)
    assert (held.status, held.err.count("progress.csv is in use")) == (0, 1)
    assert RunFolder(tmp_path).read_progress()[-1]["steps"] == 512
    run(*TRAIN, "--out", tmp_path, "--steps", 768, "--resume")
    assert [path.name for path in tmp_path.glob("*.csv")] == ["progress.csv"]
    assert [row["steps"] for row in RunFolder(tmp_path).read_progress()] == [256, 512, 768]


def test_runs_started_together_get_a_folder_each_and_versions_of_a_task_are_kept_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert refusal(*TRAIN, "--set", "wind_sped_m_s=1")
    assert list(tmp_path.iterdir()) == []
    configs = [resolve_config("docking-v0", {})] * 3 + [
        resolve_config("docking-v0", {}).model_copy(update={"task": "docking-v1"})
    ]
    folders = [RunFolder.unused(config) for config in configs]
    assert [f.path.name for f in folders] == [
        "docking-v0-ppo-1",
        "docking-v0-ppo-2",
        "docking-v0-ppo-3",
        "docking-v1-ppo-1",
    ]
    for age, (folder, config) in enumerate(zip(folders, configs, strict=True)):
        folder.write_config(config)
        os.utime(folder.config_file, (age, age))
    assert [RunFolder.latest(task).path for task in ("docking-v0", "docking-v1")] == [f.path for f in folders[2:]]


def test_a_full_disk_leaves_the_last_checkpoint(trained, tmp_path, monkeypatch):
    def full_for_large_files(descriptor):
        if os.fstat(descriptor).st_size > 2000:
            raise OSError(errno.ENOSPC, "No space left on device")

    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    resume = ("train", *SPRINT, "--out", tmp_path, "--resume", "--steps", 4352)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_for_large_files)
        assert "No space left on device" in refusal(*resume)
    assert (tmp_path / "checkpoint.pt").read_bytes() == (trained / "checkpoint.pt").read_bytes()
    assert run(*resume, "--json").json["steps"] == 4352


def test_a_folder_in_use_is_never_written_to(trained, tmp_path):
    before = contents(trained)
    assert "already holds a run" in refusal(*TRAIN, "--out", trained)
    assert "another seed" in refusal("train", *SPRINT, "--out", trained, "--resume", "--seed", 1)
    assert "another task" in refusal("train", "docking-v0", "--out", trained, "--resume")
    assert run(*TRAIN, "--out", trained, "--resume").status == 0
    assert contents(trained) == before
    with filelock.FileLock(tmp_path / ".lock"):
        assert "another process" in refusal(*TRAIN, "--out", tmp_path)
    (tmp_path / "thesis.tex").touch()
    assert "not an empty folder" in refusal(*TRAIN, "--out", tmp_path)
    assert "not a run folder" in refusal(*TRAIN, "--out", tmp_path, "--resume")


def test_runs_get_new_folders_and_resume_takes_the_latest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no run of sprint" in refusal("train", *SPRINT, "--resume")
    names = [run(*TRAIN, "--steps", 256, "--json").json["run"] for _ in range(2)]
    assert names == ["runs/sprint-ppo-1", "runs/sprint-ppo-2"]
    assert run("train", *SPRINT, "--resume", "--steps", 512, "--json").json["run"] == names[1]


@pytest.mark.parametrize("setting", ["wind_sped_m_s=1", "train_env.boat=trawler", "steps=0", "train_env.num_envs=2"])
def test_a_mistake_leaves_no_folder(tmp_path, setting):
    assert refusal(*TRAIN, "--out", tmp_path / "run", "--set", setting).startswith("error: ")
    assert not (tmp_path / "run").exists()


def test_late_weights_come_in_over_the_first_half_of_a_run(tmp_path, monkeypatch):
    paid, step = [], Batch.advance

    def noting(batch, *arguments, **keywords):
        result = step(batch, *arguments, **keywords)
        if batch.reward_weights["success"] == 7:  # training's batch, and not validation's
            paid.append(result.weighted[batch.term_names.index("time"), 0])
        return result

    monkeypatch.setattr(Batch, "advance", noting)
    weights = as_flags({"train_env.reward_weights.success": 7, "train_env.reward_weights.time": -1})
    assert run(*TRAIN, *weights, "--set", "late_reward_weights.time=-3", "--steps", 1024, "--out", tmp_path).status == 0
    assert paid[::16] == pytest.approx([-1, -2, -3, -3])
    assert "did you mean 'time'" in refusal(*TRAIN, "--set", "late_reward_weights.tim=0", "--out", tmp_path / "b")

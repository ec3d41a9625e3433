import numpy as np
import pytest
import torch

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.tasks.docking import Docking
from harbor_gym.training.config import resolve_config
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.tensor_session import TensorSession
from tests.commands import SPRINT, as_flags, refusal, run

ROLLOUT = 256 * 16
EASY = {"easy_starts": 1.0, "num_envs": 256, "n_steps": 16, "batch_size": 1024, "n_epochs": 4, "learning_rate": 5e-3}
EASY |= {"gamma": 0.97, "net_arch": [32, 32], "validation_episodes": 64, "score_episodes": 200}


def session_for(folder, device, **settings):
    config = resolve_config("docking-v0", EASY | {"device": device, "steps": 2 * ROLLOUT} | settings)
    return TensorSession(config, RunFolder(folder), Batch(Docking, 256), Batch(Docking, 8), lambda row: None)


def test_it_learns_to_dock_over_two_sittings_and_leaves_an_ordinary_run(device, tmp_path):
    train = ("train", "docking-v0", "--out", tmp_path, "--json")
    before = run(*train, "--device", device, "--steps", ROLLOUT, *as_flags(EASY)).json
    after = run(*train, "--resume", "--steps", 60 * ROLLOUT).json
    assert before["score"]["success_rate"] < 0.3
    assert after["score"]["success_rate"] > 0.7
    assert "rsl-rl-lib" in after["versions"]
    log = RunFolder(tmp_path).read_progress()
    assert [row["steps"] for row in log] == list(range(ROLLOUT, 61 * ROLLOUT, ROLLOUT))
    assert log[-1]["success_rate"] > 0.6
    assert hg.load_policy(tmp_path).header.steps == 60 * ROLLOUT
    assert "another device" in refusal(*train, "--resume", "--device", "cpu")


def test_the_policy_file_acts_as_the_learner_does_and_a_checkpoint_restores_it(device, tmp_path):
    first = session_for(tmp_path, device)
    first.run()
    second = session_for(tmp_path, device)
    saved, restored = (session._learner_state() for session in (first, second))
    for state in (saved, restored):
        del state["parameters"]["optimizer_state_dict"]["param_groups"]
    torch.testing.assert_close(restored, saved, rtol=0, atol=0)
    policy = hg.load_policy(tmp_path)
    raw = np.random.default_rng(0).normal(policy.mean, 3 * policy.std, (50, len(policy.mean))).astype(np.float32)
    expected = second.ppo.actor(second._grouped(torch.tensor(raw, device=second._device))).clamp(-1, 1)
    np.testing.assert_allclose(policy(raw), expected.numpy(force=True), atol=1e-5)


def test_the_seed_decides_the_policy(tmp_path):
    policies = []
    for number, seed in enumerate((0, 0, 4)):
        (folder := tmp_path / str(number)).mkdir()
        session_for(folder, "cpu-tensors", seed=seed).run()
        policies.append(RunFolder(folder).policy_file.read_bytes())
    assert policies[0] == policies[1] != policies[2]


def test_collecting_experience_never_waits_for_the_device(without_data, tmp_path):
    session = session_for(tmp_path, without_data)
    session._batch.started[:] = session._batch._started = True
    observations = session._grouped(session._batch.observe())
    with torch.no_grad():
        assert session._step(observations)["policy"].is_meta


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("docking-v0", "--algo", "sac"), "takes no algo 'sac'"),
        (("docking-v0", "--set", "target_kl=0.1"), "takes no target_kl"),
        (SPRINT, "Sprint has its own start"),
        (("docking-v0",), "needs an NVIDIA GPU"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_folder(words, cause, tmp_path, monkeypatch):
    pytest.importorskip("numba_cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert cause in refusal("train", *words, "--device", "cuda", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()

"""No command writes over what it reads, a trained policy or a read-only file."""

import shutil
import zipfile
from pathlib import Path

import pytest

from harbor_gym.specs.files import bundled
from tests.commands import ROOT, SPRINT, refusal, run

EVALUATE = ("evaluate", *SPRINT, "--episodes", 1)
ENVELOPE = ("envelope", *SPRINT, "--episodes", 1, "--levels", 1, "--directions", 1)
WATCH = ("watch", *SPRINT)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "tests" / "data" / "format_1" / "run", "run")
    for suffix in ("toml", "png", "gif", "csv"):
        shutil.copy(bundled("configs", "boats", "runabout.toml"), f"boat.{suffix}")
    shutil.copy(bundled("configs", "harbors", "marina.toml"), "harbor.png")
    for suffix in ("npz", "onnx", "png", "gif"):
        shutil.copy("run/policy.npz", f"best.{suffix}")
    for suffix in ("csv", "png", "gif", "onnx"):
        Path(f"kept.{suffix}").write_text("kept")
        Path(f"kept.{suffix}").chmod(0o444)
    with zipfile.ZipFile("model.zip", "w") as archive:
        archive.writestr("policy.pth", "weights")
    Path("link.csv").symlink_to("boat.toml")
    Path("own.py").write_text("")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "words", "reason"),
    [
        (EVALUATE, "--set boat=boat.toml --csv boat.toml", "this command reads"),
        (EVALUATE, "--set boat=boat.csv --trajectories run/../boat.csv", "this command reads"),
        (EVALUATE, "--set boat=boat.toml --csv link.csv", "this command reads"),
        (EVALUATE, "--policy best.npz --csv best.npz", "this command reads"),
        (EVALUATE, "--policy run --csv run/policy.npz", "this command reads"),
        (EVALUATE, "--policy run --csv run/checkpoint.pt", "this command reads"),
        (EVALUATE, "--policy pilot --csv model.zip", "is not an earlier"),
        (EVALUATE, "--policy run --csv run/progress.csv", "this command reads"),
        (EVALUATE, "--policy own:policy --csv own.py", "settings or code"),
        (EVALUATE, "--policy pilot --csv kept.csv", "read-only"),
        (ENVELOPE, "--set boat=boat.toml --csv boat.toml", "this command reads"),
        (ENVELOPE, "--policy run --csv run/run.json", "this command reads"),
        (ENVELOPE, "--policy pilot --plot kept.png", "read-only"),
        (WATCH, "--set boat=boat.gif --video boat.gif", "this command reads"),
        (WATCH, "--policy best.gif --video best.gif", "this command reads"),
        (WATCH, "--policy pilot --video kept.gif", "read-only"),
        ((), "export best.onnx", "this command reads"),
        ((), "export run --out kept.onnx", "read-only"),
        ((), "plot run --out best.png", "is not an earlier"),
        ((), "plot run --out kept.png", "read-only"),
        ((), "trial speed --boat boat.png --plot boat.png", "this command reads"),
        ((), "trial speed --plot kept.png", "read-only"),
        ((), "boat show boat.png --plot boat.png", "this command reads"),
        ((), "boat new boat.toml", "already exists"),
        ((), "harbor show harbor.png --plot harbor.png", "this command reads"),
        ((), "harbor show marina --boat boat.png --plot boat.png", "this command reads"),
        ((), "harbor show marina --plot kept.png", "read-only"),
    ],
)
def test_nothing_is_lost(command, words, reason):
    before = everything()
    assert reason in refusal(*command, *words.split())
    assert everything() == before


def test_earlier_results_are_replaced_even_in_a_run_folder():
    for seed in (1, 2):
        assert run(*EVALUATE, "--policy", "run", "--seed", seed, "--csv", "run/episodes.csv").status == 0
        assert Path("run/episodes.csv").read_text().splitlines()[1].startswith(f"run,{seed},")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (EVALUATE, "--policy run --csv fees.csv"),
        (EVALUATE, "--policy run --trajectories fees.csv"),
        (ENVELOPE, "--policy run --csv fees.csv"),
        (ENVELOPE, "--policy run --plot fees.png"),
        (WATCH, "--policy run --speed 50 --video fees.gif"),
        ((), "export run --out fees.onnx"),
        ((), "plot run --out fees.png"),
    ],
)
def test_another_file_is_replaced_only_when_asked_and_an_earlier_output_always(command, words):
    words = (*command, *words.split())
    (file := Path(words[-1])).write_text("the only copy")
    assert "--overwrite" in refusal(*words)
    assert file.read_text() == "the only copy"
    assert (run(*words, "--overwrite").status, run(*words).status) == (0, 0)
    assert b"only copy" not in file.read_bytes()

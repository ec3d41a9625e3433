import shutil
import sys
import tomllib
from pathlib import Path

import gymnasium
import pytest
import tomli_w

from harbor_gym.cli.options import command_line, parse_settings
from harbor_gym.specs.files import bundled
from tests.commands import QUICK_PPO, ROOT, SPRINT, as_flags, refusal, run

EVALUATE = ("evaluate", *SPRINT, "--episodes", 1, "--policy", "pilot")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    return tmp_path / "home"


def test_a_tilde_is_the_home_folder_wherever_the_shell_left_it(home):
    assert run("boat", "new", "~/own.toml").status == 0
    assert run(*EVALUATE, "--csv=~/x.csv", "--set", "boat=~/own.toml").status == 0
    assert run("train", *SPRINT, *as_flags(QUICK_PPO), "--steps=256", "--out=~/r", "--set=boat=~/own.toml").status == 0
    assert {path.name for path in home.iterdir()} == {"own.toml", "x.csv", "r"}
    assert list(Path().iterdir()) == [Path("home")]


def test_a_name_that_starts_with_a_tilde_is_a_name():
    assert "'~boat.toml' is neither a file" in refusal(*EVALUATE, "--set", "boat=~boat.toml")
    assert "no run folder" in refusal("export", "~policy.npz")
    shutil.copy(bundled("configs", "boats", "runabout.toml"), "~boat.toml")
    assert run(*EVALUATE, "--set", "boat=~boat.toml").status == 0


def test_plot_expands_a_pattern_that_the_shell_did_not():
    for name in "ab":
        shutil.copytree(ROOT / "tests" / "data" / "format_1" / "run", f"runs/{name}")
    assert run("plot", "runs/*", "--out", "curves.svg").status == 0
    assert "sprint ppo (2 runs)" in Path("curves.svg").read_text()
    assert "absent* is not a run folder" in refusal("plot", "absent*")


def test_a_printed_command_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr("harbor_gym.cli.options.imported_modules", [])
    line = command_line("watch", "runs\\one", "C:\\my runs\\", assignments=["wind=[1,2]", 'berth="A&B"'])
    assert line == r'harbor-gym watch runs\one "C:\my runs\\" --set "wind=[1,2]" --set "berth=""A&B"""'


@pytest.mark.parametrize("name", ["12", "1.10", "3E1", "1_2"])
def test_a_name_that_looks_like_a_number_is_kept_as_typed(name):
    settings = parse_settings([f"berth={name}", f'train_env.berth="{name}"'])
    assert settings == {"berth": name, "train_env": {"berth": name}}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("format =\u00a01", r"no-break space (U+00A0)"),
        ("format\u00a0= 1", "no-break space"),
        ("format = 1\u200b", "zero width space"),
        ("name = \u201cfisher\u201d", "left double quotation mark"),
        ("trim = \u22121", "minus sign"),
        ("length_m = 6,4", "decimal point"),
        ('name = "C:\\boats\\own"', "single quotes"),
        ("length_m = 6.4 m", "in 'length_m = 6.4 m'"),
        pytest.param("name = " + "[" * 5000, "nested too deeply", id="nested"),
    ],
)
def test_a_file_that_is_not_toml_gets_its_cause(line, cause):
    Path("own.toml").write_text(f"# Båt\n{line}\n", encoding="utf-8", newline="\r\n")
    assert cause in refusal("boat", "show", "own.toml")


def test_a_berth_may_be_named_by_a_number():
    text = (ROOT / "examples" / "own_harbor.toml").read_text(encoding="utf-8")
    harbor = tomllib.loads(text)
    name, harbor["berth"][0]["name"] = harbor["berth"][0]["name"], 12
    for start in harbor["start"]:
        start["berths"] = [12 if berth == name else berth for berth in start.get("berths", [name])]
    Path("own.toml").write_text(tomli_w.dumps(harbor), encoding="utf-8")
    words = ("evaluate", "docking-v0", "--policy", "random", "--episodes", 1, "--set", "harbor=own.toml", "--json")
    assert run(*words, "--set", "berth=12").json["episodes"] == 1
    task = gymnasium.make("HarborDocking-v0", harbor="own.toml", berth=12).unwrapped.task
    assert task.berth_of(0).name == "12"

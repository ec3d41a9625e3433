"""The package as users get it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from harbor_gym.policies.loading import shipped_agents
from harbor_gym.registry import TASKS

ROOT = Path(__file__).parents[1]
WITHOUT_EXTRAS = """
import os, sys
for extra in ("torch", "stable_baselines3", "pygame", "matplotlib", "imageio", "pandas", "minari"):
    sys.modules[extra] = None
import harbor_gym
assert "numba" not in sys.modules and harbor_gym.__file__.startswith(os.getcwd())
from harbor_gym.cli.app import main
for words in [["evaluate", task, "--episodes", "2", "--json"] for task in sys.argv[1:]] + [["train", "docking"]]:
    try:
        main(words)
    except SystemExit as stop:
        print("exit", stop.code)
"""
DRAW = (
    "import numpy as np; from harbor_gym.jit import compiling; from harbor_gym.physics import fleet, state; "
    "out = np.zeros(1); "
    "compiling.loop_over_boats(fleet.draw_uniform)(0, 1, None, (np.zeros(1, state.STATE), out)); print(out[0])"
)


def python(*words, cwd, **environment):
    inherited = {key: value for key, value in os.environ.items() if key not in ("NUMBA_CACHE_DIR", "PYTHONPATH")}
    done = subprocess.run(
        [sys.executable, *map(str, words)], cwd=cwd, env=inherited | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def run_without_extras(tasks, **where):
    done = python("-c", WITHOUT_EXTRAS, *tasks, **where)
    assert done.stdout.count('"failed_seeds"') == len(tasks)
    exits = [line for line in done.stdout.splitlines() if line.startswith("exit")]
    assert exits == ["exit 0"] * len(tasks) + ["exit 2"]
    assert "harbor-gym[train]" in done.stderr
    return done


def test_every_agent_runs_without_extras():
    tasks = [name for name in TASKS if name in shipped_agents()]
    assert len(tasks) >= 4
    run_without_extras(tasks, cwd=ROOT)


def test_a_wheel_built_from_the_sdist_has_every_file_and_runs_without_a_writable_cache(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    for source, copy in (("harbor_gym", "."), ("agents", "_bundled/agents"), ("configs", "_bundled/configs")):
        files = [path.relative_to(ROOT / source) for path in (ROOT / source).rglob("*.*")]
        assert all((site / "harbor_gym" / copy / path).exists() for path in files if "__pycache__" not in path.parts)
    # A file where each cache folder would go keeps even root from writing there.
    for folder in {path.parent for path in site.rglob("*.py")}:
        (folder / "__pycache__").touch()
    done = run_without_extras(["docking-v1"], cwd=site, HOME=os.devnull, XDG_CACHE_HOME=os.devnull)
    assert "compiling" in done.stderr


def test_an_upgrade_in_place_never_runs_stale_compiled_code(tmp_path):
    shutil.copytree(ROOT / "harbor_gym", tmp_path / "harbor_gym", ignore=shutil.ignore_patterns("__pycache__"))
    first, cached = (python("-c", DRAW, cwd=tmp_path) for _ in range(2))
    assert ("compiling" in first.stderr, "compiling" in cached.stderr) == (True, False)
    callee = tmp_path / "harbor_gym" / "physics" / "streams.py"
    callee.write_text(callee.read_text().replace("return low + ", "return 7 + low + "))
    assert float(python("-c", DRAW, cwd=tmp_path).stdout) == 7 + float(cached.stdout)


def test_a_damaged_or_unwritable_cache_costs_only_a_compilation(tmp_path):
    def draw(prelude=""):
        return python("-c", prelude + DRAW, cwd=ROOT, NUMBA_CACHE_DIR=str(tmp_path))

    sound = draw().stdout
    for suffix, content in ((".nbi", b""), (".nbc", b"\x80\x05rubbish")):
        (damaged,) = tmp_path.rglob(f"*{suffix}")
        damaged.write_bytes(content)
        assert draw().stdout == sound
    assert "compiling" not in draw().stderr
    shutil.rmtree(damaged.parent)
    disk_full = "import os, errno\ndef full(*_): raise OSError(errno.ENOSPC, 'full')\nos.replace = full\n"
    assert draw(disk_full).stdout == sound

"""Install the lowest versions that pyproject.toml allows in a scratch environment, and run the main jobs there."""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = ("all", "minari", "onnx")
QUICK = "--steps 4096 --set num_envs=32 --set validation_episodes=8 --set score_episodes=8"
JOBS = (
    "--help",
    "train --help",
    "list",
    "evaluate docking-v0 --episodes 100 --csv episodes.csv",
    "evaluate seakeeping-v0 --episodes 2",
    f"train docking-v0 --out ppo {QUICK}",
    "train docking-v0 --out ppo --resume --steps 8192",
    f"train docking-v0 --algo sac --out sac {QUICK} --set learning_starts=3072 --set buffer_size=8192",
    "plot ppo sac",
    "export ppo",
    "record docking-v0 --episodes 10 --dataset docking/lowest-v0",
    "harbor show marina",
    "watch docking-v0 --video docking.mp4 --speed 50",
)


def requirements(extras: tuple[str, ...]) -> Iterator[Requirement]:
    """What the package needs with these extras, and with those that they name in turn."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = project["dependencies"] + [f"{project['name']}[{','.join(extras)}]"]
    while lines:
        requirement = Requirement(lines.pop(0))
        if requirement.name == project["name"]:
            lines += [line for extra in sorted(requirement.extras) for line in project["optional-dependencies"][extra]]
        else:
            yield requirement


def lowest_pins(extras: tuple[str, ...] = EXTRAS) -> dict[str, str]:
    pins = {}
    for requirement in requirements(extras):
        floors = [bound.version for bound in requirement.specifier if bound.operator in (">=", "==")]
        if not floors:
            raise SystemExit(f"pyproject.toml gives {requirement.name} no lowest version")
        pins[requirement.name] = floors[0]
    return pins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--venv", type=Path, help="make the environment here and keep it, or use it again")
    parser.add_argument("--torch", metavar="VERSION", help="instead of the lowest, a CUDA build of gigabytes on Linux")
    arguments = parser.parse_args()
    pins = lowest_pins() | ({"torch": arguments.torch} if arguments.torch else {})
    with tempfile.TemporaryDirectory() as scratch:
        venv = (arguments.venv or Path(scratch, "venv")).resolve()
        python = venv / ("Scripts" if os.name == "nt" else "bin") / "python"
        wanted = [f"{name}=={version}" for name, version in pins.items()]
        print(*wanted, flush=True)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", f"{ROOT}[{','.join(EXTRAS)}]", *wanted], check=True)
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        environment["MINARI_DATASETS_PATH"] = str(Path(scratch, "datasets"))
        failed = []
        for job in JOBS:
            print(f"\n$ harbor-gym {job}", flush=True)
            if subprocess.run([python, "-m", "harbor_gym", *job.split()], cwd=scratch, env=environment).returncode:
                failed.append(job)
    if failed:
        raise SystemExit("\n".join(["\nFailed with the lowest versions:", *failed]))
    print(f"\nAll {len(JOBS)} jobs ran with the lowest versions.")


if __name__ == "__main__":
    main()

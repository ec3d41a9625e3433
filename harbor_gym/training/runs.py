"""The run folder. Everything but the checkpoint is plain data, so reading a run executes nothing."""

import csv
import json
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import harbor_gym
from harbor_gym.errors import InputError
from harbor_gym.policies.loading import POLICY_FILE
from harbor_gym.storage import FORMAT, PARTIAL_SUFFIX, check_format, write_atomically, write_csv
from harbor_gym.training.config import TrainConfig, read_config

RUNS = Path("runs")
PROGRESS_COLUMNS = (
    "steps",
    "cpu_s",
    "episodes",
    "success_rate",
    "mean_return",
    "validation_success_rate",
    "validation_mean_return",
)
_LIBRARIES = ("gymnasium", "numba", "numpy", "stable-baselines3", "torch")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config_file = path / "config.toml"
        self.record_file = path / "run.json"
        self.progress_file = path / "progress.csv"
        self.policy_file = path / POLICY_FILE
        self.checkpoint_file = path / "checkpoint.pt"
        self.tensorboard_folder = path / "tensorboard"
        self.lock_file = path / ".lock"

    @classmethod
    def unused(cls, config: TrainConfig) -> "RunFolder":
        """The first free name under runs/."""
        stem = f"{config.task}-{config.algo}"
        return cls(next(path for number in count(1) if not (path := RUNS / f"{stem}-{number}").exists()))

    @classmethod
    def latest(cls, task: str) -> "RunFolder":
        configs = [path for algo in ("ppo", "sac") for path in RUNS.glob(f"{task}-{algo}-*/config.toml")]
        if not configs:
            raise InputError(f"there is no run of {task} under {RUNS}/ to resume; name its folder with --out")
        return cls(max(configs, key=lambda path: path.stat().st_mtime).parent)

    def refuse_if_used(self) -> None:
        if self.config_file.exists():
            raise InputError(f"{self.path} already holds a run; go on with it by --resume, or choose another --out")
        leftovers = (self.lock_file.name, self.config_file.name + PARTIAL_SUFFIX)
        if self.path.exists() and (self.path.is_file() or any(p.name not in leftovers for p in self.path.iterdir())):
            raise InputError(f"{self.path} exists and is not an empty folder; choose another --out")

    def read_config(self) -> TrainConfig:
        if not self.config_file.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no {self.config_file.name}")
        return read_config(self.config_file)

    def read_record(self) -> Mapping[str, Any]:
        """run.json, which is empty until training has begun."""
        if not self.record_file.is_file():
            return {}
        try:
            record = json.loads(self.record_file.read_bytes())
        except ValueError as error:
            raise InputError(f"{self.record_file}: {error}") from None
        return check_format(record, self.record_file)

    @property
    def is_finished(self) -> bool:
        return self.read_record().get("status") == "finished"

    def write_record(self, config: TrainConfig, **fields: Any) -> None:
        versions = {"harbor-gym": harbor_gym.__version__, "python": platform.python_version()}
        versions |= {library: version(library) for library in _LIBRARIES}
        record = {"format": FORMAT, "task": config.task, "algo": config.algo, "seed": config.seed, **fields}
        write_atomically(self.record_file, json.dumps(record | {"versions": versions}, indent=2) + "\n")

    def read_progress(self) -> list[dict[str, float]]:
        try:
            with self.progress_file.open(encoding="utf-8-sig", newline="") as file:
                return [{name: float(row[name] or "nan") for name in PROGRESS_COLUMNS} for row in csv.DictReader(file)]
        except (OSError, KeyError, ValueError, csv.Error) as error:
            raise InputError(f"{self.progress_file}: not a readable training log ({error})") from None

    def write_progress(self, rows: Sequence[Mapping[str, float]]) -> None:
        write_csv(self.progress_file, PROGRESS_COLUMNS, rows)

"""Sorting run folders into groups that differ only in seed."""

from collections.abc import Iterable
from pathlib import Path

from harbor_gym.errors import InputError
from harbor_gym.training.config import flatten
from harbor_gym.training.runs import RunFolder


def logs_by_setting(paths: Iterable[Path]) -> dict[str, list[list[dict[str, float]]]]:
    """Each run's log, under a label naming what sets it apart. A path may also be a folder of runs."""
    runs = [RunFolder(path) for given in paths for path in _run_paths(given)]
    settings = [flatten(run.read_config().as_table()) for run in runs]
    groups: dict[str, list[list[dict[str, float]]]] = {}
    for run, own in zip(runs, settings, strict=True):
        peers = [other for other in settings if (other["task"], other["algo"]) == (own["task"], own["algo"])]
        distinct = [key for key in own if key != "seed" and any(other.get(key) != own[key] for other in peers)]
        label = ", ".join([f"{own['task']} {own['algo']}", *(f"{key}={own[key]}" for key in distinct)])
        if not (log := run.read_progress()):
            raise InputError(f"{run.path} has logged nothing yet")
        groups.setdefault(label, []).append(log)
    return groups


def _run_paths(path: Path) -> list[Path]:
    return sorted(log.parent for log in path.glob(f"*/{RunFolder(path).progress_file.name}")) or [path]

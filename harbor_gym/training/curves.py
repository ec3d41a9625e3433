"""Sorting run folders into groups that differ only in seed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harbor_gym.errors import InputError
from harbor_gym.training.config import files_of, flatten
from harbor_gym.training.runs import RunFolder


def logs_by_setting(paths: Iterable[Path]) -> dict[str, list[list[dict[str, float]]]]:
    """Each run's log, under a label naming what sets it apart. A path may also be a folder of runs."""
    inside = {path: sorted(log.parent for log in path.glob("*/progress.csv")) for path in paths}
    runs = [RunFolder(run) for path, found in inside.items() for run in found or [path]]
    labels: dict[bytes, str] = {}
    settings = [_settings(run, labels) for run in runs]
    groups: dict[str, list[list[dict[str, float]]]] = {}
    for run, own in zip(runs, settings, strict=True):
        peers = [other for other in settings if (other["task"], other["algo"]) == (own["task"], own["algo"])]
        distinct = [key for key in own if key != "seed" and any(other.get(key) != own[key] for other in peers)]
        label = ", ".join([f"{own['task']} {own['algo']}", *(f"{key}={own[key]}" for key in distinct)])
        if not (log := run.read_progress()):
            raise InputError(f"{run.path} has logged nothing yet")
        groups.setdefault(label, []).append(log)
    return groups


def _settings(run: RunFolder, labels: dict[bytes, str]) -> dict[str, Any]:
    """Each run has its own copy of a boat or harbour, so these go by content, under the name of the original."""
    config, origins = run.read_config(), run.read_origins()
    settings = flatten(config.as_table())
    for key, path in files_of(config).items():
        if key in origins and path.is_file():
            name = origins[key].name
            label = f"{name} ({run.path.name})" if name in labels.values() else name
            settings[key] = labels.setdefault(path.read_bytes(), label)
    return settings

"""A sweep's runs on a Ray cluster. Files travel with each task and its result, so no disk need be shared."""

import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from harbor_gym.errors import InputError, require
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import TrainConfig, files_of, with_files
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.sweep import Job, describe_error

CONNECT_WITHIN_S = 5.0
_RAY_CLIENT_PORT = 10001
Files = dict[str, bytes]


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[tuple[Job, str]]:
    """Like `run_locally`."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        _knock(address)
        ray = require("ray", "ray")
        ray.init(address=address, log_to_driver=False, logging_level="ERROR")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot join a Ray cluster at {address!r}: {error}") from None
    try:
        remote = ray.remote(num_cpus=1, max_calls=1, max_retries=0)(train_elsewhere)
        running = {remote.remote(job, pack(job.folder), pack_inputs(job.config)): job for job in jobs}
        while running:
            (ready,), _ = ray.wait(list(running))
            job = running.pop(ready)
            try:
                files = ray.get(ready)
            except ray.exceptions.RayError as error:
                yield job, describe_error(getattr(error, "cause", None) or error)
            else:
                bring_back(job, files)
                yield job, ""
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself goes on trying for minutes, and in silence, where nothing listens."""
    if address in ("auto", "local"):
        return
    parts = urlsplit(address if "://" in address else f"//{address}")
    port = parts.port or (_RAY_CLIENT_PORT if parts.scheme == "ray" else None)
    if parts.scheme not in ("", "ray") or not parts.hostname or port is None:
        raise ValueError("expected HOST:PORT, ray://HOST:PORT or auto")
    socket.create_connection((parts.hostname, port), CONNECT_WITHIN_S).close()


def train_elsewhere(job: Job, earlier_files: Files, inputs: Files) -> Files:
    """Run `job` in a temporary folder, going on from `earlier_files`, and return that folder's files."""
    with tempfile.TemporaryDirectory() as scratch:
        given = _unpack(inputs, Path(scratch, "given"))
        folder = RunFolder(_unpack(earlier_files, Path(scratch, "run")))
        Job(with_files(job.config, {key: given / key for key in inputs}), folder, job.modules).run()
        return pack(folder)


def pack_inputs(config: TrainConfig) -> Files:
    return {key: path.read_bytes() for key, path in files_of(config).items() if path.is_file()}


def pack(folder: RunFolder) -> Files:
    paths = [path for path in folder.path.rglob("*") if path.is_file() and path != folder.lock_file]
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in paths}


def bring_back(job: Job, files: Files) -> None:
    """The config first, and the record last, since it says that the run is finished."""
    folder = job.folder
    config, record = folder.config_file.name, folder.record_file.name
    _unpack({config: files[config]} | {name: files[name] for name in files if name != record}, folder.path)
    if originals := files_of(job.config):
        folder.write_origins(originals)
    _unpack({record: files[record]}, folder.path)


def _unpack(files: Files, folder: Path) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    return folder

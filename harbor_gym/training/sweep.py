"""Training several runs at once, each in a process of its own, here or on a Ray cluster."""

import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from harbor_gym.errors import InputError, require
from harbor_gym.importing import import_named_module
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import TrainConfig, differing_keys, files_of, with_files
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.train import train

MAX_RUNS = 1000
CONNECT_WITHIN_S = 5.0
_RAY_CLIENT_PORT = 10001
Files = dict[str, bytes]


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    folder: RunFolder
    modules: Sequence[str] = ()
    """To import first, because they register the task."""

    def needs_training(self) -> bool:
        """False if its folder holds the finished run. Raises if the folder holds anything else than this run."""
        folder = self.folder
        if not folder.config_file.exists():
            folder.refuse_if_used()
            return True
        if changed := differing_keys(folder.read_config(), folder.with_own_files(self.config)):
            raise InputError(f"{folder.path} holds a run with another {', '.join(sorted(changed))}")
        if edited := folder.edited_originals():  # its runs could not be compared
            raise InputError(f"{edited[0]} has been edited since {folder.path} began; choose another --out")
        return not folder.is_finished

    def run(self) -> None:
        for module in self.modules:
            import_named_module(module)
        folder = self.folder
        if folder.config_file.exists() and not folder.has_trained:  # killed before its first checkpoint
            with require("filelock", "train").FileLock(folder.lock_file, blocking=False):
                if not folder.has_trained:
                    folder.undo_start()
        train(self.config, folder, resume=folder.config_file.exists())


def usable_cores() -> int:
    """Those that this process may run on, which under taskset or a batch scheduler are not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_locally(jobs: Sequence[Job], at_once: int) -> Iterator[tuple[Job, str]]:
    """Each job as it ends, with its error or "". Every one has a process of its own, so one may die alone."""
    context = multiprocessing.get_context("spawn")
    waiting = list(jobs)
    running: dict[Any, tuple[Job, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job, (leash, far_end) = waiting.pop(0), context.Pipe()
                with far_end:
                    process = context.Process(target=_run_and_report, args=(job, far_end))
                    process.start()
                running[leash] = job, process
            for ready in wait(list(running)):
                leash, (job, process), problem = cast(Connection, ready), running.pop(ready), None
                with leash, suppress(EOFError, OSError):
                    problem = leash.recv()
                process.join()
                yield job, f"its process ended with status {process.exitcode}" if problem is None else problem
    finally:
        for leash in running:
            leash.close()  # and not `terminate`, which on Windows leaves a run no time to save
        for _, process in running.values():
            process.join()


def _run_and_report(job: Job, leash: Connection) -> None:
    def stop_when_closed() -> None:
        wait([leash])
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to pass on
    problem = ""
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # until training sets its own, which saves first
        threading.Thread(target=stop_when_closed, daemon=True).start()
        job.run()
    except (KeyboardInterrupt, Exception) as error:
        problem = describe_error(error)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):  # the sweep itself was killed
        leash.send(problem)


def describe_error(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[tuple[Job, str]]:
    """Like `run_locally`. Files travel with each task and its result, so no disk need be shared."""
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

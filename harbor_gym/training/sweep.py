"""Training several runs at once, in local processes or on a Ray cluster."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from harbor_gym.errors import InputError, require
from harbor_gym.importing import import_named_module
from harbor_gym.specs.files import bundled_names
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import FILE_OPTIONS, TrainConfig, differing_keys
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.train import train

MAX_RUNS = 1000
Files = dict[str, bytes]


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    folder: RunFolder
    modules: Sequence[str] = ()
    """To import first, because they register the task."""

    def needs_training(self) -> bool:
        """False if its folder holds the finished run. Raises if the folder holds anything else than this run."""
        if not self.folder.config_file.exists():
            self.folder.refuse_if_used()
        elif changed := differing_keys(self.folder.read_config(), self.config):
            raise InputError(f"{self.folder.path} holds a run with another {', '.join(sorted(changed))}")
        return not self.folder.is_finished

    def run(self) -> None:
        for module in self.modules:
            import_named_module(module)
        train(self.config, self.folder, resume=self.folder.config_file.exists())


def run_locally(jobs: Sequence[Job], at_once: int) -> Iterator[tuple[Job, str]]:
    """Each job as it ends, with its error or "". Every one has a process of its own, so one may die alone."""
    context = multiprocessing.get_context("spawn")
    waiting = list(jobs)
    running: dict[Any, tuple[Job, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.pop(0)
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_run_and_report, args=(job, sender))
                process.start()
                sender.close()
                running[receiver] = job, process
            for ready in wait(list(running)):
                job, process = running.pop(ready)
                yield job, _receive_report(ready, process)
    finally:
        for _, process in running.values():
            process.terminate()  # SIGTERM, on which a run saves and stops
        for _, process in running.values():
            process.join()


def _run_and_report(job: Job, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to pass on
    try:
        job.run()
    except KeyboardInterrupt:
        sender.send("stopped")
    except Exception as error:
        sender.send(_describe(error))
    else:
        sender.send("")


def _receive_report(receiver: Any, process: Any) -> str:
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        return f"its process ended with status {process.exitcode}"
    finally:
        process.join()
        receiver.close()


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[tuple[Job, str]]:
    """Like `run_locally`. Files travel with each task and its result, so no disk need be shared."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    try:
        ray.init(address=address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError) as error:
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
                yield job, _describe(getattr(error, "cause", None) or error)
            else:
                bring_back(job, files)
                yield job, ""
    finally:
        ray.shutdown()


def train_elsewhere(job: Job, earlier_files: Files, inputs: dict[tuple[str, str], tuple[str, bytes]]) -> Files:
    """Run `job` in a temporary folder, going on from `earlier_files`, and return that folder's files."""
    with tempfile.TemporaryDirectory() as scratch:
        tables = {"env": dict(job.config.env), "train_env": dict(job.config.train_env)}
        for (table, key), (name, content) in inputs.items():
            tables[table][key] = str(_unpack({name: content}, Path(scratch, table, key)) / name)
        folder = RunFolder(_unpack(earlier_files, Path(scratch, "run")))
        Job(job.config.model_copy(update=tables), folder, job.modules).run()
        return pack(folder)


def pack_inputs(config: TrainConfig) -> dict[tuple[str, str], tuple[str, bytes]]:
    """The name and content of each boat or harbour file of the user's, by table and key."""
    return {
        (table, key): (Path(value).name, Path(value).read_bytes())
        for table in ("env", "train_env")
        for key, kind in FILE_OPTIONS.items()
        if isinstance(value := getattr(config, table).get(key), str)
        and value not in bundled_names(kind)
        and Path(value).is_file()
    }


def pack(folder: RunFolder) -> Files:
    paths = [path for path in folder.path.rglob("*") if path.is_file() and path != folder.lock_file]
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in paths}


def bring_back(job: Job, files: Files) -> None:
    """The config first, with this machine's paths, and the record last, since it says that the run is finished."""
    config, record = job.folder.config_file.name, job.folder.record_file.name
    others = {name: content for name, content in files.items() if name not in (config, record)}
    _unpack({config: job.config.as_toml().encode(), **others, record: files[record]}, job.folder.path)


def _unpack(files: Files, folder: Path) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    return folder

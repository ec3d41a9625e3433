"""Training several runs at once, each in a process of its own."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from harbor_gym.errors import InputError, require
from harbor_gym.importing import import_named_module
from harbor_gym.training.config import TrainConfig, differing_keys
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.train import train

MAX_RUNS = 1000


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

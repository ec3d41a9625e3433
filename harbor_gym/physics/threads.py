"""Splitting a kernel's batch among threads. Kernels release the GIL, so Python's own threads do, and survive a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

_FEWEST_BOATS_PER_PART = 32
_PARTS_PER_THREAD = 3  # each thread takes the next part, so that none waits long for a slower or later one


@cache
def _pool(process_id: int, workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="harbor_gym")


def run_split(kernel: Callable[..., None], boats: int, threads: int, arguments: tuple[Any, ...]) -> None:
    parts = max(min(_PARTS_PER_THREAD * threads, boats // _FEWEST_BOATS_PER_PART), 1)
    waiting = iter(range(parts))

    def work() -> None:
        for part in waiting:
            kernel(boats * part // parts, boats * (part + 1) // parts, *arguments)

    others = [_pool(os.getpid(), threads - 1).submit(work) for _ in range(min(threads, parts) - 1)]
    try:
        work()
    finally:
        wait(others)
    for other in others:
        other.result()

"""Splitting a kernel's batch among threads. Kernels release the GIL, so Python's own threads do, and survive a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

_FEWEST_BOATS_PER_THREAD = 32


@cache
def _pool(process_id: int, workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="harbor_gym")


def run_split(kernel: Callable[..., None], boats: int, threads: int, arguments: tuple[Any, ...]) -> None:
    parts = max(min(threads, boats // _FEWEST_BOATS_PER_THREAD), 1)
    edges = [boats * part // parts for part in range(parts + 1)]
    pool = _pool(os.getpid(), threads - 1)
    others = [pool.submit(kernel, edges[part], edges[part + 1], *arguments) for part in range(1, parts)]
    try:
        kernel(0, edges[1], *arguments)
    finally:
        wait(others)
    for other in others:
        other.result()

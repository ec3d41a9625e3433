"""Splitting a kernel's batch among threads. Kernels release the GIL, so Python's own threads do, and survive a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

_FEWEST_BOATS_PER_PART = 32


@cache
def _pool(process_id: int, workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="harbor_gym")


@cache
def _parts(boats: int, threads: int) -> tuple[tuple[int, int], ...]:
    """Ever smaller, so that at the end no thread waits long for a slower or later one."""
    edges = [0]
    while (left := boats - edges[-1]) >= 2 * _FEWEST_BOATS_PER_PART:
        edges.append(edges[-1] + max(2 * left // (3 * threads), _FEWEST_BOATS_PER_PART))
    return tuple(pairwise([*edges, boats]))


def run_split(kernel: Callable[..., None], boats: int, threads: int, arguments: tuple[Any, ...]) -> None:
    parts = _parts(boats, threads)
    waiting = iter(parts)

    def work() -> None:
        for start, stop in waiting:
            kernel(start, stop, *arguments)

    others = [_pool(os.getpid(), threads - 1).submit(work) for _ in range(min(threads, len(parts)) - 1)]
    try:
        work()
    finally:
        wait(others)
    for other in others:
        other.result()

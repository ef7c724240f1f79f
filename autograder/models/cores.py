"""Sharing numpy work between cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

MAX_THREADS = 8  # beyond this they only queue for the interpreter

# Calls a function once for each number below a count, in any order.
ForEach = Callable[[Callable[[int], None], int], None]


def in_turn(work: Callable[[int], None], count: int) -> None:
    for index in range(count):
        work(index)


@contextmanager
def all_cores() -> Iterator[ForEach]:
    """A `ForEach` on threads. BLAS's own are turned off: they would only share the products."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(available or 1, MAX_THREADS)

    def for_each(work: Callable[[int], None], count: int) -> None:
        waiting = iter(range(count))

        def take() -> None:
            for index in waiting:
                work(index)

        others = [pool.submit(take) for _ in range(min(threads, count) - 1)]
        take()
        for other in others:
            other.result()

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        yield for_each


def blocks(length: int, size: int) -> Sequence[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]

"""Timing ours and a peer in one run."""

import os
import platform
import time
from collections.abc import Callable, Mapping

import numpy as np
from threadpoolctl import threadpool_info


def describe_machine() -> None:
    kernels = {str(library.get("architecture", "")) for library in threadpool_info()}
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"numpy {np.__version__}, BLAS kernel {' '.join(sorted(kernels)).strip() or 'unknown'}"
    )


def median_seconds(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """They take turns, so that a disturbance falls on all alike. A first round is not counted."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: float(np.median(seconds[1:])) for name, seconds in times.items()}

"""Work on several cores. Threads, because trees release the interpreter lock and a frozen program forks badly."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tractiondiag_core.progress import Progress, unwatched

T = TypeVar("T")
R = TypeVar("R")


def in_threads(
    work: Callable[[T], R], items: Sequence[T], n_jobs: int | None, progress: Progress = unwatched
) -> list[R]:
    """The results in the order of the items. `progress` runs in the calling thread, and may raise to drop the rest."""
    progress(0)
    n_threads = min(_thread_count(n_jobs), len(items))
    if n_threads <= 1:
        return _collected(map(work, items), len(items), progress)
    pool = ThreadPoolExecutor(n_threads)
    try:
        return _collected(pool.map(work, items), len(items), progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one, -1 is all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return n_jobs if n_jobs >= 0 else cores + 1 + n_jobs


def _collected(results: Iterable[R], count: int, progress: Progress) -> list[R]:
    collected = []
    for result in results:
        collected.append(result)
        progress(len(collected) / count)
    return collected

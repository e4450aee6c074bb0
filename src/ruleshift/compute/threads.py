"""Jobs on a pool of threads. Kernels release the GIL, so threads use every core."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeAlias, TypeVar

from ruleshift.kernel import Array
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag

Result = TypeVar("Result")
Job: TypeAlias = Callable[[Array], Result]
"""A pure function of its inputs. It gets a stop flag, and returns early once that is set."""


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    jobs: Iterable[Job[Result]], threads: int, stop_at: float | None = None
) -> Iterator[Result]:
    """Yield the jobs' results in order, taking each job from `jobs` only when a thread is free.

    The stop flag is set at `stop_at` (by time.monotonic), and when the caller is interrupted or
    stops listening.
    """
    stop, waiting = new_stop_flag(), iter(jobs)
    started: deque[Future[Result]] = deque()
    running: set[Future[Result]] = set()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            while len(running) < threads and (job := next(waiting, None)):
                started.append(pool.submit(job, stop))
                running.add(started[-1])
            while started and started[0] not in running:
                yield started.popleft().result()
            if not running:
                return
            running = wait(running, POLL_SECONDS, FIRST_COMPLETED).not_done
            if stop_at is not None and time.monotonic() >= stop_at:
                stop[0] = 1
    finally:
        stop[0] = 1
        pool.shutdown(wait=False)

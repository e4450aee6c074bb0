"""Jobs on a pool of threads. Kernels release the GIL, so threads use every core."""

import math
import os
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from ruleshift.compute.executor import Executor, Job, Result
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag

JOBS_PER_THREAD = 8
BRIEF_SECONDS = 0.05
"""While jobs are this short, one waits for each thread: handing it over would take too long."""


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Threads(Executor):
    def __init__(self, threads: int) -> None:
        self.threads = self.own_threads = threads

    def run(
        self, jobs: Iterable[Job[Result]], stop_at: float | None = None
    ) -> Generator[Result, None, None]:
        stop, waiting = new_stop_flag(), iter(jobs)
        started: deque[Future[Result]] = deque()
        running: dict[Future[Result], float] = {}
        pool, room = ThreadPoolExecutor(self.threads), self.threads
        try:
            while True:
                while len(running) < room and (job := next(waiting, None)):
                    started.append(pool.submit(job, stop))
                    running[started[-1]] = time.monotonic()
                while started and started[0] not in running:
                    yield started.popleft().result()
                if not running:
                    return
                done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
                is_brief = time.monotonic() - min(running.values()) < BRIEF_SECONDS
                room = self.threads * (2 if is_brief else 1)
                for future in done:
                    del running[future]
                if stop_at is not None and time.monotonic() >= stop_at:
                    stop[0] = 1
        finally:
            stop[0] = 1
            pool.shutdown(wait=False, cancel_futures=True)

    def split(self, indices: range) -> list[range]:
        size = max(1, math.ceil(len(indices) / (JOBS_PER_THREAD * self.threads)))
        return [indices[first : first + size] for first in range(0, len(indices), size)]

    def share(self, threads: int, number: int = 0) -> Executor:
        return Threads(threads)


def executor_of(threads: int | Executor) -> Executor:
    """A number stands for so many threads of this process."""
    return threads if isinstance(threads, Executor) else Threads(threads)


def run_jobs(
    jobs: Iterable[Job[Result]], threads: int | Executor, stop_at: float | None = None
) -> Generator[Result, None, None]:
    """As `Executor.run`."""
    return executor_of(threads).run(jobs, stop_at)

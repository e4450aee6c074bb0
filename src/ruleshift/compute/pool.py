"""Jobs on other processes, any of which may die. Nothing here depends on how they are reached."""

import copy
import heapq
import itertools
import math
import pickle
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Generic

from ruleshift.compute.cargo import Hold
from ruleshift.compute.executor import Executor, Here, Job, Result
from ruleshift.compute.station import Outcome, Parcel
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag

PARCEL_SECONDS = 0.2
"""Short jobs travel together, about this long of them, since a message costs a millisecond."""
MOST_PARCELS_A_SECOND = 500
"""On many cores, parcels grow to keep to this."""
SPLIT, FINE_SPLIT = (0.0, 0.7, 1.0), (0.0, 0.45, 0.75, 0.92, 1.0)
"""A large job for each worker, and then smaller ones, to even out their ends."""
FINE_FROM = 16
"""Indices for each worker. With fewer, the further messages would cost more than they save."""
MOST_TRIES = 4
PATIENCE_SECONDS = 90.0
"""How long to wait while there is no worker at all. A busy machine can take 30 s to start one."""
_run_numbers = itertools.count()


def parcel_seconds(workers: int) -> float:
    return max(PARCEL_SECONDS, workers / MOST_PARCELS_A_SECOND)


class WorkerLost(ConnectionError):
    """A worker died, or can no longer be reached."""


class Worker(ABC):
    """The way to one process, which runs a Station."""

    host: str
    node = ""
    """Workers with the same one fetch cargo from the same store."""

    def __init__(self) -> None:
        self.holds: set[int] = set()
        """The keys of the cargo that it is known to have."""
        self.parcels: set[Future[bytes]] = set()
        self.alive_at = time.monotonic()
        """When it was last known to be."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    @abstractmethod
    def send(self, parcel: Parcel) -> Future[bytes]: ...

    @abstractmethod
    def answer(self, sent: Future[bytes]) -> bytes:
        """What the Station returned. Raises WorkerLost."""

    @abstractmethod
    def stop(self, run: int) -> None: ...

    @abstractmethod
    def successor(self) -> "Worker":
        """Give this one up, and ask for another."""

    def send_ahead(self, tickets: list[object]) -> None:  # noqa: B027
        """Have its node get these crates, without holding up its work."""


class Pool(Executor):
    def __init__(self, workers: list[Worker], hold: Hold, own_threads: int) -> None:
        """A worker that is lost gives its place in `workers` to its successor."""
        self.workers, self.hold = workers, hold
        self.threads, self.own_threads = len(workers), own_threads
        self._first, self._lock = 0, threading.Lock()

    def run(
        self, jobs: Iterable[Job[Result]], stop_at: float | None = None
    ) -> Generator[Result, None, None]:
        run = _Run(self, jobs)
        try:
            while True:
                run.dispatch()
                yield from run.finished()
                if run.is_over:
                    return
                run.collect()
                if stop_at is not None and time.monotonic() >= stop_at:
                    run.stop()
        finally:
            run.stop()

    def split(self, indices: range) -> list[range]:
        split = FINE_SPLIT if len(indices) >= FINE_FROM * self.threads else SPLIT
        steps = itertools.product(itertools.pairwise(split), range(self.threads))
        shares = [low + (high - low) * step / self.threads for (low, high), step in steps]
        cuts = sorted({round(share * len(indices)) for share in [*shares, 1]})
        return [indices[first:last] for first, last in itertools.pairwise(cuts)]

    def share(self, threads: int, number: int = 0) -> Executor:
        """It prefers workers of its own, which then have its cargo, but can use any."""
        part = copy.copy(self)
        part.threads, part._first = threads, self._first + number * threads
        return part

    def warm_up(self, job: Job[object]) -> None:
        """One worker of each machine goes first, so that the others find what it compiled."""
        ready = self.ready()
        firsts = set({worker.host: worker for worker in ready}.values())
        for workers in (firsts, set(ready) - firsts):
            run = _Run[object](self, ())
            try:
                sent = [(worker, run.send(worker, [(0, job)])) for worker in workers]
                while wait([future for _, future in sent], POLL_SECONDS).not_done:
                    pass
                for worker, future in sent:
                    if (outcome := run.outcome(worker, future)) and outcome.error:
                        raise outcome.error
            finally:
                run.stop()

    def send_ahead(self, cargo: object) -> None:
        crates = [self.hold.crates[key] for key in self.hold.pack(cargo, set())[1]]
        for worker in {each.node: each for each in self.ready()[: self.threads]}.values():
            worker.send_ahead([crate for crate in crates if not isinstance(crate, bytes)])

    def ready(self) -> list[Worker]:
        workers = self.workers[self._first :] + self.workers[: self._first]
        return [worker for worker in workers if worker.is_ready()]

    def replace(self, worker: Worker) -> None:
        with self._lock:
            if worker in self.workers:
                self.workers[self.workers.index(worker)] = worker.successor()


class _Run(Generic[Result]):
    """One call of `run`. A job's number is in at most one parcel, so none is counted twice."""

    def __init__(self, pool: Pool, jobs: Iterable[Job[Result]]) -> None:
        self.pool, self.number = pool, next(_run_numbers)
        self._fresh, self._taken, self._exhausted = iter(jobs), 0, False
        self._again: list[tuple[int, Job[Result]]] = []
        self._deaths: defaultdict[int, list[float]] = defaultdict(list)
        """By job: the times of those that it may have caused."""
        self._sent: dict[Future[bytes], tuple[Worker, list[tuple[int, Job[Result]]], set[int]]] = {}
        self._arrivals: queue.SimpleQueue[Future[bytes] | None] = queue.SimpleQueue()
        self._own: dict[int, Future[Result]] = {}
        self._results: dict[int, Result] = {}
        self._errors: dict[int, Exception] = {}
        self._yielded = 0
        self._checked: set[int] = set()
        self._stop = new_stop_flag()
        self._job_seconds = math.inf
        self._parcel_seconds = parcel_seconds(len(pool.workers))
        self._served_at = time.monotonic()

    @property
    def is_over(self) -> bool:
        return self._exhausted and self._yielded == self._taken

    def dispatch(self) -> None:
        if ready := self.pool.ready():
            self._served_at = time.monotonic()
        elif time.monotonic() - self._served_at > PATIENCE_SECONDS:
            raise WorkerLost("every worker is gone. Start more, and run the command again")
        while True:
            # Parcels start small, so that a short run is not left to one worker.
            fitting = int(self._parcel_seconds / max(self._job_seconds, 1e-6))
            size = max(1, min(fitting, self._taken // (8 * self.pool.threads)))
            # With a second parcel waiting, a worker never idles. A long job is not made to wait.
            room = min(self.pool.threads, len(ready)) * (2 if size > 1 else 1)
            if len(self._sent) >= room or not (jobs := self._take(size)):
                return
            self.send(min(ready, key=lambda worker: len(worker.parcels)), jobs)

    def send(self, worker: Worker, jobs: list[tuple[int, Job[Result]]]) -> Future[bytes]:
        hold = self.pool.hold
        packed, needs = hold.pack([job for _, job in jobs], self._checked)
        dropped = [key for key in worker.holds.copy() if key not in hold.crates]
        worker.holds.difference_update(dropped)
        crates = {key: hold.crates[key] for key in needs - worker.holds}
        seconds, stopped = 3 * self._parcel_seconds, bool(self._stop[0])
        future = worker.send(Parcel(self.number, packed, crates, dropped, seconds, stopped))
        self._sent[future] = worker, jobs, needs
        worker.parcels.add(future)
        future.add_done_callback(worker.parcels.discard)
        future.add_done_callback(self._arrivals.put)
        return future

    def collect(self) -> None:
        """Wait a moment for answers, and take in all that have come."""
        try:
            arrivals = [self._arrivals.get(timeout=POLL_SECONDS)]
        except queue.Empty:
            return
        arrivals += [self._arrivals.get() for _ in range(self._arrivals.qsize())]
        for future in filter(None, arrivals):
            (worker, jobs, _), now = self._sent[future], time.monotonic()
            if outcome := self.outcome(worker, future):
                self._keep(outcome, jobs)
            else:
                self._retry(jobs, worker, now)

    def outcome(self, worker: Worker, future: Future[bytes]) -> Outcome | None:
        """None if the worker was lost."""
        *_, needs = self._sent.pop(future)
        try:
            outcome: Outcome = pickle.loads(worker.answer(future))
        except WorkerLost:
            self.pool.replace(worker)
            return None
        worker.alive_at = time.monotonic()
        if not outcome.error:
            worker.holds.update(needs)
        return outcome

    def finished(self) -> Generator[Result, None, None]:
        while True:
            if (number := self._yielded) in self._errors:
                raise self._errors[number]
            if number in self._own and self._own[number].done():
                self._results[number] = self._own.pop(number).result()
            if number not in self._results:
                return
            self._yielded += 1
            yield self._results.pop(number)

    def stop(self) -> None:
        if not self._stop[0]:
            self._stop[0] = 1
            for worker in {worker for worker, *_ in self._sent.values()}:
                worker.stop(self.number)

    def _take(self, size: int) -> list[tuple[int, Job[Result]]]:
        jobs = [heapq.heappop(self._again) for _ in range(min(size, len(self._again)))]
        while len(jobs) < size and not self._exhausted:
            if (job := next(self._fresh, None)) is None:
                self._exhausted = True
                break
            if isinstance(job, Here):
                self._start_here(job)
            else:
                jobs.append((self._taken, job))
            self._taken += 1
        return jobs

    def _start_here(self, job: Job[Result]) -> None:
        thread = ThreadPoolExecutor(1)
        self._own[self._taken] = future = thread.submit(job, self._stop)
        future.add_done_callback(lambda _: self._arrivals.put(None))
        thread.shutdown(wait=False)

    def _keep(self, outcome: Outcome, jobs: Sequence[tuple[int, Job[Result]]]) -> None:
        self._results.update(zip((number for number, _ in jobs), outcome.results))
        left = jobs[len(outcome.results) :]
        if outcome.error:
            self._errors[left[0][0]] = outcome.error
            return
        self._job_seconds = outcome.seconds / len(outcome.results)
        for job in left:
            heapq.heappush(self._again, job)

    def _retry(self, jobs: Sequence[tuple[int, Any]], lost: Worker, now: float) -> None:
        """A dead node's idle workers are found one by one, so together they count as one death."""
        for number, job in jobs:
            deaths = self._deaths[number]
            if not deaths or lost.alive_at >= deaths[-1]:
                deaths.append(now)
            if len(deaths) >= MOST_TRIES:
                raise WorkerLost(
                    f"{MOST_TRIES} workers died on the same job. See whether they ran out of memory"
                )
            heapq.heappush(self._again, (number, job))

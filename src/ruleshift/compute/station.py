"""What a worker process does with the parcels of jobs that reach it."""

import pickle
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from ruleshift.compute.cargo import Crate, Shelf
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import new_stop_flag


class Parcel(NamedTuple):
    run: int
    jobs: bytes
    """A packed list."""
    crates: dict[int, Any]
    """The cargo that the worker may lack: bytes, or tickets."""
    dropped: list[int]
    seconds: float
    """No job but the first starts after so long."""
    stopped: bool


class Outcome(NamedTuple):
    results: list[Any]
    """Of the first jobs."""
    error: Exception | None
    """What the next one raised."""
    seconds: float


class Station:
    """Works on one parcel at a time; another thread may stop it. fetch: tickets to their crates."""

    def __init__(self, fetch: Callable[[list[Any]], list[Crate]]) -> None:
        self._fetch, self._shelf, self._turn = fetch, Shelf(), threading.Lock()
        self._stopped: set[int] = set()
        self._now = -1, new_stop_flag()

    def work(self, parcel: Parcel) -> bytes:
        """The pickle of an Outcome."""
        with self._turn:
            self._now = _, stop = parcel.run, new_stop_flag()
            if parcel.stopped or parcel.run in self._stopped:
                stop[0] = 1
            return pickle.dumps(self._outcome(parcel, stop), pickle.HIGHEST_PROTOCOL)

    def stop(self, run: int) -> None:
        self._stopped.add(run)
        running, stop = self._now
        if running == run:
            stop[0] = 1

    def _outcome(self, parcel: Parcel, stop: Array) -> Outcome:
        results: list[Any] = []
        try:
            self._unload(parcel)
            jobs, began = self._shelf.unpack(parcel.jobs), time.monotonic()
            for job in jobs:
                results.append(job(stop))
                if time.monotonic() - began > parcel.seconds:
                    break
        except Exception as error:
            error.add_note(f"On the worker:\n{traceback.format_exc()}")
            return Outcome(results, error, 0.0)
        return Outcome(results, None, time.monotonic() - began)

    def _unload(self, parcel: Parcel) -> None:
        self._shelf.drop(parcel.dropped)
        crates = {key: crate for key, crate in parcel.crates.items() if self._shelf.lacks(key)}
        if tickets := {key: each for key, each in crates.items() if not isinstance(each, bytes)}:
            crates.update(zip(tickets, self._fetch(list(tickets.values()))))
        self._shelf.add(crates)

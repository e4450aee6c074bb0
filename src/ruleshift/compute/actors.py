"""Workers on a Ray cluster: an actor for each free core, and one for each free GPU.

Actors, unlike Ray's tasks, can be warmed up, told to stop, and trusted to keep their cargo. Each
has a process of its own, so the Python between a game's moves never waits for the GIL.
"""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from typing import Any

import ray
from ray.exceptions import AuthenticationError, RayError, RayTaskError

from ruleshift.compute.cargo import Hold
from ruleshift.compute.pool import PATIENCE_SECONDS, Pool, Worker, WorkerLost
from ruleshift.compute.station import Parcel
from ruleshift.compute.version import exact_version
from ruleshift.errors import InputError
from ruleshift.kernel.stopping import POLL_SECONDS

CONNECT_SECONDS = 15.0
FREEING_SECONDS = 5.0
"""The cores of a command that has just ended take a moment to come free."""
FIRST_SECONDS, NEXT_SECONDS = 25.0, 10.0
"""The waits for workers to start. Cores that are later join in when they can."""
CORE, GPU = {"num_cpus": 1}, {"num_cpus": 0, "num_gpus": 1}
_OPTIONS = {"max_concurrency": 8, "enable_task_events": False}
"""Threads for the parcels that wait their turn, and more to fetch, and to hear of a stop."""


@contextmanager
def joined(address: str, own_threads: int, device: str) -> Iterator[Pool]:
    """Raises InputError. A connection that the caller made is used, and left open."""
    with ExitStack() as cleanup:
        if not ray.is_initialized():
            _connect(address)
            cleanup.callback(ray.shutdown)
        free, hold, kind = _free_resources(address), Hold(_if_joined(ray.put)), _actor_class()
        cleanup.callback(hold.crates.clear)
        cards = 0 if device == "cpu" else int(free.get("GPU", 0))
        if device == "cuda" and not cards:
            raise InputError(f"--cluster {address}: it has no free GPU. Leave out --device cuda.")
        cores: list[Any] = [_Actor(kind, CORE) for _ in range(int(free["CPU"]))]
        gpus: list[Any] = [_Actor(kind, GPU) for _ in range(cards)]
        cleanup.callback(lambda: [actor.end() for actor in cores + gpus])
        _greet(address, cores + gpus)
        gpus[:] = _usable(address, gpus, device)
        pool = Pool(cores, hold, own_threads)
        pool.gpus = Pool(gpus, hold, own_threads) if gpus else None
        yield pool


def _if_joined(call: Callable[[Any], object]) -> Callable[[Any], object]:
    """A thread or a generator can outlive the connection, and Ray would start a cluster for it."""
    return lambda argument: call(argument) if ray.is_initialized() else None


def _connect(address: str) -> None:
    """On a thread that can be left behind, since Ray has no limit on how long it tries."""
    done: Future[object] = Future()

    def connect() -> None:
        try:
            done.set_result(ray.init(address, log_to_driver=False, logging_level=logging.ERROR))
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    end = time.monotonic() + CONNECT_SECONDS
    while not wait([done], POLL_SECONDS).done and time.monotonic() < end:
        pass
    if not done.done():
        atexit.unregister(ray.shutdown)
        reason = "no Ray cluster answers there. Check the port, and that this machine is a node"
    elif isinstance(error := done.exception(), AuthenticationError):
        reason = "it needs a token that this machine lacks. Copy the head's ~/.ray/auth_token here"
    elif error:
        said = " ".join(str(error).split()).rstrip(".")
        reason = f"cannot join it ({said:.300}). Run this command on one of its nodes"
    else:
        return
    raise InputError(f"--cluster {address}: {reason}.")


def _free_resources(address: str) -> dict[str, float]:
    end, cores = time.monotonic() + FREEING_SECONDS, ray.cluster_resources().get("CPU", 0)
    while (free := ray.available_resources()).get("CPU", 0) < cores and time.monotonic() < end:
        time.sleep(POLL_SECONDS)
    if free.get("CPU", 0) < 1:
        raise InputError(
            f"--cluster {address}: it has no free core. Add a node, or wait for its other work."
        )
    return free


def _greet(address: str, actors: list["_Actor"]) -> None:
    """Wait for the workers for as long as they keep coming, and check each one's version."""
    waiting, began = {each.greeting: each for each in actors}, time.monotonic()
    end, end_without_any = began + FIRST_SECONDS, began + PATIENCE_SECONDS
    while waiting and time.monotonic() < (end if len(waiting) < len(actors) else end_without_any):
        for greeting in wait(waiting, POLL_SECONDS, FIRST_COMPLETED).done:
            waiting.pop(greeting).is_ready()
            end = max(end, time.monotonic() + NEXT_SECONDS)
    if not any(each.host for each in actors):
        raise InputError(f"--cluster {address}: no worker started. Ray's logs will say why.")


def _usable(address: str, gpus: list["_Actor"], device: str) -> list["_Actor"]:
    """Ray lends any GPU, even an old one, or one on a node that lacks the extra."""
    usable = [each for each in gpus if each.host and not each.obstacle]
    if device == "cuda" and not usable:
        reason = next((each.obstacle for each in gpus if each.obstacle), "no worker started.")
        raise InputError(
            f"--cluster {address}: none of its GPUs can be used, only --device cpu: {reason}"
        )
    for each in set(gpus) - set(usable):
        each.end()
    return usable


def _actor_class() -> Any:
    """A local class travels whole, so it can answer from a machine that has another ruleshift."""

    class Ruleshift:
        def greet(self, version: str, on_gpu: bool) -> tuple[str, str, str, str | None]:
            import socket

            node, reason = ray.get_runtime_context().get_node_id(), None
            try:
                from ruleshift.compute.version import exact_version

                if (own := exact_version()) == version:
                    from ruleshift.compute.station import Station

                    self.station = Station(ray.get)
                    if on_gpu:
                        from ruleshift.nets.devices import gpu_obstacle

                        reason = gpu_obstacle()
                found = f"ruleshift {own}"
            except Exception as error:
                found = f"no ruleshift that it can use ({error})"
            return socket.gethostname(), node, found, reason

        def fetch(self, tickets: list[Any]) -> None:
            ray.wait(tickets, num_returns=len(tickets), timeout=FIRST_SECONDS)

        def work(self, parcel: Any) -> bytes:
            return self.station.work(parcel)

        def stop(self, run: int) -> None:
            self.station.stop(run)

    return ray.remote(Ruleshift)


class _Actor(Worker):
    def __init__(self, kind: Any, resources: dict[str, int]) -> None:
        super().__init__()
        self._kind, self._resources, self.host, self._ready = kind, resources, "", False
        self._handle = kind.options(**_OPTIONS, **resources).remote()
        self.obstacle: str | None = None
        """Why its GPU cannot be used."""
        greeting = self._handle.greet.remote(exact_version(), resources == GPU)
        self.greeting: Future[Any] = greeting.future()

    def is_ready(self) -> bool:
        """One that died as it started is ready too: its first parcel will have it replaced."""
        if not self._ready and self.greeting.done():
            if not self.greeting.exception():
                self.host, self.node, found, self.obstacle = self.greeting.result()
                if found != (wanted := f"ruleshift {exact_version()}"):
                    raise InputError(
                        f"--cluster: the worker on {self.host} has {found}, but this command is "
                        f"{wanted}. Install the same version on every node."
                    )
            self._ready = True
        return self._ready

    def send(self, parcel: Parcel) -> Future[bytes]:
        return self._handle.work.remote(parcel).future()

    def answer(self, sent: Future[bytes]) -> bytes:
        error = sent.exception()
        if isinstance(error, RayError) and not isinstance(error, RayTaskError):
            raise WorkerLost
        return sent.result()

    def stop(self, run: int) -> None:
        _if_joined(self._handle.stop.remote)(run)

    def send_ahead(self, tickets: list[object]) -> None:
        if tickets:
            _if_joined(self._handle.fetch.remote)(tickets)

    def successor(self) -> Worker:
        self.end()
        return _Actor(self._kind, self._resources)

    def end(self) -> None:
        ray.kill(self._handle)

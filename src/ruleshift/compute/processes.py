"""Workers in processes of this machine, for jobs that hold the GIL.

Each is a new interpreter that reads parcels from its standard input. Unlike those of
`multiprocessing`, it does not import the caller's script, which therefore needs no main guard.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from ruleshift.compute.cargo import Hold
from ruleshift.compute.executor import Executor
from ruleshift.compute.pool import Pool, Worker, WorkerLost
from ruleshift.compute.station import Parcel, Station
from ruleshift.compute.threads import Threads

# Ctrl-C is for the command to handle. Whatever a job prints goes to stderr, not among the answers.
# The messages leave standard input too: on Windows, a library cannot load while that is being read.
_START = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
messages, answers = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = sys.argv[1:]
from ruleshift.compute.processes import serve
serve(messages, answers)
"""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextlib.contextmanager
def processes(count: int) -> Iterator[Executor]:
    """So many workers. A single one would only add messages, so then this process does the work."""
    if count == 1:
        yield Threads(1)
        return
    workers: list[_Process] = []
    try:
        workers.extend(_Process() for _ in range(count))
        yield Pool(workers, Hold(lambda crate: crate), count)  # type: ignore[arg-type]
    finally:
        for worker in workers:
            worker.end()


def serve(messages: int, answers: int) -> None:
    """A worker's life. A message is a parcel, or the number of a run to stop."""
    station, parcels = Station(list), queue.SimpleQueue[Parcel]()

    def listen() -> None:
        try:
            source = os.fdopen(messages, "rb")
            while True:
                message = pickle.load(source)
                if isinstance(message, Parcel):
                    parcels.put(message)
                else:
                    station.stop(message)
        finally:  # The command has ended, or was killed.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with contextlib.suppress(BrokenPipeError), os.fdopen(answers, "wb") as out:
        while True:
            pickle.dump(station.work(parcels.get()), out, pickle.HIGHEST_PROTOCOL)
            out.flush()
    os._exit(0)


class _Process(Worker):
    host = "local"

    def __init__(self) -> None:
        super().__init__()
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
        )
        assert process.stdin and process.stdout
        self._messages, self._answers = process.stdin, process.stdout
        self._reader, self._turn = ThreadPoolExecutor(1), threading.RLock()

    def is_ready(self) -> bool:
        return True

    def send(self, parcel: Parcel) -> Future[bytes]:
        with self._turn:
            self._tell(parcel)
            return self._reader.submit(pickle.load, self._answers)

    def answer(self, sent: Future[bytes]) -> bytes:
        if sent.exception():
            raise WorkerLost
        return sent.result()

    def stop(self, run: int) -> None:
        self._tell(run)

    def successor(self) -> Worker:
        self.end()
        return _Process()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.shutdown()
        self._answers.close()
        with contextlib.suppress(OSError):
            self._messages.close()

    def _tell(self, message: Parcel | int) -> None:
        """A worker that has died is noticed by its missing answer."""
        with self._turn, contextlib.suppress(OSError, ValueError):
            self._messages.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
            self._messages.flush()

"""An engine's standard input and output."""

import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MAX_REMARK = 400


class Command(NamedTuple):
    text: str
    heard: float
    """When it arrived, by time.monotonic. The controller's clock has been running since."""


def remark(text: object) -> str:
    """One short line, whatever the controller's own words in it held."""
    printable = "".join(c if c.isprintable() else " " for c in str(text)[:MAX_REMARK])
    return " ".join(printable.split())


class Console:
    def __init__(self) -> None:
        self.is_deaf = False
        """Whether the controller has closed our output."""
        self._out, self._lock = sys.stdout, threading.Lock()
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        # On Windows, NumPy's libraries cannot load while a thread waits on standard input itself.
        commands = os.dup(sys.stdin.fileno())
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), sys.stdin.fileno())
        threading.Thread(target=self._listen, args=(commands,), daemon=True).start()

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.get, None)

    def end(self) -> None:
        """Act as if the input ended here."""
        self._commands.put(None)

    def send(self, *lines: str) -> None:
        """Write lines together, from any thread."""
        with self._lock:
            try:
                self._out.write("".join(f"{line}\n" for line in lines))
                self._out.flush()
            except OSError:
                self.is_deaf = True
                self.end()

    def _listen(self, descriptor: int) -> None:
        try:
            with open(descriptor, encoding="utf-8-sig", errors="replace", newline="\n") as stream:
                for line in stream:
                    self._commands.put(Command(line, time.monotonic()))
        finally:
            self.end()

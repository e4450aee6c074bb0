"""An engine's process, spoken to in lines, with a limit on every wait."""

import contextlib
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from ruleshift.kernel import Array
from ruleshift.players.player import EngineError

GAMES_FOLDER = "/usr/games"
"""Where Debian puts engines; it is often missing from PATH."""
POLL_SECONDS = 0.05
QUIT_SECONDS = 0.2
MAX_LINE = 1 << 16
MAX_WAITING_LINES = 1000


class Stopped(Exception):
    """The stop flag was set while waiting for an engine."""


def find_command(text: str) -> list[str] | None:
    """A program and its arguments. A path with spaces needs quotes only if arguments follow."""
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), GAMES_FOLDER])
    splitter = shlex.shlex(text, posix=True)
    # Backslashes are part of Windows paths.
    splitter.whitespace_split, splitter.escape, splitter.commenters = True, "", ""
    readings = [[text]]
    with contextlib.suppress(ValueError):
        readings.append(list(splitter) or [text])
    for name, *arguments in readings:
        if program := shutil.which(os.path.expanduser(name), path=folders):  # noqa: PTH111
            return [str(Path(program).absolute()), *arguments]
    return None


class Process:
    def __init__(self, command: Sequence[str], name: str) -> None:
        self.name = name
        self._sent = ""
        try:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise self.error(f"could not be started ({error.strerror})") from None
        self._lines: queue.Queue[str | None] = queue.Queue(MAX_WAITING_LINES)
        self._orders: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._complaints: deque[str] = deque(maxlen=1)
        self._closed, self._quit_by = False, 0.0
        # Pipes can be given no timeout on Windows, so threads do the blocking.
        self._pumps = [
            threading.Thread(target=pump, args=(pipe,), daemon=True)
            for pump, pipe in (
                (self._read_errors, self._child.stderr),
                (self._read_output, self._child.stdout),
                (self._write_input, self._child.stdin),
            )
        ]
        for pump in self._pumps:
            pump.start()

    def error(self, what: str) -> EngineError:
        return EngineError(f"the engine '{self.name}' {what}")

    def send(self, *lines: str) -> None:
        self._sent = lines[-1]
        self._orders.put("".join(line + "\n" for line in lines))

    def lines(self, seconds: float, stop: Array) -> Iterator[str]:
        """What the engine says. Raises EngineError if it exits, or once `seconds` have passed."""
        end = time.monotonic() + seconds
        while not (stop[0] or self._closed):
            if time.monotonic() > end:
                raise self.error(
                    f"hung: it did not answer '{self._sent:.60}' in {seconds:g} seconds. "
                    "If it is only slow, add timeout=SECONDS to the player"
                )
            try:
                line = self._lines.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if line is None and not self._closed:
                raise self._crash()
            yield line or ""
        raise Stopped

    def ask_to_quit(self) -> None:
        """Both protocols spell this alike."""
        if not self._closed:
            self._quit_by, self._closed = time.monotonic() + QUIT_SECONDS, True
            self._orders.put("quit\n")
            self._orders.put(None)

    def close(self) -> None:
        """Kill the engine unless it quits soon after being asked."""
        self.ask_to_quit()
        try:
            self._child.wait(max(0.0, self._quit_by - time.monotonic()))
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()

    def _crash(self) -> EngineError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self._pumps[0].join(QUIT_SECONDS)
        status = self._child.returncode
        how = "it closed its output" if status is None else f"it exited with status {status}"
        said = f", saying {self._complaints[0]!r:.200}" if self._complaints else ""
        return self.error(f"crashed after '{self._sent:.60}': {how}{said}")

    def _write_input(self, pipe: IO[str]) -> None:
        # An engine that has died is reported by whoever waits for its answer.
        with contextlib.suppress(OSError), pipe:
            for text in iter(self._orders.get, None):
                pipe.write(text)
                pipe.flush()

    def _read_output(self, pipe: IO[str]) -> None:
        with pipe:
            while line := pipe.readline(MAX_LINE):
                self._hand_over(line.strip())
        self._hand_over(None)

    def _hand_over(self, line: str | None) -> None:
        while not self._closed:
            with contextlib.suppress(queue.Full):
                return self._lines.put(line, timeout=POLL_SECONDS)

    def _read_errors(self, pipe: IO[str]) -> None:
        with pipe:
            while line := pipe.readline(MAX_LINE):
                if line.strip():
                    self._complaints.append(line.strip())

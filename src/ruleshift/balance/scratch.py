"""The results so far of a stage that is under way, kept only so that a stop does not lose them."""

import itertools
import json
import math
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, Self, TypeVar

from ruleshift.arena.games import Played
from ruleshift.compute.executor import Job
from ruleshift.compute.threads import Threads
from ruleshift.compute.version import exact_version
from ruleshift.files import check_version, extend_file, write_file

FORMAT = 1
SAVE_SECONDS = 2.0
"""A stage that ends sooner writes nothing."""
Value = TypeVar("Value")


class Scratch:
    """A heading, and then a row of JSON to a line. Any thread may add rows.

    about: all that the rows depend on. Those of other work, or of other code, are not used.
    """

    def __init__(self, path: Path, about: object) -> None:
        self.path, self._about = path, repr(about)
        self.earlier: list[Any] = self._read() if path.exists() else []
        """The rows that earlier commands left."""
        self._has_heading, self._lines = bool(self.earlier), list[str]()
        self._saved_at, self._turn = time.monotonic(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is KeyboardInterrupt:
            with self._turn:
                self._save()

    def add(self, *row: object) -> None:
        with self._turn:
            self._lines.append(json.dumps(row, separators=(",", ":")) + "\n")
            if time.monotonic() - self._saved_at >= SAVE_SECONDS:
                self._save()

    def recall(self, name: str, work: Callable[[], Value]) -> Value:
        """The result of `work`, which must be plain data; or what it gave an earlier command."""
        if name in (known := dict(self.earlier)):
            return known[name]
        self.add(name, result := work())
        return result

    def _heading(self) -> dict[str, object]:
        return {"format": FORMAT, "code": exact_version(), "about": self._about}

    def _save(self) -> None:
        self._saved_at = math.inf  # After a failed write, later rows must not follow a gap.
        if not self._has_heading:
            write_file(self.path, json.dumps(self._heading()) + "\n")
        text, self._lines, self._has_heading = "".join(self._lines), [], True
        extend_file(self.path, text.encode())
        self._saved_at = time.monotonic()

    def _read(self) -> list[Any]:
        """Up to the first line that was cut short, which is dropped with all after it."""
        rows, size = [], 0
        with self.path.open("rb") as lines:
            for line in lines:
                try:
                    rows.append(json.loads(line if line.endswith(b"\n") else b""))
                except ValueError:
                    break
                size += len(line)
        if rows and isinstance(rows[0], dict):
            check_version(self.path, rows[0].get("format"), FORMAT)
        if rows[:1] != [self._heading()]:
            return []
        os.truncate(self.path, size)
        return rows[1:]


class Recalling(Threads):
    """For jobs that each play a game, and that come in the same order after every stop."""

    def __init__(self, threads: int, scratch: Scratch) -> None:
        super().__init__(threads)
        self._scratch, self._earlier = scratch, scratch.earlier[::-1]

    def run(
        self, jobs: Iterable[Job[Any]], stop_at: float | None = None
    ) -> Generator[Any, None, None]:
        waiting = iter(jobs)
        for _ in itertools.islice(waiting, len(self._earlier)):
            yield Played(*self._earlier.pop())
        with closing(super().run(waiting, stop_at)) as games:
            for game in games:
                self._scratch.add(*vars(game).values())
                yield game

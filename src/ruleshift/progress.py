"""How a long job tells its caller where it stands."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None
    """From 0 to 1; None marks a message to show once."""
    seconds_left: float | None = None
    detail: str = ""

    @property
    def title(self) -> str:
        """The stage as it is shown."""
        return self.stage[:1].upper() + self.stage[1:]

    @property
    def time_left(self) -> str:
        return "" if self.seconds_left is None else f"{clock(self.seconds_left)} left"


Reporter: TypeAlias = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """The reporter that shows nothing."""


def unasked() -> Reporter:
    """For a caller that names none: lines in a notebook or at Python's prompt, and else quiet."""
    return Lines(_to_stderr) if hasattr(sys, "ps1") else quiet


def clock(seconds: float) -> str:
    """75 seconds are 1:15, and 3,675 are 1:01:15."""
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


class Lines:
    """Writes each message, a line for each new stage, and another now and then."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._stages: set[str] = set()
        self._due = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.fraction is None:
            for line in (progress.detail or progress.stage).splitlines():
                self._write(line)
        elif progress.stage not in self._stages or time.monotonic() >= self._due:
            self._stages.add(progress.stage)
            self._due = time.monotonic() + SECONDS_BETWEEN_LINES
            facts = [f"{progress.fraction:.0%}", progress.time_left, progress.detail]
            self._write(f"{progress.title}: {', '.join(filter(None, facts))}")


def _to_stderr(line: str) -> None:
    print("".join(c if c.isprintable() else " " for c in line), file=sys.stderr, flush=True)

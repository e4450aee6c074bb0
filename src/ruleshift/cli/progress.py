"""A job's progress on stderr: a bar on a terminal, and an occasional line anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ruleshift.cli.terminal import note, one_line
from ruleshift.progress import Progress, Reporter

SECONDS_BETWEEN_LINES = 15


def clock(seconds: float) -> str:
    """75 seconds are 1:15, and 3,675 are 1:01:15."""
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _time_left(progress: Progress) -> str:
    return "" if progress.seconds_left is None else f"{clock(progress.seconds_left)} left"


def _announce(message: Progress) -> None:
    for line in (message.detail or message.stage).splitlines():
        note(line)


@contextmanager
def showing_progress() -> Iterator[Reporter]:
    if sys.stderr.isatty():
        with _bar() as report:
            yield report
    else:
        yield _Lines()


class _Lines:
    def __init__(self) -> None:
        self._stages: set[str] = set()
        self._due = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.fraction is None:
            _announce(progress)
        elif progress.stage not in self._stages or time.monotonic() >= self._due:
            self._stages.add(progress.stage)
            self._due = time.monotonic() + SECONDS_BETWEEN_LINES
            facts = [f"{progress.fraction:.0%}", _time_left(progress), progress.detail]
            note(f"{progress.stage}: {', '.join(filter(None, facts))}")


@contextmanager
def _bar() -> Iterator[Reporter]:
    from rich import progress as rich
    from rich.console import Console
    from rich.table import Column

    def text(field: str, ratio: int | None = None) -> rich.TextColumn:
        column = Column(no_wrap=True, overflow="crop", ratio=ratio)
        return rich.TextColumn(f"{{task.fields[{field}]}}", markup=False, table_column=column)

    columns = text("stage"), rich.BarColumn(20), rich.TaskProgressColumn(), text("left")
    with rich.Progress(
        *columns,
        text("detail", ratio=1),
        console=Console(stderr=True),
        transient=True,
        expand=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=None, stage="Starting", left="", detail="")

        def report(progress: Progress) -> None:
            if progress.fraction is None:
                return _announce(progress)
            return bar.update(
                task,
                total=1,
                completed=progress.fraction,
                stage=one_line(progress.stage),
                left=_time_left(progress),
                detail=one_line(progress.detail),
            )

        yield report

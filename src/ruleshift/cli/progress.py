"""A job's progress on stderr: a bar on a terminal, and an occasional line anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ruleshift.cli.terminal import note, one_line
from ruleshift.progress import Lines, Progress, Reporter


@contextmanager
def showing_progress() -> Iterator[Reporter]:
    if sys.stderr.isatty():
        with _bar() as report:
            yield report
    else:
        yield Lines(note)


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
                return Lines(note)(progress)
            return bar.update(
                task,
                total=1,
                completed=progress.fraction,
                stage=one_line(progress.title),
                left=progress.time_left,
                detail=one_line(progress.detail),
            )

        yield report

"""Every command and public function on a small and a large input, beside what it should cost."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from benchmarks.corners import calls, commands
from benchmarks.corners.inputs import LARGE, RECORDS, RULES, Board, Corner, random_game
from benchmarks.measure import Options, Row
from ruleshift.files import cache_folder

LONG_GAME = 5000


def by_distance(options: Options) -> Iterator[Row]:
    """The furthest from its floor first. --rules keeps to one game, and --games to so many."""
    with _scratch() as folder:
        boards = {name: Board(name, folder) for name in options.among(RULES)}
        corners = list(_corners(boards, folder, options))
    for each in sorted(corners, key=lambda each: -each.seconds / each.floor):
        facts = [f"{_time(each.seconds)} against {_time(each.floor)}"]
        facts += [f"{each.megabytes:.0f} MB"] if each.megabytes else []
        facts += [f"cold, {each.compiling:.1f} s more"] if each.compiling else []
        distance = each.seconds / each.floor
        yield Row(each.what, distance, "x its floor", note="; ".join(facts), details=vars(each))


def _corners(boards: dict[str, Board], folder: Path, options: Options) -> Iterator[Corner]:
    # Commands come first: a child's peak memory is at least what its parent has then.
    asked = [each for board in boards.values() for each in commands.on_board(board)]
    for name in LARGE if options.full else ():
        asked += commands.by_the_clock(boards[name]) if name in boards else []
    yield from commands.timed(asked + ([] if options.rules else commands.on_reports(folder)))
    for board in boards.values():
        yield from calls.on_board(board)
    most = options.games or 20_000
    for name in filter(boards.__contains__, RECORDS):
        for count in (max(1, most // 10), most):
            yield from calls.on_records(boards[name].game, count, RECORDS[name], folder)
    if go := boards.get("go-19x19"):
        yield from calls.on_records(go.game, 20, LONG_GAME, folder)
        name = f"go-19x19, {LONG_GAME:,} plies"
        yield from calls.on_positions(name, random_game(go.game, LONG_GAME))
    if not options.rules:
        yield from calls.on_lists()
        yield from commands.timed(commands.on_records(boards["chess"], folder))


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder for runs, with a cache that shares the user's kernels but none of their models."""
    kernels = cache_folder().absolute() / "kernels"
    kernels.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels").symlink_to(kernels, target_is_directory=True)
        with mock.patch.dict(os.environ, RULESHIFT_CACHE=folder):
            yield Path(folder)


def _time(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} us"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"

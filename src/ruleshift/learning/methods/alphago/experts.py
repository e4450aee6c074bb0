"""The experts' games, read and split by game."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ruleshift.errors import RecordError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.learning.methods.alphago.lessons import PARTS, Lessons, split
from ruleshift.learning.methods.alphago.summary import Census
from ruleshift.learning.order import Order
from ruleshift.learning.played import Collector
from ruleshift.progress import Progress
from ruleshift.records import Record, read_games
from ruleshift.records.record import NULL_MOVE

READING_SHARE = 0.3
"""The most of a command's time that reading may take."""
REPORT_EVERY = 500


def part_of(record: Record) -> int:
    """A hash of its moves, so that the copies of a game all go the same way."""
    return zlib.crc32(" ".join(record.moves).encode()) % PARTS


def read_experts(order: Order[Game], files: Sequence[Path]) -> tuple[Lessons, Census]:
    """Raises RecordError if no game is usable."""
    game, clock, census = order.game, order.clock, Census()
    records = _usable(game, files, census)
    with clock.starting_up():
        first = next(records, None)
    if first is None:
        names = f"{files[0]}{' and the other records' * (len(files) > 1)}"
        fault = f" The first fault: {census.first_fault}" if census.first_fault else ""
        raise RecordError(f"{names}: no game of {game.name} with a move to learn from.{fault}")
    reserve = (1 - READING_SHARE) * clock.left if order.seconds else 0
    collector, parts, by_part = Collector(), [], np.zeros(PARTS, int)
    for count, record in enumerate(itertools.chain([first], records), 1):
        part = part_of(record)
        by_part[part] += 1
        for start, moves in _stretches(record):
            collector.add(start, moves)  # A policy learns from the moves alone, with no result.
            parts.append(part)
        if count % REPORT_EVERY == 0:
            order.progress(Progress("reading the records", 0.0, None, f"{count:,} games"))
        if clock.left < reserve:
            census.cut_short = next(records, None) is not None
            break
    games = collector.games(game)
    plies = np.arange(len(games.played.moves))
    lessons = split(games, plies, np.repeat(parts, games.played.plies))
    if len(lessons.training) < len(plies):
        census.held_out, census.validation = by_part[:2].tolist()
    census.training = int(by_part.sum()) - census.held_out - census.validation
    census.positions = len(lessons.training)
    return lessons, census


def _usable(game: Game, files: Sequence[Path], census: Census) -> Iterator[Record]:
    for file in files:
        for record in read_games(file, game, on_broken=census.leave_out):
            if any(code != NULL_MOVE for code in record.codes):
                yield record
            else:
                census.leave_out(f"{file}: a game has no moves.")


def _stretches(record: Record) -> Iterator[tuple[Array, list[int]]]:
    """Starts and moves. A null move, a move out of turn or an added stone begins a new stretch."""
    starts = {0: record.start.state, **record.jumps}
    for first, end in itertools.pairwise([*sorted(starts), len(record.codes)]):
        if moves := [code for code in record.codes[first:end] if code != NULL_MOVE]:
            yield starts[first], moves

"""Broken rules that show in the games already played."""

import collections
import re
from collections.abc import Sequence

from ruleshift.games.game import Position
from ruleshift.records import Record
from ruleshift.solving.results import Flaw, FlawKind

SEATS = ("first player", "second player")
ENOUGH_GAMES = 30
"""To say that something never happens."""
ENDLESS_SHARE = 0.05
MOST_REPLAYED = 100
LOOPS = 6
"""A position that comes this often is past any usual rule against repetition."""
MOST_SHOWN = 400
"""Moves of a game that does not end."""
_SQUARES = re.compile(r"\d+|\+?[A-Za-z]|[*#.]")


def shown(
    kind: FlawKind, summary: str, record: Record, plies: int | None = None, proven: bool = False
) -> Flaw:
    """A flaw with a record, or its first moves, as the example."""
    moves = record.moves[:plies]
    result = record.result if len(moves) == len(record.codes) else None
    return Flaw(kind, summary, proven, record.start.fen(), moves, result)


def endless(records: Sequence[Record]) -> Flaw | None:
    """Unfinished games that go round in circles or run very long; a low move cap is no flaw."""
    unfinished = [record for record in records if record.result is None]
    if len(unfinished) < max(2, ENDLESS_SHARE * len(records)):
        return None
    count = f"{len(unfinished):,} of {len(records):,} games did not end"
    for record in unfinished[: MOST_REPLAYED // 10]:
        seen = collections.Counter[object]()
        for plies, position in enumerate(record.positions()):
            seen[position.hash] += 1
            if seen[position.hash] == LOOPS:
                summary = f"{count}. Play can go round in circles, and no rule stops it."
                return shown("endless", summary, record, plies)
    longest = max(unfinished, key=lambda record: len(record.codes))
    if len(longest.codes) < longest.game.default_max_moves:
        return None
    return shown("endless", f"{count} within {len(longest.codes):,} moves.", longest, MOST_SHOWN)


def _squares(position: Position) -> list[str]:
    """What the position's text has on each square; pieces in hand are left out."""
    found = _SQUARES.findall(position.fen().split()[0].partition("[")[0])
    return [s for text in found for s in (["."] * int(text) if text.isdecimal() else [text])]


def unused_piece(records: Sequence[Record]) -> Flaw | None:
    """A kind of piece that is there at the start, and never arrives on any square."""
    sample = [record for record in records if record.result is not None][:MOST_REPLAYED]
    if len(sample) < ENOUGH_GAMES or "/" not in sample[0].start.fen():
        return None
    idle = set(re.findall(r"\+?[A-Z]", sample[0].start.fen().split()[0].upper()))
    for record in sample:
        before = _squares(record.start)
        for position in record.positions():
            if not idle:
                return None
            after = _squares(position)
            idle -= {new.upper() for old, new in zip(before, after) if new != old}
            before = after
    if not idle:
        return None
    pieces = f"piece {min(idle)}" if len(idle) == 1 else f"pieces {', '.join(sorted(idle))}"
    summary = f"The {pieces} never moved, for either side, in {len(sample)} games."
    return shown("unused_piece", summary, sample[0])


def unused_rule(records: Sequence[Record], uses: int) -> Flaw | None:
    """uses: how many of the games had a move or an ending that the parent's rules do not."""
    if uses or len(records) < ENOUGH_GAMES:
        return None
    summary = (
        f"The new rule was never used: all {len(records):,} games could have been played, with "
        "the same result, under the old rules."
    )
    return shown("unused_rule", summary, records[0])

"""What a game is like to play: how often the lead changes, and how many moves are worth making."""

from collections.abc import Sequence

import numpy as np

from ruleshift.games.game import Position
from ruleshift.games.referee import value_for
from ruleshift.kernel import Array
from ruleshift.measures import intervals
from ruleshift.measures.opinions import Judge
from ruleshift.measures.results import Choices, LeadChanges
from ruleshift.records import Record

CLEAR_LEAD = 0.3
"""An expected score of 65%. A smaller lead comes and goes with the noise of a short search."""
GOOD_MARGIN = 0.1
"""A move is good if it gives up at most this much value: 5 points of expected score."""
LOST = -0.9
_NO_VALUES = "This player does not say what positions are worth."


class _NoValue(Exception):
    pass


def lead_changes(records: Sequence[Record], judge: Judge, *, games: int = 50) -> LeadChanges:
    """How often a clear lead passes from one seat to the other, in the first so many games."""
    if not records:
        return LeadChanges("No games were played.")
    try:
        changes = np.array([_changes(record, judge) for record in records[:games]])
    except _NoValue:
        return LeadChanges(_NO_VALUES)
    per_game = intervals.rate(changes, np.ones(len(changes)))
    return LeadChanges(None, len(changes), per_game, intervals.share(changes > 0))


def real_choices(
    records: Sequence[Record], judge: Judge, *, positions: int = 100, seed: int = 0
) -> Choices:
    """Judge every legal move of so many positions, drawn evenly from all the moves played."""
    ends = np.cumsum([0, *(len(record.codes) for record in records)])
    drawn = np.random.default_rng(seed).choice(ends[-1], min(positions, ends[-1]), replace=False)
    indices, rows = ends.searchsorted(drawn, side="right") - 1, []
    try:
        for index in np.unique(indices).tolist():
            plies = set((drawn[indices == index] - ends[index]).tolist())
            line = zip(range(max(plies) + 1), records[index].positions())
            rows.append(sum(_choices(position, judge) for ply, position in line if ply in plies))
    except _NoValue:
        return Choices(_NO_VALUES)
    counted, legal, good, only = np.array(rows, float).reshape(-1, 4).T
    if not counted.any():
        return Choices("The games had no position in which the mover still had a chance.")
    return Choices(
        positions=int(counted.sum()),
        legal=intervals.rate(legal, counted, least=1.0),
        good=intervals.rate(good, counted, least=1.0),
        only_move=intervals.rate(only, counted, most=1.0),
    )


def _first_seat_value(position: Position, judge: Judge) -> float:
    if position.result is not None:
        return position.result
    if (value := judge(position)) is None:
        raise _NoValue
    return value_for(0, value, position.mover)


def _changes(record: Record, judge: Judge) -> int:
    values = [_first_seat_value(position, judge) for position in record.positions()]
    leaders = [value > 0 for value in [*values, record.result or 0] if abs(value) >= CLEAR_LEAD]
    return int(np.count_nonzero(np.diff(leaders)))


def _choices(position: Position, judge: Judge) -> Array:
    """1, the legal moves, the good ones, and whether there is just one; or zeros if it is lost."""
    after = [_first_seat_value(position.play_code(code), judge) for code in position.codes]
    values = value_for(position.mover, np.array(after), 0)
    if not after or values.max() <= LOST:
        return np.zeros(4)
    good = (values >= values.max() - GOOD_MARGIN).sum()
    return np.array([1, len(values), good, good == 1], float)

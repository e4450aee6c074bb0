"""The evaluator of a search whose network runs elsewhere, on the leaves of many games at once.

The network answers each position with an advantage and a note. A move's logit is a sum over its
features, of the query times the feature's row, plus the logit at the feature's place if it has one:

    note = [ query, P wide | a logit for each place ]
"""

from typing import NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.hooks import ONGOING, UNCOUNTED
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, inline, kernel
from ruleshift.nets import evaluator

NO_PLACE = 0
IDLE, NEW, WAITING, DONE = range(4)
"""The stages of one of a batch's games or searches."""


class Deferred(NamedTuple):
    """One search's question and answer. In a batch, all but the last two have a row for each."""

    features: Array
    """int32[slots]"""
    advantage: Array
    """float32[1]"""
    note: Array
    """float32[P + places]"""
    move_features: Array
    move_rows: Array
    """float32[move features, P]"""
    places: Array
    """int32[move features]: an index into the note, or NO_PLACE."""


@inline
def row_of(batch: Deferred, i: int) -> Deferred:
    return Deferred(
        batch.features[i], batch.advantage[i], batch.note[i], batch.move_features[i],
        batch.move_rows, batch.places,
    )  # fmt: skip


@evaluator.defer.register(Deferred)
@kernel
def _defer(net: Deferred, game: Referee, state: Array, history: Array) -> bool:
    if referee.result(game, state, history, UNCOUNTED) != ONGOING:
        return False
    referee.features(game, state, net.features)
    return True


@evaluator.advantage.register(Deferred)
@inline
def _advantage(net: Deferred, game: Referee, state: Array, history: Array) -> float:
    return float(net.advantage[0])


@evaluator.take_note.register(Deferred)
@inline
def _take_note(net: Deferred, note: Array) -> None:
    referee.copy_state(net.note, note)


@evaluator.noted_logits.register(Deferred)
@kernel
def _noted_logits(
    net: Deferred, game: Referee, state: Array, moves: Array, count: int, note: Array, out: Array
) -> None:
    referee.move_features(game, state, moves, count, net.move_features)
    for i in range(count):
        logit = np.float32(0)
        for slot in range(net.move_features.shape[1]):
            feature = net.move_features[i, slot]
            row, place = net.move_rows[feature], net.places[feature]
            for column in range(len(row)):
                logit += row[column] * note[column]
            if place != NO_PLACE:
                logit += note[place]
        out[i] = logit


@evaluator.move_logits.register(Deferred)
@inline
def _move_logits(
    net: Deferred, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    """The tree asks this only of the position that was last deferred."""
    _noted_logits(net, game, state, moves, count, net.note, logits)

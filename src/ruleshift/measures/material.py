"""What each piece is worth, from the material and the results of many games."""

from collections.abc import Sequence

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Game
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry, inline
from ruleshift.measures.armies import Armies, Census, armies_of
from ruleshift.measures.batch import Batch, pack
from ruleshift.measures.fitting import Evidence, fit_values
from ruleshift.measures.results import PieceValues
from ruleshift.records import Record
from ruleshift.records.record import exchange_sides

SETTLING_PLIES = 2
"""A position counts once the material has stood this long, so that a recapture has been made."""


def piece_values(game: Game, records: Sequence[Record], *, seed: int = 0) -> PieceValues:
    """From records of the game and of `with_odds(game)` together. Unfinished ones are left out."""
    if (armies := armies_of(game)) is None:
        return PieceValues(f"{game.name} does not have several kinds of piece to compare.")
    finished = [record for record in records if record.result is not None and not record.jumps]
    if not finished:
        return PieceValues("No game was finished.")
    return fit_values(_evidence(armies, finished), armies.names, armies.unit, seed)


def _evidence(armies: Armies, records: Sequence[Record]) -> Evidence:
    batch, _ = pack(records)
    state, kinds = batch.starts[0].copy(), len(armies.names)
    leads, turns = (
        np.zeros((len(batch.codes), kinds), np.int16),
        np.zeros(len(batch.codes), np.int8),
    )
    counts = np.zeros(1 + 2 * kinds, np.int64)
    rules, census = armies.game.referee, armies.census
    _count(rules, census, batch, state, state.view(np.uint8), counts, leads, turns)
    # A run is a stretch of one game over which the difference in material stays the same.
    begins = np.append(True, (leads[1:] != leads[:-1]).any(axis=1))
    begins[batch.bounds[:-1]] = True
    firsts = np.flatnonzero(begins)
    settled = np.ones(len(turns), bool)
    for ply in range(SETTLING_PLIES):
        settled[np.minimum(np.setdiff1d(firsts, batch.bounds, True) + ply, len(turns) - 1)] = False
    settled[batch.bounds[:-1]], settled[batch.bounds[1:] - 1] = True, False
    games = batch.bounds.searchsorted(firsts, side="right") - 1
    plies = [np.add.reduceat(settled & (turns == t), firsts, dtype=np.int64) for t in (0, 1)]
    results = [exchange_sides(record.result, record.start, record.codes) for record in records]
    return Evidence(games, leads[firsts], np.stack(plies, axis=1), np.array(results, float))


@inline
def _take_census(census: Census, state_bytes: Array, counts: Array) -> None:
    for piece in range(len(counts)):
        counts[piece] = 0
    for cell in census.cells:
        if state_bytes[cell]:
            counts[census.piece_of[state_bytes[cell]]] += 1
    for i in range(len(census.hands)):
        counts[census.hands[i, 1]] += state_bytes[census.hands[i, 0]]


@entry
def _count(
    game: Referee,
    census: Census,
    batch: Batch,
    state: Array,
    state_bytes: Array,
    counts: Array,
    leads: Array,
    turns: Array,
) -> None:
    """Write leads[rows, kinds], colour 0's pieces less colour 1's, and turns[rows], who moves.

    state, state_bytes: two views of one scratch state.
    """
    for index in range(len(batch.start_of)):
        referee.copy_state(batch.starts[batch.start_of[index]], state)
        for row in range(batch.bounds[index], batch.bounds[index + 1]):
            if row > batch.bounds[index]:
                referee.play(game, state, as_int(batch.codes[row - 1]))
            _take_census(census, state_bytes, counts)
            for kind in range(leads.shape[1]):
                leads[row, kind] = counts[1 + 2 * kind] - counts[2 + 2 * kind]
            turns[row] = hooks.colour(game.tables, state)

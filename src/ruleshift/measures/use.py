"""How often a game's new rules come into play, worked out from the two rule sets."""

from collections.abc import Sequence

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SETTLED, STAGE, SWAPPED
from ruleshift.kernel import Array
from ruleshift.measures import intervals, shadow
from ruleshift.measures.batch import Batch, pack
from ruleshift.measures.kinship import same_starts, why_unrelated
from ruleshift.measures.outcomes import outcomes_of, results_of
from ruleshift.measures.results import Example, RuleUse, Use
from ruleshift.measures.shadow import ADDED, ALTERED, ENDING, WITHHELD, Side
from ruleshift.records import Record


def rule_use(game: Game, parent: Game, records: Sequence[Record]) -> RuleUse:
    """Where records of `game` part from the rules of `parent`. Plays each move under both."""
    if reason := why_unrelated(game, parent):
        return RuleUse(reason)
    if not records:
        return RuleUse("No games were played.")
    try:
        batch, events, _ = _compare(game, parent, records)
    except PositionError:
        return RuleUse(f"{parent.name} cannot be played from the start of {game.name}.")
    results = results_of(records)
    used, added, altered, endings, withheld = (
        _use(batch.bounds, events & flags > 0, results)
        for flags in (ADDED | ALTERED | ENDING, ADDED, ALTERED, ENDING, WITHHELD)
    )
    same_start = same_starts(game, parent)
    return RuleUse(None, len(records), same_start, used, added, altered, endings, withheld)


def forbidden_moves(position: Position, parent: Game) -> list[str]:
    """The legal moves that `parent` forbids; none where the two cannot be compared."""
    game, start, codes = position.game, position, []
    if position.result is not None or why_unrelated(game, parent):
        return []
    while start.previous:
        codes.append(start.last_code)
        start = start.previous
    try:
        _, _, forbidden = _compare(game, parent, [Record(start, codes[::-1], None)])
    except PositionError:
        return []
    return list(map(game.spell_move, forbidden))


def _compare(game: Game, parent: Game, records: Sequence[Record]) -> tuple[Batch, Array, list[int]]:
    """The flags of every position, and the forbidden moves of the last."""
    batch, starts = pack(records)
    longest = int(np.diff(batch.bounds).max())
    # The parent meets boards that its own play could never reach, so it may need more room.
    room = 2 * (game.max_moves + parent.max_moves)
    sides = [
        Side(each.referee, each.starts[0].copy(), np.zeros(longest, np.uint64), moves)
        for each, moves in zip((game, parent), np.zeros((2, room), np.int32))
    ]
    shadows = np.stack([_shadow_of(start, parent) for start in starts])
    events = np.zeros(len(batch.codes), np.uint8)
    forbidden = shadow.follow(sides[0], sides[1], batch, shadows, events)
    return batch, events, sides[0].moves[:forbidden].tolist()


def _shadow_of(start: Position, parent: Game) -> Array:
    game = start.game
    if shadow.rebuilds(parent.family.tables):
        state = parent.starts[0].copy()
        if not (game.starts == start.state).all(axis=1).any():
            state[STAGE] = SETTLED
    else:
        state = parent.position(game.family.spell_state(start.state)).state
    if game.swap:
        state[STAGE] = start.state[STAGE] if parent.swap else SETTLED
    state[SWAPPED] = start.state[SWAPPED]
    return state


def _use(bounds: Array, flagged: Array, results: Array) -> Use:
    counts, plies = np.add.reduceat(flagged, bounds[:-1], dtype=np.int64), np.diff(bounds) - 1
    indices, example = np.flatnonzero(counts), None
    if len(indices):
        index = indices[np.argsort(plies[indices], kind="stable")[(len(indices) - 1) // 2]]
        example = Example(int(index), int(flagged[bounds[index] : bounds[index + 1]].argmax()))
    return Use(
        games=len(indices),
        game_share=intervals.share(counts > 0),
        move_share=intervals.rate(np.minimum(counts, plies), plies, most=1.0),
        outcomes=outcomes_of(results[counts > 0]),
        other_outcomes=outcomes_of(results[counts == 0]),
        example=example,
    )

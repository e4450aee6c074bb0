"""Facts about a position, for the player to move, and its images under the game's symmetries."""

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import NO_HISTORY, Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, entry

FACTS = {
    "winner": ["loses", "draws", "wins"],
    "material": ["behind", "level", "ahead"],
    "check": ["no", "yes"],
    "win-in-one": ["no", "yes"],
}
"""Their classes. The record gives the first, and the rules the others."""
LEVEL = 0.1
"""On the scale of `hooks.material_lead`: less than a pawn, more than a bishop for a knight."""


@entry
def _examine(
    game: Referee, states: Array, history: Array, after: Array, moves: Array, out: Array
) -> None:
    """Write out: [N, 3]. after: room for a state. moves: int32[2, max_moves], scratch."""
    for row in range(len(states)):
        state = states[row]
        lead = hooks.material_lead(game.tables, state)
        out[row, 0] = 2 if lead > LEVEL else 0 if lead < -LEVEL else 1
        out[row, 1] = 1 if hooks.in_check(game.tables, state) else 0
        for index in range(referee.legal_moves(game, state, history, moves[0])):
            referee.copy_state(state, after)
            referee.play(game, after, as_int(moves[0, index]))
            replies = referee.legal_moves(game, after, history, moves[1])
            result = referee.result(game, after, history, replies)
            if result != ONGOING and value_for(referee.mover(game, state), result, 0) > 0:
                out[row, 2] = 1
                break


def facts_of(game: Game, states: Array) -> dict[str, Array]:
    """Each state's class, for the facts that follow from the rules."""
    out, moves = np.zeros((len(states), 3), np.int64), np.empty((2, game.max_moves), np.int32)
    _examine(game.referee, states, NO_HISTORY, game.starts[0].copy(), moves, out)
    return dict(zip(list(FACTS)[1:], out.T))


@entry
def _reflect(game: Referee, states: Array, symmetries: Array, out: Array) -> None:
    for row in range(len(states)):
        if not referee.reflect(game, states[row], symmetries[row], out[row]):
            referee.copy_state(states[row], out[row])


def reflected(game: Game, states: Array, symmetries: Array) -> Array:
    """Each state under its symmetry, or as it is if it has no such image."""
    out = np.empty_like(states)
    _reflect(game.referee, states, symmetries, out)
    return out

"""Flat Monte Carlo: the same number of random playouts after each move, and no tree."""

from ruleshift.games import referee
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, entry
from ruleshift.nets.untrained import Playout, play_out


@entry
def search(
    playout: Playout,
    game: Referee,
    state: Array,
    history: Array,
    moves: Array,
    nodes: int,
    after: Array,
    totals: Array,
    stop: Array,
) -> int:
    """Add to totals[i] the mover's results after moves[i], taking the moves in turn.

    history: ends with `state`. after: scratch for a state. Returns the playouts made.
    """
    mover = referee.mover(game, state)
    for node in range(nodes):
        if node and stop[0]:
            return node
        referee.copy_state(state, after)
        referee.play(game, after, as_int(moves[node % len(moves)]))
        totals[node % len(moves)] += value_for(mover, play_out(playout, game, after, history), 0)
    return nodes

"""Moves that are mirror images of each other."""

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Position
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, entry, inline


@inline
def _keeps_moves(game: Referee, moves: Array, symmetry: int) -> bool:
    """A hash need not tell all: Go's says that there is a ko, but not where."""
    kept = 0
    for move in moves:
        image = referee.reflect_move(game, move, symmetry)
        for other in moves:
            kept += other == image
    return kept == len(moves)


@entry
def _images(game: Referee, state: Array, image: Array, moves: Array, least: Array) -> None:
    """Lower each of `least` to the least image of its move, under symmetries that keep `state`.

    image: [symmetries, S], scratch.
    """
    for symmetry in range(1, len(image)):
        if (
            referee.reflect(game, state, symmetry, image[symmetry])
            and referee.position_hash(game, image[symmetry]) == referee.position_hash(game, state)
            and _keeps_moves(game, moves, symmetry)
        ):
            for i in range(len(moves)):
                least[i] = min(least[i], referee.reflect_move(game, moves[i], symmetry))


def twins(position: Position) -> list[list[int]]:
    """The legal moves, with those together that a symmetry of the position makes the same."""
    game, moves = position.game, np.array(position.codes, np.int64)
    least = moves.copy()
    # An earlier position need not share the symmetry.
    symmetries = 1 if len(position.history) else game.family.symmetries
    _images(game.referee, position.state, np.tile(position.state, (symmetries, 1)), moves, least)
    return [moves[least == first].tolist() for first in np.unique(least)]

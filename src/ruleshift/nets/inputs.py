"""The features of many positions at once."""

from collections.abc import Sequence

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, entry


@entry
def _describe(game: Referee, states: Array, out: Array) -> None:
    for i in range(len(states)):
        referee.features(game, states[i], out[i])


def features_of(game: Game, states: Array | Sequence[Array]) -> Array:
    """int32[N, slots] for the `Position.state` of N unfinished positions."""
    stacked = np.ascontiguousarray(states, game.starts.dtype).reshape(-1, game.starts.shape[1])
    out = np.empty((len(stacked), game.features.slots), np.int32)
    _describe(game.referee, stacked, out)
    return out

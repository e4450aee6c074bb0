"""What one setting's games came to."""

from collections.abc import Sequence

import numpy as np
import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.arena.games import Played
from ruleshift.balance.intervals import length_bounds, share_bounds
from ruleshift.kernel import Array


class Tally(pydantic.BaseModel):
    """Games of one model at one think time. Intervals cover however unfinished ones would end."""

    nodes: int
    games: int
    first_wins: int
    draws: int
    second_wins: int
    unfinished: int
    distinct: int
    first_player_score: Estimate
    draw_rate: Estimate
    length: Estimate


def tally(played: Sequence[Played], nodes: int, max_moves: int) -> Tally:
    results = np.array([game.result for game in played], np.float64)
    capped, plies = np.isnan(results), np.array([len(game.codes) for game in played], np.float64)
    longest = 2 * max_moves
    return Tally(
        nodes=nodes,
        games=len(played),
        first_wins=int((results == 1).sum()),
        draws=int((results == 0).sum()),
        second_wins=int((results == -1).sum()),
        unfinished=int(capped.sum()),
        distinct=len({(game.start, *game.codes) for game in played}),
        first_player_score=_share((1 + results) / 2, capped, unknown=0.5),
        draw_rate=_share(results == 0, capped, unknown=0.0),
        length=Estimate(
            value=plies.mean() if played else 0.0,
            low=length_bounds(plies, longest)[0],
            high=length_bounds(np.where(capped, longest, plies), longest)[1],
        ),
    )


def _share(values: Array, capped: Array, unknown: float) -> Estimate:
    return Estimate(
        value=unknown if capped.all() else values[~capped].mean(),
        low=share_bounds(np.where(capped, 0.0, values))[0],
        high=share_bounds(np.where(capped, 1.0, values))[1],
    )

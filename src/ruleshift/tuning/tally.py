"""What one setting's games came to."""

from collections.abc import Sequence

import numpy as np

from ruleshift.arena.games import Played
from ruleshift.balance.findings import Tally
from ruleshift.balance.measures import Sample


def tally(played: Sequence[Played], nodes: int, max_moves: int) -> Tally:
    results = np.array([game.result for game in played], np.float64)
    plies = np.array([len(game.codes) for game in played], np.float64)
    distinct = len({(game.start, *game.codes) for game in played})
    # Every game counts, even if all coincide: a forced win must not tie with a fair setting.
    sample = Sample(results, plies, plies, None, max_moves, len(played), {})
    return Tally.of(sample, nodes).model_copy(update={"distinct": distinct})

"""How games turned out, and which of them are typical."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ruleshift.kernel import Array
from ruleshift.measures import intervals
from ruleshift.measures.results import Outcomes, TypicalGame
from ruleshift.records import Record

MIDDLING = (0.4, 0.6)
"""The quantiles of length between which a game can be typical."""
OPENING_PLIES = 10


def results_of(records: Sequence[Record]) -> Array:
    """For the first seat, with NaN for an unfinished game."""
    return np.array([record.result for record in records], float)


def outcomes_of(results: Array) -> Outcomes:
    finished = results[~np.isnan(results)]
    return Outcomes(
        first_wins=int((finished == 1).sum()),
        draws=int((finished == 0).sum()),
        second_wins=int((finished == -1).sum()),
        unfinished=len(results) - len(finished),
        first_player_score=intervals.share((finished + 1) / 2) if len(finished) else None,
        draw_rate=intervals.share(finished == 0) if len(finished) else None,
    )


def typical_games(records: Sequence[Record]) -> list[TypicalGame]:
    """For each result, commonest first: the game of middling length with the most usual opening."""
    by_result: defaultdict[int | None, list[int]] = defaultdict(list)
    for index, record in enumerate(records):
        by_result[record.result].append(index)
    found = []
    for result, indices in sorted(by_result.items(), key=lambda item: -len(item[1])):
        index = indices[_most_typical([records[index].codes for index in indices])]
        share = len(indices) / len(records)
        found.append(TypicalGame(index, result, len(records[index].codes), share))
    return found


def _most_typical(lines: list[Sequence[int]]) -> int:
    low, high = np.quantile([len(line) for line in lines], MIDDLING, method="nearest")
    openings = [[tuple(line[: ply + 1]) for ply in range(OPENING_PLIES)] for line in lines]
    seen = Counter(prefix for opening in openings for prefix in opening)
    middling = [index for index, line in enumerate(lines) if low <= len(line) <= high]
    return max(middling, key=lambda index: sum(math.log(seen[each]) for each in openings[index]))

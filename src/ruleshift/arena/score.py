"""The score of a match between two players."""

import math
from collections import Counter
from collections.abc import Sequence

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.arena.games import Played

Z = 1.96
MOST_LOPSIDED = 0.001
"""Scores are held this far from 0 and 1, so that Elo stays finite."""


class MatchResult(pydantic.BaseModel):
    """For the first of the two players."""

    wins: int
    draws: int
    losses: int
    unfinished: int
    distinct: int
    """How many different games were played."""
    score: Estimate
    elo: Estimate


def elo(score: float) -> float:
    score = min(max(score, MOST_LOPSIDED), 1 - MOST_LOPSIDED)
    return 400 * math.log10(score / (1 - score))


def points(played: Played) -> float | None:
    """What the first player scored; it has the first seat in the even games."""
    if played.result is None:
        return None
    return (1 + (-played.result if played.index % 2 else played.result)) / 2


def _samples(games: Sequence[Played]) -> list[Played]:
    """The games that carry information: players that only replay one game a seating give two."""
    different = {(played.index % 2, played.start, *played.codes): played for played in games}
    return list(different.values() if len(different) <= min(2, len(games) - 1) else games)


def _interval(scores: Sequence[float]) -> tuple[float, float]:
    """A normal interval with Z**2 games added, half won and half lost (Agresti and Coull)."""
    size = len(scores) + Z**2
    mean = (sum(scores) + Z**2 / 2) / size
    variance = (sum(score**2 for score in scores) + Z**2 / 2) / size - mean**2
    error = Z * math.sqrt(variance / size)
    return max(0.0, mean - error), min(1.0, mean + error)


def score_match(games: Sequence[Played]) -> MatchResult:
    """Unfinished games are left out of the score; its interval allows them to go either way."""
    tally = Counter(map(points, games))
    finished = len(games) - tally[None]
    score = (tally[1.0] + tally[0.5] / 2) / finished if finished else 0.5
    sampled = [points(played) for played in _samples(games)]
    low = min(score, _interval([0.0 if p is None else p for p in sampled])[0])
    high = max(score, _interval([1.0 if p is None else p for p in sampled])[1])
    return MatchResult(
        wins=tally[1.0],
        draws=tally[0.5],
        losses=tally[0.0],
        unfinished=tally[None],
        distinct=len({(played.start, *played.codes) for played in games}),
        score=Estimate(value=score, low=low, high=high),
        elo=Estimate(value=elo(score), low=elo(low), high=elo(high)),
    )

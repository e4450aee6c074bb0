"""The score of a match between two players.

The two games of a pair share an opening, so the pair is the sample: it gives the first player 0,
1/2, 1, 3/2 or 2 points, and the five counts are the match's pentanomial.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.arena.games import Played
from ruleshift.arena.sprt import Sprt, sprt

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
    pairs: list[int]
    """How many finished pairs gave 0, 1/2, 1, 3/2 and 2 points."""
    score: Estimate
    elo: Estimate
    sprt: Sprt | None = None


def elo(score: float) -> float:
    score = min(max(score, MOST_LOPSIDED), 1 - MOST_LOPSIDED)
    return 400 * math.log10(score / (1 - score))


def points(played: Played) -> float | None:
    """What the first player scored; it has the first seat in the even games."""
    if played.result is None:
        return None
    return (1 + (-played.result if played.index % 2 else played.result)) / 2


def interval(counts: Sequence[float]) -> tuple[float, float]:
    """A normal interval with Z**2 pairs added, half won and half lost (Agresti and Coull).

    Without them a perfect score, or a run of drawn pairs, would have no doubt at all.
    """
    padded = [counts[0] + Z**2 / 2, *counts[1:4], counts[4] + Z**2 / 2]
    size = sum(padded)
    mean = sum(count * cell / 4 for cell, count in enumerate(padded)) / size
    variance = sum(count * (cell / 4 - mean) ** 2 for cell, count in enumerate(padded)) / size
    error = Z * math.sqrt(variance / size)
    return max(0.0, mean - error), min(1.0, mean + error)


class Tally:
    """A match so far."""

    def __init__(self) -> None:
        self._points: Counter[float | None] = Counter()
        self._pairs: Counter[tuple[float | None, ...]] = Counter()
        self._games: set[int] = set()
        self._seated_games: set[int] = set()

    @property
    def games(self) -> int:
        return self._points.total()

    @property
    def finished(self) -> int:
        return self.games - self._points[None]

    @property
    def points(self) -> float:
        return self._points[1.0] + self._points[0.5] / 2

    def add(self, pair: Sequence[Played]) -> None:
        """A match of an odd length ends with a pair of one game."""
        self._points.update(map(points, pair))
        self._pairs[tuple(map(points, pair))] += 1
        for played in pair:
            moves = hash((played.start, *played.codes))
            self._games.add(moves)
            self._seated_games.add(hash((moves, played.index % 2)))

    def test(self, elo0: float, elo1: float) -> Sprt:
        return sprt(self.samples(0.0), self.samples(1.0), elo0, elo1)

    def result(self) -> MatchResult:
        """Unfinished games are left out of the score; its interval lets them go either way."""
        tally = self._points
        score = self.points / self.finished if self.finished else 0.5
        low = min(score, interval(self.samples(0.0))[0])
        high = max(score, interval(self.samples(1.0))[1])
        whole = (pair for pair in self._pairs.elements() if len(pair) == 2 and None not in pair)
        cells = Counter(_cell(pair, 0.0) for pair in whole)
        return MatchResult(
            wins=tally[1.0],
            draws=tally[0.5],
            losses=tally[0.0],
            unfinished=tally[None],
            distinct=len(self._games),
            pairs=[cells[cell] for cell in range(5)],
            score=Estimate(value=score, low=low, high=high),
            elo=Estimate(value=elo(score), low=elo(low), high=elo(high)),
        )

    def samples(self, unfinished: float) -> list[float]:
        """The pentanomial, with so many points for an unfinished game.

        Games that coincide by chance all count, but one pair played over and over counts once.
        """
        counts = [0.0] * 5
        for pair, count in self._pairs.items():
            counts[_cell(pair, unfinished)] += count * len(pair) / 2
        only_replays = len(self._seated_games) <= 2 < self.games
        return [count * 2 / self.games for count in counts] if only_replays else counts


def _cell(pair: Sequence[float | None], unfinished: float) -> int:
    return round(4 * sum(unfinished if game is None else game for game in pair) / len(pair))


def score_match(games: Iterable[Played]) -> MatchResult:
    """games: in the order of their indices."""
    tally = Tally()
    for _, pair in itertools.groupby(games, lambda played: played.index // 2):
        tally.add(list(pair))
    return tally.result()

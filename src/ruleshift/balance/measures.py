"""What a set of games says about its rules. Everything here is a pure function of the games."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals
from ruleshift.kernel import Array

MeasureName = Literal["first_player_score", "draw_rate", "length"]
SHARE_MARGIN = 0.03
"""Scores and draw rates this close are the same: the paper's mildest variants move about as far."""
LENGTH_MARGIN = 0.05
"""Likewise for length, as a share of the baseline's."""
LONGEST_IN_CAPS = 2
"""Nothing bounds the length of an unfinished game, so intervals allow it this many move caps."""


class Outcome(Protocol):
    """What the measures need to know of one game."""

    @property
    def start(self) -> int: ...
    @property
    def codes(self) -> Sequence[int]: ...
    @property
    def result(self) -> int | None: ...
    @property
    def ending(self) -> str: ...


@dataclass(frozen=True)
class Sample:
    """The games of one model at one think time."""

    results: Array
    """float64[G]: 1, 0 or -1 for the first seat, or NaN where the move cap stopped the game."""
    plies: Array
    max_moves: int
    distinct: int
    endings: dict[str, int]
    """How the finished games ended, the commonest first."""

    @classmethod
    def of(cls, games: Iterable[Outcome], max_moves: int) -> "Sample":
        results, plies, lines = [], [], set()
        endings: Counter[str] = Counter()
        for game in games:
            results.append(game.result)
            plies.append(len(game.codes))
            lines.add(hash((game.start, *game.codes)))
            if game.result is not None:
                endings[game.ending] += 1
        return cls(
            np.array(results, np.float64),
            np.array(plies, np.float64),
            max_moves,
            len(lines),
            dict(endings.most_common()),
        )

    @property
    def games(self) -> int:
        return len(self.results)

    @property
    def capped(self) -> Array:
        return np.isnan(self.results)

    def count(self, result: int) -> int:
        return int((self.results == result).sum())

    def evidence(self, values: Array) -> Array:
        """Of one value for each game, those that count as independent.

        Games drawn at random count even when some coincide. When all do, nothing was left to
        chance, and they are one game replayed.
        """
        return values[:1] if self.distinct == 1 else values


class Measure(ABC):
    """A mean over games, which unfinished games leave open between two extremes."""

    @abstractmethod
    def value(self, sample: Sample) -> float:
        """The best guess."""

    @abstractmethod
    def extreme(self, sample: Sample, highest: bool) -> Estimate:
        """The estimate if each unfinished game had gone the way that lowers, or raises, it most."""

    @abstractmethod
    def margin(self, baseline: Sample) -> float:
        """How large a difference is too small to matter."""

    def estimate(self, sample: Sample) -> Estimate:
        """An interval that holds however the unfinished games would have ended."""
        low, high = self.extreme(sample, False).low, self.extreme(sample, True).high
        return Estimate(value=self.value(sample), low=low, high=high)

    def difference(self, variant: Sample, baseline: Sample) -> Estimate:
        """The variant's value minus the baseline's, allowing for unfinished games in both."""
        least = intervals.difference(self.extreme(variant, False), self.extreme(baseline, True))
        most = intervals.difference(self.extreme(variant, True), self.extreme(baseline, False))
        value = self.value(variant) - self.value(baseline)
        return Estimate(value=value, low=least.low, high=most.high)


@dataclass(frozen=True)
class Share(Measure):
    """The mean of what each result is worth, from 0 to 1."""

    worth: tuple[float, float, float]
    """Of a loss, a draw and a win for the first seat."""
    without_games: float

    def _values(self, results: Array) -> Array:
        return np.array(self.worth)[results.astype(np.int64) + 1]

    def value(self, sample: Sample) -> float:
        finished = self._values(sample.results[~sample.capped])
        return float(finished.mean()) if len(finished) else self.without_games

    def extreme(self, sample: Sample, highest: bool) -> Estimate:
        values = np.where(sample.capped, highest, self._values(np.nan_to_num(sample.results)))
        low, high = intervals.share_bounds(sample.evidence(values))
        mean = float(values.mean()) if sample.games else self.without_games
        return Estimate(value=mean, low=low, high=high)

    def margin(self, baseline: Sample) -> float:
        return SHARE_MARGIN


class Length(Measure):
    """Plies played."""

    def value(self, sample: Sample) -> float:
        return float(sample.plies.mean()) if sample.games else 0.0

    def extreme(self, sample: Sample, highest: bool) -> Estimate:
        longest = LONGEST_IN_CAPS * sample.max_moves
        plies = np.where(sample.capped & highest, longest, sample.plies)
        low, high = intervals.length_bounds(sample.evidence(plies), longest)
        return Estimate(value=float(plies.mean()) if sample.games else 0.0, low=low, high=high)

    def margin(self, baseline: Sample) -> float:
        return LENGTH_MARGIN * self.value(baseline)


MEASURES: dict[MeasureName, Measure] = {
    "first_player_score": Share((0.0, 0.5, 1.0), without_games=0.5),
    "draw_rate": Share((0.0, 1.0, 0.0), without_games=0.0),
    "length": Length(),
}

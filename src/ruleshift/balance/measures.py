"""What a set of games says about its rules. Everything here is a pure function of the games."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals
from ruleshift.balance.spread import Groups, Spread
from ruleshift.kernel import Array
from ruleshift.measures.intervals import Z, share_bounds

MeasureName = Literal["first_player_score", "draw_rate", "length", "turns"]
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
    @property
    def turns(self) -> int: ...
    @property
    def model(self) -> int: ...


@dataclass(frozen=True)
class Sample:
    """The games of one rule set at one think time."""

    results: Array
    """float64[G]: 1, 0 or -1 for the first seat, or NaN where the move cap stopped the game."""
    plies: Array
    turns: Array
    models: Array | None
    """Which model played each game; None if there is only the one player that the user named."""
    max_moves: int
    distinct: int
    endings: dict[str, int]
    """How the finished games ended, the commonest first."""

    @classmethod
    def of(cls, games: Iterable[Outcome], max_moves: int, trained: bool = False) -> "Sample":
        """trained: whether the players are a sample of the models that training could give."""
        rows, lines = [], set()
        endings: Counter[str] = Counter()
        for game in games:
            rows.append((game.result, len(game.codes), game.turns, game.model))
            lines.add(hash((game.start, *game.codes)))
            if game.result is not None:
                endings[game.ending] += 1
        results, plies, turns, models = np.array(rows, np.float64).reshape(-1, 4).T
        by_model = models.astype(np.int64) if trained else None
        commonest = dict(endings.most_common())
        return cls(results, plies, turns, by_model, max_moves, len(lines), commonest)

    @property
    def games(self) -> int:
        return len(self.results)

    @property
    def capped(self) -> Array:
        return np.isnan(self.results)

    @property
    def finished(self) -> "Sample":
        return self.only(~self.capped)

    def count(self, result: int) -> int:
        return int((self.results == result).sum())

    def only(self, chosen: Array) -> "Sample":
        """The games where `chosen` is true, for their figures. The counts of kinds stay."""
        return replace(
            self,
            results=self.results[chosen],
            plies=self.plies[chosen],
            turns=self.turns[chosen],
            models=None if self.models is None else self.models[chosen],
        )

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
    def values(self, sample: Sample, highest: bool) -> Array:
        """For each game, if the unfinished ones had gone the way that lowers, or raises, it."""

    @abstractmethod
    def bounds(self, sample: Sample, values: Array) -> tuple[float, float]:
        """On the mean of `values`, for the luck of the games alone."""

    @abstractmethod
    def most(self, sample: Sample) -> float:
        """No value is larger, and none is below 0."""

    @abstractmethod
    def margin(self, baseline: Sample) -> float:
        """How large a difference is too small to matter."""

    def estimate(self, sample: Sample) -> Estimate:
        """An interval that holds for other models too, and however unfinished games would end."""
        least, most = (
            self._spread(highest, sample).widen(self._extreme(sample, highest))
            for highest in (False, True)
        )
        low, high = max(0.0, least.low), min(self.most(sample), most.high)
        return Estimate(value=self.value(sample), low=low, high=high)

    def difference(self, variant: Sample, baseline: Sample) -> Estimate:
        """The variant's value minus the baseline's, allowing for the same in both."""
        least, most = (
            spread.widen(change)
            for change, spread in (self._change(variant, baseline, up) for up in (False, True))
        )
        value = self.value(variant) - self.value(baseline)
        low, high = max(-self.most(baseline), least.low), min(self.most(variant), most.high)
        return Estimate(value=value, low=low, high=high)

    def chance_higher(self, variant: Sample, baseline: Sample) -> float:
        """The probability that the variant's true value is the higher, by the finished games."""
        change, spread = self._change(variant.finished, baseline.finished, False)
        return spread.tail(-change.value, (change.high - change.low) / (2 * Z))

    def outlook(self, sample: Sample, baseline: Sample | None = None) -> Estimate:
        """Of the finished games, with only the doubt that shrinks in step with more work."""
        if baseline is None:
            finished = sample.finished
            found, spread = self._extreme(finished, False), self._spread(False, finished)
        else:
            found, spread = self._change(sample.finished, baseline.finished, False)
        return spread.median().widen(found)

    def extremes(self, sample: Sample) -> Estimate:
        """Where the unfinished games alone leave the value, with no luck at all."""
        least, most = (self._extreme(sample, up).value for up in (False, True))
        return Estimate(value=least, low=least, high=most)

    def hangs_on_unfinished(self, variant: Sample, baseline: Sample) -> bool:
        """Whether the unfinished games alone would leave the verdict open, with no luck at all."""
        least, most = (self._change(variant, baseline, up)[0].value for up in (False, True))
        open_range = Estimate(value=least, low=least, high=most)
        return intervals.verdict(open_range, self.margin(baseline)) == "unsure"

    def _extreme(self, sample: Sample, highest: bool) -> Estimate:
        values = self.values(sample, highest)
        low, high = self.bounds(sample, sample.evidence(values))
        mean = float(values.mean()) if sample.games else self.value(sample)
        return Estimate(value=mean, low=low, high=high)

    def _change(self, variant: Sample, baseline: Sample, highest: bool) -> tuple[Estimate, Spread]:
        ends = self._extreme(variant, highest), self._extreme(baseline, not highest)
        return intervals.difference(*ends), self._spread(highest, variant, baseline)

    def _spread(self, highest: bool, sample: Sample, other: Sample | None = None) -> Spread:
        return Spread.of(
            [
                Groups.of(self.values(each, up), each.models, self._imagined(each))
                for each, up in ((sample, highest), (other, not highest))
                if each and each.models is not None and each.games
            ]
        )

    def _imagined(self, sample: Sample) -> float:
        """The squared deviation of one game that went otherwise."""
        return 1.0


@dataclass(frozen=True)
class Share(Measure):
    """The mean of what each result is worth, from 0 to 1."""

    worth: tuple[float, float, float]
    """Of a loss, a draw and a win for the first seat."""
    without_games: float

    def value(self, sample: Sample) -> float:
        finished = self.values(sample, False)[~sample.capped]
        return float(finished.mean()) if len(finished) else self.without_games

    def values(self, sample: Sample, highest: bool) -> Array:
        worth = np.array(self.worth)[np.nan_to_num(sample.results).astype(np.int64) + 1]
        return np.where(sample.capped, highest, worth)

    def bounds(self, sample: Sample, values: Array) -> tuple[float, float]:
        return share_bounds(values)

    def most(self, sample: Sample) -> float:
        return 1.0

    def margin(self, baseline: Sample) -> float:
        return SHARE_MARGIN


@dataclass(frozen=True)
class Length(Measure):
    unit: Literal["plies", "turns"]

    def value(self, sample: Sample) -> float:
        return float(self.values(sample, False).mean()) if sample.games else 0.0

    def values(self, sample: Sample, highest: bool) -> Array:
        return np.where(sample.capped & highest, self.most(sample), getattr(sample, self.unit))

    def bounds(self, sample: Sample, values: Array) -> tuple[float, float]:
        return intervals.length_bounds(values, self.most(sample))

    def most(self, sample: Sample) -> float:
        return LONGEST_IN_CAPS * sample.max_moves

    def margin(self, baseline: Sample) -> float:
        return LENGTH_MARGIN * self.value(baseline)

    def _imagined(self, sample: Sample) -> float:
        return (max(1.0, self.value(sample)) / 2) ** 2


MEASURES: dict[MeasureName, Measure] = {
    "first_player_score": Share((0.0, 0.5, 1.0), without_games=0.5),
    "draw_rate": Share((0.0, 1.0, 0.0), without_games=0.0),
    "length": Length("plies"),
    "turns": Length("turns"),
}
LENGTHS = ("length", "turns")

"""How the settings stand against an aim."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.findings import Tally
from ruleshift.balance.intervals import difference

Target: TypeAlias = Literal["fair", "fewest-draws", "shortest", "longest"]
EVEN = 0.5
LOPSIDED = 0.2
"""A score this far from even is no guide to where the fair setting lies."""


def miss(tally: Tally, target: Target) -> Estimate:
    """How far the games are from the aim: lower is better, and 0.1 is about ten per cent."""
    if target == "fewest-draws":
        return tally.draw_rate
    if target == "fair":
        score = tally.first_player_score
        low, high = score.low - EVEN, score.high - EVEN
        return Estimate(value=abs(score.value - EVEN), low=max(low, -high, 0), high=max(-low, high))
    sign, length = 1 if target == "shortest" else -1, tally.length
    value, *ends = (sign * math.log(max(x, 1)) for x in (length.value, length.low, length.high))
    return Estimate(value=value, low=min(ends), high=max(ends))


class Turn(NamedTuple):
    """Where the advantage changes sides along a scale: the nearest settings on either side."""

    before: int
    after: int


def turn(tallies: Sequence[Tally], scale: Sequence[int]) -> Turn | None:
    """None unless one side clearly leads before some point, and the other clearly leads after."""
    scores = [tallies[index].first_player_score for index in scale]
    clear = [1 if s.low > EVEN else -1 for s in scores if s.low > EVEN or s.high < EVEN]
    if np.count_nonzero(np.diff(clear)) != 1:
        return None
    leads = np.cumsum([clear[0] * (score.value - EVEN) for score in scores])
    last = int(np.argmax(leads[:-1]))
    return Turn(scale[last], scale[last + 1])


class Standing:
    """A leader, and how the others compare with it."""

    def __init__(
        self, tallies: Sequence[Tally], target: Target, scales: Sequence[Sequence[int]]
    ) -> None:
        self.misses = [miss(tally, target) for tally in tallies]
        found = [turn(tallies, scale) for scale in scales] if target == "fair" else []
        self.turns = [each for each in found if each]
        self._at_turn = {index for each in self.turns for index in each}
        # A setting with no finished game has only a stand-in for a value.
        unknown = [tally.games == tally.unfinished for tally in tallies]
        order = sorted(range(len(tallies)), key=lambda i: (unknown[i], self.misses[i].value))
        self._nearest = order[0]
        # Away from its turn a scale is flat, and the order there only shows the players' slips.
        flat = self.misses[order[0]].value > LOPSIDED
        own = {i for scale in scales if flat and order[0] in scale for i in scale}
        preferred = (i for i in order if i in self._at_turn and (i in own or self.ties(i)))
        self.leader = next(preferred, order[0])
        self.order = sorted(order, key=lambda index: index != self.leader)
        """The settings from best to worst."""

    def ties(self, index: int, slack: float = 0.0) -> bool:
        """Whether the games leave room for it to be within `slack` of the nearest to the aim."""
        return difference(self.misses[index], self.misses[self._nearest]).low <= slack

    def ties_with_leader(self) -> list[int]:
        """A leader that was preferred for its turn may be clearly further from the aim."""
        leader = self.misses[self.leader]
        close = (index for index in self.order[1:] if self.ties(index))
        return [index for index in close if difference(leader, self.misses[index]).low <= 0]

    def close(self, slack: float) -> list[int]:
        """The settings still worth training: the leader, those at a turn, and then the rest."""
        close = [i for i in self.order if i in self._at_turn or self.ties(i, slack)]
        return sorted(close, key=lambda index: (index != self.leader, index not in self._at_turn))

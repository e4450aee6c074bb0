"""How the playing time is shared out among think times. Everything here is arithmetic."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

HEADLINE_GAMES = 400
"""A rung with this many games of each rule set may carry the headline."""
MAX_GAMES = 100_000
"""At one rung. Intervals are then within a third of a point, and more games only fill the disk."""
MAX_SIDE_GAMES = 10_000
STEP = 4
"""The ratio between neighbouring think times."""
MIN_AIM = 40
ROUND_NODES = [
    lead * 10**zeros
    for zeros in range(5)
    for lead in (40, 48, 60, 80, 100, 120, 160, 200, 240, 320)
]
LEAST_LADDER = (MIN_AIM // STEP, MIN_AIM, MIN_AIM * STEP)


def scaled_ladder(affordable: float, games: int | None, side_work: float) -> tuple[int, ...]:
    """Three think times that fit the budget.

    affordable: how many games of every subject there is time for, times their nodes a move.
    games: how many each rung must have, if that is fixed.
    side_work: what the games beside the ladder cost, where the headline rung costs 1.

    The middle rung is meant for the headline. As the budget grows it gets both more nodes and more
    games, and the top rung moves further off, so that it stays a small look at stronger play.
    """
    if games is not None:
        spare, sides = 1.3, side_work * (STEP if games >= HEADLINE_GAMES else 1 / STEP)
        return _ladder(_rounded(affordable / (spare * games * (1 / STEP + 1 + STEP + sides))), STEP)
    growth = 1 if affordable < 3e6 else 2 if affordable < 12e6 else 4
    level = round(1.5 * HEADLINE_GAMES * growth)
    work = _work(level, MIN_AIM, _ladder(MIN_AIM, STEP * growth)) / MIN_AIM + level * side_work
    return _ladder(_rounded(affordable / work), STEP * growth)


def _ladder(aim: int, step_up: int) -> tuple[int, ...]:
    return aim // STEP, aim, aim * step_up


def _rounded(nodes: float) -> int:
    return max((each for each in ROUND_NODES if each <= nodes), default=MIN_AIM)


def target(level: int, nodes: int, aim: int, share: float | None = None) -> int:
    """The games for a rung when the headline rung, `aim`, has `level`.

    Deeper rungs get little time until the headline is safe. Games beside the ladder get their
    `share` of the level, in pairs, so that the two players of a match have each seat as often.
    """
    if share is not None:
        return min(2 * math.ceil(level * share / 2), MAX_SIDE_GAMES)
    if nodes <= aim:
        return level
    return math.ceil(max(level / 4, level - 0.75 * HEADLINE_GAMES) * aim / nodes)


def _work(level: int, aim: int, ladder: Sequence[int]) -> int:
    return sum(max(1, nodes) * target(level, nodes, aim) for nodes in ladder)


def work_for(games: int, nodes: int, ladder: Sequence[int]) -> int:
    """The nodes a move, summed over a rule set's games, once the headline has `games`.

    The headline is now at `nodes`, and moves deeper whenever a deeper rung can be filled.
    """
    aims = [aim for aim in sorted(ladder) if aim >= nodes]
    for aim, deeper in itertools.pairwise(aims):
        if _work(games, aim, ladder) < _work(HEADLINE_GAMES, deeper, ladder):
            return _work(games, aim, ladder)
    return _work(games, aims[-1], ladder)


@dataclass(frozen=True)
class Row:
    """One series of games, as the schedule sees it."""

    nodes: int
    share: float | None
    """None for a rung of the ladder."""
    played: int
    cost: float
    """The seconds for one more game."""


@dataclass(frozen=True)
class Schedule:
    """The games to play, if the rung at `aim` nodes is to carry the headline."""

    rows: Sequence[Row]
    aim: int
    games: int | None
    """For every rung, if the user has fixed it."""

    def targets(self, seconds: float) -> list[int]:
        """The games that each row should have after `seconds` more."""
        levels = range((self.games or MAX_GAMES) + 1)
        return self.at(bisect.bisect_right(levels, seconds, key=self.price) - 1)

    def at(self, level: int) -> list[int]:
        aim = self.aim if self.games is None else max(row.nodes for row in self.rows)
        return [target(level, row.nodes, aim, row.share) for row in self.rows]

    def price(self, level: int) -> float:
        wanted = zip(self.rows, self.at(level))
        return sum(max(0, games - row.played) * row.cost for row, games in wanted)

"""What the intervals add up to: is the game fair, does a finding last, what would settle it."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals
from ruleshift.balance.schedule import work_for

Fairness = Literal["fair", "first", "second", "unsure"]
Trend = Literal["holds", "fades", "flips", "unsure"]
FAIR_MARGIN = 0.05
"""A game is fair if the first player's score is this close to a half. Chess among masters is."""
POWER = 1.43
"""A difference this many times the interval's arm is found four times in five."""
MOST_GROWTH = 1000


def edge(score: Estimate) -> Estimate:
    """How far a score lies above a half."""
    return Estimate(value=score.value - 0.5, low=score.low - 0.5, high=score.high - 0.5)


def fairness(advantage: Estimate) -> Fairness:
    names: dict[str, Fairness] = {"same": "fair", "higher": "first", "lower": "second"}
    return names.get(intervals.verdict(advantage, FAIR_MARGIN), "unsure")


def trend(ladder: Sequence[Estimate], margin: float) -> Trend:
    """How a difference goes as the think time grows. ladder: the shortest think time first.

    Deep rungs have few games, so a finding fades only if it shrinks by more than luck explains,
    and holds only if it is seen a second time.
    """
    verdicts = [intervals.verdict(each, margin) for each in ladder]
    if "higher" in verdicts and "lower" in verdicts:
        return "flips"
    found = [rung for rung, verdict in enumerate(verdicts) if verdict in ("higher", "lower")]
    if not found:
        return "holds" if verdicts.count("same") > 1 else "unsure"
    sign = math.copysign(1, ladder[found[0]].value)
    for rung in range(found[0] + 1, len(ladder)):
        loss = intervals.difference(ladder[found[0]], ladder[rung])
        shrank = min(sign * loss.low, sign * loss.high) > 0
        halved = sign * ladder[rung].value < sign * ladder[found[0]].value / 2
        if shrank and (rung > found[-1] or (halved and rung == found[-1])):
            return "fades"
    return "holds" if len(found) > 1 and sign * ladder[-1].value > 0 else "unsure"


def minutes_to_settle(
    change: Estimate, margin: float, nodes: int, games: Mapping[int, int], seconds: float
) -> int:
    """The --minutes in all that would probably settle `change`, if it is as large as it looks.

    games: how many each rule set has, by think time; `change` was measured at `nodes`.
    More minutes add models as well as games, so both kinds of luck shrink at the same pace.
    """
    size = abs(change.value)
    wanted = max(size / POWER, margin - size, 1e-9)
    growth = min(max(((change.high - change.low) / 2 / wanted) ** 2, 1.5), MOST_GROWTH)
    done = sum(max(1, rung) * max(1, count) for rung, count in games.items())
    work = work_for(math.ceil(growth * max(1, games[nodes])), nodes, list(games))
    minutes = max(seconds, 1.0) / 60 * max(work / done, 1.5)
    step = 10 ** max(0, math.floor(math.log10(minutes) - 0.7))
    return math.ceil(minutes / step) * step

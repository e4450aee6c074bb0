"""The answer of a tuning, in figures and in words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.findings import Tally
from ruleshift.balance.intervals import difference
from ruleshift.balance.verdicts import FAIR_MARGIN
from ruleshift.balance.wording import counted
from ruleshift.balance.words.caveats import FEW_DISTINCT
from ruleshift.tuning.settings import Setting
from ruleshift.tuning.standing import EVEN, Standing, Target, miss
from ruleshift.tuning.state import State

DRAWISH = 0.5
MOST_NAMED = 6
Fairness: TypeAlias = Literal["fair", "unfair", "unsure"]
_BEST = {
    "fair": "is the closest to a fair game",
    "fewest-draws": "has the fewest draws",
    "shortest": "has the shortest games",
    "longest": "has the longest games",
}


class Trial(Tally):
    """One setting's games in the last round that it played."""

    values: dict[str, Any]
    label: str
    status: Literal["best", "tied", "behind"]
    fairness: Fairness
    model: str


class Tuning(pydantic.BaseModel):
    """What `tune` found."""

    format: int = 1
    target: Target
    best: dict[str, Any]
    ties: list[dict[str, Any]]
    """The settings that the games cannot tell from the best."""
    confirmation: Tally = pydantic.Field(repr=False)
    """Fresh games of the best."""
    confirmed: bool
    """Whether they bear out the games that it was chosen by."""
    fairness: Fairness
    """Of the best, by the fresh games."""
    summary: list[str]
    settings: list[Trial] = pydantic.Field(repr=False)
    """In the order given, with numbers sorted."""
    folder: str
    seconds: float


def fairness(tally: Tally) -> Fairness:
    off = miss(tally, "fair")
    return "fair" if off.high <= FAIR_MARGIN else "unfair" if off.low > FAIR_MARGIN else "unsure"


def result_of(
    settings: Sequence[Setting], state: State, standing: Standing, target: Target, folder: Path
) -> Tuning:
    fresh, best = state.confirmation, standing.leader
    assert fresh is not None
    ties = standing.ties_with_leader()
    trials = [
        Trial(
            **tally.model_dump(),
            values=setting.values,
            label=setting.label,
            status="best" if index == best else "tied" if index in ties else "behind",
            fairness=fairness(tally),
            model=str(folder / model),
        )
        for index, (setting, tally, model) in enumerate(zip(settings, state.tallies, state.models))
    ]
    confirmed = difference(miss(fresh, target), standing.misses[best]).low <= 0
    claim = _BEST[target] if standing.ties(best) else "is where the advantage changes sides"
    summary = [f"{trials[best].label} {claim}. {_figures(fresh, target)}"]
    if not confirmed:
        summary.append("That is worse than in the games it was chosen by, so it may not be best.")
    if target == "fair":
        summary += _on_fairness(trials, fresh, standing)
    if ties:
        summary.append(_on_ties([trials[index].label for index in ties], len(trials)))
    if fresh.distinct < FEW_DISTINCT * fresh.games:
        summary.append(
            f"Take care: the fresh games hold only {counted(fresh.distinct, 'different game')}, "
            "so the figures describe the player's favourite lines."
        )
    if fresh.unfinished:
        summary.append(f"{fresh.unfinished:,} of the fresh games reached the move cap unfinished.")
    return Tuning(
        target=target,
        best=settings[best].values,
        ties=[settings[index].values for index in ties],
        confirmation=fresh,
        confirmed=confirmed,
        fairness=fairness(fresh),
        summary=summary,
        settings=trials,
        folder=str(folder),
        seconds=state.seconds,
    )


def _share(share: Estimate) -> str:
    return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"


def _figures(fresh: Tally, target: Target) -> str:
    games = f"In {counted(fresh.games, 'fresh game')}"
    if fresh.games == fresh.unfinished:
        return f"{games}, none finished, so nothing is known of its results."
    facts = f"the first player scored {_share(fresh.first_player_score)}"
    facts += f" and {_share(fresh.draw_rate)} were drawn."
    if target in ("shortest", "longest"):
        length = fresh.length
        facts += f" They lasted {length.value:.1f} moves ({length.low:.1f} to {length.high:.1f})."
    return f"{games} {facts}"


def _on_fairness(trials: Sequence[Trial], fresh: Tally, standing: Standing) -> list[str]:
    band = f"{EVEN - FAIR_MARGIN:.0%} to {EVEN + FAIR_MARGIN:.0%}"
    side = "first" if fresh.first_player_score.value > EVEN else "second"
    others = all(trial.fairness == "unfair" for trial in trials if trial.status != "best")
    verdict = fairness(fresh)
    if verdict == "fair":
        drawish = ", but only because most games are drawn" * (fresh.draw_rate.value > DRAWISH)
        return [f"It is fair: the score is within {band}{drawish}."]
    if verdict == "unsure":
        said = [f"Whether it is fair, with a score within {band}, needs more games to say."]
    elif others:
        said = [f"None of these settings is fair: even this one favours the {side} player."]
    else:
        said = [f"It is not fair: it favours the {side} player, and no other was shown to be fair."]
    for before, after in [turn for turn in standing.turns if standing.leader in turn][:1]:
        between = f"{trials[before].label} and {trials[after].label}"
        said.append(f"The advantage changes sides between {between}.")
    return said


def _on_ties(labels: Sequence[str], count: int) -> str:
    if len(labels) == count - 1 > 1:
        return "All the settings tie: the games cannot tell which is nearest to the aim."
    more = f" and {len(labels) - MOST_NAMED} more" * (len(labels) > MOST_NAMED)
    return f"It ties with {'; '.join(labels[:MOST_NAMED])}{more}: the games show none worse."

"""What the summaries of one game and of several have in common."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ruleshift.balance.findings import Comparison, GameReport, Report
from ruleshift.balance.wording import amount, in_units, listed

MOST_NAMES = 4
DRAWISH = 0.5
"""With more draws than this, an even score says little for a game."""
ALWAYS, URGENT, USEFUL, SPARE = range(4)
CLAIMS = {
    "first_player_score": "The first player does {} in",
    "draw_rate": "Draws are {} in",
    "length": "Games are {} in",
    "turns": "Games take {} turns in",
}
WORDS = {
    "first_player_score": {"higher": "better", "lower": "worse", "same": "about as well"},
    "draw_rate": {"higher": "more common", "lower": "rarer", "same": "about as common"},
    "length": {"higher": "longer", "lower": "shorter", "same": "about as long"},
    "turns": {"higher": "more", "lower": "fewer", "same": "about as many"},
}


class Sentence(NamedTuple):
    """The least urgent are left out when there are too many."""

    urgency: int
    text: str


def some(items: Sequence[str]) -> str:
    if len(items) <= MOST_NAMES:
        return listed(items)
    return listed([*items[: MOST_NAMES - 1], f"{len(items) - MOST_NAMES + 1} others"])


def in_question(report: Report) -> list[GameReport]:
    """The games that the study is about: all but those that are only baselines."""
    baselines = {game.baseline for game in report.games}
    return [game for game in report.games if game.baseline or game.name not in baselines]


def has_finished(report: Report, game: GameReport) -> bool:
    return bool(game.rung(report.headline_nodes).finished)


def digits_for(found: Iterable[Comparison]) -> int:
    """A decimal only where whole numbers would hide a difference."""
    return int(any(abs(in_units(each.difference.value, each.measure)) < 3 for each in found))


def figures_of(report: Report, comparison: Comparison, digits: int) -> dict[str, str]:
    own, other = (
        report.game(name).rung(comparison.nodes).estimate(comparison.measure).value
        for name in (comparison.variant, comparison.baseline)
    )
    return {
        "own": amount(own, comparison.measure, digits),
        "other": amount(other, comparison.measure, digits),
        "baseline": comparison.baseline,
    }

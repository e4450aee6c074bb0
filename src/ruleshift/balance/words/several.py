"""The summary's sentences on several games, which group them by their verdicts."""

import itertools
from collections.abc import Iterator, Sequence

from ruleshift.balance.findings import Comparison, GameReport, Rank, Report
from ruleshift.balance.measures import MeasureName
from ruleshift.balance.wording import amount, percent
from ruleshift.balance.words.caveats import TOPICS
from ruleshift.balance.words.phrases import (
    ALWAYS,
    CLAIMS,
    URGENT,
    USEFUL,
    WORDS,
    Sentence,
    digits_for,
    figures_of,
    has_finished,
    some,
)
from ruleshift.measures.intervals import TAIL

_DOUBTS = {"fades": ", but it fades with think time", "flips": ", but it flips with think time"}
_BASES = {
    "first_player_score": "where the first player scores {other}",
    "draw_rate": "{other} drawn",
    "length": "{other} moves",
}


def of_several(report: Report, topics: Sequence[GameReport]) -> Iterator[Sentence]:
    games = [game for game in report.games if has_finished(report, game)]
    ranks = [rank for rank in report.ranking if rank.name in {game.name for game in games}]
    if ranks and ranks[0].decisive.value > ranks[-1].decisive.value:
        most, least = ranks[0], ranks[-1]
        yield Sentence(
            URGENT,
            f"Of the {len(ranks)} games, {most.name} had the most decisive results "
            f"({percent(most.decisive.value)} won) and {least.name} the fewest "
            f"({percent(least.decisive.value)}){_order(ranks)}.",
        )
    for measure in ("draw_rate", "first_player_score", "length"):
        if found := [each for each in report.comparisons if each.measure == measure]:
            yield Sentence(USEFUL if measure == "length" else ALWAYS, _grouped(report, found))
        elif games:
            values = [f"{amount(getattr(g, measure).value, measure, 0)} in {g.name}" for g in games]
            yield Sentence(USEFUL, f"{TOPICS[measure].capitalize()} is {some(values)}.")
    yield Sentence(URGENT, _each_on_its_own(topics))


def _order(ranks: Sequence[Rank]) -> str:
    """The two ends were picked from all the pairs, so they must differ by more than two would."""
    pairs = len(ranks) * (len(ranks) - 1) / 2
    if ranks[0].more_decisive[ranks[-1].name] < 1 - TAIL / pairs:
        return ", though that order may be luck"
    close = any(a.more_decisive[b.name] < 1 - TAIL for a, b in itertools.pairwise(ranks))
    return ", though neighbours may swap places" * close


def _each_on_its_own(topics: Sequence[GameReport]) -> str:
    parts, left = list[str](), len(topics)
    for verdict, claim in (
        ("fair", "the sides are about even"),
        ("first", "the first player is favoured"),
        ("second", "the second player is favoured"),
        ("unsure", "fairness is still open"),
    ):
        if names := [game.name for game in topics if game.fairness.verdict == verdict]:
            left -= len(names)
            rest = f"the other {len(names)}" if len(names) > 2 and not left else some(names)
            parts.append(f"{claim} in {rest if parts or left else 'all of them'}")
    return f"Taking each on its own, {'; '.join(parts)}."


def _named(report: Report, found: Comparison, digits: int) -> str:
    doubt = _DOUBTS.get(found.trend, "") if found.verdict != "same" else ""
    return f"{found.variant} ({figures_of(report, found, digits)['own']}{doubt})"


def _grouped(report: Report, found: Sequence[Comparison]) -> str:
    measure: MeasureName = found[0].measure
    baselines = {each.baseline for each in found}
    against = baselines.pop() if len(baselines) == 1 else "their baselines"
    digits = digits_for(each for each in found if each.verdict in ("higher", "lower"))
    parts: list[str] = []
    for verdict, word in WORDS[measure].items():
        alike = sorted(
            (each for each in found if each.verdict == verdict),
            key=lambda each: -abs(each.difference.value),
        )
        if names := [_named(report, each, digits) for each in alike]:
            claim = f"{word} in" if parts else CLAIMS[measure].format(word).lower()
            parts.append(f"{claim} {some(names)}")
    if unsure := [each.variant for each in found if each.verdict == "unsure"]:
        rest = some(unsure) if len(unsure) <= 2 else f"the other {len(unsure)}"
        others = f"it is not settled for {rest}"
        parts.append(others if parts else f"no change in {TOPICS[measure]} is settled")
    known = not baselines and has_finished(report, report.game(against))
    figure = f" ({_BASES[measure].format(**figures_of(report, found[0], digits))})" if known else ""
    return f"Compared with {against}{figure}, {'; '.join(parts)}."

"""A Report as one HTML file, with no scripts and nothing to fetch."""

from dataclasses import dataclass

import jinja2

from ruleshift.balance import measures, wording
from ruleshift.balance.findings import GameReport, Report
from ruleshift.balance.measures import MeasureName
from ruleshift.balance.summary import HEADLINE_GAMES
from ruleshift.report.charts import Axis, Lines, marked

TITLES: dict[MeasureName, tuple[str, str]] = {
    "first_player_score": ("First player's score", "A draw is half a win; 50% is even."),
    "draw_rate": ("Draw rate", "Games that nobody wins."),
    "length": ("Length", "Moves by both sides together."),
}
# Title, the field of a curve's point, and its factor.
CURVES = (
    ("Error in judging who wins", "value_loss", 1),
    ("Error in choosing moves", "policy_loss", 1),
    ("Moves in a practice game", "mean_plies", 1),
    ("Practice games drawn, %", "draw_rate", 100),
)


@dataclass(frozen=True)
class Topic:
    """What one part of the page is about: a variant with its baseline, or a game alone."""

    game: GameReport
    baseline: GameReport | None

    @property
    def title(self) -> str:
        return self.game.name + (f" compared with {self.baseline.name}" if self.baseline else "")

    @property
    def games(self) -> list[GameReport]:
        return [self.baseline, self.game] if self.baseline else [self.game]

    def curves(self) -> dict[str, Lines]:
        return {
            title: Lines.through(
                [
                    [(at.seconds, factor * getattr(at, field)) for at in game.learning.curve]
                    for game in self.games
                ]
            )
            for title, field, factor in CURVES
        }


def render(report: Report) -> str:
    baselines = {game.baseline for game in report.games}
    topics = [
        Topic(game, report.game(game.baseline) if game.baseline else None)
        for game in report.games
        if game.baseline or game.name not in baselines
    ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ruleshift.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = "{:,}".format
    templates.globals.update(say=wording, marked=marked, report=report, titles=TITLES)
    return templates.get_template("report.html").render(
        title=_title(topics),
        topics=topics,
        change_axes={measure: _change_axis(report, measure) for measure in TITLES},
        value_axes={measure: _value_axis(report, measure) for measure in TITLES},
        measures=measures,
        headline_games=HEADLINE_GAMES,
    )


def _title(topics: list[Topic]) -> str:
    baselines = {topic.game.baseline for topic in topics}
    if len(topics) == 1:
        return topics[0].title
    if len(baselines) == 1 and topics[0].baseline:
        return f"{len(topics)} variants compared with {topics[0].baseline.name}"
    return wording.listed(topic.game.name for topic in topics)


def _change_axis(report: Report, measure: MeasureName) -> Axis:
    """One scale for every variant, with zero in the middle."""
    reach = max(
        (
            max(-finding.difference.low, finding.difference.high, finding.margin)
            for comparison in report.comparisons
            if comparison.measure == measure
            for finding in comparison.ladder
        ),
        default=0.0,
    )
    return Axis.over(wording.in_units(end, measure) for end in (-reach, reach))


def _value_axis(report: Report, measure: MeasureName) -> Axis:
    if measure != "length":
        return Axis([0, 25, 50, 75, 100])
    return Axis.over([0, *(rung.length.high for game in report.games for rung in game.rungs)])

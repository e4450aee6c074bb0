"""What the page's charts show, worked out from a Report."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.findings import GameReport, Report
from ruleshift.balance.measures import LENGTHS, MeasureName
from ruleshift.balance.wording import in_units
from ruleshift.balance.words.phrases import in_question
from ruleshift.balance.words.pieces import new_pieces
from ruleshift.measures.results import Openings
from ruleshift.plots.axes import Axis, Curve, Lines

SPANS = 20
"""A curve is averaged over this many equal spans: single batches of games are mostly noise."""
# Title, the field of a curve's point, and its factor.
CURVES = (
    ("Error in judging who wins", "value_loss", 1),
    ("Error in choosing moves", "policy_loss", 1),
    ("Moves in a practice game", "mean_plies", 1),
    ("Practice games drawn, %", "draw_rate", 100),
)


class Chart(NamedTuple):
    title: str
    x_label: str
    names: Sequence[str]
    """Of the curves. The last is drawn solid."""
    lines: Lines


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

    @property
    def has_new_pieces(self) -> bool:
        return bool(new_pieces(self.game))

    def learning_charts(self) -> Iterator[Chart]:
        curves = {game.name: game.learning.curve for game in self.games if game.learning}
        for title, field, factor in CURVES if any(curves.values()) else ():
            points = [
                [(at.seconds, factor * getattr(at, field)) for at in c] for c in curves.values()
            ]
            lines = Lines.through([_thinned(each) for each in points])
            yield Chart(title, "seconds of training", list(curves), lines)

    def opening_charts(self) -> Iterator[Chart]:
        trees = {
            game.name: tree
            for game in self.games
            if (tree := game.diversity.network or game.diversity.search)
        }
        if trees:
            yield _histograms("Lines by rarity (%)", trees)
            by_ply = [_by_ply(tree.candidates) for tree in trees.values()]
            yield Chart("Candidate moves", "move", list(trees), Lines.through(by_ply, True))
        diversity = self.game.diversity
        if diversity.divergence and (extra := diversity.divergence.extra_candidates):
            lines = Lines.through([_by_ply(extra)], True)
            yield Chart("Extra candidates to learn", "move", [self.game.name], lines)
        if gap := diversity.first_move_gap:
            after = {
                f"after {self.game.called(tree.after[0])}": tree for tree in (gap.other, gap.one)
            }
            yield _histograms("After two first moves (%)", after)


def _thinned(curve: Curve) -> Curve:
    span = (curve[-1][0] if curve else 0) / SPANS or 1
    groups = itertools.groupby(curve, key=lambda point: min(point[0] // span, SPANS - 1))
    return [(fmean(xs), fmean(ys)) for xs, ys in (zip(*group) for _, group in groups)]


def _stairs(heights: Sequence[float], width: float) -> Curve:
    """The outline of a histogram."""
    corners = [((bar + side) * width, top) for bar, top in enumerate(heights) for side in (0, 1)]
    return [*corners, (len(heights) * width, 0.0)]


def _histograms(title: str, trees: dict[str, Openings]) -> Chart:
    curves = [_stairs([100 * share for share in t.histogram], t.bin_nats) for t in trees.values()]
    return Chart(title, "nats", list(trees), Lines.through(curves, True))


def _by_ply(estimates: Sequence[Estimate]) -> Curve:
    return [(ply, each.value) for ply, each in enumerate(estimates, 1)]


def topics_of(report: Report) -> list[Topic]:
    return [
        Topic(game, report.game(game.baseline) if game.baseline else None)
        for game in in_question(report)
    ]


def variants_first(report: Report) -> list[GameReport]:
    return sorted(report.games, key=lambda game: not game.baseline)


class Spot(NamedTuple):
    place: int
    name: str
    diversity: Estimate
    decisive: Estimate
    is_doubtful: bool
    """Its entropy was still falling."""


class Scatter(NamedTuple):
    """Decisiveness against diversity."""

    x: Axis
    y: Axis
    spots: list[Spot]


def scatter(report: Report) -> Scatter | None:
    spots = [
        Spot(place, rank.name, entropy, rank.decisive, own.is_still_falling)
        for place, rank in enumerate(report.ranking, 1)
        if (game := report.game(rank.name)).rung(report.headline_nodes).finished
        for own in [game.diversity]
        if (entropy := own.entropy or (own.search and own.search.entropy))
    ]
    x = Axis.over(end for spot in spots for end in (spot.diversity.low, spot.diversity.high))
    y = Axis.over(100 * end for spot in spots for end in (spot.decisive.low, spot.decisive.high))
    return Scatter(x, y, spots) if len(spots) > 1 else None


def change_axis(report: Report, measure: MeasureName) -> Axis:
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
    return Axis.over(in_units(end, measure) for end in (-reach, reach))


def value_axis(report: Report, measure: MeasureName) -> Axis:
    if measure not in LENGTHS:
        return Axis([0, 25, 50, 75, 100])
    return Axis.over([0, *(r.estimate(measure).high for game in report.games for r in game.rungs)])


def fairness_axis(report: Report) -> Axis:
    """With 50% in the middle, and room for every model's own score."""
    scores = [
        score
        for game in report.games
        for rung in [game.rung(report.headline_nodes)]
        for score in (
            rung.first_player_score.low,
            rung.first_player_score.high,
            *(each.first_player_score for each in rung.by_model),
        )
    ]
    reach = next(
        each for each in (10, 20, 30, 50) if all(abs(s - 0.5) <= each / 100 for s in scores)
    )
    return Axis([50 + reach * step / 2 for step in range(-2, 3)])


def piece_axis(report: Report) -> Axis:
    values = [each for game in report.games for each in game.piece_values.values()]
    return Axis.over([0, *(end for each in values for end in (each.low, each.high))])

"""The contents of report.json. docs/report.md describes each field."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.intervals import Verdict
from ruleshift.balance.measures import MEASURES, MeasureName, Sample
from ruleshift.balance.plan import Protocol
from ruleshift.balance.verdicts import Fairness, Trend
from ruleshift.drawing.views import BoardView, GameView, Heat, PositionView
from ruleshift.learning.summary import Point
from ruleshift.measures.results import (
    Choices,
    Divergence,
    FirstMove,
    FirstMoveGap,
    LeadChanges,
    Openings,
    PieceValues,
    RuleUse,
)
from ruleshift.nets.model import SearchName
from ruleshift.solving.results import Flaw

Value = Literal[1, 0, -1]
BACKING = 2 / 3
"""The share of ordinary games that must end as the deepest ones did, for those to be a hint."""
FAST_FALL = 0.25
"""Of the entropy at the first checkpoint. In chess variants that need no new ideas, it is 0.1."""


class ModelFigures(BaseModel):
    """One model's part of a rung."""

    games: int
    first_player_score: float
    draw_rate: float
    length: float
    turns: float


class Tally(BaseModel):
    """One game's results at one think time. Intervals cover however unfinished games would end."""

    nodes: int
    """0 where the PLAYER sets its own think time."""
    games: int
    first_wins: int
    draws: int
    second_wins: int
    unfinished: int
    distinct: int
    first_player_score: Estimate
    draw_rate: Estimate
    length: Estimate

    @staticmethod
    def of(sample: Sample, nodes: int) -> "Tally":
        return Tally(
            nodes=nodes,
            games=sample.games,
            first_wins=sample.count(1),
            draws=sample.count(0),
            second_wins=sample.count(-1),
            unfinished=int(sample.capped.sum()),
            distinct=sample.distinct,
            first_player_score=MEASURES["first_player_score"].estimate(sample),
            draw_rate=MEASURES["draw_rate"].estimate(sample),
            length=MEASURES["length"].estimate(sample),
        )


class Rung(Tally):
    turns: Estimate
    endings: dict[str, int]
    by_model: list[ModelFigures]
    records: str | None
    """The file that holds these games, relative to the report."""

    @property
    def finished(self) -> int:
        return self.games - self.unfinished

    def estimate(self, measure: MeasureName) -> Estimate:
        return getattr(self, measure)


class Stage(BaseModel):
    """A model as it stood after some training."""

    model: str = Field(pattern=r"^[a-z0-9-]+/training(-\d+)?/[\w-]+\.safetensors$")
    """The model file, relative to the report."""
    digest: str
    seconds: float
    games: int


class Learning(Stage):
    """How one model was trained."""

    seed: int
    started_from: str | None = None
    """The rules of the model that gave the first weights; None if it learned from nothing."""
    positions: int
    curve: list[Point]


class Gain(BaseModel):
    """A match between two players of one game."""

    nodes: int
    """Of the one that should be the stronger."""
    games: int
    elo: Estimate


class Checkpoint(BaseModel):
    practice_games: int
    share: float
    """Of the practice games that the finished model had."""
    gain: Gain | None
    """Of the finished model over this one."""
    entropy: Estimate | None


class Strength(BaseModel):
    """How far the first model is from having learned all it can."""

    checkpoints: list[Checkpoint] = []
    doubling: Gain | None = None
    """Over the same player with half the nodes."""
    still_improving: bool = False


class RuleChange(BaseModel):
    """A topic of the rules that differs from the baseline; None where a game has no such rule."""

    topic: str
    baseline: str | None
    variant: str | None


class BestPlay(BaseModel):
    """The result under perfect play: proved, or else what the deepest unsampled games agree on."""

    value: Value | None = None
    proven: bool = False
    line: list[str] = []
    first_moves: dict[str, int] = {}
    """The value after each first move, where it is proved."""
    nodes: int | None = None
    """The think time of the unsampled games."""
    results: list[Value | None] = []
    """Of those games, each by another model."""


class Armies(BaseModel):
    """Two edges in score, told apart by games in which the other side starts."""

    reversed: Rung
    army: Estimate
    """For the first colour's pieces."""
    first_move: Estimate
    verdict: Fairness
    """Of the armies."""


class Balance(BaseModel):
    """One game against an even score."""

    verdict: Fairness
    margin: float
    trend: Trend
    minutes_to_settle: int | None
    needs_higher_cap: bool = False
    armies: Armies | None


class SetOpening(BaseModel):
    moves: str
    results: Rung | None = None
    reason: str | None = None
    """Why it was not played."""


class FairOpening(BaseModel):
    """A first move under the pie rule."""

    move: str
    value: float
    """For the side that made it, if it is not swapped; from -1 to 1, by search."""


class Diversity(BaseModel):
    """How varied the openings are. The trees are the first model's."""

    entropy: Estimate | None = None
    """Of the bare networks of several models."""
    network: Openings | None = None
    search: Openings | None = None
    search_nodes: int | None = None
    checkpoints: list[Estimate] = []
    first_move_gap: FirstMoveGap | None = None
    divergence: Divergence | None = None
    """For a player who knows the baseline."""
    divergence_back: Divergence | None = None
    """Of the baseline, for a player who knows this game."""
    divergence_within: Divergence | None = None
    """Of a baseline's second model, for its first: what the luck of training gives by itself."""

    @property
    def is_still_falling(self) -> bool:
        """Whether training took much of the entropy away, and had not stopped doing so."""
        if not (self.network and self.checkpoints):
            return False
        first, last, now = self.checkpoints[0], self.checkpoints[-1], self.network.entropy
        return now.high < min((1 - FAST_FALL) * first.value, last.low)


class Exhibit(BaseModel):
    """A game to step through."""

    kind: Literal["best_play", "flaw", "new_rule", "typical"]
    title: str
    game: GameView
    ply: int = 0
    """Where to open it."""


class Review(BaseModel):
    """What a second look at the games found."""

    rule_use: RuleUse | None = None
    material: PieceValues | None = None
    first_moves: list[FirstMove] = []
    move_names: dict[str, str] = {}
    """Of first moves, where players write them otherwise."""
    heat: list[Heat] = []
    lead_changes: LeadChanges | None = None
    choices: Choices | None = None
    flaws: list[Flaw] = []
    exhibits: list[Exhibit] = []


class GameReport(Review):
    """One rule set. Its estimates are those of the headline rung."""

    name: str
    parent: str | None
    baseline: str | None
    rules: dict[str, Any]
    description: dict[str, str]
    changes: list[RuleChange]
    first_seat: str | None
    """The first player's colour, unless the pie rule leaves it open."""
    opener: int
    """The seat that moves at the start: 0, unless a start position says otherwise."""
    max_moves: int
    opening_plies: int
    first_player_score: Estimate
    draw_rate: Estimate
    length: Estimate
    turns: Estimate
    fairness: Balance
    rungs: list[Rung]
    second_setting: Rung | None
    set_openings: list[SetOpening]
    fairest_openings: list[FairOpening]
    learning: Learning | None
    """Of the first model."""
    models: list[Learning]
    """Without their curves."""
    reused: bool
    """Whether its models and first games came from an earlier study."""
    strength: Strength
    best_play: BestPlay
    piece_values: dict[str, Estimate]
    diversity: Diversity
    board: BoardView
    start: PositionView

    def rung(self, nodes: int) -> Rung:
        return next(rung for rung in self.rungs if rung.nodes == nodes)

    @property
    def backing(self) -> float | None:
        """The share of the longest think time's games that ended with best play's value."""
        played = [rung for rung in self.rungs if rung.games]
        if self.best_play.value is None or not played:
            return None
        rung = played[-1]
        counts = {1: rung.first_wins, 0: rung.draws, -1: rung.second_wins}
        return counts[self.best_play.value] / rung.games

    @property
    def hints_at_best_play(self) -> bool:
        """Three games often agree by luck, so alone they are no hint."""
        return not self.best_play.proven and (self.backing or 0) >= BACKING

    def called(self, first_move: str) -> str:
        return self.move_names.get(first_move, first_move)


class Finding(BaseModel):
    """The variant's value minus the baseline's, at one think time."""

    nodes: int
    difference: Estimate
    margin: float
    verdict: Verdict
    chance_higher: float


class Comparison(Finding):
    """The headline finding for one variant and measure, and the same under other conditions."""

    variant: str
    baseline: str
    measure: MeasureName
    minutes_to_settle: int | None
    needs_higher_cap: bool
    """Whether unfinished games could reverse it, however many more were played."""
    ladder: list[Finding]
    trend: Trend
    second_setting: Finding | None
    set_openings: dict[str, Finding]


class Rank(BaseModel):
    """A row of the ranking, with the probabilities that it lies above each other game."""

    name: str
    decisive: Estimate
    more_decisive: dict[str, float]
    better_for_first: dict[str, float]


class Match(BaseModel):
    """Alpha-beta against tree search at equal time, with one game's model."""

    game: str
    games: int
    alphabeta_score: float


class Variety(BaseModel):
    """How far below the best a move's value may be and still be chosen, where a win is 1."""

    opening: float
    later: float


class Search(BaseModel):
    """How every game of the study was played, and the matches that chose the search."""

    name: SearchName | None
    """None for a PLAYER."""
    matches: list[Match]
    variety: Variety | None
    """None for an outside engine, whose openings are drawn for it."""


class Report(BaseModel):
    """All that a study found."""

    format: Literal[1] = 1
    summary: list[str]
    caveats: list[str]
    headline_nodes: int
    games: list[GameReport]
    comparisons: list[Comparison]
    ranking: list[Rank]
    protocol: Protocol
    player: str | None
    search: Search
    seed: int
    seconds: float
    page: Path | None = Field(default=None, exclude=True)
    """Where report.html is. It stays out of report.json, which names no path of this machine."""

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """The other fields would fill a notebook."""
        return [("summary", self.summary), ("page", self.page)]

    def game(self, name: str) -> GameReport:
        return next(game for game in self.games if game.name == name)

    def comparisons_of(self, variant: str) -> list[Comparison]:
        return [each for each in self.comparisons if each.variant == variant]

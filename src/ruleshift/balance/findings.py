"""The contents of report.json. docs/study.md describes each field."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.intervals import Verdict
from ruleshift.balance.measures import MeasureName
from ruleshift.learning.summary import Point
from ruleshift.nets.model import SearchName


class Rung(BaseModel):
    """One game's results at one think time."""

    nodes: int
    games: int
    first_wins: int
    draws: int
    second_wins: int
    unfinished: int
    distinct: int
    first_player_score: Estimate
    draw_rate: Estimate
    length: Estimate
    endings: dict[str, int]
    records: str
    """The file that holds these games, relative to the report."""

    @property
    def finished(self) -> int:
        return self.games - self.unfinished

    def estimate(self, measure: MeasureName) -> Estimate:
        return getattr(self, measure)


class Learning(BaseModel):
    """How one game's model was trained."""

    model: str
    """The model file, relative to the report."""
    digest: str
    started_from: str | None = None
    """The rules of the model that gave the first weights; None if it learned from nothing."""
    seconds: float
    games: int
    positions: int
    curve: list[Point]


class RuleChange(BaseModel):
    """A topic of the rules that differs from the baseline; None where a game has no such rule."""

    topic: str
    baseline: str | None
    variant: str | None


class BestPlay(BaseModel):
    """The result under perfect play, where it is known."""

    value: Literal[1, 0, -1] | None = None
    proven: bool = False


class GameReport(BaseModel):
    """One rule set. Its three estimates are those of the headline rung."""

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
    rungs: list[Rung]
    learning: Learning
    best_play: BestPlay = BestPlay()
    piece_values: dict[str, Estimate] = {}

    def rung(self, nodes: int) -> Rung:
        return next(rung for rung in self.rungs if rung.nodes == nodes)


class Finding(BaseModel):
    """The variant's value minus the baseline's, at one think time."""

    nodes: int
    difference: Estimate
    margin: float
    verdict: Verdict


class Comparison(Finding):
    """The headline finding for one variant and measure, and the same at every think time."""

    variant: str
    baseline: str
    measure: MeasureName
    ladder: list[Finding]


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

    name: SearchName
    matches: list[Match]
    variety: Variety


class Report(BaseModel):
    """All that a study found."""

    format: Literal[1] = 1
    summary: list[str]
    caveats: list[str]
    headline_nodes: int
    games: list[GameReport]
    comparisons: list[Comparison]
    search: Search
    seed: int
    seconds: float
    page: Path | None = Field(default=None, exclude=True)
    """Where report.html is. It stays out of report.json, which names no path of this machine."""

    def game(self, name: str) -> GameReport:
        return next(game for game in self.games if game.name == name)

    def comparisons_of(self, variant: str) -> list[Comparison]:
        return [each for each in self.comparisons if each.variant == variant]

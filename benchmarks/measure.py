"""What every part of the benchmark takes and gives."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import ruleshift
from ruleshift.arena.score import MatchResult
from ruleshift.nets.model import Model, load_model
from ruleshift.rules import bundled_names
from ruleshift.runs.models import kept_model


class Skipped(Exception):
    """A part cannot run here; the message says what it lacks."""


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    peer: str | None = None
    peer_value: float | None = None
    note: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def ratio(self) -> float | None:
        return self.value / self.peer_value if self.peer_value else None


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the part."""

    full: bool
    seconds: float
    """Of CPU time, for each speed."""
    threads: int
    seed: int
    rules: str | None
    model: str | None
    games: int | None
    nodes: int | None
    ms: float | None
    elo: int | None
    shallow: bool

    def among(self, names: Iterable[str]) -> list[str]:
        """The games of a part that measures several, narrowed by --rules."""
        names = list(names)
        if self.rules and self.rules not in names:
            raise Skipped(f"it measures only {', '.join(names)}")
        return [self.rules] if self.rules else names

    def learned(self, usual: str) -> tuple[ruleshift.Game, Model]:
        """--model and the game that it learned, or else the model that is kept for the game."""
        if self.model:
            model = load_model(self.model)
            name = model.card.rules["name"]
            return ruleshift.load(self.rules or (name if name in bundled_names() else usual)), model
        game = ruleshift.load(self.rules or usual)
        if kept := kept_model(game):
            return game, kept
        raise Skipped(f"there is no model for {game.name}; train one, or give --model")


def rate(work: Callable[[], float], seconds: float) -> float:
    """Units for each CPU-second, where `work` returns the units it did. Its first call is free."""
    work()
    began, units = time.process_time(), 0.0
    while (spent := time.process_time() - began) < seconds:
        units += work()
    return units / spent


def score_row(what: str, result: MatchResult, note: str = "", **details: Any) -> Row:
    score = result.score
    tally = f"+{result.wins} ={result.draws} -{result.losses}"
    tally += f", {result.unfinished} unfinished" if result.unfinished else ""
    words = [f"95% interval {score.low:.1%} to {score.high:.1%}", tally, note]
    details["match"] = result.model_dump()
    return Row(
        what, 100 * score.value, "% score", note="; ".join(filter(None, words)), details=details
    )


def seconds_of(work: Callable[[], object]) -> float:
    """The CPU time of one call."""
    began = time.process_time()
    work()
    return time.process_time() - began

"""What solving finds out. Values are 1, 0 or -1 for the first seat, and moves are spelt."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

FlawKind: TypeAlias = Literal[
    "short_win", "dominant_opening", "mirroring", "endless", "unused_piece", "unused_rule"
]


@dataclass(frozen=True)
class Proof:
    value: int | None
    """Under perfect play; None unless it is proved."""
    line: list[str] = field(default_factory=list)
    """A game in which every move keeps the value, and a loser resists as well as it can."""
    first_moves: dict[str, int] = field(default_factory=dict)
    """The value after each first move for which it is proved."""
    gave_up: Literal["hopeless", "budget"] | None = None
    """Why there is no value: the game is far too large, or time or nodes ran out."""
    nodes: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Flaw:
    kind: FlawKind
    summary: str
    """One or two plain sentences for a designer."""
    proven: bool
    """Whether it holds against any play, or was only seen in games."""
    start: str
    """For `Game.position`."""
    moves: list[str]
    """A game that shows it."""
    result: int | None
    """Of that game; None if it is unfinished."""

"""The kinds of games that a study plays. A series is all the games of one kind and think time."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ruleshift.balance.subjects import Subject
from ruleshift.games.game import Game
from ruleshift.records import suffix_for

Kind = Literal["rung", "second", "opening", "reversed", "odds", "doubling", "checkpoint"]
SHARES: dict[Kind, float | None] = {
    "rung": None,
    # Under the second way of varying the openings.
    "second": 0.35,
    # From an opening that the user set.
    "opening": 0.5,
    # With the other side to start, where the armies differ.
    "reversed": 0.6,
    # From starts with material removed or exchanged, for piece values.
    "odds": 0.8,
    # The first model against itself with half the nodes.
    "doubling": 0.12,
    # The first model against one of its checkpoints.
    "checkpoint": 0.2,
}
"""The games of each kind, for each game at the headline."""
MATCHES = ("doubling", "checkpoint")


@dataclass(frozen=True, eq=False)
class Series:
    subject: Subject
    kind: Kind
    nodes: int
    game: Game
    """The subject's, or the same from other starts."""
    player: str | None = None
    """The PLAYER, if the study trains no models."""
    opening: Sequence[int] = ()
    checkpoint: int = 0

    @property
    def label(self) -> str:
        """What tells it from the subject's other series, the think time aside."""
        if self.kind == "opening":
            moves = " ".join(map(self.game.spell_move, self.opening))
            return f"opening-{hashlib.sha256(moves.encode()).hexdigest()[:6]}"
        return f"checkpoint{self.checkpoint + 1}" if self.kind == "checkpoint" else self.kind

    @property
    def key(self) -> str:
        return str(self.nodes) if self.kind == "rung" else f"{self.label}-{self.nodes}"

    @property
    def share(self) -> float | None:
        return SHARES[self.kind]

    @property
    def records(self) -> str | None:
        """The file for people, relative to the study; only for games that the user asked for."""
        names = {"rung": f"games-{self.nodes}", "opening": self.key}
        name = names.get(self.kind)
        return name and f"{self.subject.folder}/{name}{suffix_for(self.game)}"

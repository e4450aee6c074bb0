"""One game as it was played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ruleshift.games.game import Game, Position


@dataclass(frozen=True, eq=False)
class Record:
    """A start, the moves from it, and how the game came out."""

    start: Position
    codes: Sequence[int]
    """The moves as kernels know them."""
    result: int | None
    """1, 0 or -1 for the first seat; None if the game is unfinished."""
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def game(self) -> Game:
        return self.start.game

    @property
    def moves(self) -> list[str]:
        """The moves in the game's own spelling."""
        return list(map(self.game.spell_move, self.codes))

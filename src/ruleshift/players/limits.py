"""When a search is to end, and how a game's clock is shared among its moves."""

import math
from dataclasses import astuple, dataclass

from ruleshift.errors import InputError
from ruleshift.games.game import Position

OVERHEAD = 0.02
"""The seconds that a move may lose between the search and the clock."""
FEWEST_MOVES_LEFT = 10
ENOUGH, MOST = 0.7, 2.5
"""Times a move's share of the clock. A round takes about as long as all those before it."""


@dataclass(frozen=True)
class Limits:
    """The first limit that is reached ends a search. With none, it runs until it is stopped."""

    nodes: int | None = None
    depth: int | None = None
    seconds: float | None = None
    enough: float | None = None
    """The seconds after which a search finishes its round, and starts no other."""

    def __post_init__(self) -> None:
        for name, count in (("nodes", self.nodes), ("depth", self.depth)):
            if count is not None and not (isinstance(count, int) and count > 0):
                raise InputError(f"'{name}' must be a whole number above 0, not {count}.")
        for name, seconds in (("seconds", self.seconds), ("enough", self.enough)):
            if seconds is not None and not 0 <= seconds < math.inf:
                raise InputError(f"'{name}' must be a number, 0 or more, not {seconds}.")

    def __and__(self, other: "Limits") -> "Limits":
        """The tighter of each limit."""
        pairs = zip(astuple(self), astuple(other))
        return Limits(*(b if a is None else a if b is None else min(a, b) for a, b in pairs))

    @classmethod
    def on_clock(
        cls,
        position: Position,
        left: float,
        increment: float = 0.0,
        moves_to_go: int | None = None,
        overhead: float = OVERHEAD,
    ) -> "Limits":
        """One move's share of a clock. Times are in seconds.

        moves_to_go: the moves, this one included, until more time is added.
        """
        typical, left = position.game.family.typical_plies, max(left, 0.0)
        moves = max(FEWEST_MOVES_LEFT, typical // 4, (typical - len(position.history)) // 2)
        moves = min(moves, moves_to_go or moves)
        # Setting the overhead of every move to come aside leaves a reserve for a busy machine.
        spare = left + increment * (moves - 1) - overhead * (moves + 2)
        share = max(spare, left / 4) / moves
        most = min(MOST * share, max(left - overhead, 0.0) * (0.8 if moves == 1 else 0.5))
        depth = 1 if len(position.codes) == 1 else None
        return cls(depth=depth, seconds=most, enough=min(ENOUGH * share, most))

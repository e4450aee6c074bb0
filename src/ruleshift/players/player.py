"""What every player can do."""

import copy
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import interruptible, new_stop_flag

BRIEF_PLIES = 5000
"""So short a search does not hold up Ctrl-C, and a thread for it could cost more than it does."""


class EngineError(ChildProcessError):
    """An outside engine crashed, hung or broke the rules. Its game has no result."""


class Resignation(Exception):
    """Raised in place of a move by a player that gives up."""


@dataclass(frozen=True)
class Candidate:
    code: int
    value: float | None = None
    """In [-1, 1], for the mover of the position that was searched."""
    prior: float | None = None
    visits: int | None = None
    line: Sequence[int] = ()
    """The play that is expected, from this move on; empty if it was not looked for."""
    proof_plies: int | None = None
    """If the move is proven to win or to lose: the plies until the end, this one included."""


@dataclass(frozen=True)
class Thought:
    """What a player makes of a position."""

    candidates: list[Candidate]
    """The choice first, then the others from better to worse."""
    line: list[int] = field(default_factory=list)
    """The play that it expects."""
    nodes: int = 0
    value: float | None = None
    """Of the position, for its mover."""
    depth: int = 0


class Player(ABC):
    """Chooses moves in one game at a time. `fresh` gives a player for another game or thread."""

    def __init__(self, game: Game, name: str, seed: int = 0) -> None:
        self.game = game
        self.name = name
        self.dice = new_dice(seed)

    def __repr__(self) -> str:
        return f"<Player {self.name}>"

    @property
    def plies_per_move(self) -> float:
        """About the most work that it does to choose a move, counted in moves tried."""
        return math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:  # noqa: B027
        """End the programs that this player and its twins started. It can still be used."""

    def choose(self, position: Position) -> str:
        """The move to play. An engine that gives up passes if it can, or else answers "resign"."""
        self.check_game(position.game)
        if position.result is not None:
            raise InputError(f"there is no move to choose: the game is over ({position.ending()}).")
        pick = functools.partial(self.pick, position, 0.0)
        try:
            is_brief = self.plies_per_move <= BRIEF_PLIES
            return self.game.spell_move(pick(new_stop_flag()) if is_brief else interruptible(pick))
        except Resignation:
            return "pass" if "pass" in position.moves() else "resign"

    def check_game(self, game: Game) -> None:
        if game is not self.game and game.rules.digest != self.game.rules.digest:
            raise InputError(f"this player plays {self.game.name}, not {game.name}.")

    def fresh(self, dice: Array) -> Self:
        """A player with the same settings and no memory of earlier moves."""
        twin = copy.copy(self)
        twin.dice = dice
        return twin

    def warm_up(self) -> None:
        """Compile or load what this player needs."""
        stopped = new_stop_flag() + 1
        start = self.game.start()
        if start.result is None:
            interruptible(lambda _: self.fresh(new_dice(0)).pick(start, 0.0, stopped))

    @abstractmethod
    def pick(self, position: Position, variety: float, stop: Array) -> int:
        """The code of a move. With variety, any move within that much value of the best will do."""

    def think(self, position: Position, stop: Array) -> Thought:
        """As `pick`, with whatever else the player can tell."""
        code = self.pick(position, 0.0, stop)
        return Thought([Candidate(code)], [code])

    def value(self, position: Position, stop: Array) -> float | None:
        """What an unfinished position is worth to its mover, if the player can tell."""
        return self.think(position, stop).value

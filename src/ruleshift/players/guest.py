"""Any object with `choose`, as a player."""

from typing import Protocol

from ruleshift.errors import IllegalMove, InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.players.player import Player


class Chooser(Protocol):
    def choose(self, position: Position) -> str:
        """One of `position.moves()`."""


class Guest(Player):
    """Its twins share the object, which may not be thread-safe: play its games one at a time."""

    def __init__(self, game: Game, chooser: Chooser) -> None:
        if isinstance(chooser, type) or not callable(getattr(chooser, "choose", None)):
            raise InputError(
                f"{chooser!r:.60} is not a player. Give PLAYER text, such as 'random', "
                "or an object with a method choose(position)."
            )
        name = getattr(chooser, "name", None)
        super().__init__(game, name if isinstance(name, str) else type(chooser).__name__)
        self._chooser = chooser

    def warm_up(self) -> None:
        """The object is asked only for moves that are played."""

    def value(self, position: Position, stop: Array) -> None:
        return None

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        move = self._chooser.choose(position)
        try:
            return position.code(move)
        except IllegalMove as error:
            raise IllegalMove(f"player '{self.name}': {error}") from None

"""A position as the options `position` and `moves` give it, and perft from there."""

import re
from collections.abc import Sequence
from pathlib import Path

import pydantic

from ruleshift.games.game import Game, Position, load

_MOVE_NUMBER_OR_COMMA = re.compile(r"(?<![^\s,])\d+\.+|,")


class Perft(pydantic.BaseModel):
    position: str
    depth: int
    nodes: int


def position_after(
    game: Game, position: str | Position | None, moves: str | Sequence[str]
) -> Position:
    """The position after `moves`, from `position` or else the start.

    moves: one by one or in one string, with or without move numbers.
    """
    if not (isinstance(position, Position) and position.game is game):
        position = game.start() if position is None else game.position(position)
    text = moves if isinstance(moves, str) else " ".join(map(str, moves))
    for move in _MOVE_NUMBER_OR_COMMA.sub(" ", text).split():
        position = position.play(move)
    return position


def perft(
    rules: str | Path | Game,
    depth: int,
    *,
    position: str | Position | None = None,
    moves: str | Sequence[str] = (),
) -> Perft:
    """Count the sequences of `depth` moves from the position that `moves` reach."""
    start = position_after(load(rules), position, moves)
    return Perft(position=start.fen(), depth=depth, nodes=start.perft(depth))

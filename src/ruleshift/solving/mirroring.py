"""Strategies that only copy the opponent's last move."""

import random
import re
from collections.abc import Callable, Iterator

import numpy as np

from ruleshift.games.boards.board import Board, square
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.players.player import Player, Resignation

MOST_POSITIONS = 5000
"""Of the search for a way to beat a copier."""
MOST_OPENINGS = 4
_CELL = re.compile(r"[A-Za-z]\d+")


class Copier(Player):
    """Answers each move with its image, and gives up where that is not legal."""

    def __init__(
        self, game: Game, how: str, image: Callable[[str], str], opening: str | None = None
    ) -> None:
        super().__init__(game, "copier")
        self.how, self.image, self.opening = how, image, opening
        start = game.start()
        self.seat = start.mover if opening else 1 - start.mover

    def reply(self, position: Position) -> int | None:
        before, moves = position.previous, position.moves()
        if before is None:
            move = self.opening
        elif before.mover != position.mover:
            move = self.image(self.game.spell_move(position.last_code))
        else:
            return None
        return position.codes[moves.index(move)] if move in moves else None

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        if (code := self.reply(position)) is None:
            raise Resignation
        return code


def copiers(game: Game) -> Iterator[Copier]:
    """For each mirror: the second to move, and the first after a move that is its own image."""
    moves = game.start().moves()
    for how, image in _mirrors(game):
        yield Copier(game, how, image)
        own_images = [move for move in moves if image(move) == move]
        for opening in own_images[:MOST_OPENINGS]:
            yield Copier(game, how, image, opening)


def _mirrors(game: Game) -> Iterator[tuple[str, Callable[[str], str]]]:
    family, moves = game.family, game.start().moves()
    if all(move.isdecimal() for move in moves):
        numbers = sorted(moves, key=int)
        opposite = dict(zip(numbers, reversed(numbers)))
        yield "with the same move", lambda move: move
        yield "with its mirror image", lambda move: opposite.get(move, move)
        return
    board = getattr(family, "board", None)
    if board is None and hasattr(family, "width") and hasattr(family, "height"):
        board = square(family.width, family.height)
    if board is None:
        return
    for images in board.symmetries[1:]:
        if (images[images] == np.arange(len(images))).all():
            yield _in_words(board, images), _renaming(board, images)


def _renaming(board: Board, images: Array) -> Callable[[str], str]:
    def rename(name: re.Match[str]) -> str:
        cell = board.cell(name[0])
        return name[0] if cell == NO_CELL else board.names[images[cell]]

    return lambda move: _CELL.sub(rename, move)


def _in_words(board: Board, images: Array) -> str:
    places = board.centres - board.centres.mean(axis=0)
    for scale, words in (((-1, -1), "through the centre"), ((-1, 1), "from left to right"),
                         ((1, -1), "from top to bottom")):  # fmt: skip
        if np.allclose(places[images], places * scale):
            return f"with its mirror image {words}"
    return "with its mirror image across a diagonal"


def worst_result(copier: Copier) -> tuple[int, bool]:
    """The least that the copier gets against a search, and whether that search was complete.

    A position that comes again is not followed: a game that never ends counts as not won.
    """
    dice, seen, worst = random.Random(0), set(), 1
    start = copier.game.start()
    waiting: list[tuple[Position, int | None]] = [(start, None)]
    for _ in range(MOST_POSITIONS):
        if not waiting:
            return worst, True
        position, code = waiting.pop()
        position = position if code is None else position.play_code(code)
        if position.result is None and position.mover == copier.seat:
            if (reply := copier.reply(position)) is None:
                return -1, True
            waiting.append((position, reply))
        elif position.result is not None:
            worst = min(worst, position.result * (1 - 2 * copier.seat))
            if worst < 0:
                return worst, True
        elif (position.hash, position.mover) not in seen:
            seen.add((position.hash, position.mover))
            waiting += [(position, c) for c in dice.sample(position.codes, len(position.codes))]
        elif position.hash in position.history:
            worst = min(worst, 0)
    return worst, False

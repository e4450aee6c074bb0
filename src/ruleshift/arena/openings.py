"""The openings of a match: random moves that neither player objects to.

Random moves give variety whoever plays, even two engines that always choose alike. The players'
veto keeps them fair, and never forces a player into a position that it knows to be worse than the
game's own start.
"""

from collections.abc import Sequence

import numpy as np

from ruleshift.arena.games import opening_plies
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import value_for
from ruleshift.kernel import Array
from ruleshift.players.player import Player
from ruleshift.players.untrained import AlphaBetaPlayer, UctPlayer

LINES = 5000
"""An opening goes on until it is one of about this many, or as long as the game allows."""
MARGIN = 0.25
"""How far an opening's value may lie outside the range from level to the start's own value."""
DECIDED = 0.99
TRIES = 8
"""At the full length. After that, each try is two plies shorter."""
STAND_IN_NODES = 3000


class _Judge:
    """A player's view of openings. A plain search stands in for a player that gives no values."""

    def __init__(self, player: Player, start: Position, stop: Array) -> None:
        self.player, self.stop = player, stop
        usual = self._value(start)
        if usual is None:
            self.player = _stand_in(start.game).fresh(player.dice)
            usual = self._value(start) or 0.0
        level = usual if abs(usual) > DECIDED else 0.0
        self.low, self.high = min(usual, level) - MARGIN, max(usual, level) + MARGIN

    def accepts(self, position: Position) -> bool:
        value = self._value(position)
        return value is None or self.low <= value <= self.high

    def _value(self, position: Position) -> float | None:
        """For the first seat."""
        value = self.player.value(position, self.stop)
        return None if value is None else value_for(0, value, position.mover)


def _stand_in(game: Game) -> Player:
    if not game.family.playouts_tell:
        return AlphaBetaPlayer(game, "alphabeta", STAND_IN_NODES, None, 0, depth=4)
    return UctPlayer(game, "uct", STAND_IN_NODES, None, 0)


def _random_line(start: Position, most: int, random: np.random.Generator) -> list[Position]:
    """The positions after each move. A pass only wastes a turn, so it is the last resort."""
    line, lines, position = list[Position](), 1, start
    while len(line) < most and position.result is None and (lines < LINES or len(line) % 2):
        moves = [code for code, name in zip(position.codes, position.moves()) if name != "pass"]
        moves = moves or position.codes
        lines *= len(moves)
        position = position.play_code(moves[random.integers(len(moves))])
        line.append(position)
    return line


def draw_opening(
    start: Position, players: Sequence[Player], max_moves: int, dice: Array, stop: Array
) -> list[int]:
    """The moves of an opening; none if the players accept none."""
    if start.result is not None:
        return []
    judges = [_Judge(player, start, stop) for player in players]
    random = np.random.default_rng(dice)
    most, tries = min(opening_plies(start.game), max_moves // 2), 0
    while most > 0 and not stop[0]:
        line = _random_line(start, most, random)
        if line[-1].result is None and all(judge.accepts(line[-1]) for judge in judges):
            return [position.last_code for position in line]
        tries += 1
        if tries >= TRIES:
            most = len(line) - 2
    return []

"""The player that takes any legal move."""

from ruleshift.games.game import Position
from ruleshift.kernel import Array, entry
from ruleshift.kernel.dice import random_below
from ruleshift.players.player import Player


@entry
def _roll(dice: Array, sides: int) -> int:
    return random_below(dice, sides)


class RandomPlayer(Player):
    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return position.codes[_roll(self.dice, len(position.codes))]

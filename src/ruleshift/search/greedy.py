"""No search at all: the move with the highest logit."""

from typing import Any

from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, entry, kernel
from ruleshift.kernel.dice import random_below
from ruleshift.nets import evaluator


@kernel
def highest(values: Array, dice: Array) -> int:
    """The index of the highest value. Chance decides between equals."""
    best, equals = 0, 1
    for i in range(1, len(values)):
        if values[i] > values[best]:
            best, equals = i, 1
        elif values[i] == values[best]:
            equals += 1
            best = best if random_below(dice, equals) else i
    return best


@entry
def search(game: Referee, net: Any, state: Array, moves: Array, logits: Array, dice: Array) -> int:
    """Write logits: float32[len(moves)], and return the index of the move to play.

    Unlike the searches it prunes nothing, so it shows what the evaluator alone knows.
    """
    evaluator.move_logits(net, game, state, moves, len(moves), logits)
    return highest(logits, dice)

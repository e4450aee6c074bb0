"""What a stage learns from."""

from typing import NamedTuple

from ruleshift.kernel import Array
from ruleshift.learning.played import Games

PARTS, HELD_OUT, VALIDATION = 20, 0, 1


class Lessons(NamedTuple):
    """Some plies of games, in three sets that share no game."""

    games: Games
    training: Array
    validation: Array
    """They decide when to lower the rate, and when to stop."""
    held_out: Array
    """They decide nothing, and give the figures that are reported."""


def split(games: Games, plies: Array, parts: Array) -> Lessons:
    """parts: a number below PARTS for each of `plies`. Too few games all go to training."""
    if not (parts > VALIDATION).any():
        return Lessons(games, plies, plies[:0], plies[:0])
    chosen = parts > VALIDATION, parts == VALIDATION, parts == HELD_OUT
    return Lessons(games, *(plies[which] for which in chosen))

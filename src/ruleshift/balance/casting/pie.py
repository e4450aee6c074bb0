"""Opening under the pie rule.

The rule is only as fair as the opener's choice. A search that is free to vary picks lopsided first
moves, and then measures its own carelessness. So the opener values every first move, and plays one
that is nearly even; the other seat swaps if, and only if, that move is better than even.
"""

import numpy as np

from ruleshift.games.game import Position
from ruleshift.games.referee import MAY_SWAP, OPENING, SETTLED, STAGE, SWAP, value_for
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.players.player import Player

FAIR_BAND = 0.1
"""A first move may be this much further from even than the fairest, where a win is 1."""


def without_swap(position: Position) -> Position:
    state = position.state.copy()
    state[STAGE] = SETTLED
    return Position(position.game, state, position.history)


def first_move_values(start: Position, judge: Player, stop: Array) -> dict[int, float]:
    """For the opener, if there is no swap. Empty unless every first turn is a single move."""
    values = {}
    for code in start.codes:
        after = start.play_code(code)
        if after.result is not None or after.state[STAGE] != MAY_SWAP:
            return {}
        value = judge.fresh(new_dice(code)).value(without_swap(after), stop)
        if value is None:
            return {}
        values[code] = value_for(start.mover, value, after.mover)
    return values


class Opener:
    """One judge's view of the first moves, shared by all of its games."""

    def __init__(self, judge: Player) -> None:
        self.judge = judge
        self._values: dict[int, dict[int, float]] = {}

    def first_move(self, start: Position, dice: Array, stop: Array) -> int | None:
        if start.state[STAGE] != OPENING or not (values := self._survey(start, stop)):
            return None
        fairest = min(map(abs, values.values()))
        fair = [code for code, value in values.items() if abs(value) <= fairest + FAIR_BAND]
        return fair[np.random.default_rng(dice).integers(len(fair))]

    def swaps(self, position: Position, stop: Array) -> bool | None:
        """None where there is no such choice, or no view of it."""
        if position.codes[-1] != SWAP or position.previous is None:
            return None
        value = self._survey(position.previous, stop).get(position.last_code)
        return None if value is None else value > 0

    def _survey(self, start: Position, stop: Array) -> dict[int, float]:
        if (key := int(start.hash)) not in self._values:
            self._values[key] = first_move_values(start, self.judge, stop)
        return self._values[key]

"""Opening under the pie rule.

The rule is only as fair as the opener's choice. A search that is free to vary picks lopsided first
moves, and then measures its own carelessness. So the opener values every first move, and plays one
that is nearly even; the other seat swaps if, and only if, that move is better than even.
"""

import functools

import numpy as np

from ruleshift.compute.executor import Executor
from ruleshift.games.game import Game, Position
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
    return _if_all({code: _value(start, code, judge, stop) for code in _single_turns(start)})


def _single_turns(start: Position) -> list[int]:
    afters = map(start.play_code, start.codes)
    return start.codes * all(a.result is None and a.state[STAGE] == MAY_SWAP for a in afters)


def _value(start: Position, code: int, judge: Player, stop: Array) -> float | None:
    after = start.play_code(code)
    value = judge.fresh(new_dice(code)).value(without_swap(after), stop)
    return None if value is None else value_for(start.mover, value, after.mover)


def _if_all(values: dict[int, float | None]) -> dict[int, float]:
    known = {code: value for code, value in values.items() if value is not None}
    return known if len(known) == len(values) else {}


class Opener:
    """One judge's view of the first moves, shared by all of its games."""

    def __init__(self, judge: Player) -> None:
        self.judge = judge
        self._values: dict[int, dict[int, float]] = {}

    def prepare(self, game: Game, executor: Executor) -> None:
        """Share out the survey of a game's only start, which each worker would otherwise repeat."""
        if len(game.starts) == 1 and (start := game.start()).state[STAGE] == OPENING:
            codes = _single_turns(start)
            jobs = [functools.partial(_value, start, code, self.judge) for code in codes]
            self._values[int(start.hash)] = _if_all(dict(zip(codes, [*executor.run(jobs)])))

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

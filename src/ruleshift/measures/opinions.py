"""A player's opinions of a position, in the two forms that measures take."""

import contextlib
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from ruleshift.errors import InputError
from ruleshift.games.game import Position
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.player import Player, Resignation

Policy: TypeAlias = Callable[[Position], Array]
"""The probability of each of an unfinished position's `codes`."""
Judge: TypeAlias = Callable[[Position], float | None]
"""An unfinished position's value for its mover, in [-1, 1], if it can tell."""


def prior_policy(player: Player) -> Policy:
    """A model's first instinct. Raises InputError, on use, for a player that has none."""

    def policy(position: Position) -> Array:
        candidates = player.think(position, new_stop_flag()).candidates
        if candidates[0].prior is None:
            raise InputError(f"{player.name} has no priors. Use a model with nodes=1.")
        return _spread(position, ((each.code, each.prior) for each in candidates))

    return policy


def visit_policy(player: Player) -> Policy:
    """In proportion to a tree search's visits. Raises InputError, on use, for other searches."""

    def policy(position: Position) -> Array:
        candidates = player.think(position, new_stop_flag()).candidates
        choice = candidates[0]
        if choice.visits is None:
            raise InputError(f"{player.name} counts no visits. Use uct, or search=tree.")
        # A search stops once it has proved a win, and leaves a move once it has proved it lost.
        if choice.visits < max(1, *(each.visits or 0 for each in candidates)):
            return _spread(position, [(choice.code, 1)])
        return _spread(position, ((each.code, each.visits) for each in candidates))

    return policy


def choice_policy(player: Player, variety: float, tries: int) -> Policy:
    """How often the player picks each move in so many tries, with the freedom of `variety`.

    It never shows more than `tries` moves, so it understates a wide choice.
    """

    def policy(position: Position) -> Array:
        picks = []
        for _ in range(tries):
            with contextlib.suppress(Resignation):
                picks.append(player.fresh(player.dice).pick(position, variety, new_stop_flag()))
        return _spread(position, ((code, 1) for code in picks or position.codes))

    return policy


def judge_of(player: Player) -> Judge:
    def judge(position: Position) -> float | None:
        try:
            return player.value(position, new_stop_flag())
        except Resignation:
            return -1.0

    return judge


def _spread(position: Position, weights: Iterable[tuple[int, float | None]]) -> Array:
    totals = dict.fromkeys(position.codes, 0.0)
    for code, weight in weights:
        totals[code] += weight or 0.0
    found = np.fromiter(totals.values(), float, len(totals))
    return found / found.sum()

"""Evaluators that need no training: a random playout, and a count of material."""

from typing import NamedTuple

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE, ONGOING, UNCOUNTED
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import random_fraction
from ruleshift.nets import evaluator

CERTAIN = 20.0
"""An advantage whose value rounds to 1."""


class Playout(NamedTuple):
    state: Array
    history: Array
    """Room for the hashes that a playout looks back on, and as many again of its own."""
    moves: Array
    dice: Array


def new_playout(game: Game, dice: Array) -> Playout:
    history = np.empty(2 * game.default_max_moves, np.uint64)
    return Playout(game.starts[0].copy(), history, np.empty(game.max_moves, np.int32), dice)


@kernel
def play_out(playout: Playout, game: Referee, state: Array, history: Array) -> int:
    """The first seat's result after random play from `state`; 0 if that goes on too long."""
    now, path = playout.state, playout.history
    referee.copy_state(state, now)
    recent = history[max(0, len(history) - len(path) // 2) :]
    referee.copy_state(recent, path)
    for ply in range(len(recent), len(recent) + len(path) // 2):
        result = referee.result(game, now, path[:ply], UNCOUNTED)
        if result != ONGOING:
            return result
        move = as_int(hooks.playout_move(game.tables, now, path[:ply], playout.moves, playout.dice))
        if move == NO_MOVE:
            return referee.result(game, now, path[:ply], 0)
        path[ply] = referee.position_hash(game, now)
        referee.play(game, now, move)
    return 0


@evaluator.advantage.register(Playout)
@inline
def _playout_advantage(playout: Playout, game: Referee, state: Array, history: Array) -> float:
    result = play_out(playout, game, state, history)
    return CERTAIN * value_for(referee.mover(game, state), result, 0)


@evaluator.move_logits.register(Playout)
@inline
def _shuffled(
    playout: Playout, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    """UCT reads priors only for the order in which it first tries the moves."""
    for i in range(count):
        logits[i] = random_fraction(playout.dice)


class Material(NamedTuple):
    """Knows the family's count of material, if it has one, and orders moves by their urgency."""

    urgency_scale: float = 0.01


@evaluator.advantage.register(Material)
@inline
def _material_advantage(_: Material, game: Referee, state: Array, history: Array) -> float:
    lead = float(hooks.material_lead(game.tables, state))
    return -lead if game.misere else lead


@evaluator.move_logits.register(Material)
@inline
def _by_urgency(
    material: Material, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    for i in range(count):
        logits[i] = material.urgency_scale * referee.urgency(game, state, as_int(moves[i]))

"""AlphaGo's rollout policy: a linear softmax over the family's move features.

logit of a move = the sum of the weights of its features
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import random_fraction
from ruleshift.nets import evaluator
from ruleshift.nets.untrained import Playout, new_playout


class Rollout(NamedTuple):
    weights: Array
    """float32[move features]; that of NO_FEATURE is zero. The rest is one thread's memory."""
    features: Array
    logits: Array
    playout: Playout


def new_rollout(game: Game, weights: Array, dice: Array) -> Rollout:
    return Rollout(
        weights,
        np.zeros((game.max_moves, game.move_features.slots), np.int32),
        np.empty(game.max_moves, np.float32),
        new_playout(game, dice),
    )


@evaluator.move_logits.register(Rollout)
@kernel
def weigh_moves(
    rollout: Rollout, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    referee.move_features(game, state, moves, count, rollout.features)
    for i in range(count):
        logit = np.float32(0)
        for slot in range(rollout.features.shape[1]):
            logit += rollout.weights[np.uint32(rollout.features[i, slot])]
        logits[i] = logit


@inline
def draw_move(
    policy: Any, game: Referee, state: Array, moves: Array, count: int, odds: Array, dice: Array
) -> int:
    """One of moves[:count], as often as an evaluator's softmax says. `odds` is scratch."""
    if count == 1:
        return as_int(moves[0])
    evaluator.move_logits(policy, game, state, moves, count, odds)
    highest, mass = odds[0], 0.0
    for i in range(count):
        highest = max(highest, odds[i])
    for i in range(count):
        odds[i] = math.exp(odds[i] - highest)
        mass += odds[i]
    left, drawn = mass * random_fraction(dice), 0
    while left > odds[drawn] and drawn < count - 1:
        left -= odds[drawn]
        drawn += 1
    return as_int(moves[drawn])


@kernel
def roll_out(rollout: Rollout, game: Referee, state: Array, history: Array) -> float:
    """The graded result, for the mover, of one game from `state`; 0 if that goes on too long."""
    now, path, moves, dice = rollout.playout
    referee.copy_state(state, now)
    recent = history[max(0, len(history) - len(path) // 2) :]
    referee.copy_state(recent, path)
    for ply in range(len(recent), len(recent) + len(path) // 2):
        count = referee.legal_moves(game, now, path[:ply], moves)
        result = referee.result(game, now, path[:ply], count)
        if result != ONGOING:
            graded = referee.graded_result(game, now, result)
            return value_for(referee.mover(game, state), graded, 0)
        count = referee.prune_moves(game, now, moves, count)
        path[ply] = referee.position_hash(game, now)
        referee.play(game, now, draw_move(rollout, game, now, moves, count, rollout.logits, dice))
    return 0.0

"""Whole games between two policies with no search, each move drawn from their priors."""

import time
from typing import NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry, kernel
from ruleshift.kernel.dice import new_dice, random_below
from ruleshift.learning.played import Played
from ruleshift.nets.rollout import draw_move
from ruleshift.nets.sparse import Sparse, Weights, new_sparse
from ruleshift.nets.untrained import Playout, new_playout

EARLIER, CURRENT = 0, 1
NOBODY = -1


class Plan(NamedTuple):
    """Who makes the moves of G games. The EARLIER policy makes those that are not named here."""

    seats: Array
    """int64[G]: the seat of the CURRENT policy, or NOBODY."""
    random_plies: Array
    """int64[G]: this move is made at random, and all later ones by the CURRENT policy."""


class Batch(NamedTuple):
    played: Played
    """An unfinished game has the result 0."""
    plan: Plan
    cpu_seconds: float


@kernel
def _play_game(
    game: Referee, policies: tuple[Sparse, Sparse], seat: int, random_ply: int,
    desk: Playout, odds: Array, played: Array,
) -> tuple[int, float]:  # fmt: skip
    """Play from desk.state into `played`. Returns the plies and the graded result."""
    state, history, moves, dice = desk
    for ply in range(len(played)):
        count = referee.legal_moves(game, state, history[:ply], moves)
        result = referee.result(game, state, history[:ply], count)
        if result != ONGOING:
            return ply, referee.graded_result(game, state, result)
        count = referee.prune_moves(game, state, moves, count)
        if ply == random_ply:
            played[ply] = moves[random_below(dice, count)]
        else:
            turn = CURRENT if ply > random_ply or referee.mover(game, state) == seat else EARLIER
            played[ply] = draw_move(policies[turn], game, state, moves, count, odds, dice)
        history[ply] = referee.position_hash(game, state)
        referee.play(game, state, as_int(played[ply]))
    return len(played), 0.0


@entry
def _play_games(
    game: Referee, starts: Array, policies: tuple[Sparse, Sparse], plan: Plan,
    desk: Playout, odds: Array, out: Played, stop: Array,
) -> int:  # fmt: skip
    """Fill `out`, whose moves have equal room for each game. Returns the games played."""
    at, room = 0, len(out.moves) // len(out.plies)
    for i in range(len(out.plies)):
        if stop[0]:
            return i
        referee.copy_state(starts[out.starts[i]], desk.state)
        seat, random_ply, moves = plan.seats[i], plan.random_plies[i], out.moves[at : at + room]
        plies, result = _play_game(game, policies, seat, random_ply, desk, odds, moves)
        out.plies[i], out.results[i] = plies, result
        at += plies
    return len(out.plies)


def play(
    view: Game, earlier: Weights, current: Weights, plan: Plan, keys: list[int], stop: Array
) -> Batch:
    """A job. keys: name its random numbers."""
    began, count = time.thread_time(), len(plan.seats)
    out = Played(
        np.random.default_rng([*keys, 0]).integers(len(view.starts), size=count),
        np.zeros(count, np.int64),
        np.empty(count * view.default_max_moves, np.int32),
        np.zeros(count, np.float32),
    )
    policies = new_sparse(view, earlier), new_sparse(view, current)
    desk, odds = new_playout(view, new_dice(*keys, 1)), np.empty(view.max_moves, np.float32)
    done = _play_games(view.referee, view.starts, policies, plan, desk, odds, out, stop)
    moves = out.moves[: out.plies.sum()].copy()
    played = Played(out.starts[:done], out.plies[:done], moves, out.results[:done])
    plan = Plan(plan.seats[:done], plan.random_plies[:done])
    return Batch(played, plan, time.thread_time() - began)

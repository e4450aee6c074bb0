"""Asking a game's compiled hooks about a position."""

import random
from types import SimpleNamespace

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Position
from ruleshift.games.hooks import ONGOING, UNCOUNTED
from ruleshift.kernel import entry
from ruleshift.kernel.dice import new_dice

MAX_PLIES = 1500
UNWRITTEN = -7


@entry
def ask(game, state, history, lists, seen, seen_moves, dice):
    """Call each hook that search would. lists: rows for the legal, pruned and forcing moves."""
    count = referee.legal_moves(game, state, history, lists[0])
    referee.features(game, state, seen)
    kept = forcing = urgency = 0
    if referee.result(game, state, history, count) == ONGOING:
        referee.move_features(game, state, lists[0], count, seen_moves)
        for i in range(count):
            urgency = max(urgency, referee.urgency(game, state, lists[0, i]))
        referee.copy_state(lists[0], lists[1])
        kept = referee.prune_moves(game, state, lists[1], count)
        forcing = hooks.forcing_moves(game.tables, state, history, lists[2])
    playout = hooks.playout_move(game.tables, state, history, lists[3], dice)
    return count, kept, forcing, urgency, playout, referee.result(game, state, history, UNCOUNTED)


@entry
def mirror(game, state, symmetry, image, moves):
    for i in range(len(moves)):
        moves[i] = referee.reflect_move(game, moves[i], symmetry)
    return referee.reflect(game, state, symmetry, image)


def answers(position, seed=0):
    game, state = position.game, position.state.copy()
    lists = np.zeros((4, game.max_moves), np.int32)
    seen = np.full(game.features.slots, UNWRITTEN, np.int32)
    seen_moves = np.full((game.max_moves, game.move_features.slots), UNWRITTEN, np.int32)
    count, kept, forcing, urgency, playout, uncounted = ask(
        game.referee, state, position.history, lists, seen, seen_moves, new_dice(seed)
    )
    assert (state == position.state).all(), "only `play` may write to a state"
    return SimpleNamespace(
        legal=lists[0, :count].tolist(),
        kept=lists[1, :kept].tolist(),
        forcing=lists[2, :forcing].tolist(),
        urgency=urgency,
        playout=playout,
        uncounted=uncounted,
        features=seen,
        move_features=seen_moves[: len(position.codes)],
    )


def reflected(position, symmetry):
    """The image of a position without its history, and of each legal move; or None."""
    image, moves = np.zeros_like(position.state), np.array(position.codes, np.int32)
    if not mirror(position.game.referee, position.state, symmetry, image, moves):
        return None
    return Position(position.game, image), dict(zip(position.codes, moves.tolist()))


def forgetful(position):
    return Position(position.game, position.state.copy())


def random_game(game, seed):
    """The positions, and the moves between them."""
    rng = random.Random(seed)
    line, moves = [game.start(seed % len(game.starts))], []
    while line[-1].result is None and len(moves) < MAX_PLIES:
        moves.append(rng.choice(line[-1].codes))
        line.append(line[-1].play_code(moves[-1]))
    return line, moves

"""Alpha-beta over an evaluator, with iterative deepening, a table and quiescence.

Kernels cannot recurse, so each ply has a FRAME, and `_search` moves between three steps: `_enter`
a node, `_next_child` to go down, and `_receive` a child's score. The policy orders the moves, and
decides how much less deeply the unlikely ones are searched.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE, ONGOING, UNCOUNTED
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import random_fraction, scramble
from ruleshift.nets import evaluator
from ruleshift.search.table import (
    AT_LEAST,
    AT_MOST,
    DECIDED,
    EXACT,
    MAX_ESTIMATE,
    NO_SCORE,
    SCORE_UNIT,
    WIN,
    entry_for,
    holds,
    new_table,
    shifted,
)

MAX_PLY = 128
MAX_DEPTH = 100
SOLVED = 1000
"""The depth of a table entry that no deeper search can change."""
MAX_QUIESCENCE = 12
FIRST = np.float32(1e6)
"""The order of the table's move."""

FRAME = np.dtype(
    (
        np.record,
        np.dtype(
            [
                ("key", np.uint64),
                *((name, np.int64) for name in (
                    "mover", "depth", "alpha", "first_alpha", "beta", "estimate", "checked",
                    "best", "best_move", "killer",
                    "guesses",  # counts[GUESSES] on entry; unchanged on leaving if it is solved
                    "count",  # of moves listed; UNCOUNTED while a skipped turn is tried
                    "index",  # of the move being searched
                    "stage",  # how that move is being searched
                    "bonus",  # added to its score, at the root
                )),
                ("top_order", np.float64),
            ]
        ),
    )
)  # fmt: skip
SKIPPING, REDUCED, SCOUTING, FULL, NEXT = range(5)
NODES, NODE_LIMIT, GUESSES, ROOT_PLY, VARIETY, SALT = range(6)


class AlphaBeta(NamedTuple):
    frames: Array
    """FRAME[MAX_PLY]"""
    states: Array
    """[MAX_PLY, S]"""
    moves: Array
    """int32[MAX_PLY, max_moves]"""
    orders: Array
    """float32[MAX_PLY, max_moves]: the higher, the sooner a move is tried."""
    table: Array
    counts: Array
    """int64[6]: NODES, NODE_LIMIT; GUESSES, the scores so far that the rules did not give;
    ROOT_PLY, the length of the root's history; VARIETY and SALT, which make the root's bonuses."""
    selective: bool
    """Whether unlikely moves may be searched less deeply or not at all."""
    tune: Array


TUNE = [150.0, 0.5, 0.35, 3.0, 1.2, 2.0, 1.0, 2.0, 2.0, 4.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]


def new_alphabeta(game: Game, nodes: int, selective: bool = True) -> AlphaBeta:
    return AlphaBeta(
        np.zeros(MAX_PLY, FRAME),
        np.empty((MAX_PLY, game.starts.shape[1]), game.starts.dtype),
        np.empty((MAX_PLY, game.max_moves), np.int32),
        np.empty((MAX_PLY, game.max_moves), np.float32),
        new_table(nodes),
        np.zeros(6, np.int64),
        selective,
        np.array(TUNE),
    )


@kernel
def forget(work: AlphaBeta) -> None:
    """Make the next search as if it were the first."""
    for i in range(len(work.table)):
        work.table[i].bound = 0
    for ply in range(MAX_PLY):
        work.frames[ply].killer = 0


@inline
def _final_score(frame: Any, result: int, ply: int) -> int:
    return value_for(frame.mover, result, 0) * (WIN - ply)


@inline
def _repeats(game: Referee, state: Array, history: Array, key: np.uint64) -> bool:
    """A position that has occurred before can be made to occur again, so it counts as a draw."""
    reach = min(as_int(hooks.reversible_plies(game.tables, state)), len(history))
    recent = history[len(history) - reach :]
    found = False
    for i in range(len(recent)):
        found |= recent[i] == key
    return found


@kernel
def _list_moves(
    work: AlphaBeta, game: Referee, net: Any, history: Array, ply: int, first: int
) -> int:
    """List and order a node's moves, `first` first. Returns its score if the game is over."""
    frame, state = work.frames[ply], work.states[ply]
    moves, orders = work.moves[ply], work.orders[ply]
    frame.index, frame.stage = -1, NEXT
    if frame.depth > 0 or frame.checked:
        work.counts[GUESSES] -= 1
        count = referee.legal_moves(game, state, history, moves)
        if count == 0:
            return _final_score(frame, referee.result(game, state, history, 0), ply)
        count = referee.prune_moves(game, state, moves, count)
    else:
        count = min(as_int(hooks.forcing_moves(game.tables, state, history, moves)), len(moves))
    frame.count = count
    if frame.depth > 0 and count > 1:
        evaluator.move_logits(net, game, state, moves, count, orders)
        top = orders[0]
        for i in range(count):
            top = orders[i] if orders[i] > top else top
        frame.top_order = top
        for i in range(count):
            if moves[i] == frame.killer:
                orders[i] += work.tune[7]
    else:
        for i in range(count):
            orders[i] = (
                referee.urgency(game, state, as_int(moves[i]))
                if count > 1 or not frame.checked and frame.depth <= 0
                else 0
            )
    for i in range(count):
        if moves[i] == first:
            orders[i] = FIRST
    return NO_SCORE


@inline
def _enter(work: AlphaBeta, game: Referee, net: Any, path: Array, ply: int) -> int:
    """Open the node whose state, depth and window are set. Returns its score, or NO_SCORE."""
    frame, state = work.frames[ply], work.states[ply]
    history = path[: work.counts[ROOT_PLY] + ply]
    work.counts[NODES] += 1
    key = frame.key = path[len(history)] = referee.position_hash(game, state)
    slot = entry_for(work.table, key)
    known = holds(slot, key)
    scouting = frame.beta - frame.alpha == 1
    if ply > 0:
        result = referee.result(game, state, history, UNCOUNTED)
        if result != ONGOING:
            return _final_score(frame, result, ply)
        if _repeats(game, state, history, key):
            work.counts[GUESSES] += 1
            return 0
        if known and scouting and slot.depth >= max(frame.depth, 0):
            score = shifted(slot.score, -ply)
            if slot.bound & (AT_LEAST if score >= frame.beta else AT_MOST):
                work.counts[GUESSES] += slot.depth != SOLVED
                return score
    frame.guesses = work.counts[GUESSES]
    work.counts[GUESSES] += 1  # Taken back once this node is known to list all its moves.
    heuristic = referee.uses_heuristics(game, state)
    frame.checked = heuristic and hooks.in_check(game.tables, state)
    frame.first_alpha, frame.best, frame.best_move = frame.alpha, -NO_SCORE, NO_MOVE
    at_limit = ply == MAX_PLY - 1 or frame.depth <= -MAX_QUIESCENCE
    if known and slot.estimate != NO_SCORE:
        frame.estimate = slot.estimate
    elif frame.checked and not at_limit:
        frame.estimate = NO_SCORE
    else:
        estimate = SCORE_UNIT * evaluator.advantage(net, game, state, history)
        frame.estimate = as_int(max(-MAX_ESTIMATE, min(estimate, MAX_ESTIMATE)))
    if at_limit:
        return frame.estimate
    hope = frame.estimate
    if (
        work.tune[14] > 0.5
        and known
        and abs(slot.score) < DECIDED
        and slot.bound & (AT_LEAST if slot.score > hope else AT_MOST)
    ):
        hope = as_int(slot.score)
    if work.tune[15] > 0.5 and work.selective and frame.depth >= 3 and ply > 0 and not known:
        frame.depth -= 1
    if frame.checked:
        if frame.depth > 0 and work.tune[10] > 0.5 and ply > 0 and ply < 2 * work.frames[0].depth:
            frame.depth += 1
    elif frame.depth <= 0:
        if hope >= frame.beta or not heuristic:
            return hope
        frame.best, frame.alpha = hope, max(frame.alpha, hope)
    elif work.selective and scouting and ply > 0 and abs(frame.beta) < DECIDED:
        if hope - work.tune[0] * frame.depth >= frame.beta:
            return hope
        may_skip = (
            frame.depth >= work.tune[5] and heuristic and work.frames[ply - 1].stage != SKIPPING
        )
        if may_skip and hope >= frame.beta:
            referee.copy_state(state, work.states[ply + 1])
            if hooks.skip_turn(game.tables, work.states[ply + 1]):
                frame.stage, frame.count = SKIPPING, UNCOUNTED
                return NO_SCORE
    return _list_moves(work, game, net, history, ply, as_int(slot.move) if known else NO_MOVE)


@inline
def _take_next(work: AlphaBeta, ply: int) -> bool:
    """Step to the best move not yet searched, and say whether it is worth a search."""
    frame = work.frames[ply]
    frame.index += 1
    if frame.index >= frame.count or frame.best >= frame.beta:
        return False
    moves = work.moves[ply][frame.index : frame.count]
    orders = work.orders[ply][frame.index : frame.count]
    best, highest = 0, orders[0]
    for i in range(len(orders)):
        if orders[i] > highest:
            best, highest = i, orders[i]
    moves[0], moves[best] = moves[best], moves[0]
    orders[0], orders[best] = highest, orders[0]
    if frame.best < -DECIDED or (ply == 0 and work.tune[12] < 0.5):
        return True
    if frame.depth <= 0:
        wanted = highest > 0 and frame.index < work.tune[9]
    else:
        behind = max(0, frame.alpha - frame.estimate) / SCORE_UNIT / frame.depth
        likely = (
            frame.top_order - highest + work.tune[8] * behind
            < work.tune[3] + work.tune[4] * frame.depth
        )
        wanted = (
            likely or frame.checked or frame.index < 1 + (work.tune[13] > 0.5) or not work.selective
        )
    work.counts[GUESSES] += not wanted
    return wanted


@inline
def _reduction(work: AlphaBeta, ply: int) -> int:
    frame = work.frames[ply]
    if frame.depth < 2 or frame.index == 0 or not work.selective:
        return 0
    surprise = max(0.0, frame.top_order - work.orders[ply, frame.index])
    plies = (
        work.tune[1] * math.log(np.float32(frame.depth)) * math.log(np.float32(frame.index + 1))
        + work.tune[2] * surprise
        + work.tune[11]
    )
    if frame.beta - frame.alpha > 1:
        plies -= work.tune[6]
    return max(0, min(as_int(plies), frame.depth - 1))


@inline
def _bonus(work: AlphaBeta, move: int) -> int:
    """What is added to the score of a root move, to vary openings."""
    draw = scramble(np.uint64(work.counts[SALT] + move)) >> np.uint64(48)
    return as_int(draw) * work.counts[VARIETY] >> 16


@inline
def _next_child(work: AlphaBeta, game: Referee, ply: int) -> bool:
    """Set up the next search below a node; False when the node is done."""
    frame, child, state = work.frames[ply], work.frames[ply + 1], work.states[ply + 1]
    child.depth = frame.depth - 1
    if frame.stage == SKIPPING:
        child.depth = max(0, frame.depth - 3 - frame.depth // 4)
    elif frame.stage == NEXT:
        if not _take_next(work, ply):
            return False
        move = as_int(work.moves[ply, frame.index])
        referee.copy_state(work.states[ply], state)
        referee.play(game, state, move)
        reduction = _reduction(work, ply)
        child.depth -= reduction
        frame.stage = (
            REDUCED if reduction else SCOUTING if frame.index and frame.depth > 0 else FULL
        )
        if ply == 0:
            frame.bonus = _bonus(work, move)
    child.mover = referee.mover(game, state)
    low = frame.alpha - frame.bonus
    high = frame.beta - frame.bonus if frame.stage == FULL else low + 1
    child.alpha, child.beta = (low, high) if child.mover == frame.mover else (-high, -low)
    return True


@inline
def _receive(work: AlphaBeta, game: Referee, net: Any, path: Array, ply: int, score: int) -> int:
    """Take a child's score. Returns the node's own if that settles it, or NO_SCORE."""
    frame = work.frames[ply]
    score = value_for(frame.mover, score, work.frames[ply + 1].mover)
    if frame.stage == SKIPPING:
        if score >= frame.beta:
            return min(score, MAX_ESTIMATE)
        slot, history = entry_for(work.table, frame.key), path[: work.counts[ROOT_PLY] + ply]
        first = as_int(slot.move) if holds(slot, frame.key) else NO_MOVE
        return _list_moves(work, game, net, history, ply, first)
    if abs(score) < DECIDED:
        score += frame.bonus
    if score > frame.alpha and frame.stage == REDUCED:
        frame.stage = SCOUTING
    elif frame.alpha < score < frame.beta and frame.stage == SCOUTING:
        frame.stage = FULL
    else:
        frame.stage, frame.best = NEXT, max(frame.best, score)
        if score > frame.alpha:
            frame.alpha, frame.best_move = score, work.moves[ply, frame.index]
    return NO_SCORE


@inline
def _leave(work: AlphaBeta, ply: int) -> int:
    """Record a finished node in the table, and return its score."""
    frame = work.frames[ply]
    slot, depth = entry_for(work.table, frame.key), max(frame.depth, 0)
    if frame.guesses == work.counts[GUESSES]:
        depth = SOLVED
    known = holds(slot, frame.key)
    bound = EXACT if frame.best > frame.first_alpha else AT_MOST
    if frame.best >= frame.beta:
        bound = AT_LEAST
        if frame.depth > 0:
            frame.killer = frame.best_move
    if not known or depth + 2 >= slot.depth:
        if frame.best_move != NO_MOVE or not known:
            slot.move = frame.best_move
        slot.check, slot.estimate = frame.key >> np.uint64(32), frame.estimate
        slot.score, slot.bound = shifted(frame.best, ply), bound
        slot.depth = depth if ply > 0 or work.counts[VARIETY] == 0 else -1
    return frame.best


@kernel
def _search(work: AlphaBeta, game: Referee, net: Any, path: Array, stop: Array) -> bool:
    """Search the root to the depth in its frame. False if the nodes ran out first."""
    ply, arrived, score = 0, True, NO_SCORE
    while True:
        if arrived:
            if ply > 0 and (work.counts[NODES] >= work.counts[NODE_LIMIT] or stop[0]):
                return False
            score = _enter(work, game, net, path, ply)
        else:
            score = _receive(work, game, net, path, ply, score)
        arrived = score == NO_SCORE and _next_child(work, game, ply)
        if not arrived and score == NO_SCORE:
            score = _leave(work, ply)
        ply += 1 if arrived else -1
        if ply < 0:
            return True


@kernel
def deepen(
    work: AlphaBeta,
    game: Referee,
    net: Any,
    state: Array,
    history: Array,
    ply: int,
    nodes: int,
    deepest: int,
    variety: float,
    dice: Array,
    stop: Array,
) -> tuple[int, int]:
    """Search an unfinished position ever deeper. Returns the move to play and its score.

    history: `ply` earlier hashes, then room for MAX_PLY more.
    variety: each root move's advantage gets a random bonus of up to this much.
    """
    counts, root = work.counts, work.frames[0]
    counts[NODES], counts[NODE_LIMIT], counts[ROOT_PLY] = 0, nodes, ply
    counts[VARIETY], counts[SALT] = variety * SCORE_UNIT, random_fraction(dice) * 2.0**52
    referee.copy_state(state, work.states[0])
    root.mover = referee.mover(game, state)
    move, score = NO_MOVE, 0
    for depth in range(1, deepest + 1):
        root.depth, root.alpha, root.beta = depth, -WIN, WIN
        finished = _search(work, game, net, history, stop)
        # An unfinished round began with the last best move, so what it prefers is better still.
        if root.best_move != NO_MOVE:
            move, score = root.best_move, root.best
            score -= _bonus(work, move) if abs(score) < DECIDED else 0
        elif move == NO_MOVE:
            move, score = as_int(work.moves[0, 0]), root.estimate if not root.checked else 0
        if not finished or WIN - abs(score) <= depth or root.guesses == counts[GUESSES]:
            break
    return move, score


@entry
def search(
    work: AlphaBeta,
    game: Referee,
    net: Any,
    state: Array,
    history: Array,
    ply: int,
    nodes: int,
    deepest: int,
    variety: float,
    dice: Array,
    stop: Array,
) -> tuple[int, int]:
    return deepen(work, game, net, state, history, ply, nodes, deepest, variety, dice, stop)

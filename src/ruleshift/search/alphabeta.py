"""Alpha-beta over an evaluator, with iterative deepening, a table and quiescence.

`_search` moves between three steps: `_enter` a node, `_next_child` to go down, and `_receive` a
child's score.
"""

from typing import Any

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.hooks import NO_MOVE, ONGOING, UNCOUNTED
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import random_fraction, scramble
from ruleshift.nets import evaluator
from ruleshift.search.frames import (
    BANNED,
    FULL,
    GUESSES,
    HUNTING,
    LEADER,
    LEADER_SCORE,
    MAX_PLY,
    NEXT,
    NODE_LIMIT,
    NODES,
    REACHED,
    REDUCED,
    ROOT_PLY,
    SALT,
    SCOUTING,
    SETTLED,
    SKIPPED,
    SKIPPING,
    VARIETY,
    AlphaBeta,
)
from ruleshift.search.selection import order_moves, reduction, take_next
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
    shifted,
)

MAX_DEPTH = 100
SOLVED = 1000
"""The depth of a table entry that no deeper search can change."""
MAX_QUIESCENCE = 12
LEAST_NODES = 200
"""A search that is stopped at once still looks this far, which is usually a ply."""
SAFE_MARGIN = 160
"""A position this far above beta, for each ply of depth, is not searched."""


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


@inline
def _drop_banned(work: AlphaBeta, moves: Array, count: int) -> int:
    kept = 0
    for i in range(count):
        allowed = True
        for banned in work.banned[: work.counts[BANNED]]:
            allowed &= moves[i] != banned
        moves[kept] = moves[i]
        kept += allowed
    return kept


@kernel
def _list_moves(
    work: AlphaBeta, game: Referee, net: Any, history: Array, ply: int, first: int
) -> int:
    """List and order a node's moves, `first` first. Returns its score if the game is over."""
    frame, state = work.frames[ply], work.states[ply]
    moves = work.moves[ply]
    frame.index, frame.stage = -1, NEXT
    if frame.depth > 0 or frame.checked:
        work.counts[GUESSES] -= 1
        count = referee.legal_moves(game, state, history, moves)
        if count == 0:
            return _final_score(frame, referee.result(game, state, history, 0), ply)
        if ply == 0 and work.counts[BANNED] > 0:
            count = _drop_banned(work, moves, count)
        else:
            count = referee.prune_moves(game, state, moves, count)
    else:
        count = min(as_int(hooks.forcing_moves(game.tables, state, history, moves)), len(moves))
    frame.count = count
    order_moves(work, game, net, state, ply, first)
    return NO_SCORE


@inline
def _estimate(work: AlphaBeta, game: Referee, net: Any, state: Array, history: Array) -> int:
    """A hunt counts only once it is on at the root, so that no piece is given up to start one."""
    advantage = evaluator.advantage(net, game, state, history)
    if work.counts[HUNTING]:  # In a hunt that the evaluator holds to be a draw, it counts little.
        advantage += min(abs(advantage), 1.0) * hooks.hunt(game.tables, state)
    return as_int(max(-MAX_ESTIMATE, min(SCORE_UNIT * advantage, MAX_ESTIMATE)))


@inline
def _judge_by_estimate(work: AlphaBeta, game: Referee, ply: int, heuristic: bool) -> int:
    """Extend a check, stand pat, or set up a skipped turn. Returns a score, or NO_SCORE."""
    frame = work.frames[ply]
    frame.stage = NEXT
    if frame.checked:
        frame.depth += frame.depth > 0 and 0 < ply < 2 * work.frames[0].depth
    elif frame.depth <= 0:
        if frame.estimate >= frame.beta or not heuristic:
            return frame.estimate
        frame.best, frame.alpha = frame.estimate, max(frame.alpha, frame.estimate)
    elif work.selective and frame.beta - frame.alpha == 1 and abs(frame.beta) < DECIDED:
        if frame.estimate - SAFE_MARGIN * frame.depth >= frame.beta:
            return frame.estimate
        may_skip = frame.depth > 1 and heuristic and work.frames[ply - 1].stage != SKIPPING
        if may_skip and frame.estimate >= frame.beta:
            referee.copy_state(work.states[ply], work.states[ply + 1])
            if hooks.skip_turn(game.tables, work.states[ply + 1]):
                frame.stage = SKIPPING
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
    frame.estimate = slot.estimate if known else NO_SCORE
    if frame.estimate == NO_SCORE and (at_limit or not frame.checked):
        frame.estimate = _estimate(work, game, net, state, history)
    if at_limit:
        return frame.estimate
    score = _judge_by_estimate(work, game, ply, heuristic)
    if score != NO_SCORE or frame.stage == SKIPPING:
        return score
    first = as_int(slot.move) if known else NO_MOVE
    if ply == 0 and work.counts[LEADER] != NO_MOVE:
        first = work.counts[LEADER]
    return _list_moves(work, game, net, history, ply, first)


@inline
def _bonus(work: AlphaBeta, move: int) -> int:
    """What is added to the score of a root move, to vary openings."""
    draw = scramble(np.uint64(work.counts[SALT] + move)) >> np.uint64(48)
    return as_int(draw) * work.counts[VARIETY] >> 16


@inline
def _next_child(work: AlphaBeta, game: Referee, ply: int) -> bool:
    """Set up the next search below a node; False when the node is done."""
    frame, child, state = work.frames[ply], work.frames[ply + 1], work.states[ply + 1]
    child.depth, child.line_length = frame.depth - 1, 0
    if frame.stage == SKIPPING:
        child.depth = max(0, frame.depth - 3 - frame.depth // 4)
    elif frame.stage == NEXT:
        if not take_next(work, ply):
            return False
        move = as_int(work.moves[ply, frame.index])
        referee.copy_state(work.states[ply], state)
        referee.play(game, state, move)
        plies = reduction(work, ply)
        child.depth -= plies
        frame.stage = REDUCED if plies else SCOUTING if frame.index and frame.depth > 0 else FULL
        if ply == 0:
            frame.bonus = _bonus(work, move)
    child.mover = referee.mover(game, state)
    low = frame.alpha - frame.bonus
    high = frame.beta - frame.bonus if frame.stage == FULL else low + 1
    child.alpha, child.beta = (low, high) if child.mover == frame.mover else (-high, -low)
    return True


@inline
def _adopt_line(work: AlphaBeta, ply: int) -> None:
    """A node's line becomes its best move, and then that child's line."""
    frame, length = work.frames[ply], work.frames[ply + 1].line_length
    work.lines[ply, 0], frame.line_length = frame.best_move, length + 1
    for i in range(length):
        work.lines[ply, i + 1] = work.lines[ply + 1, i]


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
            if frame.beta - frame.first_alpha > 1:
                _adopt_line(work, ply)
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
        slot.depth = depth if ply > 0 or work.counts[VARIETY] == work.counts[BANNED] == 0 else -1
    return frame.best


@kernel
def _search(work: AlphaBeta, game: Referee, net: Any, path: Array, stop: Array) -> bool:
    """Search the root to the depth in its frame. False if the nodes ran out first."""
    ply, arrived, score = 0, True, NO_SCORE
    while True:
        if arrived:
            nodes = work.counts[NODES]
            if ply > 0 and (nodes >= work.counts[NODE_LIMIT] or (stop[0] and nodes >= LEAST_NODES)):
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
    """Search an unfinished position ever deeper. Returns the move to play and its score.

    history: `ply` earlier hashes, then room for MAX_PLY more.
    variety: each root move's advantage gets a random bonus of up to this much.
    """
    counts, root = work.counts, work.frames[0]
    counts[NODES], counts[NODE_LIMIT], counts[ROOT_PLY] = 0, nodes, ply
    counts[VARIETY], counts[SALT] = variety * SCORE_UNIT, random_fraction(dice) * 2.0**52
    counts[HUNTING] = referee.uses_heuristics(game, state) and hooks.hunt(game.tables, state) != 0
    referee.copy_state(state, work.states[0])
    root.mover, root.line_length = referee.mover(game, state), 0
    move, score = NO_MOVE, 0
    if counts[SKIPPED]:
        move, score = counts[LEADER], counts[LEADER_SCORE]
    for depth in range(counts[SKIPPED] + 1, deepest + 1):
        root.depth, root.alpha, root.beta, counts[LEADER] = depth, -WIN, WIN, move
        finished = _search(work, game, net, history, stop)
        if finished or root.best > -DECIDED:
            # Even an unfinished round began with the last one's choice, so it can only improve.
            move, score = root.best_move, root.best
            score -= _bonus(work, move) if abs(score) < DECIDED else 0
        else:  # Any moves that it finished all lose; the one that it was searching may not.
            move = as_int(work.moves[0, root.index])
            score = root.estimate if depth == 1 and not root.checked else score
        counts[REACHED] = depth if finished else depth - 1
        counts[SETTLED] = finished and (
            WIN - abs(score) <= depth or root.guesses == counts[GUESSES]
        )
        if counts[SETTLED] or not finished:
            break
    return move, score

"""Which moves alpha-beta searches, in what order, and how deeply.

A move's surprise is how far its logit lies below the best one's. The constants come from matches
of chess at 1,000 nodes in which several of them were varied at once.
"""

import math
from typing import Any

import numpy as np

from ruleshift.games import referee
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, inline
from ruleshift.nets import evaluator
from ruleshift.search.frames import GUESSES, AlphaBeta
from ruleshift.search.table import DECIDED, SCORE_UNIT

FIRST = np.float32(1e6)
"""The order of the table's move."""
KILLER_BONUS = 2.5
"""Added to the logit of the move that last refuted something at this ply."""
SURPRISE_LIMIT, SURPRISE_PER_DEPTH = 1.6, 0.85
"""Moves more surprising than this are not searched."""
SURPRISE_WHEN_BEHIND = 7.0
"""The limit shrinks by this for each unit of advantage that a ply of depth would have to gain."""
LATE_REDUCTION, SURPRISE_REDUCTION, MAIN_LINE_RELIEF = 0.45, 0.6, 0.75
MOST_FORCING_MOVES = 4


@inline
def order_moves(
    work: AlphaBeta, game: Referee, net: Any, state: Array, ply: int, first: int
) -> None:
    """Give each listed move its order: by the policy, or in quiescence by urgency."""
    frame, moves, orders = work.frames[ply], work.moves[ply], work.orders[ply]
    if frame.depth <= 0:
        for i in range(frame.count):
            orders[i] = referee.urgency(game, state, as_int(moves[i]))
    elif frame.count > 1:
        evaluator.move_logits(net, game, state, moves, frame.count, orders)
        top = orders[0]
        for i in range(frame.count):
            top = orders[i] if orders[i] > top else top
            orders[i] += KILLER_BONUS if moves[i] == frame.killer else 0.0
        frame.top_order = top
    for i in range(frame.count):
        if moves[i] == first:
            orders[i] = FIRST


@inline
def take_next(work: AlphaBeta, ply: int) -> bool:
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
    # While every move so far loses, none is left out, so a loss that is reported is real.
    if frame.best < -DECIDED or ply == 0:
        return True
    if frame.depth <= 0:
        wanted = highest > 0 and frame.index < MOST_FORCING_MOVES
    elif frame.checked or not work.selective:
        wanted = True
    else:
        behind = max(0, frame.alpha - frame.estimate) if frame.alpha < DECIDED else 0
        limit = SURPRISE_LIMIT + SURPRISE_PER_DEPTH * frame.depth
        limit -= SURPRISE_WHEN_BEHIND * behind / (SCORE_UNIT * frame.depth)
        wanted = frame.top_order - highest < limit
    work.counts[GUESSES] += not wanted
    return wanted


@inline
def reduction(work: AlphaBeta, ply: int) -> int:
    """How many plies less deeply the present move is first searched."""
    frame = work.frames[ply]
    if frame.depth < 2 or frame.index == 0 or not work.selective:
        return 0
    lateness = math.log(np.float32(frame.depth)) * math.log(np.float32(frame.index + 1))
    surprise = max(0.0, frame.top_order - work.orders[ply, frame.index])
    plies = LATE_REDUCTION * lateness + SURPRISE_REDUCTION * surprise
    if frame.beta - frame.alpha > 1:
        plies -= MAIN_LINE_RELIEF
    return max(0, min(as_int(plies), frame.depth - 1))

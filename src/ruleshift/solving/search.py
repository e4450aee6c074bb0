"""The proof search: depth first, with a yes-or-no question at every node.

A node's children are all made, judged and looked up before any is searched, since one of them
often settles it. They lie on a stack; kernels cannot recurse, so each ply has a FRAME.

With a horizon, the side that makes the claim fails wherever the game is not over in time, so its
success is a proof and its failure says nothing. The plies left are then part of the question, and
of its keys. Without one, both answers are proofs.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.bits import leading_zeros
from ruleshift.kernel.dice import scramble
from ruleshift.solving.sketches.contract import (
    EVERYWHERE,
    MOST_CREDIT,
    NO,
    NO_KEY,
    OPEN,
    YES,
    advance,
    judge,
    keys,
    list_moves,
    promise,
    set_up,
    trace,
)
from ruleshift.solving.table import expect, look_up, store

MAX_PLY = 512
MAX_STACK_BYTES = 1 << 26
CREDIT_SLOTS = 1 << 12
TOO_DEEP = 3
"""The answer when a line outgrows the frames or the stack."""
WANTS_ADVICE = 4
"""Not an answer: the caller may reorder the children of the newest frame before it goes on."""
NO_HORIZON = 0
UNSEEN = 1 << 60
TRIED, PASSED_OVER = -(1 << 40), -(1 << 41)
"""The orders of children that are finished with: by a search, and without one."""


def _record(*names: str, **others: Any) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype([*((n, np.int64) for n in names), *others.items()])))


NODE = _record(
    "move", "order", "need",
    "claims",  # 1 if its mover is the side that makes the claim
    place=np.uint64, check=np.uint64,
)  # fmt: skip
FRAME = _record(
    "node", "first", "end",  # on the stack: the node, and the span of its children
    "answer",  # YES once a move succeeds
    "zone",
    "needed",  # the moves in the zone of every failure so far; no other can succeed
    "began",  # the count of nodes on entry
    "usual",  # a running mean of the nodes that frames at this ply have taken, or UNSEEN
)  # fmt: skip
STATUS = _record(
    "nodes",
    "ply",  # -1 before the root is entered
    "horizon",
    "earlier",  # the length of the root's history
    "advice_from",  # advice is wanted where frames usually take more nodes than this
    "work",  # of the root's entry in the table
)


class Search(NamedTuple):
    status: Array
    """STATUS[1]"""
    frames: Array
    """FRAME[MAX_PLY]"""
    nodes: Array
    """NODE[N], the stack; the root is first."""
    states: Array
    """[N, S]"""
    moves: Array
    orders: Array
    """int32[max_moves] and int64[max_moves]: scratch."""
    credit: Array
    """int32[2, CREDIT_SLOTS]: how well a move has done for the side with each need."""
    table: Array


def new_search(state: Array, max_moves: int, table: Array) -> Search:
    rows = min(MAX_PLY * max_moves, MAX_STACK_BYTES // (state.nbytes + NODE.itemsize)) + 1
    frames = np.zeros(MAX_PLY, FRAME)
    frames["usual"] = UNSEEN
    return Search(
        np.zeros(1, STATUS),
        frames,
        np.zeros(rows, NODE),
        np.zeros((rows, len(state)), state.dtype),
        np.zeros(max_moves, np.int32),
        np.zeros(max_moves, np.int64),
        np.zeros((2, CREDIT_SLOTS), np.int32),
        table,
    )


@inline
def _slot(move: int) -> np.uint64:
    return np.uint64(move % (CREDIT_SLOTS - 3))


@inline
def _assess(sketch: Any, work: Search, history: Array, at: np.uint64, ply: int) -> tuple[int, int]:
    """Judge a new node. If it stays OPEN, give it its keys."""
    status, node, state = work.status[0], work.nodes[at], work.states[at]
    before = history[: status.earlier + ply]
    status.nodes += 1
    answer, zone = judge(sketch, state, before, node.need)
    if answer != OPEN:
        return answer, zone
    question = node.need + 1
    if status.horizon != NO_HORIZON:
        if ply == status.horizon:
            return (NO if node.claims else YES), EVERYWHERE
        question += (status.horizon - ply) * 4 + node.claims * 2
    place, check = keys(sketch, state, before)
    node.place = NO_KEY
    if place != NO_KEY:
        salt = scramble(np.uint64(question))
        node.place, node.check = place ^ salt, check + salt
        expect(work.table, node.place)
    return OPEN, 0


@inline
def _recall(work: Search, node: Any) -> tuple[int, int, int]:
    if node.place == NO_KEY:
        return OPEN, 0, 0
    return look_up(work.table, node.place, node.check)


@inline
def _absorb(work: Search, frame: Any, child: Any, answer: int, zone: int) -> None:
    """Tell a frame the answer of one of its children."""
    same_mover = child.claims == work.nodes[np.uint64(frame.node)].claims
    if (answer == YES) == same_mover:
        frame.answer, frame.zone = YES, zone | 1 << (child.move & 63)
    else:
        frame.zone |= zone
        frame.needed &= zone


@inline
def _make_children(sketch: Any, work: Search, history: Array, ply: int) -> None:
    """Stack the children that `judge` leaves OPEN, unless one settles the node."""
    frame, earlier = work.frames[np.uint64(ply)], work.status[0].earlier
    node, state = work.nodes[np.uint64(frame.node)], work.states[np.uint64(frame.node)]
    history[np.uint64(earlier + ply)] = trace(sketch, state)
    for i in range(list_moves(sketch, state, history[: earlier + ply], work.moves, work.orders)):
        at = np.uint64(frame.end)
        child = work.nodes[at]
        child.move, child.order = work.moves[i], work.orders[i]
        turned = as_int(advance(sketch, state, child.move, work.states[at]))
        child.need, child.claims = node.need ^ turned, node.claims ^ turned
        answer, zone = _assess(sketch, work, history, at, ply + 1)
        if answer == OPEN:
            frame.end += 1
        else:
            _absorb(work, frame, child, answer, zone)
            if frame.answer == YES:
                return


@kernel
def _enter(sketch: Any, work: Search, history: Array, ply: int, at: int, first: int) -> None:
    """Open the frame of the node `at`, whose children go on the stack from `first`."""
    frame, need = work.frames[np.uint64(ply)], np.uint64(work.nodes[np.uint64(at)].need)
    frame.node, frame.first, frame.end = at, first, first
    frame.answer, frame.zone, frame.needed, frame.began = NO, 0, EVERYWHERE, work.status[0].nodes
    _make_children(sketch, work, history, ply)
    for i in range(first, frame.end):
        if frame.answer == YES:
            return
        child = work.nodes[np.uint64(i)]
        answer, zone, _ = _recall(work, child)
        if answer == OPEN:
            child.order += promise(sketch, work.states[np.uint64(i)])
            child.order += work.credit[need, _slot(child.move)]
        else:
            child.order = PASSED_OVER
            _absorb(work, frame, child, answer, zone)


@inline
def _next_child(work: Search, frame: Any) -> int:
    """The most promising child that could still succeed, or 0."""
    best, best_order = 0, TRIED
    if frame.answer != YES:
        for i in range(frame.first, frame.end):
            child = work.nodes[np.uint64(i)]
            if child.order > best_order and frame.needed >> (child.move & 63) & 1:
                best, best_order = i, child.order
    return best


@inline
def _give_credit(work: Search, frame: Any, winner: int) -> None:
    """Move the child that succeeded up the order, and those tried in vain before it down."""
    need = np.uint64(work.nodes[np.uint64(frame.node)].need)
    size = 64 - leading_zeros(work.status[0].nodes - frame.began)
    for i in range(frame.first, frame.end):
        child = work.nodes[np.uint64(i)]
        if child.order == TRIED:
            aim, slot = MOST_CREDIT if i == winner else -MOST_CREDIT, _slot(child.move)
            work.credit[need, slot] += (aim - work.credit[need, slot]) * size // 256


@inline
def _wants_advice(work: Search) -> bool:
    frame = work.frames[np.uint64(work.status[0].ply)]
    has_choice = frame.answer != YES and frame.end - frame.first > 1
    return frame.usual > work.status[0].advice_from and has_choice


@inline
def _leave(work: Search, frame: Any) -> None:
    """Store a finished frame's answer, and give it to the frame above, if any."""
    status, node = work.status[0], work.nodes[np.uint64(frame.node)]
    nodes = status.nodes - frame.began
    frame.usual = nodes if frame.usual == UNSEEN else frame.usual + (nodes - frame.usual >> 3)
    if node.place != NO_KEY:
        store(work.table, node.place, node.check, frame.answer, frame.zone, nodes)
    status.ply -= 1
    if status.ply >= 0:
        parent = work.frames[np.uint64(status.ply)]
        _absorb(work, parent, node, frame.answer, frame.zone)
        if parent.answer == YES:
            _give_credit(work, parent, frame.node)


@inline
def _enter_root(sketch: Any, work: Search, history: Array) -> int:
    status = work.status[0]
    set_up(sketch, work.states[0])
    answer, status.work = _assess(sketch, work, history, np.uint64(0), 0)[0], 0
    if answer == OPEN:
        answer, _, status.work = _recall(work, work.nodes[0])
    if answer == OPEN:
        status.ply = 0
        _enter(sketch, work, history, 0, 0, 1)
        return WANTS_ADVICE if _wants_advice(work) else OPEN
    return answer


@entry
def search(sketch: Any, work: Search, history: Array, until: int) -> int:
    """Go on with the question at the root until status.nodes reaches `until`.

    history: the root's, then room for MAX_PLY more.
    Returns the root's answer or TOO_DEEP; or OPEN or WANTS_ADVICE, to be called again.
    """
    status = work.status[0]
    if status.ply < 0:
        answer = _enter_root(sketch, work, history)
        if answer != OPEN:
            return answer
    while status.nodes < until:
        frame = work.frames[np.uint64(status.ply)]
        at = _next_child(work, frame)
        if not at:
            _leave(work, frame)
            if status.ply < 0:
                return frame.answer
            continue
        child = work.nodes[np.uint64(at)]
        child.order = TRIED
        # A sibling may have been the same position in another guise.
        answer, zone, _ = _recall(work, child)
        if answer != OPEN:
            _absorb(work, frame, child, answer, zone)
        elif status.ply + 1 == MAX_PLY or frame.end + len(work.moves) > len(work.nodes):
            return TOO_DEEP
        else:
            status.ply += 1
            _enter(sketch, work, history, status.ply, at, frame.end)
            if _wants_advice(work):
                return WANTS_ADVICE
    return OPEN

"""Connect Four, of any size that fits and with any length of line.

Most of its strength comes from following up, the Claimeven and Baseinverse of Allis, "A
Knowledge-based Approach of Connect-Four" (1988). Pair each column's cells from the top down. The
waiting side can answer the lower cell of each pair with the upper one, and an upper cell that is
playable now with another such. If that leaves the mover no line, the mover cannot win.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.lines.family import Mnk
from ruleshift.games.lines.kernels import rules_of
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.bits import count_ones
from ruleshift.solving.sketches import contract
from ruleshift.solving.sketches.bitboards import EMPTY, OTHER, OWN, board_keys, board_of, list_cells
from ruleshift.solving.sketches.contract import EVERYWHERE, NO, OPEN, WIN, YES
from ruleshift.solving.sketches.windows import (
    OTHER_THREATS,
    OWN_THREATS,
    LineSketch,
    covered,
    drop_dead_stones,
    find_threats,
    judge_threats,
    put_stone,
    starts,
)

UPPER = 0
"""In `masks`: the upper cell of each pair."""
WEIGHT = 1000
"""Of one window through a move, in its order. The rest were fitted on 6x6, 7x5 and 8x4."""


class GravityTables(NamedTuple):
    memory: Array


class Gravity(LineSketch):
    kind = GravityTables
    pace = 10_000_000
    hopeful_cells = 50

    def __init__(self, family: Mnk) -> None:
        board = family.board
        mirror = board.mapped(lambda column, row: (board.width - 1 - column, row))
        super().__init__(family, np.array([range(board.cells), mirror]))
        self.board.symmetric_until = board.cells // 3
        self.board.masks[UPPER] = self.bits[(board.height - self.levels) % 2 == 1].sum()
        windows = rules_of(family.tables.memory).window_count[: board.cells].astype(np.int64)
        self.board.orders[self.places] = WEIGHT * windows


@inline
def _playable(empty: int) -> int:
    return empty & ~(empty << 1)


@inline
def _above(cells: int, empty: int) -> int:
    """The empty cells above any of `cells`, which are empty too. The sum carries up a column."""
    return (empty & ~(empty + cells) | cells) << 1 & empty


@inline
def _tidy(board: Any, state: Array) -> None:
    """The game ends at the latest on a cell that wins for both, or on a threat over another."""
    own, other = state[OWN_THREATS], state[OTHER_THREATS]
    last = own & other | own & own << 1 | other & other << 1
    drop_dead_stones(board, state, state[EMPTY] ^ _above(last, state[EMPTY]))


@contract.set_up.register(GravityTables)
@kernel
def set_up(sketch: GravityTables, state: Array) -> None:
    find_threats(board_of(sketch.memory), state)
    _tidy(board_of(sketch.memory), state)


@contract.advance.register(GravityTables)
@inline
def advance(sketch: GravityTables, state: Array, move: int, child: Array) -> bool:
    put_stone(board_of(sketch.memory), state, move, child)
    _tidy(board_of(sketch.memory), child)
    return True


@inline
def _safe_moves(state: Array) -> int:
    """The moves that do not lose at once."""
    playable = _playable(state[EMPTY])
    blocks = playable & state[OTHER_THREATS]
    return (blocks if blocks else playable) & ~(state[OTHER_THREATS] >> 1)


@kernel
def _fails_with(board: Any, state: Array, conceded: int, claimed: int, need: int) -> bool:
    """Whether the mover fails if it gets at most `conceded`, and the other side gets `claimed`."""
    own, other = state[OWN], state[OTHER] | claimed
    lines = covered(board, other)
    conceded &= ~_above(state[OTHER_THREATS] & claimed, state[EMPTY])
    if need != WIN and not lines:
        return False
    if not covered(board, own | conceded):
        return True
    if not lines:
        return False
    # A line of the mover's comes too late if it stands right on one of the other side's.
    room = own | conceded
    for direction in range(4):
        step = board.steps[direction]
        late = starts(other, step, board.line) << 1 if direction else 0
        if starts(room, step, board.line) & ~late:
            return False
    return True


@inline
def _is_followed(board: Any, state: Array, upper: int, need: int) -> bool:
    """Whether the mover fails when the other side answers each cell with its partner."""
    empty = state[EMPTY]
    loose = _playable(empty) & upper
    conceded, claimed = empty & ~upper, empty & upper ^ loose
    if count_ones(loose) != 2:
        return _fails_with(board, state, conceded | loose, claimed, need)
    one, another = loose & -loose, loose & (loose - 1)
    return _fails_with(board, state, conceded | one, claimed | another, need) and _fails_with(
        board, state, conceded | another, claimed | one, need
    )


@inline
def _follow_up(board: Any, state: Array, need: int) -> bool:
    """With an odd count of cells left, it takes a threat on a lower cell to make the pairs fit."""
    empty, upper = state[EMPTY], board.masks[UPPER]
    if count_ones(empty) % 2 == 0:
        return _is_followed(board, state, upper, need)
    odd = state[OTHER_THREATS] & ~upper & ~_playable(empty)
    while odd:
        column = below = odd & -odd
        while below:
            below = below >> 1 & empty
            column |= below
        if _is_followed(board, state, (upper ^ column) & ~_above(odd & -odd, empty), need):
            return True
        odd &= odd - 1
    return False


@contract.judge.register(GravityTables)
@inline
def judge(sketch: GravityTables, state: Array, history: Array, need: int) -> tuple[int, int]:
    answer = judge_threats(state, _playable(state[EMPTY]), need)
    if answer != OPEN:
        return answer, EVERYWHERE
    safe, own = _safe_moves(state), state[OWN_THREATS]
    if safe & own >> 1 & own >> 2:
        return YES, EVERYWHERE
    if not safe or _follow_up(board_of(sketch.memory), state, need):
        return NO, EVERYWHERE
    return OPEN, EVERYWHERE


@contract.list_moves.register(GravityTables)
@inline
def list_moves(
    sketch: GravityTables, state: Array, history: Array, moves: Array, orders: Array
) -> int:
    return list_cells(board_of(sketch.memory), _safe_moves(state), moves, orders)


@contract.promise.register(GravityTables)
@inline
def promise(sketch: GravityTables, child: Array) -> int:
    board, empty = board_of(sketch.memory), child[EMPTY]
    made, playable = child[OTHER_THREATS], _playable(empty)
    useful = made & ~(child[OWN_THREATS] << 1)
    mine = board.masks[UPPER] if count_ones(empty) % 2 == 0 else ~board.masks[UPPER]
    timely = count_ones(useful & mine & ~playable)
    score = 3 * count_ones(made) + count_ones(useful) + 3 * timely + count_ones(made & made << 1)
    return WEIGHT * (score - 2 * count_ones(made & playable)) - 300 * count_ones(_safe_moves(child))


@contract.keys.register(GravityTables)
@inline
def keys(sketch: GravityTables, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    return board_keys(board_of(sketch.memory), state)

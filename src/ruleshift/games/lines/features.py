"""What the network sees of a line game: stones, and what a stone on each empty cell would make."""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.features import Block, Features
from ruleshift.games.lines.kernels import (
    COUNT_MASK,
    HALF,
    HEADER_WORDS,
    LACKS_THREE,
    LACKS_TWO,
    PLAYABLE,
    STONE,
    WINS,
    LineTables,
    cell_above,
    header_of,
    rules_of,
    seen_by,
    target,
    word_at,
)
from ruleshift.kernel import Array, as_int, inline

PROSPECTS = 5
"""For one colour on an empty cell: nothing, room to build, a threat, two threats, a win."""
ROOM_TO_BUILD = 3
"""Windows that lack three stones; an open two in gomoku gives its neighbours this many."""
OWN_STONE, OTHER_STONE = PROSPECTS**2, PROSPECTS**2 + 1
CONTENTS = PROSPECTS**2 + 2
NOTHING_ABOVE = OWN_STONE
SHAPES = 33
"""For one colour's move: 0-3 threats made, times 0-7 windows brought to lack two; or a win."""


def line_features(board: Board, gravity: bool, rules: Any) -> tuple[Features, Features]:
    """The layouts for positions and for moves; their offsets are written to `rules`.

    With gravity, a threat's worth depends on its row and on who moved first, so those show.
    """
    two, kind = (2, "with gravity") if gravity else (1, "placed freely")
    place = {"colour": two, "row": board.height, "column": board.width}
    shared: list[tuple[str, ...]] = [("playable", "content"), ("row", "column", "content")]
    if gravity:
        shared.append(("colour", "row", "content"))
    cell = Block(f"lines {kind}: cell", place | {"playable": two, "content": CONTENTS}, shared)
    where = Block(
        f"lines {kind}: place",
        place | {"above": NOTHING_ABOVE + 1 if gravity else 1},
        [("row", "column"), ("column",), ("above",), ("colour", "row", "above")] if gravity else (),
    )
    shape = Block("lines: shape", {"own": SHAPES, "other": SHAPES}, [("own",), ("other",)])
    positions, moves = Features([cell], board.cells), Features([where, shape], 2)
    places = np.arange(two * board.cells).reshape(two, board.cells)
    rules.place_features[:, : board.cells] = positions.offsets[cell.name] + places * two * CONTENTS
    rules.place_move_features[:, : board.cells] = (
        moves.offsets[where.name] + places * where.axes["above"]
    )
    rules.shape_move_features = moves.offsets[shape.name]
    return positions, moves


@inline
def _prospect(half: Any) -> Any:
    """Kept in 32 bits and free of branches, so that the loop over cells is vectorised."""
    threats = np.int32(half >> LACKS_TWO & COUNT_MASK)
    room = np.int32(half >> LACKS_THREE & COUNT_MASK) >= np.int32(ROOM_TO_BUILD)
    prospect = np.int32(np.int32(room | (threats > 0)) + np.int32(min(threats, np.int32(2))))
    return np.int32(PROSPECTS - 1) if half & WINS else prospect


@inline
def _content(own: Any, other: Any) -> Any:
    content = np.int32(_prospect(own) * PROSPECTS + _prospect(other))
    content = np.int32(OWN_STONE) if own & STONE else content
    return np.int32(OTHER_STONE) if other & STONE else content


@hooks.features.register(LineTables)
@inline
def features(tables: LineTables, state: Array, out: Array) -> None:
    rules, mover = rules_of(tables.memory), as_int(header_of(state).colour)
    words, places = state[HEADER_WORDS:], rules.place_features[mover]
    playable = PLAYABLE if rules.gravity else 0
    for cell in range(rules.cells):
        low, high = np.int32(words[cell] & 0xFFFF), np.int32(words[cell] >> HALF)
        content = _content(high if mover else low, low if mover else high)
        out[cell] = places[cell] + content + np.int32(CONTENTS if low & playable else 0)


@inline
def _shape(half: int) -> int:
    shape = min(half >> LACKS_TWO & COUNT_MASK, 3) * 8 + min(half >> LACKS_THREE & COUNT_MASK, 7)
    return SHAPES - 1 if half & WINS else shape


@hooks.move_features.register(LineTables)
@inline
def move_features(tables: LineTables, state: Array, moves: Array, count: int, out: Array) -> None:
    rules, mover = rules_of(tables.memory), as_int(header_of(state).colour)
    for i in range(count):
        cell = target(rules, state, moves[i])
        word, above = seen_by(word_at(state, cell), mover), cell_above(rules, cell)
        opened = NOTHING_ABOVE if rules.gravity else 0
        if above != NO_CELL:
            over = seen_by(word_at(state, above), mover)
            opened = as_int(_content(np.int32(over & 0xFFFF), np.int32(over >> HALF)))
        out[i, 0] = rules.place_move_features[mover, np.uint64(cell)] + opened
        out[i, 1] = rules.shape_move_features + _shape(word) * SHAPES + _shape(word >> HALF)

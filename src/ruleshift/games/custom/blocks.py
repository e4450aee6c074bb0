"""Which features a designer's game has, and the tables that their kernels read.

Pieces are seen from the mover's side. Nothing says that the two sides play by the same rules, so
most blocks also have an axis for the colour to move, and share what is learned across it.
"""

import functools
from typing import Any

import numpy as np

from ruleshift.games.boards.board import Board
from ruleshift.games.boards.kernels import NO_CELL, OFF_BOARD, OTHER, OWN, PATTERN_VALUES
from ruleshift.games.boards.patterns import (
    pattern_classes,
    pattern_digits,
    ring_classes,
    ring_orders,
)
from ruleshift.games.custom.features import AMOUNTS, NUMBERS, OFFSETS, OUTCOMES
from ruleshift.games.custom.layout import ARRAY, NEUTRAL, OFF
from ruleshift.games.custom.upkeep import JOINS, REACHES
from ruleshift.games.features import Block, Features
from ruleshift.kernel import Array

# Counters are told apart within a range: (most counters, levels, lowest), wider when they are few.
_LEVELS = ((16, 96, -24), (64, 32, -8), (None, 8, -3))
_FINE = 4
"""This many neighbouring levels share a row of weights."""


def fill_layout(layout: Any, board: Board | None, length: int, kinds: int, neutrals: bool) -> int:
    """Write what the rules' kernels need, and return the length of a state."""
    cells = board.cells if board else 0
    layout.length, layout.kinds = length, kinds
    layout.near = ARRAY + length
    layout.far = layout.near + cells + 1
    layout.links = layout.far + cells + 1
    for colour, player in enumerate((1, -1)):
        own, other = (sign * np.arange(1, kinds + 1) for sign in (player, -player))
        layout.side[colour, own], layout.side[colour, other] = OWN, OTHER
        layout.piece[colour, own], layout.piece[colour, other] = 2 * abs(own), 2 * abs(own) + 1
    layout.side[:, NEUTRAL], layout.piece[:, NEUTRAL] = OFF_BOARD, 1
    if board:
        board.fill(layout)
        _fill_geometry(layout, board)
        _fill_reach(layout, board)
        classes = _classes(len(board.steps), neutrals)
        layout.pattern_class[:, : classes.shape[1]], layout.classes = classes, classes.max() + 1
    return int(layout.links + cells * layout.tracks_groups)


def _fill_geometry(layout: Any, board: Board) -> None:
    steps, directions = np.array(board.steps), len(board.steps)
    # Far cells are two squares away, or a bridge away on hexagons.
    leaps = steps + (steps if directions == 8 else np.roll(steps, -1, axis=0))
    far = np.array(
        [[board.at(x + dx, y + dy) for dx, dy in leaps.tolist()] for x, y in board.points]
    )
    for table, cells in ((layout.near_cells, board.ring), (layout.far_cells, far)):
        table[: board.cells, :directions] = np.where(cells == NO_CELL, board.cells, cells)
    digits = OFF_BOARD * PATTERN_VALUES ** np.arange(directions)
    layout.bare_pattern[: board.cells] = (board.ring == NO_CELL) @ digits
    touching = sum(map(len, board.neighbours))
    layout.stride = 1 if touching == (board.ring != NO_CELL).sum() else 2
    layout.grid[:] = OFF
    columns, rows = np.array(board.points).T
    layout.grid[rows, columns] = np.arange(board.cells)


def _fill_reach(layout: Any, board: Board) -> None:
    """With four edges, features tell which a group is on; with six, how many, and corners apart."""
    rims = np.arange(len(layout.reach))
    if board.shape == "hexagon":
        layout.rim[: board.cells] = np.where(
            board.corners, board.corners.astype(int) << 6, board.edges
        )
        edges, corners = np.bitwise_count(rims & 63), np.bitwise_count(rims >> 6)
        layout.reach[:] = edges.clip(0, 3) + 4 * corners.clip(0, 3)
    else:
        layout.rim[: board.cells], layout.reach[:] = board.edges, rims % REACHES


@functools.cache
def _classes(directions: int, neutrals: bool) -> Array:
    """[colour, pattern]. A neutral piece looks like the edge, and makes any pattern possible."""
    digits = pattern_digits(PATTERN_VALUES, directions)
    if neutrals:
        kept = digits.copy()
        if directions == 8:
            # Squares would have 8,740 classes; diagonals that only tell full from empty leave 570.
            kept[1::2] = kept[1::2] > 0
        classes = pattern_classes(kept, ring_orders(directions))
    else:
        classes = ring_classes(directions)
    exchanged = np.array([0, OTHER, OWN, OFF_BOARD])[digits]
    return np.stack([classes, classes[PATTERN_VALUES ** np.arange(directions) @ exchanged]])


def lay_out_features(layout: Any, shape: str) -> tuple[Features, Features]:
    """The features of positions and of moves. Their offsets are written to `layout`."""
    cells, counters = int(layout.cells), int(layout.length - layout.cells)
    layout.levels, layout.lowest_level = next(
        (levels, lowest) for most, levels, lowest in _LEVELS if most is None or counters <= most
    )
    groups, steps, ahead = map(int, (layout.tracks_groups, layout.has_steps, layout.looks_ahead))
    position_slots = (2 + groups) * cells + counters + 1
    move_slots = (3 if cells else 1) + 2 * groups + 3 * steps + 3 * ahead
    return (
        _placed(layout, _position_blocks(layout, shape), position_slots),
        _placed(layout, _move_blocks(layout, shape), move_slots),
    )


def _placed(layout: Any, blocks: dict[str, Block], slots: int) -> Features:
    features = Features([block for block in blocks.values() if block.size], slots)
    for field, block in blocks.items():
        layout[field] = features.offsets.get(block.name, 0)
    return features


def _patterns(name: str, layout: Any) -> Block:
    axes = {"centre": PATTERN_VALUES, "pattern": int(layout.classes)}
    return Block(name, axes, [("centre",)])


def _contacts(name: str, layout: Any) -> Block:
    axes = {"colour": 2 * int(layout.tracks_groups), "side": 2, "joins": JOINS, "reach": REACHES}
    return Block(name, axes, [("side", "joins"), ("side", "reach"), ("side", "joins", "reach")])


def _position_blocks(layout: Any, shape: str) -> dict[str, Block]:
    cells, counters = int(layout.cells), int(layout.length - layout.cells)
    levels = {"coarse": int(layout.levels) // _FINE, "fine": _FINE}
    return {
        "piece_at": Block(
            f"piece on {shape}",
            {"colour": 2, "piece": 2 * int(layout.kinds) + 1, "cell": cells},
            [("piece",), ("piece", "cell")],
        ),
        "pattern_at": _patterns(f"pattern on {shape}", layout),
        "contact_at": _contacts(f"contact on {shape}", layout),
        "counter_at": Block(
            "counter",
            {"colour": 2, "counter": counters, **levels},
            [("colour", "counter", "coarse"), ("counter", "coarse", "fine")],
        ),
        "turn_at": Block("turn", {"colour": 2}),
    }


def _move_blocks(layout: Any, shape: str) -> dict[str, Block]:
    cells, counters = int(layout.cells), int(layout.length - layout.cells)
    blocks = {
        "number_at": Block("number", {"colour": 2, "number": NUMBERS + 1}, [("number",)]),
        "target_at": Block(f"target on {shape}", {"colour": 2, "cell": cells}, [("cell",)]),
        "near_at": _patterns(f"near target on {shape}", layout),
        "far_at": Block(f"far from target on {shape}", {"pattern": int(layout.classes)}),
        "joins_at": _contacts(f"contact of target on {shape}", layout),
    }
    if layout.has_steps:
        offsets = {"piece": 2 * int(layout.kinds) + 2, "across": OFFSETS, "down": OFFSETS}
        blocks["origin_at"] = Block(f"origin on {shape}", {"colour": 2, "cell": cells}, [("cell",)])
        blocks["left_at"] = _patterns(f"near origin on {shape}", layout)
        blocks["offset_at"] = Block(
            "step", {"colour": 2, **offsets, "takes": PATTERN_VALUES}, [("piece", "takes")]
        )
    if layout.looks_ahead:
        blocks["effect_at"] = Block("effect", {"outcome": OUTCOMES, "again": 2}, [("outcome",)])
        blocks["change_at"] = Block(
            "change",
            {"colour": 2, "falls": 2, "counter": counters, "amount": AMOUNTS},
            [("colour", "falls", "counter"), ("falls", "amount")],
        )
    return blocks

"""Everything that a game written in Python imports. docs/own-game.md is the guide."""

from ruleshift.games.boards.board import BOTTOM, LEFT, RIGHT, TOP, hexagon, rhombus, square
from ruleshift.games.custom.layout import NEUTRAL, OFF, PASS
from ruleshift.games.custom.parameters import Parameter
from ruleshift.games.custom.toolkit import (
    cell_at,
    column_of,
    count_bits,
    edges_of,
    empty_cells,
    group,
    group_edges,
    is_corner,
    neighbours,
    row_of,
    step,
    step_ends,
    toward,
)

__all__ = [
    "BOTTOM",
    "LEFT",
    "NEUTRAL",
    "OFF",
    "PASS",
    "RIGHT",
    "TOP",
    "Parameter",
    "cell_at",
    "column_of",
    "count_bits",
    "edges_of",
    "empty_cells",
    "group",
    "group_edges",
    "hexagon",
    "is_corner",
    "neighbours",
    "rhombus",
    "row_of",
    "square",
    "step",
    "step_ends",
    "toward",
]

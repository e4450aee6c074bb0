"""Where the kernels find a designer's rules and positions.

A state is uint16, and a function of the position alone:

    [ HEADER | the designer's array | near patterns | far patterns | links ]
               cells, then counters   one for each cell, where there is a board

Designers' functions only ever see a copy of their array.
"""

import numpy as np

from ruleshift.games.boards.kernels import BOARD_FIELDS, MAX_CELLS, MAX_SIDE
from ruleshift.kernel.memory import Struct, stack_array

MAX_LENGTH = 2048
"""Of the designer's array."""
MAX_KINDS = 26
NEUTRAL = 100
"""A piece that is nobody's."""
OFF = 32767
"""Beyond the board. As an index it fails, where -1 would quietly read the last element."""
PASS = 2**30
FIRST_STEP, STEP_BASE = PASS + 1, 1024
"""A step is FIRST_STEP + origin * STEP_BASE + target."""
MOVE_LIMIT = FIRST_STEP + STEP_BASE**2

HEADER = Struct([("hash", np.uint64), ("colour", np.int32), ("outcome", np.int32)])
header_of = HEADER.view
ARRAY = HEADER.dtype.itemsize // 2
"""Where the designer's array starts."""
scratch_array = stack_array(MAX_LENGTH, np.int16)

# fmt: off
_NUMBERS = [
    "file", "play_line", "kinds", "max_moves",
    "length",  # of the designer's array
    "near", "far", "links",  # where these start in a state
    "tracks_groups", "has_steps", "looks_ahead",
    "stride",  # 2 where only every other cell of a ring is a neighbour
    "classes", "levels", "lowest_level",
    # The first feature of each block.
    "piece_at", "pattern_at", "contact_at", "counter_at", "turn_at",
    "number_at", "target_at", "near_at", "far_at", "joins_at", "origin_at", "left_at", "offset_at",
    "effect_at", "change_at",
]
# fmt: on
LAYOUT = Struct(
    [
        *[(name, np.int64) for name in _NUMBERS],
        *BOARD_FIELDS,
        # Around each cell, with the spare index `cells` for those off the board.
        ("near_cells", np.uint16, (MAX_CELLS, 8)),
        ("far_cells", np.uint16, (MAX_CELLS, 8)),
        ("grid", np.uint16, (MAX_SIDE, MAX_SIDE)),  # [row, column]: a cell, or OFF
        ("bare_pattern", np.uint16, (MAX_CELLS,)),  # the near pattern on an empty board
        ("rim", np.uint16, (MAX_CELLS,)),  # edge bits, and above them corner bits
        ("reach", np.uint8, (4096,)),  # what features tell of a group's rim
        # These are by the colour that looks. Pieces are by their low byte.
        ("side", np.uint8, (2, 256)),  # EMPTY, OWN, OTHER, or OFF_BOARD for NEUTRAL
        ("piece", np.uint8, (2, 256)),  # 0 empty, 1 neutral, then own and other of each kind
        ("pattern_class", np.uint16, (2, 4**8)),
    ]
)
layout_of = LAYOUT.view

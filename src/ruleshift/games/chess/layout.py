"""How squares, pieces, moves, the rules and a position are encoded for kernels.

square = rank * width + file; on a 3x2 board:    2 | 3 4 5
                                                 1 | 0 1 2
                                                     a b c
piece:  | form: 2 bits | letter: 5 bits, a = 1 | colour: 1 bit |     0 is an empty square
move:   | sort: 3 bits | new piece: 8 bits | target: 7 bits | origin: 7 bits |

The new piece is the one dropped or promoted to, as White's. Castling goes to the rook's square;
a drop and a pass have their origin on their target. No code depends on which pieces a game has,
so a variant and its parent number their common moves alike.

Kernels call the rules `t` (TABLES) and the position `s` (STATE).
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.memory import Struct

Record: TypeAlias = Any

MAX_WIDTH, MAX_HEIGHT = 12, 10
MAX_SQUARES = MAX_WIDTH * MAX_HEIGHT
NO_SQUARE = 127
WHITE, BLACK = 0, 1

EMPTY = 0
WALL = 54
"""A blocked square. The codes below it are the plain pieces, which are those a hand can hold."""
PLAIN, UPGRADED, EX_PAWN = 0, 64, 128
"""Forms. UPGRADED is FEN's `+P`, and keeps its old letter; EX_PAWN is `Q~`."""
PIECES = 192
TIERS = 4
"""Classes of pieces, by how freely they move."""

# A gait is one way of moving. Gait `piece` is how it captures, and QUIET + piece how it moves.
QUIET = PIECES
ROOK_LINES, NEIGHBOURS = 56, 57
GAITS = 2 * PIECES
MAX_TERMS = 480
# A gait's terms start at t.first_term[gait], and t.styles runs through these in order. A marker
# ends them rather than a count, which would have LLVM unroll and vectorise loops of two turns.
LINES, GATES, CANNONS, GRASSHOPPERS, END = range(5)

NORMAL, EN_PASSANT, CASTLE, DROP, PASS = range(5)
TARGET_SHIFT, PIECE_SHIFT, SORT_SHIFT = 7, 14, 22

# What a piece's presence means for a draw by material.
MAJOR, MINOR, COLOUR_BOUND, LEADER = range(4)
# Why the board has decided the game.
UNDECIDED, EXTINCTION, FLAG, CHECKS, LINE, PASSES, EXPLODED = range(7)
EVERY_PIECE = 27
"""The extinction group of a whole army. The other groups are letters."""


def _sets(name: str, *shape: int) -> tuple[str, Any, tuple[int, ...]]:
    return name, np.uint64, (*shape, 2)


def _numbers(*names: str) -> list[tuple[str, Any]]:
    return [(name, np.int32) for name in names]


def _flags(*names: str) -> list[tuple[str, Any]]:
    return [(name, np.bool_) for name in names]


def _by_piece(dtype: Any, *names: str) -> list[tuple[str, Any, int]]:
    return [(name, dtype, PIECES) for name in names]


TABLES = Struct(
    [
        # A line or a hop is its squares (below, above) the piece; a gate is (path, target).
        _sets("terms", MAX_TERMS, MAX_SQUARES, 2),
        _sets("leaps", GAITS, MAX_SQUARES),
        _sets("span", GAITS, MAX_SQUARES),  # all that a gait could reach, first moves aside
        _sets("region", GAITS),
        _sets("sources", 2, MAX_SQUARES),  # from where a colour could attack a square
        _sets("brink", PIECES),  # from where a piece could promote
        _sets("alive", PIECES),  # where it may stop without promoting
        _sets("special_origins", 2),  # from where a move may need more than the check mask
        _sets("drop_region", WALL),
        _sets("files", MAX_WIDTH),
        _sets("line_starts", 4),  # squares that have a neighbour at line_steps[i]
        *(_sets(name) for name in ("board", "dark")),
        *(_sets(name, 2) for name in ("zone", "pawn_brink", "en_passant", "flag")),
        # For the network's inputs; those by colour are as that colour faces.
        *(_sets(name, 128) for name in ("own_file", "next_files", "abreast")),
        *(_sets(name, 2, 128) for name in ("ahead", "front", "around")),
        ("offset", np.uint8, (2, 128, 128)),  # [colour, king, square]
        ("rank", np.uint8, (2, 128)),
        ("activity_feature", np.int32, (PIECES, 2, 2)),  # [piece, owner, slot]
        ("first_term", np.uint16, GAITS),
        ("styles", np.uint8, MAX_TERMS),
        ("seen", np.uint8, (2, 128)),  # the square as a colour sees it
        ("trade", np.uint8, (PIECES, PIECES)),  # how a victim compares with its capturer
        ("mirror", np.uint8, 128),
        ("promotions", np.uint8, (2, 32)),  # a pawn's choices, best first, ended by EMPTY
        ("hand_pieces", np.uint8, 32),  # those that a hand can hold, as White's, ended likewise
        ("unnamed_pawn", np.uint8),  # the piece that SAN writes without a letter, if there is one
        ("line_steps", np.int32, 4),
        ("castling_files", np.int32, 2),  # queenside, kingside
        *((name, np.uint8, 2) for name in ("has_king", "may_pass", "flag_race")),
        *_by_piece(np.uint8, "letter", "upgrade", "to_hand", "material", "group", "tier"),
        *_by_piece(np.int16, "worth"),
        *_by_piece(np.uint8, "rides", "divergent", "royal", "pawn", "resets", "skips", "passant"),
        *_by_piece(np.uint8, "blast_proof", "flag_piece", "one_per_file", "no_drop_mate"),
        *_by_piece(np.int32, "feature", "hand_feature", "to_feature", "from_feature"),
        *_by_piece(np.int32, "tactic_feature", "taken_feature", "new_feature", "aim_feature"),
        *_numbers("castling_feature", "wait_feature", "passant_feature", "clock_feature"),
        *_numbers("checks_feature", "colour_feature", "sort_feature", "tension_feature"),
        *_numbers("width", "squares", "castling_from", "line", "flag_count", "checks_to_win"),
        *_numbers("stalemate", "clock_limit", "repetitions", "repetition_value"),
        *_numbers("extinction_value", "extinction_count", "extinction_rival", "groups"),
        # by_masks: pins and checks are all that make a move illegal, and lines explain them.
        *_flags("by_masks", "open_lines", "special_ends", "dead_draw", "zugzwang"),
        *_flags("self_capture", "must_capture", "explosions", "no_checks", "no_facing"),
        *_flags("forced_upgrade", "perpetual_loses", "last_is_royal"),
        *_flags("extinction_reply", "flag_reply", "flag_safe", "flag_blocked", "wants_to_lose"),
        *_flags("hands", "drops", "captures_to_hand", "must_drop", "no_drop_checks", "gravity"),
    ]
)

STATE = Struct(
    [
        _sets("side", 2),
        _sets("occupied"),  # walls included
        _sets("riders"),  # pieces whose attacks depend on other pieces
        _sets("pawns"),
        _sets("guards"),  # pieces that may not be left under attack
        _sets("attacks", 2),
        _sets("support"),  # squares that the mover attacks twice
        ("key", np.uint64),  # the hash of the board and the hands
        ("number", np.int32),
        ("clock", np.uint16),
        ("reversible", np.uint16),
        ("board", np.uint8, MAX_SQUARES),
        ("hand", np.uint8, WALL),
        ("king", np.uint8, 2),
        ("castling_king", np.uint8, 2),
        ("castling_rook", np.uint8, 4),  # by right: 2 * colour + 1 if kingside
        ("checks_left", np.uint8, 2),
        ("check_run", np.uint8, 2),  # checks that a colour has given in a row
        *((name, np.uint8) for name in ("colour", "rights", "passes", "reason")),
        # The double step just made, while it can be captured en passant.
        *((name, np.uint8) for name in ("skipper", "skipped_from")),
        ("outcome", np.int8),  # for White, once there is a reason
        *_flags("check", "dead", "barred_drop"),
    ]
)
tables_of, state_of = TABLES.view, STATE.view


class ChessTables(NamedTuple):
    memory: Array


def blank_state() -> Array:
    """Words rather than bytes, because they are copied faster."""
    return np.zeros(STATE.dtype.itemsize // 8, np.int64)


def piece_code(letter: str, colour: int = WHITE, form: int = PLAIN) -> int:
    return form | (ord(letter) - ord("a") + 1) << 1 | colour


def piece_letter(piece: int) -> str:
    """The lower-case letter in a piece's code."""
    return chr(ord("a") - 1 + (int(piece) >> 1 & 31))


@inline
def origin_of(move: int) -> int:
    return as_int(move) & 127


@inline
def target_of(move: int) -> int:
    return as_int(move) >> TARGET_SHIFT & 127


@inline
def new_piece_of(move: int) -> int:
    return as_int(move) >> PIECE_SHIFT & 255


@inline
def sort_of(move: int) -> int:
    return as_int(move) >> SORT_SHIFT

"""What compiled code may ask of a family. Search and learning know a game only through these.

tables:  the family's own NamedTuple. It holds the rules as data, is shared between threads, and
         is never written. Its class picks the implementation.
state:   a flat array of the family's own integer type, copied bytewise. It may be longer than the
         family asked for; the rest is not the family's.
history: uint64 hashes of the earlier positions, oldest first, without the present one.
move:    a non-negative int32 that means the same in every position.

A family speaks of colours 0 and 1. Seats, the pie rule and misère are the referee's business.
"""

from typing import Any

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.kernel import Array, hook, inline
from ruleshift.kernel.dice import random_below

ONGOING = 2
"""The result of a game that has not ended."""
UNCOUNTED = -1
"""A move count that has not been worked out."""
NO_MOVE = -1


@inline
def check_room(count: int, room: int) -> int:
    """Return a count of moves, if all of them fitted in their array."""
    if count > room:
        raise PositionError(
            "a position has more legal moves than these rules leave room for. "
            "To play with so many pieces, give them in the rules' 'start'."
        )
    return count


# ---- Required


@hook
def legal_moves(tables: Any, state: Array, history: Array, moves: Array) -> int:
    """Write the legal moves to moves: int32[max_moves] and return how many there are.

    There are none once the board itself has decided the game. Draws by repetition, move count and
    material are left to `result`, so that perft can ignore them. A count above len(moves) reports
    that they did not fit.
    """
    raise NotImplementedError


@hook
def play(tables: Any, state: Array, move: int) -> None:
    """Make a legal move, in place."""
    raise NotImplementedError


@hook
def result(tables: Any, state: Array, history: Array, move_count: int) -> int:
    """1, 0 or -1 for colour 0, or ONGOING (never when move_count is 0).

    move_count: what `legal_moves` returned. When it is UNCOUNTED, an ending that only the count
    would show (mate, stalemate) may be reported as ONGOING.
    """
    raise NotImplementedError


@hook
def colour(tables: Any, state: Array) -> int:
    """The colour to move. The same one may move several times in a row."""
    raise NotImplementedError


@hook
def position_hash(tables: Any, state: Array) -> np.uint64:
    """Equal for positions that count as repetitions of each other."""
    raise NotImplementedError


@hook
def features(tables: Any, state: Array, out: Array) -> None:
    """Fill out: int32[feature_slots] with indices of `Family.features`, or NO_FEATURE.

    They describe the position as the colour to move sees it. Keep each fact in the same slot from
    move to move (one slot for each cell, say): the network only pays for slots that change.
    """
    raise NotImplementedError


@hook
def move_features(tables: Any, state: Array, moves: Array, count: int, out: Array) -> None:
    """Fill out[:count]: int32[count, move_slots] with indices of `Family.move_features`.

    They describe each move as the colour to move sees it; NO_FEATURE leaves a slot empty.
    """
    raise NotImplementedError


# ---- Optional


@hook
def prune_moves(tables: Any, state: Array, moves: Array, count: int) -> int:
    """Put first the legal moves that are worth a search, and return how many (at least one).

    Drop only moves that cannot be better than one that is kept.
    """
    return count


@hook
def forcing_moves(tables: Any, state: Array, history: Array, moves: Array) -> int:
    """Like `legal_moves`, but only the few that settle a position, such as captures."""
    return 0


@hook
def urgency(tables: Any, state: Array, move: int) -> int:
    """0 for a quiet move; up to 1000 for a forcing one, best highest; below 0 if it loses."""
    return 0


@hook
def material_lead(tables: Any, state: Array) -> float:
    """The mover's lead, for a search with no network; about 1 where it is all but decisive."""
    return 0.0


@hook
def hunt(tables: Any, state: Array) -> float:
    """Where one side has only to run the other down, how far it has come; elsewhere 0.

    It is positive when the mover is the hunter, and on the scale of `material_lead`. Self-play
    meets such endings too seldom for a network to tell their stages apart.
    """
    return 0.0


@hook
def graded_result(tables: Any, state: Array, result: int) -> float:
    """What training makes of a finished game's result, in [-1, 1], for colour 0.

    Counting the margin too teaches more, and still teaches while one colour wins every game.
    """
    return float(result)


@hook
def in_check(tables: Any, state: Array) -> bool:
    """Whether the mover must answer a threat, so that the position cannot be judged as it is."""
    return False


@hook
def skip_turn(tables: Any, state: Array) -> bool:
    """Hand the turn over without a move, for null-move pruning; False where zugzwang is likely."""
    return False


@hook
def reversible_plies(tables: Any, state: Array) -> int:
    """How far back this position could have occurred, where repeating it leads to a draw."""
    return 0


@hook
def playout_move(tables: Any, state: Array, history: Array, moves: Array, dice: Array) -> int:
    """A random move for a playout, or NO_MOVE when there is none. `moves` is scratch."""
    count = check_room(legal_moves(tables, state, history, moves), len(moves))
    return moves[random_below(dice, count)] if count > 0 else NO_MOVE


@hook
def reflect(tables: Any, state: Array, symmetry: int, out: Array) -> bool:
    """Write to `out` the image of `state` under a symmetry in [1, Family.symmetries).

    Return False if this position has no such image, as when castling is still possible.
    """
    return False


@hook
def reflect_move(tables: Any, move: int, symmetry: int) -> int:
    """The image of a move under the same symmetry."""
    return move

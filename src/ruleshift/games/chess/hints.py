"""What the family tells search beyond the rules: captures, their order, null moves, mirrors."""

from ruleshift.games import hooks
from ruleshift.games.chess.attacks import survey
from ruleshift.games.chess.generate import add_captures, add_steps, compulsory_moves
from ruleshift.games.chess.layout import (
    EMPTY,
    EN_PASSANT,
    NO_SQUARE,
    PIECE_SHIFT,
    TARGET_SHIFT,
    UNDECIDED,
    ChessTables,
    Record,
    new_piece_of,
    origin_of,
    sort_of,
    state_of,
    tables_of,
    target_of,
)
from ruleshift.games.chess.legality import blast
from ruleshift.games.chess.play import rebuild
from ruleshift.games.chess.sets import get, has, members, only, size
from ruleshift.kernel import Array, as_int, inline, kernel

MAX_URGENCY = 1000
DECISIVE_WORTH = 50
OFF_CENTRE, CLOSE = 2.0, 2.0
"""What a hunt gains by a king in the corner, and by kings side by side."""


@kernel
def captures_and_promotions(t: Record, s: Record, moves: Array) -> int:
    if s.reason != UNDECIDED:
        return 0
    count = compulsory_moves(t, s, moves)
    if count > 0:
        return count
    count = add_captures(t, s, True, moves, 0)
    pawns = get(s.side, s.colour) & get(s.pawns) & get(t.pawn_brink, s.colour)
    if pawns:
        count = add_steps(t, s, pawns, get(t.zone, s.colour) & ~get(s.occupied), True, moves, count)
    return count


@hooks.forcing_moves.register(ChessTables)
@inline
def forcing_moves(tables: ChessTables, state: Array, history: Array, moves: Array) -> int:
    count = captures_and_promotions(tables_of(tables.memory), state_of(state), moves)
    return hooks.check_room(count, len(moves))


@inline
def outweighs(worth: int, other: int) -> bool:
    """The margin keeps bishop for knight, and the like, an even trade."""
    return 4 * worth > 5 * other


@kernel
def blast_gain(t: Record, s: Record, origin: int, target: int) -> int:
    """The worth that the mover gains around an explosion, less that of the capturing piece."""
    gain = 0
    for square in members(blast(t, s, target) | only(origin)):
        piece = s.board[square]
        worth = MAX_URGENCY if has(get(s.guards), square) else as_int(t.worth[piece])
        gain += -worth if piece & 1 == s.colour else worth
    return gain


@kernel
def capture_urgency(t: Record, s: Record, move: int, victim: int) -> int:
    """The dearest victim first, then the cheapest attacker."""
    origin, target = origin_of(move), target_of(move)
    if victim != EMPTY and victim & 1 == s.colour:
        return -as_int(t.worth[victim])
    gain, stake = as_int(t.worth[victim]), as_int(t.worth[s.board[origin]])
    if new_piece_of(move) != EMPTY:
        gain += max(t.worth[new_piece_of(move)] - stake, 0)
    if t.explosions and victim != EMPTY:
        gain, stake = gain + blast_gain(t, s, origin, target), 0
    if has(get(s.attacks, s.colour ^ 1), target) and outweighs(stake, gain):
        gain -= stake
    if gain < 0 and not t.must_capture:
        return max(gain, -MAX_URGENCY)
    return min(max(4 * gain - stake // 8, 1), MAX_URGENCY)


@hooks.urgency.register(ChessTables)
@inline
def urgency(tables: ChessTables, state: Array, move: int) -> int:
    t, s = tables_of(tables.memory), state_of(state)
    if sort_of(move) > EN_PASSANT:
        return 0
    victim = as_int(s.board[as_int(s.skipper) if sort_of(move) == EN_PASSANT else target_of(move)])
    if victim == EMPTY and new_piece_of(move) == EMPTY:
        return 0
    if victim == EMPTY and new_piece_of(move) != t.promotions[s.colour, 0]:
        return as_int(t.upgrade[s.board[origin_of(move)]] != EMPTY)
    return capture_urgency(t, s, as_int(move), victim)


@hooks.material_lead.register(ChessTables)
@kernel
def material_lead(tables: ChessTables, state: Array) -> float:
    t, s = tables_of(tables.memory), state_of(state)
    lead = 0
    for owner in range(2):
        worth = 0
        for square in members(get(s.side, s.colour ^ owner) & ~get(s.guards)):
            worth += as_int(t.worth[s.board[square]])
        for white in t.hand_pieces:
            if white == EMPTY:
                break
            piece = as_int(white) | s.colour ^ owner
            worth += as_int(s.hand[piece]) * as_int(t.worth[piece])
        lead += -worth if owner else worth
    return (-lead if t.wants_to_lose else lead) / DECISIVE_WORTH


@hooks.hunt.register(ChessTables)
@kernel
def hunt(tables: ChessTables, state: Array) -> float:
    """Pieces without pawns mate a bare king by driving it to a corner, with their own king near."""
    t, s = tables_of(tables.memory), state_of(state)
    hunter = as_int(size(get(s.side, 0)) == 1)
    king, prey = as_int(s.king[hunter]), as_int(s.king[hunter ^ 1])
    if size(get(s.side, hunter ^ 1)) > 1 or get(s.pawns) or max(king, prey) == NO_SQUARE:
        return 0.0
    if t.special_ends or t.wants_to_lose or t.hands:
        return 0.0
    width, height = as_int(t.width), as_int(t.squares // t.width)
    off_centre = abs(2 * (prey % width) - width + 1) + abs(2 * (prey // width) - height + 1)
    apart = abs(king % width - prey % width) + abs(king // width - prey // width)
    progress = (OFF_CENTRE * off_centre + CLOSE * (width + height - apart)) / (width + height)
    return progress if hunter == s.colour else -progress


@hooks.in_check.register(ChessTables)
@inline
def in_check(tables: ChessTables, state: Array) -> bool:
    t, s = tables_of(tables.memory), state_of(state)
    # A capture that must be made is like a check: the mover cannot stand still.
    return s.check or (
        t.must_capture and bool(get(s.attacks, s.colour) & get(s.side, s.colour ^ 1))
    )


@hooks.skip_turn.register(ChessTables)
@kernel
def skip_turn(tables: ChessTables, state: Array) -> bool:
    t, s = tables_of(tables.memory), state_of(state)
    if t.zugzwang or s.check or not get(s.side, s.colour) & ~(get(s.guards) | get(s.pawns)):
        return False
    s.colour ^= 1
    s.skipper, s.reversible = NO_SQUARE, 0
    survey(t, s)
    return True


@hooks.reversible_plies.register(ChessTables)
@inline
def reversible_plies(tables: ChessTables, state: Array) -> int:
    t, s = tables_of(tables.memory), state_of(state)
    if t.repetitions == 0 or t.repetition_value != 0:
        return 0
    if t.perpetual_loses and (s.check_run[0] > 0 or s.check_run[1] > 0):
        return 0
    return as_int(s.reversible)


@hooks.reflect.register(ChessTables)
@kernel
def reflect(tables: ChessTables, state: Array, symmetry: int, out: Array) -> bool:
    t, s, image = tables_of(tables.memory), state_of(state), state_of(out)
    has_walls = size(get(s.occupied)) > size(get(s.side, 0) | get(s.side, 1))
    if s.rights != 0 or has_walls:
        return False
    for i in range(len(state)):
        out[i] = state[i]
    for square in range(t.squares):
        image.board[t.mirror[square]] = s.board[square]
    image.skipper, image.skipped_from = t.mirror[s.skipper], t.mirror[s.skipped_from]
    rebuild(t, image)
    return True


@hooks.reflect_move.register(ChessTables)
@inline
def reflect_move(tables: ChessTables, move: int, symmetry: int) -> int:
    t = tables_of(tables.memory)
    origin, target = as_int(t.mirror[origin_of(move)]), as_int(t.mirror[target_of(move)])
    return as_int(move) >> PIECE_SHIFT << PIECE_SHIFT | target << TARGET_SHIFT | origin

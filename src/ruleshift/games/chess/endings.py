"""How games end: by what stands on the board, by having no move, and by the drawing rules."""

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.chess.attacks import count_groups, group_counts
from ruleshift.games.chess.generate import add_captures, add_steps, generate
from ruleshift.games.chess.layout import (
    BLACK,
    CHECKS,
    COLOUR_BOUND,
    EVERY_PIECE,
    EXPLODED,
    EXTINCTION,
    FLAG,
    LEADER,
    LINE,
    MAJOR,
    NO_SQUARE,
    PASSES,
    UNDECIDED,
    WALL,
    WHITE,
    ChessTables,
    Record,
    state_of,
    tables_of,
)
from ruleshift.games.chess.sets import NONE, get, members, only, size
from ruleshift.games.hooks import ONGOING, UNCOUNTED
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import scramble
from ruleshift.kernel.memory import stack_array

WIN, DRAW, LOSS = 1, 0, -1
MAX_DEAD_PIECES = 20
"""Two kings and nine bishops each: fuller boards are not searched for a draw by material."""
no_moves = stack_array(1, np.int32)
"""For when only the number of moves is wanted."""


@inline
def for_white(s: Record, value_for_mover: int) -> int:
    return value_for_mover * (1 - 2 * as_int(s.colour))


@inline
def count_with_hand(t: Record, s: Record, colour: int, counts: Array) -> None:
    count_groups(t, s, colour, counts)
    if t.hands:
        for piece in range(2 + colour, WALL, 2):
            counts[t.group[piece]] += s.hand[piece]
            counts[EVERY_PIECE] += s.hand[piece]


@kernel
def extinction_value(t: Record, s: Record) -> int:
    """For the mover, or ONGOING. If both sides die out at once, the one that moved did first."""
    ours, theirs = group_counts(), group_counts()
    count_with_hand(t, s, as_int(s.colour), ours)
    count_with_hand(t, s, s.colour ^ 1, theirs)
    value = ONGOING
    for group in range(1, EVERY_PIECE + 1):
        if t.groups >> group & 1:
            if theirs[group] <= t.extinction_count and ours[group] >= t.extinction_rival:
                return -as_int(t.extinction_value)
            rival = t.extinction_rival + as_int(t.extinction_reply)
            if ours[group] <= t.extinction_count and theirs[group] >= rival:
                value = as_int(t.extinction_value)
    return value


@kernel
def holds_flag(t: Record, s: Record, colour: int) -> bool:
    region, arrived = get(t.flag, colour), NONE
    for square in members(region & get(s.side, colour)):
        if t.flag_piece[s.board[square]]:
            arrived |= only(square)
    if t.flag_safe and size(arrived) == t.flag_count and not (t.flag_reply and colour == s.colour):
        return not arrived & get(s.attacks, colour ^ 1)
    if t.flag_blocked and arrived and not region & ~get(s.occupied):
        return True
    return size(arrived) >= t.flag_count


@kernel
def king_can_follow(t: Record, s: Record) -> bool:
    """Whether the mover's king has a legal move to its goal."""
    if s.check or s.king[s.colour] == NO_SQUARE:
        return False
    moves, goal = no_moves(), get(t.flag, s.colour)
    if t.must_capture and add_captures(t, s, False, moves, 0) > 0:
        goal &= get(s.occupied)
    return add_steps(t, s, only(s.king[s.colour]), goal, False, moves, 0) > 0


@kernel
def flag_value(t: Record, s: Record) -> int:
    """For the mover, or ONGOING. In a race of kings, Black may draw by arriving just after."""
    arrived = holds_flag(t, s, s.colour ^ 1)
    if (t.flag_reply or t.flag_safe) and holds_flag(t, s, as_int(s.colour)):
        tie = (t.flag_race[BLACK] != 0 and s.colour == WHITE) or not t.flag_reply
        return DRAW if arrived and tie else WIN
    if not arrived or (t.flag_reply and not t.flag_safe and not t.flag_race[s.colour]):
        return ONGOING
    return ONGOING if s.colour == BLACK and t.flag_race[BLACK] and king_can_follow(t, s) else LOSS


@inline
def has_line(t: Record, s: Record, colour: int) -> bool:
    for direction in range(4):
        run = get(s.side, colour)
        for _ in range(t.line - 1):
            run &= run >> t.line_steps[direction] & get(t.line_starts, direction)
        if run:
            return True
    return False


@inline
def verdict(t: Record, s: Record) -> tuple[int, int]:
    """Why the board has decided the game, and the value for the mover."""
    if t.explosions and t.has_king[s.colour] and s.king[s.colour] == NO_SQUARE:
        return EXPLODED, LOSS
    # A royal piece is never captured, so only a blast can make it extinct.
    if t.groups != 0 and (t.explosions or not t.last_is_royal):
        value = extinction_value(t, s)
        if value != ONGOING:
            return EXTINCTION, value
    if t.flag_count > 0:
        value = flag_value(t, s)
        if value != ONGOING:
            return FLAG, value
    if t.checks_to_win > 0 and s.checks_left[s.colour ^ 1] == 0:
        return CHECKS, LOSS
    if t.line > 0 and has_line(t, s, s.colour ^ 1):
        return LINE, LOSS
    return PASSES if s.passes >= 2 else UNDECIDED, DRAW


@kernel
def judge(t: Record, s: Record) -> None:
    """Write s.reason and s.outcome."""
    s.reason, value = verdict(t, s)
    s.outcome = for_white(s, value)


@kernel
def is_dead(t: Record, s: Record) -> bool:
    """Whether neither side has the material to win: one minor piece, or bishops of one colour."""
    pieces = get(s.side, 0) | get(s.side, 1)
    if not t.dead_draw or size(pieces) > MAX_DEAD_PIECES:
        return False
    helpers, bound = NONE, True
    for square in members(pieces):
        material = t.material[s.board[square]]
        if material == MAJOR:
            return False
        if material != LEADER:
            helpers |= only(square)
            bound = bound and material == COLOUR_BOUND
    for piece in range(WALL):
        if s.hand[piece] > 0:
            return False
    return size(helpers) <= 1 or (bound and not (helpers & get(t.dark) and helpers & ~get(t.dark)))


@inline
def hash_of(s: Record) -> np.uint64:
    rest = as_int(s.colour) | as_int(s.rights) << 8 | as_int(s.skipper) << 16
    rest |= as_int(s.checks_left[0]) << 24 | as_int(s.checks_left[1]) << 32
    return s.key ^ scramble(np.uint64(rest | 1 << 62))


@kernel
def repetition_value(t: Record, s: Record, history: Array) -> int:
    """For the mover, or ONGOING. A side that gave check with every move of the cycle may lose."""
    present, seen = hash_of(s), 1
    for back in range(4, min(as_int(s.reversible), len(history)) + 1, 2):
        if history[len(history) - back] == present:
            seen += 1
            if seen == t.repetitions:
                theirs, ours = (
                    s.check_run[s.colour ^ 1] > back // 2,
                    s.check_run[s.colour] >= back // 2,
                )
                if t.perpetual_loses and (theirs or ours):
                    return as_int(theirs) - as_int(ours)
                return as_int(t.repetition_value)
    return ONGOING


@hooks.result.register(ChessTables)
@inline
def result(tables: ChessTables, state: Array, history: Array, move_count: int) -> int:
    t, s = tables_of(tables.memory), state_of(state)
    if s.reason != UNDECIDED:
        return as_int(s.outcome)
    out_of_time = 0 < t.clock_limit <= s.clock
    # A stalemate that decides the game outranks the draws below.
    if move_count == UNCOUNTED and t.stalemate != DRAW and (s.dead or out_of_time):
        move_count = generate(t, s, no_moves())
    if move_count == 0:
        mated = WIN if s.barred_drop else LOSS
        return for_white(s, mated if s.check else as_int(t.stalemate))
    if s.dead:
        return DRAW
    # Mate outranks the move count, so a check must be looked into first.
    if out_of_time and not (s.check and move_count == UNCOUNTED):
        return DRAW
    if t.repetitions > 0 and s.reversible >= 4 * (t.repetitions - 1):
        value = repetition_value(t, s, history)
        if value != ONGOING:
            return for_white(s, value)
    return ONGOING


@hooks.position_hash.register(ChessTables)
@inline
def position_hash(tables: ChessTables, state: Array) -> np.uint64:
    return hash_of(state_of(state))


@hooks.colour.register(ChessTables)
@inline
def colour(tables: ChessTables, state: Array) -> int:
    return as_int(state_of(state).colour)

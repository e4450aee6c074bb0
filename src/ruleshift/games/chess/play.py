"""Making a move."""

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.chess.attacks import survey
from ruleshift.games.chess.endings import is_dead, judge, no_moves
from ruleshift.games.chess.generate import add_en_passant, castled_squares
from ruleshift.games.chess.layout import (
    CASTLE,
    DROP,
    EMPTY,
    EN_PASSANT,
    NO_SQUARE,
    PASS,
    QUIET,
    WALL,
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
from ruleshift.games.chess.sets import NONE, get, has, members, only, put
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import scramble

MAX_CLOCK, MAX_MOVE_NUMBER = 60_000, 1_000_000
"""Counters stop here, short of overflowing."""
IN_HAND = 128
"""The square that a piece in hand is hashed on. Keys add up, so that two of them do not cancel."""


@inline
def key_of(piece: int, square: int) -> np.uint64:
    return scramble(np.uint64(piece << 8 | square))


@inline
def place(t: Record, s: Record, piece: int, square: int) -> None:
    spot = only(square)
    s.board[square] = piece
    s.key += key_of(piece, square)
    put(get(s.side, piece & 1) | spot, s.side, piece & 1)
    put(get(s.occupied) | spot, s.occupied)
    put(get(s.riders) | (spot if t.rides[piece] else NONE), s.riders)
    put(get(s.pawns) | (spot if t.pawn[piece] else NONE), s.pawns)
    s.king[piece & 1] = square if t.royal[piece] else as_int(s.king[piece & 1])


@inline
def lift(t: Record, s: Record, square: int) -> int:
    """Take a piece off its square, along with any right to castle that depended on it."""
    piece, rest = as_int(s.board[square]), ~only(square)
    s.board[square] = EMPTY
    s.key -= key_of(piece, square)
    put(get(s.side, piece & 1) & rest, s.side, piece & 1)
    put(get(s.occupied) & rest, s.occupied)
    put(get(s.riders) & rest, s.riders)
    put(get(s.pawns) & rest, s.pawns)
    s.king[piece & 1] = NO_SQUARE if t.royal[piece] else as_int(s.king[piece & 1])
    if s.rights != 0:
        first = 2 * (piece & 1)
        lost = 3 * (square == s.castling_king[piece & 1])
        lost |= (square == s.castling_rook[first]) + 2 * (square == s.castling_rook[first + 1])
        s.rights = as_int(s.rights) & ~(lost << first)
    return piece


@inline
def reset_clock(t: Record, s: Record) -> None:
    s.clock = 0
    # What goes to a hand can come back, so there any position may recur.
    if not t.captures_to_hand:
        s.reversible = 0


@inline
def pocket(t: Record, s: Record, piece: int, colour: int) -> None:
    if t.captures_to_hand and t.to_hand[piece] != EMPTY:
        held = as_int(t.to_hand[piece]) | colour
        s.hand[held] += 1
        s.key += key_of(held, IN_HAND)


@kernel
def explode(t: Record, s: Record, centre: int) -> None:
    for square in members(blast(t, s, centre) | only(centre)):
        piece = lift(t, s, square)
        pocket(t, s, piece, piece & 1 ^ 1)


@inline
def step(t: Record, s: Record, move: int) -> None:
    """Move one piece, which may capture, promote or explode."""
    us, origin, target = as_int(s.colour), origin_of(move), target_of(move)
    victim = as_int(s.skipper) if sort_of(move) == EN_PASSANT else target
    s.skipper = NO_SQUARE
    piece, new = lift(t, s, origin), new_piece_of(move)
    captures = s.board[victim] != EMPTY
    if captures:
        pocket(t, s, lift(t, s, victim), us)
    place(t, s, new | us if new != EMPTY else piece, target)
    if captures or new != EMPTY:
        if captures and t.explosions:
            explode(t, s, target)
        reset_clock(t, s)
        s.dead = is_dead(t, s)
    elif t.resets[piece] or t.skips[piece]:
        if t.resets[piece] and not has(get(t.span, QUIET + piece, target), origin):
            reset_clock(t, s)
        if t.skips[piece] and not has(get(t.span, QUIET + piece, origin), target):
            s.skipper, s.skipped_from = target, origin


@kernel
def castle(t: Record, s: Record, king: int, rook: int) -> None:
    king_end, rook_end = castled_squares(t, as_int(s.colour), king, rook)
    king_piece, rook_piece = lift(t, s, king), lift(t, s, rook)
    place(t, s, king_piece, king_end)
    place(t, s, rook_piece, rook_end)


@kernel
def drop(t: Record, s: Record, piece: int, square: int) -> None:
    s.hand[piece] -= 1
    s.key -= key_of(piece, IN_HAND)
    place(t, s, piece, square)
    reset_clock(t, s)
    s.barred_drop = t.no_drop_mate[piece]
    s.dead = is_dead(t, s)


@inline
def count_check(t: Record, s: Record) -> None:
    """Credit the side that has just moved, if it attacks the king."""
    giver = s.colour ^ 1
    if has(get(s.attacks, giver), s.king[s.colour]):
        s.check_run[giver] = min(as_int(s.check_run[giver]) + 1, 255)
        s.checks_left[giver] = max(as_int(s.checks_left[giver]) - 1, 0)
    else:
        s.check_run[giver] = 0


@inline
def settle_en_passant(t: Record, s: Record) -> None:
    """A double step that cannot be captured leaves no trace, in the hash or the FEN."""
    if s.skipper != NO_SQUARE and add_en_passant(t, s, no_moves(), 0) == 0:
        s.skipper = NO_SQUARE


@kernel
def make(t: Record, s: Record, move: int) -> None:
    sort = sort_of(move)
    s.clock = min(as_int(s.clock) + 1, MAX_CLOCK)
    s.reversible = min(as_int(s.reversible) + 1, MAX_CLOCK)
    s.passes = s.passes + 1 if sort == PASS else 0
    s.barred_drop = False
    if sort <= EN_PASSANT:
        step(t, s, move)
    else:
        s.skipper = NO_SQUARE
        if sort == CASTLE:
            castle(t, s, origin_of(move), target_of(move))
        elif sort == DROP:
            drop(t, s, new_piece_of(move) | as_int(s.colour), target_of(move))
    s.number = min(s.number + as_int(s.colour), MAX_MOVE_NUMBER)
    s.colour ^= 1
    survey(t, s)
    settle_en_passant(t, s)
    if t.special_ends:
        count_check(t, s)
        judge(t, s)


@kernel
def rebuild(t: Record, s: Record) -> None:
    """Work out all that follows from the board, the hands and the other fields of a FEN."""
    s.key = 0
    put(NONE, s.occupied)
    put(NONE, s.riders)
    put(NONE, s.pawns)
    for colour in range(2):
        put(NONE, s.side, colour)
        s.king[colour] = NO_SQUARE
    for square in range(t.squares):
        if s.board[square] == WALL:
            put(get(s.occupied) | only(square), s.occupied)
        elif s.board[square] != EMPTY:
            place(t, s, as_int(s.board[square]), square)
    for piece in range(WALL):
        s.key += np.uint64(s.hand[piece]) * key_of(piece, IN_HAND)
    s.dead = is_dead(t, s)
    survey(t, s)
    settle_en_passant(t, s)
    judge(t, s)


@hooks.play.register(ChessTables)
@inline
def play(tables: ChessTables, state: Array, move: int) -> None:
    make(tables_of(tables.memory), state_of(state), as_int(move))

"""The compiled side of notation: completing a position, and following a written game."""

from ruleshift.games.chess.attacks import is_attacked
from ruleshift.games.chess.generate import castled_squares, generate
from ruleshift.games.chess.layout import (
    CASTLE,
    DROP,
    EMPTY,
    EN_PASSANT,
    NO_SQUARE,
    NORMAL,
    PASS,
    ChessTables,
    Record,
    new_piece_of,
    origin_of,
    sort_of,
    state_of,
    tables_of,
    target_of,
)
from ruleshift.games.chess.play import make, rebuild
from ruleshift.games.chess.sets import get
from ruleshift.games.hooks import check_room
from ruleshift.kernel import Array, as_int, entry, inline, kernel

ANY = -1
# The columns of a pattern: what a written move says. Pieces are White's plain codes. CODE is the
# move itself where that is known. For castling, TARGET is 1 on the kingside.
CODE, SORT, PIECE, FILE, RANK, TARGET, NEW = range(7)
# The columns of what is found: the move, then what SAN needs. RIVALS holds the bits below.
MOVE, MOVER, CAPTURES, RIVALS, CHECK = range(5)
SOME_RIVAL, SAME_FILE, SAME_RANK = 1, 2, 4
NO_CHECK, GIVES_CHECK, MATES = range(3)
NO_MATCH, AMBIGUOUS = -1, -2
MISFIT, LOOSE_FIT, FIT = range(3)


@entry
def settle(tables: ChessTables, state: Array, moves: Array) -> tuple[int, bool]:
    """Complete a state read from a FEN. Returns its move count, and whether a king can be taken."""
    t, s = tables_of(tables.memory), state_of(state)
    rebuild(t, s)
    us = as_int(s.colour)
    king = as_int(s.king[us ^ 1])
    exposed = king != NO_SQUARE and not t.explosions
    exposed = exposed and is_attacked(t, s, king, us, get(s.side, us), get(s.occupied))
    return generate(t, s, moves), exposed


@inline
def starts_as_written(t: Record, move: int, pattern: Array) -> bool:
    file, rank = origin_of(move) % t.width, origin_of(move) // t.width
    return (pattern[FILE] in (ANY, file)) and (pattern[RANK] in (ANY, rank))


@kernel
def castling_fit(t: Record, s: Record, move: int, pattern: Array) -> int:
    king, rook = origin_of(move), target_of(move)
    if pattern[SORT] == CASTLE:
        return FIT if pattern[TARGET] == as_int(rook > king) else MISFIT
    king_end, _ = castled_squares(t, as_int(s.colour), king, rook)
    in_full = pattern[SORT] == NORMAL and pattern[FILE] != ANY and pattern[RANK] != ANY
    ends = pattern[TARGET] == rook or pattern[TARGET] == king_end
    return LOOSE_FIT if in_full and ends and starts_as_written(t, move, pattern) else MISFIT


@inline
def fit(t: Record, s: Record, move: int, pattern: Array) -> int:
    """How well a legal move answers to what is written."""
    sort, target = sort_of(move), target_of(move)
    if pattern[CODE] != ANY:
        return FIT if pattern[CODE] == move else MISFIT
    if sort == CASTLE:
        return castling_fit(t, s, move, pattern)
    if sort == PASS and pattern[SORT] == PASS:
        return FIT
    if pattern[TARGET] != target or pattern[SORT] != (DROP if sort == DROP else NORMAL):
        return MISFIT
    new = t.letter[new_piece_of(move)]
    if sort == DROP:
        return FIT if pattern[PIECE] == new else MISFIT
    if pattern[PIECE] != ANY and pattern[PIECE] != t.letter[s.board[origin_of(move)]]:
        return MISFIT
    if not starts_as_written(t, move, pattern):
        return MISFIT
    # "d5" is never the capture exd5, whose file is always written.
    aslant = origin_of(move) % t.width != target % t.width
    takes = sort == EN_PASSANT or s.board[target] != EMPTY
    if pattern[PIECE] == t.unnamed_pawn and pattern[FILE] == ANY and aslant and takes:
        return MISFIT
    return FIT if pattern[NEW] == new else LOOSE_FIT if pattern[NEW] == EMPTY else MISFIT


@inline
def best_fit(t: Record, s: Record, pattern: Array, moves: Array, count: int) -> int:
    found, best = NO_MATCH, MISFIT
    for i in range(count):
        quality = fit(t, s, as_int(moves[i]), pattern)
        if quality != MISFIT and quality >= best:
            found = as_int(moves[i]) if quality > best else AMBIGUOUS
            best = quality
    return found


@inline
def rivals(t: Record, s: Record, move: int, moves: Array, count: int) -> int:
    """Which other pieces of the same letter could go to the same square."""
    origin, found = origin_of(move), 0
    for i in range(count):
        other = origin_of(moves[i])
        alike = other != origin and t.letter[s.board[other]] == t.letter[s.board[origin]]
        if alike and target_of(moves[i]) == target_of(move) and sort_of(moves[i]) <= EN_PASSANT:
            found |= SOME_RIVAL | SAME_FILE * (other % t.width == origin % t.width)
            found |= SAME_RANK * (other // t.width == origin // t.width)
    return found


@entry
def follow(tables: ChessTables, state: Array, patterns: Array, found: Array, moves: Array) -> int:
    """Play the moves that patterns: int32[N, 7] describe on `state`, filling found: int32[N, 5].

    Returns how many were played. The next one's MOVE then says why it was not.
    """
    t, s = tables_of(tables.memory), state_of(state)
    count = generate(t, s, moves)
    for ply in range(len(patterns)):
        move = best_fit(t, s, patterns[ply], moves, check_room(count, len(moves)))
        found[ply, MOVE] = move
        if move < 0:
            return ply
        found[ply, MOVER] = t.letter[s.board[origin_of(move)]]
        found[ply, CAPTURES] = sort_of(move) == EN_PASSANT or s.board[target_of(move)] != EMPTY
        found[ply, RIVALS] = rivals(t, s, move, moves, count)
        make(t, s, move)
        count = generate(t, s, moves)
        found[ply, CHECK] = (MATES if count == 0 else GIVES_CHECK) if s.check else NO_CHECK
    return len(patterns)

"""The move generator.

Every function appends to moves[count:] and returns the new count. The count goes on past the end
of `moves`, which then holds only some of them.
"""

from ruleshift.games import hooks
from ruleshift.games.chess.attacks import as_index, far_reach, reach
from ruleshift.games.chess.layout import (
    CASTLE,
    DROP,
    EMPTY,
    EN_PASSANT,
    NO_SQUARE,
    PASS,
    PIECE_SHIFT,
    QUIET,
    SORT_SHIFT,
    TARGET_SHIFT,
    UNDECIDED,
    ChessTables,
    Record,
    state_of,
    tables_of,
)
from ruleshift.games.chess.legality import (
    are_safe,
    cover,
    gives_check,
    is_lawful,
    kings_face,
    lawful_targets,
    spread,
)
from ruleshift.games.chess.sets import ALL, NONE, Squares, get, has, members, only
from ruleshift.kernel import Array, as_int, inline, kernel


@inline
def add(move: int, moves: Array, count: int) -> int:
    moves[as_index(min(count, len(moves) - 1))] = move
    return count + 1


@inline
def add_each(t: Record, s: Record, stem: int, targets: Squares, moves: Array, count: int) -> int:
    if not t.by_masks:
        targets = lawful_targets(t, s, stem, targets)
    for target in members(targets):
        count = add(stem | target << TARGET_SHIFT, moves, count)
    return count


@kernel
def add_promotions(
    t: Record, s: Record, origin: int, targets: Squares, best_only: bool, moves: Array, count: int
) -> int:
    """All moves of a piece that may promote: a pawn by choice, another to its one upgrade."""
    piece, zone = as_int(s.board[origin]), get(t.zone, s.colour)
    unchanged = targets & get(t.alive, piece)
    if t.pawn[piece]:
        unchanged &= ~zone
        for choice in range(1 if best_only else 32):
            new = as_int(t.promotions[s.colour, choice])
            if new == EMPTY:
                break
            count = add_each(t, s, origin | new << PIECE_SHIFT, targets & zone, moves, count)
    if t.upgrade[piece] != EMPTY:
        rising = targets if has(zone, origin) else targets & zone
        new = as_int(t.upgrade[piece]) & ~1
        count = add_each(t, s, origin | new << PIECE_SHIFT, rising, moves, count)
        if t.forced_upgrade or best_only:
            unchanged &= ~rising
    return add_each(t, s, origin, unchanged, moves, count)


@inline
def check_masks(t: Record, s: Record) -> tuple[Squares, Squares, Squares]:
    """The enemies that could check or pin, where a check can be met, and the pinned pieces."""
    if not t.by_masks or s.king[s.colour] == NO_SQUARE:
        return NONE, ALL, NONE
    attackers = get(s.side, s.colour ^ 1) & (ALL if s.check else get(s.riders))
    allowed, pinned = cover(t, s, attackers, get(s.occupied))
    return attackers, allowed, pinned


@kernel
def add_steps(
    t: Record,
    s: Record,
    movers: Squares,
    wanted: Squares,
    best_only: bool,
    moves: Array,
    count: int,
) -> int:
    """The moves and captures of `movers` that end on `wanted`."""
    us, occupied = as_int(s.colour), get(s.occupied)
    prey = get(s.side, us ^ 1)
    if t.self_capture:
        prey |= get(s.side, us) & ~get(s.guards)
    prey, free = prey & wanted, wanted & ~occupied
    attackers, allowed, pinned = check_masks(t, s)
    king = as_int(s.king[us]) if t.by_masks else NO_SQUARE
    special = pinned | only(king) | get(t.special_origins, us)
    for origin in members(movers):
        piece = as_int(s.board[origin])
        hits = reach(t, piece, origin, occupied)
        steps = reach(t, QUIET + piece, origin, occupied) if t.divergent[piece] else hits
        targets = hits & prey | steps & free
        if not has(special, origin):
            for target in members(targets & allowed):
                count = add(origin | target << TARGET_SHIFT, moves, count)
            continue
        targets &= ~get(s.attacks, us ^ 1) if origin == king else allowed
        if has(pinned, origin):
            targets &= cover(t, s, attackers, occupied ^ only(origin))[0]
        if has(get(t.brink, piece), origin):
            count = add_promotions(t, s, origin, targets, best_only, moves, count)
        else:
            count = add_each(t, s, origin, targets & get(t.alive, piece), moves, count)
    return count


@inline
def skipped_squares(t: Record, start: int, end: int) -> Squares:
    """The squares passed on the way, if it is straight or diagonal."""
    files, ranks = abs(end % t.width - start % t.width), abs(end // t.width - start // t.width)
    found = NONE
    if files == 0 or ranks == 0 or files == ranks:
        length = max(files, ranks)
        for step in range(1, length):
            found |= only(start + (end - start) // length * step)
    return found


@kernel
def add_en_passant(t: Record, s: Record, moves: Array, count: int) -> int:
    us, occupied = as_int(s.colour), get(s.occupied)
    if has(get(s.guards), s.skipper):  # A royal piece is never captured.
        return count
    skipped = skipped_squares(t, as_int(s.skipped_from), as_int(s.skipper))
    for target in members(skipped & get(s.attacks, us) & get(t.en_passant, us) & ~occupied):
        for origin in members(get(s.side, us) & get(t.sources, us, target)):
            piece = as_int(s.board[origin])
            if t.passant[piece] and has(get(t.span, piece, origin), target):
                # Where it could go anyway, the move is the plain one.
                only_captures = far_reach(t, piece, origin, occupied) & ~far_reach(
                    t, QUIET + piece, origin, occupied
                )
                move = origin | target << TARGET_SHIFT | EN_PASSANT << SORT_SHIFT
                if has(only_captures, target) and is_lawful(t, s, move):
                    count = add(move, moves, count)
    return count


@inline
def castled_squares(t: Record, colour: int, king: int, rook: int) -> tuple[int, int]:
    """Where king and rook stand after castling."""
    kingside = as_int(rook > king)
    end = colour * (t.squares - t.width) + as_int(t.castling_files[kingside])
    return end, end + 1 - 2 * kingside


@kernel
def castles_safely(t: Record, s: Record, king: int, rook: int) -> bool:
    us = as_int(s.colour)
    king_end, rook_end = castled_squares(t, us, king, rook)
    before, guards = get(s.occupied) ^ only(king), get(s.guards) & get(s.side, us)
    after = before ^ only(rook) | only(king_end) | only(rook_end)
    if has(guards, rook):
        return False
    if has(guards, king):
        crossed = spread(king, king_end) & ~only(king_end) | only(king)
        if t.by_masks and not has(get(s.attacks, us ^ 1), rook):
            return not (crossed | only(king_end)) & get(s.attacks, us ^ 1)
        if not are_safe(t, s, crossed, NONE, before):
            return False
        guards = guards ^ only(king) | only(king_end)
    if king == s.king[us]:
        for square in members(spread(king, king_end) ^ only(king)):
            if kings_face(t, s, square, before):
                return False
    others = get(s.side, us) & ~(only(king) | only(rook))
    if t.no_checks and gives_check(t, s, as_int(s.board[rook]), rook_end, others, after):
        return False
    return are_safe(t, s, guards, NONE, after)


@inline
def add_castling(t: Record, s: Record, moves: Array, count: int) -> int:
    us = as_int(s.colour)
    king = as_int(s.castling_king[us])
    for right in range(2 * us, 2 * us + 2):
        if s.rights >> right & 1:
            rook = as_int(s.castling_rook[right])
            king_end, rook_end = castled_squares(t, us, king, rook)
            path = (spread(king, king_end) | spread(rook, rook_end)) & ~(only(king) | only(rook))
            if not path & get(s.occupied) and castles_safely(t, s, king, rook):
                count = add(king | rook << TARGET_SHIFT | CASTLE << SORT_SHIFT, moves, count)
    return count


@kernel
def add_drops(t: Record, s: Record, moves: Array, count: int) -> int:
    us, occupied = as_int(s.colour), get(s.occupied)
    free = check_masks(t, s)[1] & get(t.board) & ~occupied
    if t.gravity:
        for square in members(free):
            if square >= t.width and not has(occupied, square - t.width):
                free ^= only(square)
    for white in t.hand_pieces:
        if white == EMPTY:
            break
        piece = as_int(white) | us
        if s.hand[piece] == 0:
            continue
        targets = free & get(t.drop_region, piece)
        if t.one_per_file[piece]:
            for square in members(get(s.side, us)):
                if t.letter[s.board[square]] == white:
                    targets &= ~get(t.files, square % t.width)
        stem = as_int(white) << PIECE_SHIFT | DROP << SORT_SHIFT
        if not t.by_masks:
            targets = lawful_targets(t, s, stem, targets)
        for target in members(targets):
            count = add(stem | target << TARGET_SHIFT | target, moves, count)
    return count


@kernel
def add_captures(t: Record, s: Record, best_only: bool, moves: Array, count: int) -> int:
    """Captures of enemy pieces."""
    victims = get(s.attacks, s.colour) & get(s.side, s.colour ^ 1)
    if victims:
        hunters = NONE
        for origin in members(get(s.side, s.colour)):
            alone = only(origin)
            hunters |= alone if get(t.span, s.board[origin], origin) & victims else NONE
        count = add_steps(t, s, hunters, victims, best_only, moves, count)
    if s.skipper != NO_SQUARE:
        count = add_en_passant(t, s, moves, count)
    return count


@inline
def compulsory_moves(t: Record, s: Record, moves: Array) -> int:
    """The drops or captures that the mover must choose from; 0 when the choice is free."""
    count = add_drops(t, s, moves, 0) if t.must_drop else 0
    if count == 0 and t.must_capture:
        count = add_captures(t, s, False, moves, 0)
    return count


@inline
def add_pass(s: Record, moves: Array) -> int:
    """A pass is written as a move on the spot, by the king or else the first piece."""
    king = only(s.king[s.colour]) & get(s.occupied)
    for square in members(king if king else get(s.side, s.colour)):
        return add(square | square << TARGET_SHIFT | PASS << SORT_SHIFT, moves, 0)
    return 0


@kernel
def generate(t: Record, s: Record, moves: Array) -> int:
    """Write the legal moves, and return how many there are."""
    if s.reason != UNDECIDED:
        return 0
    count = compulsory_moves(t, s, moves)
    if count > 0:
        return count
    count = add_steps(t, s, get(s.side, s.colour), ALL, False, moves, 0)
    if s.skipper != NO_SQUARE:
        count = add_en_passant(t, s, moves, count)
    if s.rights != 0 and s.number >= t.castling_from:
        count = add_castling(t, s, moves, count)
    if t.drops:
        count = add_drops(t, s, moves, count)
    if count == 0 and t.may_pass[s.colour] and not s.check:
        return add_pass(s, moves)
    return count


@hooks.legal_moves.register(ChessTables)
@inline
def legal_moves(tables: ChessTables, state: Array, history: Array, moves: Array) -> int:
    return generate(tables_of(tables.memory), state_of(state), moves)

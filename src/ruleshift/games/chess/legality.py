"""Which moves are lawful: by masks where lines explain everything, else by trying each one."""

from ruleshift.games.chess.attacks import ONE, as_index, far_reach, is_attacked, is_shielded
from ruleshift.games.chess.layout import (
    DROP,
    EMPTY,
    EN_PASSANT,
    LINES,
    NEIGHBOURS,
    NO_SQUARE,
    ROOK_LINES,
    TARGET_SHIFT,
    Record,
    new_piece_of,
    origin_of,
    sort_of,
    target_of,
)
from ruleshift.games.chess.sets import ALL, NONE, Squares, get, has, members, only, size
from ruleshift.kernel import as_int, inline, kernel


@inline
def spread(first: int, second: int) -> Squares:
    """The squares numbered from the lower of two to the higher, both included."""
    high = only(max(first, second))
    return high | (high - only(min(first, second)))


@kernel
def cover(t: Record, s: Record, attackers: Squares, occupied: Squares) -> tuple[Squares, Squares]:
    """Where a piece must go to meet every check on the mover, and which pieces are pinned."""
    king = as_int(s.king[s.colour])
    allowed, pinned = ALL, NONE
    for source in members(attackers & get(t.sources, s.colour ^ 1, king)):
        piece = as_int(s.board[source])
        if not has(get(t.span, piece, source), king):
            continue
        if has(get(t.leaps, piece, source), king):
            allowed &= only(source)
        term = as_index(t.first_term[piece])
        while t.styles[term] == LINES:
            ray = get(t.terms, term, source, as_int(king > source))
            if has(ray, king):
                path = ray & spread(source, king) & ~only(king)
                blockers = path & occupied
                if not blockers:
                    allowed &= path | only(source)
                elif size(blockers) == 1:
                    pinned |= blockers
            term += ONE
    return allowed, pinned


@kernel
def blast(t: Record, s: Record, centre: int) -> Squares:
    """The pieces around a capture that explode."""
    found = NONE
    for square in members(get(t.leaps, NEIGHBOURS, centre) & (get(s.side, 0) | get(s.side, 1))):
        if not t.blast_proof[s.board[square]]:
            found |= only(square)
    return found


@kernel
def are_safe(t: Record, s: Record, guards: Squares, gone: Squares, occupied: Squares) -> bool:
    """Whether the mover could have royal pieces on `guards`, once the pieces on `gone` are."""
    them = s.colour ^ 1
    enemies = get(s.side, them) & ~gone
    their_guards = get(s.guards) & enemies
    for square in members(guards):
        if not is_shielded(t, square, their_guards) and is_attacked(
            t, s, square, them, enemies, occupied
        ):
            return False
    return True


@inline
def kings_face(t: Record, s: Record, king: int, occupied: Squares) -> bool:
    """Whether the mover's king, standing on `king`, would break the rule against facing."""
    if not t.no_facing or king == NO_SQUARE:
        return False
    return has(far_reach(t, ROOK_LINES, king, occupied), s.king[s.colour ^ 1]) == 1


@kernel
def gives_check(
    t: Record, s: Record, piece: int, square: int, others: Squares, occupied: Squares
) -> bool:
    """Whether `piece` on `square`, or one of the mover's `others`, attacks the enemy king."""
    king = as_int(s.king[s.colour ^ 1])
    if king == NO_SQUARE or not has(occupied, king):
        return False
    if has(occupied, square) and has(far_reach(t, piece, square, occupied), king):
        return True
    return is_attacked(t, s, king, as_int(s.colour), others, occupied)


@inline
def guards_after(t: Record, s: Record, move: int, arriving: int) -> Squares:
    """The mover's royal pieces after a move; a new piece can gain or end that status."""
    origin, target = origin_of(move), target_of(move)
    own = get(s.side, s.colour)
    guards = get(s.guards) & own
    if has(guards, origin) or t.royal[arriving]:
        guards = guards & ~only(origin) | only(target)
    if t.last_is_royal and t.group[arriving] != 0 and new_piece_of(move) != EMPTY:
        if sort_of(move) == DROP:
            return guards | only(target)
        if arriving != t.upgrade[s.board[origin]]:
            kin = NONE
            for square in members(own):
                if t.group[s.board[square]] == t.group[arriving]:
                    kin |= only(square)
            return guards & ~kin if size(kin) > t.extinction_count else guards | only(target)
    return guards


@kernel
def is_lawful(t: Record, s: Record, move: int) -> bool:
    """Whether a step, capture or drop that the piece can make leaves a lawful position."""
    us, origin, target = as_int(s.colour), origin_of(move), target_of(move)
    arriving = new_piece_of(move) | us if new_piece_of(move) else as_int(s.board[origin])
    victim = as_int(s.skipper) if sort_of(move) == EN_PASSANT else target
    gone = only(victim) & get(s.occupied)
    occupied = get(s.occupied) & ~(only(origin) | gone) | only(target)
    if t.explosions and gone:
        gone |= blast(t, s, target) | only(target)
        occupied &= ~gone
    guards = guards_after(t, s, move, arriving)
    if guards & ~occupied:
        return False
    # Blowing up their king ends the game, whatever becomes of ours next.
    if get(s.guards) & get(s.side, us ^ 1) & ~occupied:
        return True
    if kings_face(t, s, target if t.royal[arriving] else as_int(s.king[us]), occupied):
        return False
    if t.no_checks or (t.no_drop_checks and sort_of(move) == DROP):
        others = get(s.side, us) & ~(only(origin) | gone)
        if gives_check(t, s, arriving, target, others, occupied):
            return False
    return are_safe(t, s, guards, gone, occupied)


@kernel
def lawful_targets(t: Record, s: Record, stem: int, targets: Squares) -> Squares:
    """Those targets that make `stem`, a move without its target, lawful."""
    origin = origin_of(stem)
    doubtful = targets
    # Along open lines, a piece that is not attacked shields nothing, so its quiet moves are safe.
    exposed = get(s.attacks, s.colour ^ 1) | get(s.guards)
    if t.open_lines and stem == origin and not s.check and not has(exposed, origin):
        doubtful &= get(s.occupied)
    for target in members(doubtful):
        move = stem | target << TARGET_SHIFT
        if not is_lawful(t, s, move | target if sort_of(stem) == DROP else move):
            targets ^= only(target)
    return targets

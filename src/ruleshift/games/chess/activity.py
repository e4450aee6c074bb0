"""What each piece does, as inputs of the network: its freedom, its aim and its safety.

A sum of piece-on-square rows could learn these only from far more games than a laptop plays. They
are worked out from how the pieces move, so invented pieces have them too. None is given a worth.
"""

import numpy as np

from ruleshift.games.chess.attacks import ONE, as_index, reach
from ruleshift.games.chess.gaits import as_sets
from ruleshift.games.chess.layout import MAX_SQUARES, NEIGHBOURS, TIERS, Record
from ruleshift.games.chess.sets import NONE, Squares, get, has, holds, members, put, size
from ruleshift.games.chess.variant import Variant
from ruleshift.games.features import Block, Features
from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.memory import Struct, stack_array

SLOTS_PER_SQUARE = 2
FREEDOM = np.array([0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7], np.uint8)
"""The stage of each number of safe squares."""
NEAR = 4
"""Ranks and files from a king are told apart up to this many."""
OFFSETS = (2 * NEAR + 1) * (NEAR + 1)
TIER_WORTHS = (20, 38, 60)
"""Pieces are weaker than a knight, like one, like a rook, or stronger."""
TENSION = Block(
    "tension",
    {"theirs": TIERS + 1, "ours": TIERS + 1, "our second": TIERS + 1, "check": 2},
    [("theirs", "check"), ("ours", "check"), ("our second",)],
)

_MAPS = Struct(
    [
        ("reach", np.uint64, (MAX_SQUARES, 2)),
        # [colour, tier]: the squares attacked by that colour's pieces of a lower tier.
        ("below", np.uint64, (2, TIERS + 1, 2)),
        ("twice", np.uint64, (2, 2)),  # the squares that a colour attacks twice
    ]
)
map_words, maps_of = stack_array(_MAPS.dtype.itemsize // 8, np.uint64), _MAPS.view


def activity_blocks(variant: Variant, letter: str) -> list[Block]:
    """The blocks of a piece's two slots."""
    if letter in variant.pawns:
        kind = "structure"
        axes = {"rank": variant.height, "way": 3, "blocked": 2, "friends": 3, "outnumbered": 2}
        parts = [("rank", "way"), ("way", "blocked"), ("friends",), ("outnumbered",)]
    elif letter in variant.royal:
        kind, axes = "safety", {"flights": 3, "weak": 4, "checks": 3, "shelter": 3}
        parts = [(axis,) for axis in axes]
    else:
        kind, axes = "activity", {"freedom": 8, "aim": 3, "harried": 3, "open file": 2}
        parts = [(axis,) for axis in axes]
    offset = {"passed": 1 + (letter in variant.pawns), "ranks": 2 * NEAR + 1, "files": NEAR + 1}
    return [
        Block(f"{letter.upper()} {name}", {"owner": 2, **grid}, [("owner", *x) for x in shared])
        for name, grid, shared in (
            (kind, axes, parts),
            ("from the enemy king", offset, [("passed", "ranks"), ("passed", "files")]),
        )
    ]


def fill_activity(variant: Variant, t: Record, features: Features) -> None:
    """Write the blocks' offsets and the board's geometry to the tables."""
    for piece, letter in variant.pieces.items():
        for slot, block in enumerate(activity_blocks(variant, letter)):
            first = features.offsets[block.name]
            t.activity_feature[piece, :, slot] = first, first + block.size // 2
        tier = np.searchsorted(TIER_WORTHS, t.worth[piece], "right")
        t.tier[piece] = TIERS - 1 if letter in variant.royal else tier
    squares = variant.squares
    ranks, files = np.divmod(np.arange(squares), variant.width)
    up, across = ranks - ranks[:, None], abs(files - files[:, None])
    t.own_file[:squares], t.next_files[:squares] = as_sets(across == 0), as_sets(across == 1)
    t.abreast[:squares] = as_sets((across == 1) & (abs(up) <= 1))
    for colour, ahead in enumerate([up, -up]):
        offsets = (ahead.clip(-NEAR, NEAR) + NEAR) * (NEAR + 1) + np.minimum(across, NEAR)
        t.offset[colour, :squares, :squares] = offsets
        t.rank[colour, :squares] = t.seen[colour, :squares] // variant.width
        t.ahead[colour, :squares] = as_sets((across <= 1) & (ahead > 0))
        t.front[colour, :squares] = as_sets((across == 0) & (ahead == 1))
        t.around[colour, :squares] = as_sets((across <= 1) & (ahead >= -1) & (ahead <= 2))


@inline
def pawns_of(s: Record, colour: int) -> Squares:
    return get(s.side, colour) & get(s.pawns)


@inline
def map_side(t: Record, s: Record, colour: int, maps: Record) -> None:
    """Fill in one colour's part of `maps`."""
    army, pawns, occupied = get(s.side, colour), pawns_of(s, colour), get(s.occupied)
    once = twice = NONE
    for square in members(pawns):
        found = get(t.leaps, s.board[square], square)
        twice |= once & found
        once |= found
    put(NONE, maps.below, colour, 0)
    put(once, maps.below, colour, 1)
    for tier in range(2, TIERS + 1):
        put(NONE, maps.below, colour, tier)
    for square in members(army ^ pawns):
        piece = s.board[square]
        found, tier = reach(t, piece, square, occupied), as_index(t.tier[piece]) + ONE
        twice |= once & found
        once |= found
        put(found, maps.reach, square)
        put(get(maps.below, colour, tier) | found, maps.below, colour, tier)
    put(twice, maps.twice, colour)
    for tier in range(2, TIERS):
        lower = get(maps.below, colour, tier - 1)
        put(get(maps.below, colour, tier) | lower, maps.below, colour, tier)


@inline
def freedom(squares: Squares) -> int:
    return as_int(FREEDOM[np.uint64(min(size(squares), len(FREEDOM) - 1))])


@inline
def pawn_way(t: Record, s: Record, colour: int, square: int) -> int:
    """2 for a passed pawn, 1 if no enemy pawn is ahead on its own file, else 0."""
    guards = get(t.ahead, colour, square) & pawns_of(s, colour ^ 1)
    return as_int(not guards) + as_int(not guards & get(t.own_file, square))


@inline
def _outnumbered(maps: Record, colour: int, square: int) -> int:
    return holds(maps.twice, colour ^ 1, square) & ~holds(maps.twice, colour, square)


@inline
def _checkers(t: Record, s: Record, maps: Record, colour: int, king: int, safe: Squares) -> int:
    """How many enemy pieces could give check from a square in `safe`.

    The colours move in opposite directions, so a piece checks from where ours would go from there.
    """
    count = 0
    for square in members(get(s.side, colour ^ 1) & ~(get(s.pawns) | get(s.guards))):
        piece = s.board[square] ^ 1
        landings = get(maps.reach, square) & safe & get(t.span, piece, king)
        if landings:
            count += bool(landings & reach(t, piece, king, get(s.occupied)))
    return count


@inline
def _structure(t: Record, s: Record, maps: Record, colour: int, square: int, way: int) -> int:
    own = pawns_of(s, colour)
    blocked = bool(get(t.front, colour, square) & get(s.occupied))
    friends = as_int(bool(own & get(t.next_files, square))) + bool(own & get(t.abreast, square))
    index = ((t.rank[colour, square] * 3 + way) * 2 + blocked) * 3 + friends
    return 2 * index + _outnumbered(maps, colour, square)


@inline
def _safety(t: Record, s: Record, maps: Record, colour: int, square: int) -> int:
    attacks, around = get(s.attacks, colour ^ 1), get(t.around, colour, square)
    # The king is one defender of the squares next to it, so a weak one has no other.
    flights = get(maps.reach, square) & ~(attacks | get(s.side, colour))
    weak = attacks & get(t.leaps, NEIGHBOURS, square) & ~get(maps.twice, colour)
    safe = (weak & get(maps.twice, colour ^ 1) | ~get(s.attacks, colour)) & ~get(s.side, colour ^ 1)
    checks = min(_checkers(t, s, maps, colour, square, safe), 2)
    shelter = min(size(around & pawns_of(s, colour)), 2)
    return ((min(size(flights), 2) * 4 + min(size(weak), 3)) * 3 + checks) * 3 + shelter


@inline
def _at_risk(t: Record, s: Record, maps: Record, colour: int) -> tuple[int, int]:
    """One more than the tiers of a colour's two best pieces that it would lose by a capture."""
    most = second = 0
    for square in members(get(s.side, colour) & get(s.attacks, colour ^ 1) & ~get(s.guards)):
        tier = as_int(t.tier[s.board[square]])
        lost = holds(maps.below[colour ^ 1], tier, square) | 1 - holds(s.attacks, colour, square)
        risk = lost * (tier + 1)
        most, second = max(most, risk), max(second, min(most, risk))
    return most, second


@inline
def tension(t: Record, s: Record, maps: Record) -> int:
    """The index in TENSION."""
    ours, second = _at_risk(t, s, maps, s.colour & 1)
    theirs, _ = _at_risk(t, s, maps, s.colour & 1 ^ 1)
    return ((theirs * (TIERS + 1) + ours) * (TIERS + 1) + second) * 2 + s.check


@inline
def _activity(t: Record, s: Record, maps: Record, colour: int, square: int) -> int:
    found, unsafe = get(maps.reach, square), get(maps.below, colour ^ 1, t.tier[s.board[square]])
    aim = min(size(found & get(t.around, colour ^ 1, s.king[colour ^ 1])), 2)
    open_file = not pawns_of(s, colour) & get(t.own_file, square)
    free = freedom(found & ~(get(s.side, colour) | unsafe))
    harried = max(2 * has(unsafe, square), _outnumbered(maps, colour, square))
    return ((free * 3 + aim) * 3 + harried) * 2 + open_file


@inline
def _write(
    t: Record, s: Record, owner: int, square: int, index: int, passed: int, out: Array
) -> None:
    colour, piece, at = s.colour & 1 ^ owner, s.board[square], SLOTS_PER_SQUARE * square
    out[at] = t.activity_feature[piece, owner, 0] + index
    offset = t.offset[colour, s.king[colour ^ 1], square]
    out[at + 1] = t.activity_feature[piece, owner, 1] + OFFSETS * passed + offset


@inline
def describe_side(t: Record, s: Record, maps: Record, owner: int, out: Array) -> None:
    """Fill the slots of the squares of the mover's pieces (owner 0), or of the other side's."""
    colour = s.colour & 1 ^ owner
    pawns = pawns_of(s, colour)
    for square in members(pawns):
        way = pawn_way(t, s, colour, square)
        _write(t, s, owner, square, _structure(t, s, maps, colour, square, way), way >> 1, out)
    for square in members(get(s.side, colour) ^ pawns):
        if t.royal[s.board[square]]:
            index = _safety(t, s, maps, colour, square)
        else:
            index = _activity(t, s, maps, colour, square)
        _write(t, s, owner, square, index, 0, out)

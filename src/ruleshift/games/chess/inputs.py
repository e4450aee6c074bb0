"""The network's inputs, all from the mover's side: Black sees the ranks reversed.

Position: | each square | castling | wait | en passant | clock | tension | colour | checks | hands |
          | for each square: activity, and where it is from the enemy king
Move:     | piece and target | piece and origin | tactics | victim, new piece or castling | aims

`activity` has what goes beyond where the pieces stand.
Blocks are named by letter and have no axis over piece types, so adding a piece to a game changes
none of its other blocks.
"""

import dataclasses
import functools
import re

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.chess.activity import (
    SLOTS_PER_SQUARE,
    TENSION,
    activity_blocks,
    describe_side,
    fill_activity,
    freedom,
    map_side,
    map_words,
    maps_of,
    pawn_way,
    tension,
)
from ruleshift.games.chess.attacks import reach
from ruleshift.games.chess.hints import outweighs
from ruleshift.games.chess.layout import (
    CASTLE,
    DROP,
    EMPTY,
    NO_SQUARE,
    NORMAL,
    PIECE_SHIFT,
    TIERS,
    ChessTables,
    Record,
    new_piece_of,
    origin_of,
    piece_code,
    sort_of,
    state_of,
    tables_of,
    target_of,
)
from ruleshift.games.chess.sets import NONE, get, has, holds, members, only, put, size
from ruleshift.games.chess.variant import Variant
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import Struct, stack_array

COMMON_SLOTS, MOVE_SLOTS = 5, 5
MAX_COUNT = 8
"""Pieces in hand and checks to give are told apart up to this many."""
CLOCK_STAGES = 5
WAIT_STAGES = 4
NO_VICTIM, CHEAPER, EQUAL, DEARER = range(4)
# Sets that describe moves. Those before them are `prey`'s.
ATTACKED, SUPPORTED, DEFENDED, SETS = range(TIERS, TIERS + 4)
set_words = stack_array(2 * SETS, np.uint64)
sets_of = Struct([("sets", np.uint64, (SETS, 2))]).view


def _laid_out(variant: Variant, t: Record, blocks: list[Block], slots: int) -> Features:
    """Give each piece's blocks those of the other pieces as stand-ins, the most alike first."""

    def unlikeness(letter: str, other: str) -> tuple[bool, bool, bool, int]:
        return (
            (letter in variant.royal) != (other in variant.royal),
            (letter in variant.pawns) != (other in variant.pawns),
            set(variant.terms[letter]) != set(variant.terms[other]),
            abs(int(t.worth[piece_code(letter)]) - int(t.worth[piece_code(other)])),
        )

    def with_stand_ins(block: Block) -> Block:
        found = re.search(r"\b[A-Z]\b", block.name)
        if not found:
            return block
        alike = sorted(variant.letters, key=functools.partial(unlikeness, found[0].lower()))
        names = (block.name.replace(found[0], letter.upper()) for letter in alike)
        return dataclasses.replace(block, stand_ins=tuple(names))

    return Features([with_stand_ins(block) for block in blocks], slots)


def position_features(variant: Variant, t: Record, by_colour: bool) -> Features:
    """Lay out the position's blocks, and write their offsets to the tables."""
    place = {"rank": variant.height, "file": variant.width}
    axes = {"owner": 2, **place, "attacked": 2, "defended": 2}
    shared = [("owner",), ("owner", "rank"), ("owner", *place), ("owner", "attacked", "defended")]
    counted = {"owner": 2, "count": MAX_COUNT}
    blocks = [Block(f"piece {letter.upper()}", axes, shared) for letter in variant.letters]
    blocks += [block for letter in variant.letters for block in activity_blocks(variant, letter)]
    blocks += [
        Block("castling", {"ours": 4, "theirs": 4}, [("ours",), ("theirs",)]),
        Block("moves until castling", {"stage": WAIT_STAGES}),
        Block("en passant", {"file": variant.width}, [()]),
        Block("move count", {"stage": CLOCK_STAGES}),
        TENSION,
    ]
    counts_checks = variant.settings.checks_to_win > 0
    blocks += [Block("colour", {"colour": 2})] * by_colour
    blocks += [Block("checks left", counted)] * counts_checks
    blocks += [Block(f"hand {x.upper()}", counted, [("owner",)]) for x in variant.hand_letters]
    slots = (1 + SLOTS_PER_SQUARE) * variant.squares + COMMON_SLOTS + by_colour + 2 * counts_checks
    features = _laid_out(variant, t, blocks, slots + 2 * len(variant.hand_letters))
    fill_activity(variant, t, features)
    offset = features.offsets.get
    t.castling_feature, t.wait_feature = offset("castling"), offset("moves until castling")
    t.passant_feature, t.clock_feature = offset("en passant"), offset("move count")
    t.tension_feature = offset(TENSION.name)
    t.colour_feature = offset("colour", NO_FEATURE)
    t.checks_feature = offset("checks left", NO_FEATURE)
    for piece, letter in variant.pieces.items():
        t.feature[piece] = offset(f"piece {letter.upper()}")
    for letter in variant.hand_letters:
        t.hand_feature[piece_code(letter)] = offset(f"hand {letter.upper()}")
    return features


def move_features(variant: Variant, t: Record) -> Features:
    """Lay out the moves' blocks, and write their offsets to the tables."""
    place = {"rank": variant.height, "file": variant.width}
    tactics = {"victim": 4, "danger": 3, "support": 2, "escape": 3, "check": 2}
    parts = [("victim", "danger"), ("danger", "support"), ("danger", "escape"), ("check",)]
    aims = {"risky": 2, "threats": 3, "aim": 3, "scope": 8}
    kinds: list[tuple[str, str, dict[str, int], list[tuple[str, ...]]]] = [
        ("to_feature", "to", place, [(), ("rank",)]),
        ("from_feature", "from", place, [("rank",)]),
        ("tactic_feature", "tactics", tactics, parts),
        ("taken_feature", "taken", {"owner": 2, "defended": 2}, [("owner",)]),
        ("new_feature", "new", {"dropped": 2}, []),
        ("aim_feature", "aims", aims, [("risky", "threats"), ("risky", "aim"), ("scope",)]),
    ]
    blocks = [
        Block(f"{letter.upper()} {name}", axes, shared)
        for letter in variant.letters
        for _, name, axes, shared in kinds
    ]
    features = _laid_out(variant, t, [*blocks, Block("special move", {"sort": 5})], MOVE_SLOTS)
    t.sort_feature = features.offsets["special move"]
    for piece, letter in variant.pieces.items():
        for field, name, _, _ in kinds:
            t[field][piece] = features.offsets[f"{letter.upper()} {name}"]
        for victim in variant.pieces:
            gain, stake = int(t.worth[victim]), int(t.worth[piece])
            cheap = victim & 1 == piece & 1 or outweighs(stake, gain)
            t.trade[piece, victim] = (
                CHEAPER if cheap else DEARER if outweighs(gain, stake) else EQUAL
            )
    return features


@kernel
def optional_features(t: Record, s: Record, out: Array) -> None:
    us, slot = as_int(s.colour), t.squares + COMMON_SLOTS
    if t.colour_feature != NO_FEATURE:
        out[slot] = t.colour_feature + us
        slot += 1
    for owner in range(2):
        if t.checks_feature != NO_FEATURE:
            left = min(max(as_int(s.checks_left[us ^ owner]), 1), MAX_COUNT)
            out[slot] = t.checks_feature + owner * MAX_COUNT + left - 1
            slot += 1
        for white in t.hand_pieces:
            if white == EMPTY:
                break
            held = min(as_int(s.hand[as_int(white) | us ^ owner]), MAX_COUNT)
            if held > 0:
                out[slot] = t.hand_feature[white] + owner * MAX_COUNT + held - 1
            slot += 1


@hooks.features.register(ChessTables)
@kernel
def features(tables: ChessTables, state: Array, out: Array) -> None:
    t, s = tables_of(tables.memory), state_of(state)
    us, squares = as_int(s.colour), as_int(t.squares)
    for slot in range(len(out)):
        out[slot] = NO_FEATURE
    for owner in range(2):
        attacked, defended = get(s.attacks, us ^ owner ^ 1), get(s.attacks, us ^ owner)
        for square in members(get(s.side, us ^ owner)):
            threat = 2 * has(attacked, square) + has(defended, square)
            place = owner * squares + t.seen[us, square]
            out[square] = t.feature[s.board[square]] + 4 * place + threat
    if s.rights != 0:
        rights = as_int(s.rights)
        out[squares] = t.castling_feature + 4 * (rights >> 2 * us & 3) + (rights >> 2 - 2 * us & 3)
        if s.number < t.castling_from:
            out[squares + 1] = t.wait_feature + min(
                (t.castling_from - s.number) // 2, WAIT_STAGES - 1
            )
    if s.skipper != NO_SQUARE:
        out[squares + 2] = t.passant_feature + s.skipper % t.width
    # The first sixth of the count is left out, so that most moves do not touch this slot.
    if 0 < t.clock_limit <= (CLOCK_STAGES + 1) * s.clock:
        stage = (CLOCK_STAGES + 1) * as_int(s.clock) // t.clock_limit
        out[squares + 3] = t.clock_feature + min(stage, CLOCK_STAGES) - 1
    if t.colour_feature != NO_FEATURE or t.checks_feature != NO_FEATURE or t.hands:
        optional_features(t, s, out)
    maps = maps_of(map_words())
    for colour in range(2):
        map_side(t, s, colour, maps)
    out[squares + 4] = t.tension_feature + tension(t, s, maps)
    for owner in range(2):
        describe_side(t, s, maps, owner, out[len(out) - SLOTS_PER_SQUARE * squares :])


@inline
def special_feature(t: Record, move: int) -> int:
    """The last slot of a promotion, drop, castling, en passant capture or pass."""
    sort = sort_of(move)
    if new_piece_of(move) != EMPTY:
        return t.new_feature[new_piece_of(move)] + as_int(sort == DROP)
    # NORMAL is otherwise unused, so it stands for the queenside.
    queenside = sort == CASTLE and target_of(move) < origin_of(move)
    return t.sort_feature + (NORMAL if queenside else sort)


@inline
def prey(t: Record, s: Record, sets: Array) -> None:
    """Write sets[tier]: the enemy pieces that a piece of that tier would gain by taking."""
    them = as_int(s.colour) ^ 1
    loose = get(s.side, them) & ~(get(s.attacks, them) | get(s.guards))
    for tier in range(TIERS):
        put(NONE, sets, tier)
    for square in members(get(s.side, them) & ~get(s.guards)):
        tier = as_int(t.tier[s.board[square]])
        put(get(sets, tier) | only(square), sets, tier)
    for tier in range(TIERS - 1, -1, -1):
        dearer = get(sets, tier)
        put(loose, sets, tier)
        loose |= dearer


@hooks.move_features.register(ChessTables)
@kernel
def describe_moves(tables: ChessTables, state: Array, moves: Array, count: int, out: Array) -> None:
    t, s = tables_of(tables.memory), state_of(state)
    us, maps, sets = as_int(s.colour & 1), maps_of(map_words()), sets_of(set_words()).sets
    map_side(t, s, us ^ 1, maps)
    prey(t, s, sets)
    put(get(s.attacks, us ^ 1), sets, ATTACKED)
    put(get(s.support), sets, SUPPORTED)
    put(get(s.attacks, us), sets, DEFENDED)
    kings, around = get(s.guards) & get(s.side, us ^ 1), get(t.around, us ^ 1, s.king[us ^ 1])
    for i in range(count):
        move = as_int(moves[i])
        origin, target = origin_of(move), target_of(move)
        piece, victim = as_int(s.board[origin]), as_int(s.board[target])
        attacked = holds(sets, ATTACKED, target)
        start = t.from_feature[piece] + t.seen[us, origin]
        event = t.taken_feature[victim] + (2 * (victim & 1 ^ us ^ 1) + attacked) * (victim != EMPTY)
        if move >> PIECE_SHIFT != 0:
            event = special_feature(t, move)
            if sort_of(move) >= CASTLE:
                victim, start = EMPTY, NO_FEATURE
                piece = new_piece_of(move) | us if sort_of(move) == DROP else piece
        # A piece that moves as it captures is itself one of the attackers of its target.
        support = holds(sets, SUPPORTED + (t.divergent[piece] & (victim == EMPTY)), target)
        tier = as_int(t.tier[piece])
        unsafe = get(maps.below, us ^ 1, max(tier, 1))
        danger = attacked + has(unsafe, target)
        escape = holds(sets, ATTACKED, origin) + has(unsafe, origin)
        found = reach(t, piece, target, get(s.occupied) & ~only(origin))
        tactic = (((t.trade[piece, victim] * 3 + danger) * 2 + support) * 3 + escape) * 2
        threats, aim = min(size(found & get(sets, tier)), 2), min(size(found & around), 2)
        if t.pawn[piece]:
            scope = pawn_way(t, s, us, target)
        else:
            scope = freedom(found & ~(get(s.side, us) | unsafe))
        out[i, 0] = t.to_feature[piece] + t.seen[us, target]
        out[i, 1] = start
        out[i, 2] = t.tactic_feature[piece] + tactic + bool(found & kings)
        out[i, 3] = event
        out[i, 4] = (
            t.aim_feature[piece] + (((danger > support) * 3 + threats) * 3 + aim) * 8 + scope
        )

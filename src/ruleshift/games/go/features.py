"""What the network sees of Go.

A position: each stone with its group's liberties and size, each empty point's 3x3 pattern, the
standing if both passed now, and a rough lead. Both of the last include komi, so one model serves
any komi. A move: its place, its pattern, and what it does to the groups beside it.
"""

import math
from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.padded import LANES
from ruleshift.games.boards.patterns import pattern_digits, ring_classes
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.games.go.groups import (
    CONTENT_MASK,
    FACTS_MASK,
    HEADER_WORDS,
    LIBERTIES,
    MAX_LIBERTIES,
    MAX_SIDE,
    NO_POINT,
    PASS,
    POINTS,
    SIZE,
    GoTables,
    beside,
    header_of,
    influence_margin,
    rules_of,
    word_at,
)
from ruleshift.games.go.kernels import standing
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import stack_array

STONE_LIBERTIES, SIZES = 5, 4
STONE_KINDS = 2 * STONE_LIBERTIES * SIZES
DISTANCES = 8
"""From the last move: none, then 2 to 8 or more, counting 2 a step and 3 a diagonal one."""
INFLUENCE_STEPS = 3
LEAD_BANDS, LEAD_STEPS = 12, 4
LEADS = LEAD_BANDS * LEAD_STEPS
FRIEND_LEVELS, RESCUE_LEVELS, ATTACK_LEVELS = 4, 4, 5
FRIEND_BIT, RESCUE_BIT, ATTACK_BIT = 0, 3, 6
_rings = stack_array(POINTS, np.uint16)


def go_features(board: Board, rules: Any) -> tuple[Features, Features]:
    """The layouts for positions and for moves; the tables that index them go to `rules`."""
    place = {"row": board.height, "column": board.width}
    patterns = {"pattern": int(ring_classes(8).max()) + 1}
    kind = {"owner": 2, "liberties": STONE_LIBERTIES, "size": SIZES}
    status = {"colour": 2, "passed": 2, "ko": 2, "standing": 3}
    tactic = {"attack": ATTACK_LEVELS, "rescue": RESCUE_LEVELS, "friend": FRIEND_LEVELS}
    stone_shares = [("owner",), ("owner", "liberties", "size"), ("row", "column", "owner")]
    blocks = [
        Block("go: stone", place | kind, stone_shares),
        Block("go: empty point", patterns),
        Block("go: standing", status, [("colour",), ("passed", "standing")]),
        Block("go: lead", {"band": LEAD_BANDS, "step": LEAD_STEPS}, [("band",)]),
    ]
    move_blocks = [
        Block("go: place", place | {"distance": DISTANCES}, [("row", "column"), ("distance",)]),
        Block("go: pattern", patterns | {"atari": 4}, [("pattern",), ("atari",)]),
        Block("go: tactic", tactic | {"empty": 5}, [("attack",), ("rescue",), ("friend", "empty")]),
        Block("go: pass", {"passed": 2, "standing": 3}),
    ]
    positions, moves = Features(blocks, board.cells + 2), Features(move_blocks, 3)
    stones, rules.empty_features, rules.standing_features, rules.lead_features = (
        positions.offsets.values()
    )
    (
        rules.place_move_features,
        rules.ring_move_features,
        rules.tactic_move_features,
        rules.pass_move_features,
    ) = moves.offsets.values()
    _fill_tables(rules, stones)
    return positions, moves


def _fill_tables(rules: Any, stone_offset: int) -> None:
    other_side = 4 ** np.arange(8) @ np.array([0, 2, 1, 3])[pattern_digits(4, 8)]
    rules.ring_classes[:] = ring_classes(8), ring_classes(8)[other_side]
    across, down = np.indices((MAX_SIDE, MAX_SIDE))
    rules.distances[:] = np.clip(across + down + np.maximum(across, down) - 1, 1, DISTANCES - 1)
    word = np.arange(FACTS_MASK + 1)
    free, size = word >> LIBERTIES & MAX_LIBERTIES, word >> SIZE
    for mover in (0, 1):
        own, other = word & CONTENT_MASK == 1 + mover, word & CONTENT_MASK == 2 - mover
        kind = (other * STONE_LIBERTIES + np.clip(free, 1, STONE_LIBERTIES) - 1) * SIZES + size
        rules.stone_features[mover] = stone_offset + kind
        # Each level is that many set bits, so that OR gives the highest among the neighbours.
        friend = own * np.clip(free - 1, 0, FRIEND_LEVELS - 1)
        rescue = own * (free == 1) * np.minimum(size + 1, RESCUE_LEVELS - 1)
        attack = other * np.where(free == 1, np.minimum(size + 2, ATTACK_LEVELS - 1), free == 2)
        rules.neighbour_facts[mover] = sum(
            2**level - 1 << bit
            for level, bit in ((friend, FRIEND_BIT), (rescue, RESCUE_BIT), (attack, ATTACK_BIT))
        )
    facts = np.arange(len(rules.tactics))
    friend, rescue, attack = (
        np.bitwise_count(part).astype(np.int64)
        for part in (facts & 7, facts >> RESCUE_BIT & 7, facts >> ATTACK_BIT)
    )
    rules.tactics[:] = (attack * RESCUE_LEVELS + rescue) * FRIEND_LEVELS + friend


@kernel
def _find_rings(rules: Any, state: Array, rings: Array) -> None:
    """Write each point's 3x3 pattern, as `ring_pattern` would with Black's stones for OWN."""
    one, stride = np.uint64(1), rules.stride
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            point = stride + np.uint64(1 + start + lane)
            at = point + np.uint64(HEADER_WORDS)
            up, down = at - stride, at + stride
            ring = np.uint16(0)
            for other in (up - one, at - one, down - one, down, down + one, at + one, up + one, up):
                ring = np.uint16(ring << 2 | state[other] & CONTENT_MASK)
            rings[point] = ring


@hooks.features.register(GoTables)
@kernel
def features(tables: GoTables, state: Array, out: Array) -> None:
    rules, header = rules_of(tables.memory), header_of(state)
    mover, rings = as_int(header.colour), _rings()
    _find_rings(rules, state, rings)
    for cell in range(rules.cells):
        point = rules.point_of[cell]
        word = word_at(state, point)
        stone = rules.stone_features[mover, word & FACTS_MASK] + cell * STONE_KINDS
        empty = rules.empty_features + rules.ring_classes[mover, 0 if word else rings[point]]
        out[cell] = stone if word else empty
    status = (mover * 2 + as_int(header.passes > 0)) * 2 + as_int(header.ko != NO_POINT)
    out[rules.cells] = rules.standing_features + status * 3 + standing(rules, state) + 1
    lead = influence_margin(rules, state, INFLUENCE_STEPS) * (1 - 2 * mover)
    step = math.floor(lead / (1 + rules.cells // 100)) + LEADS // 2
    out[rules.cells + 1] = rules.lead_features + min(max(step, 0), LEADS - 1)


@inline
def _place(rules: Any, point: Any, last: Any) -> int:
    row, column = as_int(rules.row_at[point]), as_int(rules.column_at[point])
    down, across = abs(row - rules.row_at[last]), abs(column - rules.column_at[last])
    distance = 0 if last == NO_POINT else rules.distances[np.uint64(down), np.uint64(across)]
    return (row * rules.width + column) * DISTANCES + distance


@hooks.move_features.register(GoTables)
@kernel
def move_features(tables: GoTables, state: Array, moves: Array, count: int, out: Array) -> None:
    rules, header = rules_of(tables.memory), header_of(state)
    mover, last, rings = as_int(header.colour), header.last, _rings()
    _find_rings(rules, state, rings)
    for i in range(count):
        point = np.uint32(moves[i])
        if point == PASS:
            out[i, 0] = rules.pass_move_features + header.passes * 3 + standing(rules, state) + 1
            out[i, 1] = out[i, 2] = NO_FEATURE
            continue
        facts = empty = 0
        for other in beside(rules, as_int(point)):
            word = word_at(state, other)
            facts |= as_int(rules.neighbour_facts[mover, word & FACTS_MASK])
            empty += word == 0
        atari = (facts >> RESCUE_BIT & 1) | (facts >> ATTACK_BIT & 2)
        out[i, 0] = rules.place_move_features + _place(rules, point, last)
        out[i, 1] = rules.ring_move_features + rules.ring_classes[mover, rings[point]] * 4 + atari
        out[i, 2] = rules.tactic_move_features + rules.tactics[np.uint64(facts)] * 5 + empty

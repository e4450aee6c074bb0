"""What the network sees of a Go position.

    | each point's holder | each point's stone or 3x3 pattern | standing | lead | weak dragons

The holder is the `survey`'s, so the margin is nearly a sum over those slots. The standing (if both
passed now) and the lead include komi, so one model serves any komi.
"""

import math
from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.padded import LANES
from ruleshift.games.boards.patterns import pattern_digits, ring_classes
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.games.go.dragons import RIVALS, ROOMS, ROOMY
from ruleshift.games.go.groups import (
    CONTENT_MASK,
    FACTS_MASK,
    HEADER_WORDS,
    LIBERTIES,
    MAX_LIBERTIES,
    NO_POINT,
    POINTS,
    SIZE,
    GoTables,
    header_of,
    rules_of,
    word_at,
)
from ruleshift.games.go.kernels import standing
from ruleshift.games.go.survey import (
    CLASSES,
    KINDS,
    MOODS,
    UNSETTLED_CLASSES,
    survey,
    survey_memory,
    survey_of,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import stack_array

STONE_LIBERTIES, SIZES = 4, 4
STONE_KINDS = 2 * STONE_LIBERTIES * SIZES
LEAD_BANDS, LEAD_STEPS = 12, 4
LEADS, DOUBTS = LEAD_BANDS * LEAD_STEPS, 5
DRAGON_SIZES = 3
point_memory = stack_array(POINTS, np.uint16)


def position_features(board: Board, rules: Any) -> Features:
    """The layout; the tables that index it go to `rules`."""
    place = {"row": board.height, "column": board.width}
    shape = {"owner": 2, "eyes": ROOMY, "room": ROOMS}
    dragon = shape | {"rival": RIVALS, "ally": 2}
    dragon_shares = [tuple(shape), ("owner", "rival", "ally"), tuple(dragon), ("owner", "kind")]
    stone = {"owner": 2, "liberties": STONE_LIBERTIES, "size": SIZES}
    status = {"colour": 2, "passed": 2, "ko": 2, "standing": 3}
    lead = {"doubt": DOUBTS, "band": LEAD_BANDS, "step": LEAD_STEPS}
    blocks = [
        # These two follow each other as the survey's classes do.
        Block("go: unsettled point", dragon | {"kind": KINDS}, dragon_shares),
        Block("go: safe point", {"owner": 2, "two eyes": 2, "kind": KINDS}, [("owner",)]),
        Block("go: contested point", {"theirs": MOODS, "ours": MOODS}, [("theirs",), ("ours",)]),
        Block("go: stone", place | stone, [tuple(stone), (*place, "owner")]),
        Block("go: empty point", {"pattern": int(ring_classes(8).max()) + 1}),
        Block("go: open point", place | {"holder": 3}),
        Block("go: standing", status, [("colour",), ("passed", "standing")]),
        Block("go: lead", lead, [("band",), ("band", "step"), ("doubt", "band")]),
        Block("go: dragon", shape | {"size": DRAGON_SIZES}, [("owner", "eyes"), ("owner", "room")]),
    ]
    dragon_slots = 4 + board.cells // 5  # Only a contrived position has more, and loses the rest.
    features = Features(blocks, 2 * board.cells + 2 + dragon_slots)
    (
        rules.held_features,
        _,
        rules.contested_features,
        stones,
        rules.empty_features,
        rules.open_features,
        rules.standing_features,
        rules.lead_features,
        rules.dragon_features,
    ) = features.offsets.values()
    rules.holders[1 : CLASSES + 1] = np.repeat([1, 2, 1, 2], [UNSETTLED_CLASSES] * 2 + [2] * 2)
    other_side = 4 ** np.arange(8) @ np.array([0, 2, 1, 3])[pattern_digits(4, 8)]
    rules.ring_classes[:] = ring_classes(8), ring_classes(8)[other_side]
    word = np.arange(FACTS_MASK + 1)
    free = np.clip(word >> LIBERTIES & MAX_LIBERTIES, 1, STONE_LIBERTIES) - 1
    for mover in (0, 1):
        owner = word & CONTENT_MASK == 2 - mover
        rules.stone_features[mover] = stones + (owner * STONE_LIBERTIES + free) * SIZES
        rules.stone_features[mover] += word >> SIZE
    return features


@kernel
def find_rings(rules: Any, state: Array, rings: Array) -> None:
    """Write each empty point's 3x3 pattern, as `ring_pattern` would with Black's stones for OWN."""
    one, stride = np.uint64(1), rules.stride
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            point = stride + np.uint64(1 + start + lane)
            at = point + np.uint64(HEADER_WORDS)
            up, down = at - stride, at + stride
            ring = np.uint16(0)
            for other in (up - one, at - one, down - one, down, down + one, at + one, up + one, up):
                ring = np.uint16(ring << 2 | state[other] & CONTENT_MASK)
            rings[point] = np.uint16(0) if state[at] else ring


@inline
def _choose(condition: bool, chosen: int, other: int) -> int:
    """With no branch, which the stones would make unpredictable."""
    return other ^ (chosen ^ other) & -as_int(condition)


@inline
def _describe_points(rules: Any, state: Array, found: Any, out: Array) -> None:
    mover, rings, cells = header_of(state).colour, point_memory(), rules.cells
    held, contested = rules.held_features - KINDS, rules.contested_features
    empties, opens = rules.empty_features, rules.open_features
    find_rings(rules, state, rings)
    for cell in range(cells):
        point = rules.point_of[cell]
        word, label, ring = word_at(state, point), as_int(found.labels[point]), rings[point]
        moods = as_int(found.marks[point]) & MOODS * MOODS - 1
        out[cell] = _choose(label >= KINDS, held + label, contested + moods)
        stone = rules.stone_features[mover, np.uint64(word & FACTS_MASK)] + cell * STONE_KINDS
        pattern = empties + rules.ring_classes[mover, ring]
        bare = opens + cell * 3 + rules.holders[np.uint64(label // KINDS)]
        out[np.uint64(cells + cell)] = _choose(word > 0, stone, _choose(ring > 0, pattern, bare))


@inline
def _describe_dragons(rules: Any, found: Any, out: Array) -> None:
    for slot in range(len(out)):
        out[slot] = NO_FEATURE
    slot = 0
    for i in range(found.dragons):
        if found.eyes[i] < ROOMY and slot < len(out):
            shape = (as_int(found.side[i]) * ROOMY + found.eyes[i]) * ROOMS + found.room[i]
            size = as_int(found.stones[i] > 1) + as_int(found.stones[i] > 4)
            out[slot] = rules.dragon_features + shape * DRAGON_SIZES + size
            slot += 1


@hooks.features.register(GoTables)
@kernel
def features(tables: GoTables, state: Array, out: Array) -> None:
    rules, header, found = rules_of(tables.memory), header_of(state), survey_of(survey_memory())
    survey(rules, state, found)
    _describe_points(rules, state, found, out)
    mover, at = as_int(header.colour), 2 * rules.cells
    status = (mover * 2 + as_int(header.passes > 0)) * 2 + as_int(header.ko != NO_POINT)
    out[at] = rules.standing_features + status * 3 + standing(rules, state) + 1
    lead = found.lead + rules.komi * (2 * mover - 1)
    step = math.floor(lead / (1 + rules.cells // 100)) + LEADS // 2
    doubt = min(as_int(math.sqrt(found.doubt / rules.cells) * (DOUBTS + 1)), DOUBTS - 1)
    out[at + 1] = rules.lead_features + doubt * LEADS + min(max(step, 0), LEADS - 1)
    _describe_dragons(rules, found, out[at + 2 :])

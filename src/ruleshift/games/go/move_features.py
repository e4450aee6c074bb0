"""What the network sees of a Go move, after Coulom's "Computing Elo ratings of move patterns".

    | place | 3x3 pattern | cross | tactic | ground | link

The cross has four arms, each the neighbouring group's liberties or else the point two steps away.
The ground and the link come from the `survey`.
"""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.padded import LANES
from ruleshift.games.boards.patterns import (
    pattern_classes,
    pattern_digits,
    ring_classes,
    ring_orders,
)
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.games.go.features import find_rings, point_memory
from ruleshift.games.go.groups import (
    ARMS,
    CONTENT_MASK,
    FACTS_MASK,
    HEADER_WORDS,
    LIBERTIES,
    MAX_LIBERTIES,
    MAX_SIDE,
    NO_POINT,
    PASS,
    SIZE,
    GoTables,
    beside,
    bit_of,
    header_of,
    rules_of,
    sides,
    stride_of,
    word_at,
)
from ruleshift.games.go.kernels import standing
from ruleshift.games.go.sets import fill, next_to, only, size
from ruleshift.games.go.survey import (
    DOOMED,
    HALF_EYE,
    HANGING,
    JOINS,
    KINDS,
    LAND,
    MOODS,
    SAVES,
    SURROUNDED,
    THREATENED,
    TRAPS,
    survey,
    survey_memory,
    survey_of,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.bits import count_ones

SLOTS = 6
DISTANCES, NEAR = 8, 2
"""From the last move: none, then 2 to 8 or more, counting 2 a step and 3 a diagonal one."""
ATTACKS, ATARI = 9, 2
"""The most that a move does to an enemy beside it: nothing; leaves it two liberties; atari; atari
that wins a ladder; captures a prisoner that could not run; else 1, 2, 3 to 5, or more stones."""
RESCUES = 7
"""The worst state of a friend beside it: none; two liberties; those and threatened, small or large;
in atari and doomed; in atari with a way out, one stone or more."""
OUTCOMES = 5
"""Afterwards: a lone stone in atari; a group in atari; 2, 3, or about 4 or more liberties."""
RESCUE_BIT, FRIEND_BIT = ATTACKS - 1, ATTACKS + RESCUES - 2
GROUNDS = 1 + 2 * (HALF_EYE + 1 - LAND)
"""Nobody's point, or a kind of land and its holder."""
LINKS = 7
"""The survey's JOINS, CUTS and VITAL, where there is any."""
CAPTURE = 8


def move_features(board: Board, rules: Any) -> Features:
    """The layout; the tables that index it go to `rules`."""
    place = {"row": board.height, "column": board.width}
    rules.crosses[:] = pattern_classes(pattern_digits(ARMS, 4), ring_orders(4))
    ring = {"pattern": int(ring_classes(8).max()) + 1, "near": 2}
    tactic = {"attack": ATTACKS, "rescue": RESCUES, "saves": 2, "outcome": OUTCOMES, "near": 2}
    moods = {"theirs": MOODS, "ours": MOODS}
    ground, link = {"ground": GROUNDS} | moods, {"link": LINKS} | moods
    blocks = [
        Block("go: place", place | {"distance": DISTANCES}, [("row", "column"), ("distance",)]),
        Block("go: pattern", ring, [("pattern",)]),
        Block("go: cross", {"cross": int(rules.crosses.max()) + 1}),
        Block(
            "go: tactic",
            tactic,
            [("attack", "saves"), ("attack", "outcome"), ("rescue", "outcome")],
        ),
        Block("go: ground", ground, [("ground",), ("theirs",), ("ours",)]),
        Block("go: link", link, [("link", "theirs"), ("link", "ours")]),
        Block("go: pass", {"passed": 2, "standing": 3}),
    ]
    features = Features(blocks, SLOTS)
    rules.move_offsets[:] = list(features.offsets.values())
    across, down = np.indices((MAX_SIDE, MAX_SIDE))
    rules.distances[:] = np.clip(across + down + np.maximum(across, down) - 1, 1, DISTANCES - 1)
    for mover in (0, 1):
        _fill_neighbour_tables(rules, mover)
    return features


def _fill_neighbour_tables(rules: Any, mover: int) -> None:
    kind, word = np.indices((KINDS, FACTS_MASK + 1))
    free, stones = word >> LIBERTIES & MAX_LIBERTIES, word >> SIZE
    own, other = word & CONTENT_MASK == 1 + mover, word & CONTENT_MASK == 2 - mover
    settled = (kind == DOOMED) | (kind == SURROUNDED)
    capture = np.where(settled, ATARI + 2, ATARI + 3 + stones)
    attack = other * np.select([free == 1, free == 2, free == 3], [capture, ATARI, 1])
    at_risk = (kind == THREATENED) | (kind == HANGING)
    running, short = np.where(settled, 4, 5 + (stones > 0)), 1 + at_risk * (1 + (stones > 1))
    rescue = own * np.select([free == 1, free == 2], [running, short])
    # Each level is that many set bits, so that OR gives the highest among the neighbours.
    levels = (attack, 0), (rescue, RESCUE_BIT), (own * np.minimum(free, OUTCOMES), FRIEND_BIT)
    rules.neighbour_facts[mover] = sum(2**level - 1 << bit for level, bit in levels)


@inline
def _distance(rules: Any, point: Any, last: Any) -> int:
    down = abs(as_int(rules.row_at[point]) - rules.row_at[last])
    across = abs(as_int(rules.column_at[point]) - rules.column_at[last])
    return 0 if last == NO_POINT else as_int(rules.distances[np.uint64(down), np.uint64(across)])


@kernel
def _liberties_after(rules: Any, state: Array, point: int) -> int:
    """Of the group that a stone at `point` would make, if it captured nothing."""
    stride, (own, _, empty) = stride_of(rules), sides(rules, state)
    group = fill(only(bit_of(rules, point)), own, stride)
    return size(next_to(group, stride) & empty & ~group)


@kernel
def _find_crosses(rules: Any, state: Array, crosses: Array, breaths: Array) -> None:
    """Write each point's cross, and its breaths: empty neighbours, and CAPTURE for each in atari.

    An arm is 0 to 3 for what lies beyond an empty point, 4 for the rim, and from 5 for the mover's
    group and 8 for the other's, by 1, 2 or more liberties.
    """
    stride = stride_of(rules)
    swap = np.uint16(3 * header_of(state).colour)
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            point = stride + 1 + start + lane
            at, cross, breath = HEADER_WORDS + point, np.uint16(0), np.uint16(0)
            for step in (-stride, -1, stride, 1):
                word = state[np.uint64(at + step)]
                beyond = np.uint16(state[np.uint64(at + 2 * step)] & CONTENT_MASK)
                owner = np.uint16(word & CONTENT_MASK ^ swap)
                free = np.uint16(word >> LIBERTIES & MAX_LIBERTIES)
                beyond = np.uint16(beyond ^ swap) if (beyond == 1) | (beyond == 2) else beyond
                group = np.uint16(1 + 3 * owner + min(free, np.uint16(3))) if free else np.uint16(4)
                cross = np.uint16(cross * ARMS + (group if word else beyond))
                breath = np.uint16(breath + (word == 0) + CAPTURE * ((owner == 2) & (free == 1)))
            crosses[np.uint64(point)], breaths[np.uint64(point)] = cross, breath


@inline
def _tactic(rules: Any, state: Array, found: Any, point: int, breaths: int) -> int:
    """A move's tactic, but for `near`."""
    mover, marks, facts = header_of(state).colour, found.marks[np.uint64(point)], 0
    for other in beside(rules, point):
        kind, word = found.labels[np.uint64(other)] & KINDS - 1, word_at(state, other) & FACTS_MASK
        facts |= as_int(rules.neighbour_facts[mover, kind, word])
    captures, empty = breaths // CAPTURE, breaths % CAPTURE
    attack, friend = count_ones(facts & (1 << RESCUE_BIT) - 1), count_ones(facts >> FRIEND_BIT)
    rescue = count_ones(facts >> RESCUE_BIT & (1 << RESCUES - 1) - 1)
    attack += as_int(attack == ATARI) & as_int(marks & TRAPS != 0)
    free = empty + max(friend - 1, 0)
    if (friend > 0) & (friend <= 2) & (empty <= 1):
        free = _liberties_after(rules, state, point)
    free = min(free + captures, OUTCOMES - 1)
    outcome = free if free > 1 else as_int(friend > 0)
    return ((attack * RESCUES + rescue) * 2 + as_int(marks & SAVES != 0)) * OUTCOMES + outcome


@inline
def _ground(rules: Any, label: int) -> int:
    holder = as_int(rules.holders[np.uint64(label // KINDS)])
    return 2 * (label % KINDS - LAND) + holder if holder else 0


@hooks.move_features.register(GoTables)
@kernel
def describe_moves(tables: GoTables, state: Array, moves: Array, count: int, out: Array) -> None:
    rules, header, found = rules_of(tables.memory), header_of(state), survey_of(survey_memory())
    mover, last, rings, offsets = header.colour, header.last, point_memory(), rules.move_offsets
    survey(rules, state, found)
    crosses, breaths = point_memory(), point_memory()
    find_rings(rules, state, rings)
    _find_crosses(rules, state, crosses, breaths)
    for i in range(count):
        point = np.uint32(moves[i])
        if point == PASS:
            for slot in range(1, SLOTS):
                out[i, slot] = NO_FEATURE
            out[i, 0] = offsets[SLOTS] + header.passes * 3 + standing(rules, state) + 1
            continue
        cell = as_int(rules.row_at[point]) * rules.width + rules.column_at[point]
        distance, marks = _distance(rules, point, last), as_int(found.marks[point])
        near = as_int(distance > 0) & as_int(distance <= NEAR)
        tactic = _tactic(rules, state, found, as_int(point), as_int(breaths[point]))
        link, moods = marks // JOINS & LINKS, marks % JOINS
        out[i, 0] = offsets[0] + cell * DISTANCES + distance
        out[i, 1] = offsets[1] + rules.ring_classes[mover, rings[point]] * 2 + near
        out[i, 2] = offsets[2] + rules.crosses[crosses[point]]
        out[i, 3] = offsets[3] + tactic * 2 + near
        out[i, 4] = offsets[4] + _ground(rules, as_int(found.labels[point])) * JOINS + moods
        out[i, 5] = offsets[5] + (link - 1) * JOINS + moods if link else NO_FEATURE

"""What the plain sketch may assume of Go.

Benson (1976) finds the groups that live even if their owner only ever passes. Passing is legal
whatever the history, and superko ends the game, so those groups put a floor under the score.
"""

from typing import Any

from ruleshift.games.game import Position
from ruleshift.games.go.groups import GoTables, header_of, rules_of, sides, stride_of
from ruleshift.games.go.sets import Points, fill, first, next_to, nowhere, size
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.solving.sketches import plain
from ruleshift.solving.sketches.contract import NO, OPEN, WIN, YES

HOPEFUL_POINTS = 15


class Go(plain.Plain):
    def is_hopeful(self, position: Position) -> bool:
        return bool(rules_of(position.game.family.tables.memory).cells <= HOPEFUL_POINTS)


@inline
def _eyes(chain: Points, regions: Points, space: Points, stride: int) -> Points:
    """One point of each region whose points of `space` are all beside `chain`."""
    eyes, far = nowhere(), regions & space & ~next_to(chain, stride)
    regions &= ~fill(far, regions, stride)
    while regions:
        eyes |= first(regions)
        regions &= ~fill(first(regions), regions, stride)
    return eyes


@kernel
def _floor(rules: Any, own: Points, other: Points, empty: Points) -> int:
    """The least margin, before komi, that `own` gets by passing from now on."""
    board, alive, regions = own | other | empty, own, other | empty
    # Where suicide is allowed, the opponent can empty the points that it stands on.
    space, stride = regions if rules.suicide else empty, stride_of(rules)
    while True:
        left, dead, eyes = alive, nowhere(), nowhere()
        while left:
            chain = fill(first(left), left, stride)
            left ^= chain
            found = _eyes(chain, regions, space, stride)
            eyes |= found
            if size(found) < 2:
                dead |= chain
        if not dead:
            break
        alive ^= dead
        regions &= ~fill(next_to(dead, stride) & regions, regions, stride)
    # The opponent can never fill an eye, and an eye of one point is the owner's.
    owned = alive | eyes & ~next_to(board & ~alive, stride)
    return size(owned) - size(board & ~(alive | eyes))


@plain.foregone.register(GoTables)
@kernel
def foregone(tables: GoTables, state: Array, need: int) -> int:
    rules = rules_of(tables.memory)
    own, other, empty = sides(rules, state)
    komi = rules.komi * (2 * as_int(header_of(state).colour) - 1)
    # A floor rarely reaches twice the stones' own count, and skipping one is always safe.
    if 4 * size(own) - rules.cells + komi >= 0:
        least = komi + _floor(rules, own, other, empty)
        if least > 0 or (least == 0 and need != WIN):
            return YES
    if 4 * size(other) - rules.cells - komi >= 0:
        most = komi - _floor(rules, other, own, empty)
        if most < 0 or (most == 0 and need == WIN):
            return NO
    return OPEN


@inline
def _strength(stones: Points, others: Points, empty: Points, stride: int) -> int:
    liberties = next_to(stones, stride) & empty
    eyes = liberties & ~next_to(others | empty, stride)
    return 2 * size(stones) + 2 * size(liberties) + 3 * size(eyes)


@plain.lead.register(GoTables)
@kernel
def lead(tables: GoTables, state: Array) -> float:
    rules = rules_of(tables.memory)
    (own, other, empty), stride = sides(rules, state), stride_of(rules)
    return (_strength(own, other, empty, stride) - _strength(other, own, empty, stride)) / 8

"""Where pieces can go, and what each side attacks."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ruleshift.games.chess.layout import (
    CANNONS,
    END,
    EVERY_PIECE,
    GATES,
    LINES,
    NEIGHBOURS,
    NO_SQUARE,
    Record,
)
from ruleshift.games.chess.sets import ALL, NONE, Squares, get, has, highest, members, only, put
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import stack_array

as_index = cast(Callable[[Any], int], np.uint64)
"""Unsigned, which spares a test for wrapping round. Adding ONE keeps it so."""
ONE = as_index(1)
group_counts = stack_array(32, np.int16)


@inline
def slide(below: Squares, above: Squares, occupied: Squares) -> Squares:
    """A line's squares up to the first blocker on each side, blockers included.

    Taking the nearest blocker below from the blockers above flips just the bits between them.
    """
    ahead = above & occupied
    return (below | above) & (ahead ^ (ahead - highest(below & occupied)))


@kernel
def hops(t: Record, term: int, square: int, occupied: Squares) -> Squares:
    """Beyond the first piece on a line, a cannon slides on and a grasshopper lands at once."""
    found = NONE
    while t.styles[term] != END:
        below, above = get(t.terms, term, square, 0), get(t.terms, term, square, 1)
        beyond = ~slide(below, above, occupied)
        stops = occupied if t.styles[term] == CANNONS else ALL
        found |= slide(below & beyond, above & beyond, stops)
        term += ONE
    return found


@inline
def rides(t: Record, gait: int, square: int, occupied: Squares) -> Squares:
    """The part of a gait's reach that depends on other pieces."""
    found = NONE
    term = as_index(t.first_term[gait])
    while t.styles[term] == LINES:
        found |= slide(get(t.terms, term, square, 0), get(t.terms, term, square, 1), occupied)
        term += ONE
    while t.styles[term] == GATES:
        target = get(t.terms, term, square, 1)
        found |= NONE if get(t.terms, term, square, 0) & occupied else target
        term += ONE
    if t.styles[term] != END:
        found |= hops(t, term, square, occupied)
    return found & get(t.region, gait)


@inline
def reach(t: Record, gait: int, square: int, occupied: Squares) -> Squares:
    """The squares that a gait leads to, whatever stands on them."""
    return get(t.leaps, gait, square) | rides(t, gait, square, occupied)


@kernel
def far_reach(t: Record, gait: int, square: int, occupied: Squares) -> Squares:
    """`reach`, compiled once for all the places that are not hot."""
    return reach(t, gait, square, occupied)


@kernel
def is_attacked(
    t: Record, s: Record, square: int, colour: int, attackers: Squares, occupied: Squares
) -> bool:
    """Whether any of `attackers`, which are `colour`'s, hits a square when `occupied` is filled."""
    for source in members(attackers & get(t.sources, colour, square)):
        piece = as_int(s.board[source])
        if has(get(t.span, piece, source), square) and has(
            far_reach(t, piece, source, occupied), square
        ):
            return True
    return False


@inline
def count_groups(t: Record, s: Record, colour: int, counts: Array) -> None:
    """Fill counts: int16[32] with a colour's pieces on the board, by extinction group."""
    for group in range(32):
        counts[group] = 0
    for square in members(get(s.side, colour)):
        counts[t.group[s.board[square]]] += 1
        counts[EVERY_PIECE] += 1


@kernel
def last_of_their_kind(t: Record, s: Record) -> Squares:
    """The pieces whose loss would be an extinction."""
    found = NONE
    counts = group_counts()
    for colour in range(2):
        count_groups(t, s, colour, counts)
        if t.groups >> EVERY_PIECE & 1 and counts[EVERY_PIECE] <= t.extinction_count + 1:
            found |= get(s.side, colour)
        for square in members(get(s.side, colour)):
            group = t.group[s.board[square]]
            if group != 0 and counts[group] <= t.extinction_count + 1:
                found |= only(square)
    return found


@inline
def is_shielded(t: Record, square: int, their_guards: Squares) -> bool:
    """A piece beside an enemy king cannot be captured, for the blast would take that king too."""
    return t.explosions and bool(get(t.leaps, NEIGHBOURS, square) & their_guards)


@inline
def attack_map(t: Record, s: Record, colour: int, occupied: Squares) -> tuple[Squares, Squares]:
    """The squares that a colour attacks, and those that it attacks twice."""
    once = twice = NONE
    army = get(s.side, colour)
    for square in members(army):
        found = get(t.leaps, s.board[square], square)
        twice |= once & found
        once |= found
    for square in members(army & get(s.riders)):
        found = rides(t, as_int(s.board[square]), square, occupied)
        twice |= once & found
        once |= found
    return once, twice


@kernel
def survey(t: Record, s: Record) -> None:
    """Write s.guards, s.attacks, s.support and s.check for the colour to move."""
    us = as_int(s.colour)
    guards = (only(s.king[0]) | only(s.king[1])) & ~only(NO_SQUARE)
    if t.last_is_royal:
        guards |= last_of_their_kind(t, s)
    put(guards, s.guards)
    occupied, own_guards = get(s.occupied), guards & get(s.side, us)
    ours, support = attack_map(t, s, us, occupied)
    put(ours, s.attacks, us)
    put(support, s.support)
    # Seen through the king, their lines also cover the squares that it would step back to.
    theirs, _ = attack_map(t, s, us ^ 1, occupied ^ own_guards if t.by_masks else occupied)
    put(theirs, s.attacks, us ^ 1)
    s.check = False
    for square in members(theirs & own_guards):
        if not is_shielded(t, square, guards ^ own_guards):
            s.check = True

"""A piece's Betza terms, laid out square by square on a board of one size."""

import functools
from dataclasses import dataclass

import numpy as np

from ruleshift.games.chess.layout import CANNONS, END, GATES, GRASSHOPPERS, LINES
from ruleshift.games.chess.sets import Squares
from ruleshift.kernel import Array
from ruleshift.rules.betza import Style, Term, lame_path

_GROUPS = {
    Style.RIDE: LINES,
    Style.LAME: GATES,
    Style.CANNON: CANNONS,
    Style.GRASSHOPPER: GRASSHOPPERS,
}
_CROWDING = 0.35
"""The share of squares taken to be occupied when mobility is judged: a middlegame's."""


@dataclass(frozen=True, eq=False)
class Gait:
    """One way of moving. Its arrays are indexed by square, and shared: never write to them."""

    leaps: Array
    span: Array
    """All that it reaches on some board, first moves aside."""
    everything: Array
    """The same, with first moves."""
    terms: Array
    """uint64[term, square, 2, 2], in the order of the groups."""
    styles: tuple[int, ...]
    """The group of each term, then END."""
    mobility: float
    """How many squares it reaches on average."""


def words(sets: list[Squares]) -> Array:
    """uint64[len(sets), 2]"""
    packed = b"".join(squares.to_bytes(16, "little") for squares in sets)
    return np.frombuffer(packed, "<u8").reshape(-1, 2)


def as_sets(flags: Array) -> Array:
    """bool[n, squares] to uint64[n, 2]."""
    padded = np.zeros((len(flags), 128), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def _ray(width: int, height: int, square: int, x: int, y: int, limit: int) -> Squares:
    rank, file = divmod(square, width)
    return sum(
        1 << square + step * (y * width + x)
        for step in range(1, limit + 1)
        if 0 <= file + step * x < width and 0 <= rank + step * y < height
    )


@functools.lru_cache(4096)
def _rays(width: int, height: int, x: int, y: int, limit: int, origins: Squares) -> Array:
    return words(
        [
            _ray(width, height, square, x, y, limit) if origins >> square & 1 else 0
            for square in range(width * height)
        ]
    )


def _mobility(lengths: Array, term: Term, x: int, y: int) -> float:
    """The squares reached along one direction, given its length from each square."""
    clear = 1 - _CROWDING
    ride = float(np.mean((1 - clear**lengths) / _CROWDING))
    if term.style == Style.LAME:
        return ride * clear ** len(lame_path(x, y))
    # A hopper needs a screen, which it has about half the time.
    return ride / 2 if term.style in (Style.CANNON, Style.GRASSHOPPER) else ride


@functools.lru_cache(1024)
def lay_out(terms: tuple[Term, ...], sign: int, width: int, height: int, home: Squares) -> Gait:
    """sign: 1 for White and -1 for Black. home: the squares that first moves start from."""
    nothing = np.zeros((width * height, 2), np.uint64)
    leaps, span, everything, mobility = nothing.copy(), nothing.copy(), nothing.copy(), 0.0
    pairs: dict[tuple[int, ...], Array] = {}
    for term in terms:
        origins = home if term.first_only else -1
        for x, y in sorted((sign * x, sign * y) for x, y in term.directions):
            ray = _rays(width, height, x, y, term.limit, origins)
            everything |= ray
            if not term.first_only:
                span |= ray
                mobility += _mobility(np.bitwise_count(ray).sum(1), term, x, y)
            if term.style == Style.LEAP:
                leaps |= ray
            elif term.style == Style.LAME:
                path = [nothing, *(_rays(width, height, *at, 1, -1) for at in lame_path(x, y))]
                pairs[GATES, x, y, origins] = np.stack([np.bitwise_or.reduce(path), ray], 1)
            else:
                # Opposite directions share a term.
                upward = (y, x) > (0, 0)
                key = (_GROUPS[term.style], *((x, y) if upward else (-x, -y)))
                pairs.setdefault(key, np.stack([nothing, nothing], 1))[:, int(upward)] |= ray
    order = sorted(pairs)
    styles = (*(key[0] for key in order), END)
    laid = np.array([pairs[key] for key in order], np.uint64).reshape(-1, width * height, 2, 2)
    return Gait(leaps, span, everything, laid, styles, mobility)

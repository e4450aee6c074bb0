"""Betza notation: a piece's moves as text, such as "fmWfceF" for a pawn.

Each term is its modifiers, an atom, and perhaps a range. Directions are White's, x to the right and
y forward. Where dialects differ, this follows variants.ini.
"""

import enum
import functools
import itertools
import re
from dataclasses import dataclass

MAX_LENGTH = 100
UNLIMITED = 11
"""No board has room for a longer ride."""
ATOMS = {"W": (1, 0), "F": (1, 1), "D": (2, 0), "N": (2, 1), "A": (2, 2), "H": (3, 0),
         "C": (3, 1), "L": (3, 1), "Z": (3, 2), "J": (3, 2), "G": (3, 3)}  # fmt: skip
COMPOUNDS = {"K": "WF", "R": "W", "B": "F", "Q": "WF"}
_TERM = re.compile(r"([a-z]*)([A-Z])(\2?[0-9]+|\2)?")
_DIRECTION = re.compile(r"([fbvlrs])\1|[fbvh][lrsh]|[lrsh][fbvh]|[fbvlrsh]")
_SIGNS = {"f": (1,), "b": (-1,), "v": (1, -1), "r": (1,), "l": (-1,), "s": (1, -1)}
_PAIRS = {"fl", "fr", "fs", "bl", "br", "bs", "lf", "lb", "lv", "rf", "rb", "rv",
          "fh", "bh", "lh", "rh", "hl", "hr"}  # fmt: skip


class BetzaError(ValueError):
    """Text that is not Betza notation. The message gives the reason."""


class Style(enum.Enum):
    LEAP = enum.auto()
    LAME = enum.auto()
    RIDE = enum.auto()
    CANNON = enum.auto()
    GRASSHOPPER = enum.auto()


@dataclass(frozen=True)
class Term:
    """One way to move, in one or more directions of the same length."""

    leap: tuple[int, int]
    """The longer side first."""
    directions: frozenset[tuple[int, int]]
    style: Style
    limit: int
    moves: bool
    captures: bool
    first_only: bool
    """Only from the double-step region."""


@functools.lru_cache(1024)
def parse(betza: str) -> tuple[Term, ...]:
    """The terms of a piece. Raises BetzaError."""
    if len(betza) > MAX_LENGTH:
        raise BetzaError(f"a piece's moves may take at most {MAX_LENGTH} characters")
    text = "".join(betza.split())
    if rest := _TERM.sub("", text):
        raise BetzaError(
            f"'{rest}' is not part of a move; each is lower-case modifiers, then a capital letter. "
            "BN moves as a bishop or a knight, and fmW one square forward without capturing"
        )
    return tuple(term for parts in _TERM.findall(text) for term in _terms(*parts))


def _terms(modifiers: str, atom: str, suffix: str) -> list[Term]:
    written = modifiers + atom + suffix
    if atom not in ATOMS and atom not in COMPOUNDS:
        raise BetzaError(f"'{atom}' is not a move; the moves are {' '.join(ATOMS | COMPOUNDS)}")
    if unknown := set(modifiers) - set("mceinpgfbvlrsh"):
        raise BetzaError(f"'{min(unknown)}' in '{written}' is not a modifier that can be played")
    rides = atom in "RBQ" or suffix != ""
    limit = min(int(suffix.lstrip(atom) or 0), UNLIMITED) or (UNLIMITED if rides else 1)
    styles = {"n": Style.LAME, "p": Style.CANNON, "g": Style.GRASSHOPPER}
    chosen = [style for letter, style in styles.items() if letter in modifiers]
    if len(chosen) > 1 or (chosen == [Style.LAME] and rides):
        raise BetzaError(f"'{written}' can be only one of lame (n), riding and hopping (p, g)")
    if chosen and chosen != [Style.LAME] and not rides:
        raise BetzaError(f"'{written}' hops, so it needs a line to travel along, as in pR or gQ")
    first_only = "i" in modifiers
    if first_only and "c" in modifiers:
        raise BetzaError(f"'{written}' is a first move (i), and those cannot capture")
    style = chosen[0] if chosen else Style.RIDE if limit > 1 else Style.LEAP
    moves = "m" in modifiers or "c" not in modifiers
    captures = ("c" in modifiers or "m" not in modifiers) and not first_only
    leaps = [ATOMS[name] for name in COMPOUNDS.get(atom, atom)]
    sides = _sides(modifiers, is_straight=len(leaps) == 1 and leaps[0][1] == 0)
    return [
        Term(leap, _directions(leap, sides), style, limit, moves, captures, first_only)
        for leap in leaps
    ]


def _sides(modifiers: str, is_straight: bool) -> set[str]:
    """The direction modifiers, as single letters and pairs. A straight move has no pairs."""
    sides = set()
    for match in _DIRECTION.finditer(modifiers):
        side = match[1] or match[0]
        if is_straight and side != "h":
            sides |= set(side) - {"h"}
        elif side in _PAIRS or side in _SIGNS:
            sides.add(side)
        else:
            raise BetzaError(f"'{side}' is not a direction")
    return sides


def _directions(leap: tuple[int, int], sides: set[str]) -> frozenset[tuple[int, int]]:
    return frozenset(
        (x * leap[narrow], y * leap[1 - narrow])
        for x, y, narrow in itertools.product((1, -1), (1, -1), (0, 1))
        if not sides or any(_selects(side, x, y, bool(narrow)) for side in sides)
    )


def _selects(side: str, x: int, y: int, narrow: bool) -> bool:
    """Whether a modifier picks the leap with these signs, whose long side is vertical if narrow."""

    def points(letter: str) -> bool:
        return (y if letter in "fbv" else x) in _SIGNS[letter]

    if side[0] == "h":
        return ((x == y) == narrow) == (side == "hr")
    if side[-1] == "h":
        return points(side[0])
    return points(side[0]) and points(side[-1]) and narrow == (side[-1] in "fbv")


def lame_path(x: int, y: int) -> list[tuple[int, int]]:
    """The squares that must be empty for a lame leap: straight first, then diagonal."""
    right, up = (x > 0) - (x < 0), (y > 0) - (y < 0)
    length = max(abs(x), abs(y))
    return [
        (right * max(abs(x) - left, 0), up * max(abs(y) - left, 0))
        for left in range(length - 1, 0, -1)
    ]

"""The pieces that a variants.ini can name, and the Betza notation that it may use."""

import itertools
import re
from collections import defaultdict

from ruleshift.rules.betza import BetzaError, Style, Term, parse
from ruleshift.rules.ini.syntax import ENGINE, Line

NAMED = {
    "pawn": "fmWfceFifmnD", "knight": "N", "bishop": "B", "rook": "R", "queen": "Q", "fers": "F",
    "alfil": "A", "fersAlfil": "FA", "silver": "FfW", "aiwok": "RNF", "bers": "RF",
    "archbishop": "BN", "chancellor": "RN", "amazon": "QN", "knibis": "mNcB", "biskni": "mBcN",
    "kniroo": "mNcR", "rookni": "mRcN", "shogiPawn": "fW", "lance": "fR", "shogiKnight": "fN",
    "gold": "WfF", "dragonHorse": "BW", "clobber": "cW", "breakthrough": "fmWfF", "immobile": "",
    "cannon": "mRcpR", "soldier": "fsW", "horse": "nN", "elephant": "nA", "janggiElephant": "nZ",
    "banner": "RcpRnN", "wazir": "W", "commoner": "K", "centaur": "KN",
}  # fmt: skip
CUSTOM = [f"customPiece{number}" for number in range(1, 26)]
TYPES = [*NAMED, *CUSTOM, "king"]
"""In the order that their keys take effect."""
ORTHODOX = {"pawn", "knight", "bishop", "rook", "queen", "king"}
MINOR = {"knight", "bishop", "fers", "alfil", "fersAlfil", "knibis", "biskni", "rookni",
         "shogiPawn", "shogiKnight", "clobber", "breakthrough", "immobile", "cannon", "soldier",
         "horse", "elephant", "janggiElephant", "wazir"}  # fmt: skip
"""Those that cannot mate alone. A custom piece is always taken to be able to."""

_LEAPS = {
    Style.RIDE: {(1, 0), (1, 1), (2, 1)},
    Style.CANNON: {(1, 0), (1, 1)},
    Style.GRASSHOPPER: {(1, 0), (1, 1)},
    Style.LAME: {(2, 0), (2, 1), (2, 2), (3, 2)},
}


def checked_betza(line: Line, betza: str) -> str:
    """Refuse moves that the engine accepts but plays otherwise than they are written."""
    try:
        terms = parse(betza)
    except BetzaError as error:
        raise line.error(f"is not Betza notation: {error}") from None
    unplayed = any(term.leap not in _LEAPS.get(term.style, {term.leap}) for term in terms)
    if unplayed or re.search(r"\d\d|([A-Z])\1\d|g[a-z]*[A-Z]\d|p[a-z]*[A-Z]1", betza):
        raise line.error(
            f"has moves that {ENGINE} misreads. It rides W, F and N, up to a range of 9, hops "
            "along R, B and Q, and has lame N, A, Z and D. A TOML file has no such limits"
        )
    uses = (
        [term for term in terms if term.captures],
        [term for term in terms if term.moves and not term.first_only],
        [term for term in terms if term.first_only],
    )
    if any(map(_blends, uses)):
        raise line.error(
            f"has different kinds of move on one line, which {ENGINE} blends into others. A TOML "
            "file plays them as written"
        )
    return "".join(betza.split())


def _blends(terms: list[Term]) -> bool:
    """Whether two terms would replace or extend each other."""
    families = {Style.LAME: Style.LEAP, Style.GRASSHOPPER: Style.CANNON}
    last: dict[tuple[Style, tuple[int, int]], tuple[Style, int]] = {}
    by_axis: defaultdict[str, defaultdict[Style, set[tuple[int, ...]]]]
    by_axis = defaultdict(lambda: defaultdict(set))
    for term in terms:
        for x, y in term.directions:
            way = term.style, term.limit
            if last.setdefault((families.get(term.style, term.style), (x, y)), way) != way:
                return True
            straight = "rank" if y == 0 else "file"
            axis = "diagonal" if abs(x) == abs(y) else str(term.leap) if x and y else straight
            for name in ("rank", "file") if term.leap == (2, 0) else (axis,):
                if term.style != Style.LEAP:
                    by_axis[name][term.style].add((x, y, term.limit))
    return any(
        ways[first] != ways[second] and ({first, second} != {Style.RIDE, Style.LAME} or "(" in axis)
        for axis, ways in by_axis.items()
        for first, second in itertools.combinations(ways, 2)
    )

"""A piece's name and moves in plain words."""

import functools
from collections.abc import Sequence

from ruleshift.rules.betza import UNLIMITED, Style, Term, parse

_NAMES = {
    "N": "knight", "B": "bishop", "R": "rook", "Q": "queen", "K": "commoner", "F": "fers",
    "A": "alfil", "W": "wazir", "D": "dabbaba", "C": "camel", "Z": "zebra", "BN": "archbishop",
    "RN": "chancellor", "QN": "amazon", "KN": "centaur", "NN": "nightrider", "gQ": "grasshopper",
    "mRcpR": "cannon", "nN": "horse", "nA": "elephant", "FfW": "silver general", "fR": "lance",
    "WfF": "gold general", "RF": "dragon king", "BW": "dragon horse", "WAD": "champion",
    "FC": "wizard",
}  # fmt: skip
_LINES = {(1, 0): "straight", (1, 1): "diagonally"}
_LEAPERS = {(2, 1): " (a knight's leap)"}


def listed(items: Sequence[str], joint: str = "or") -> str:
    """'a, b or c'"""
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


@functools.cache
def _known() -> dict[frozenset[Term], str]:
    return {frozenset(parse(betza)): name for betza, name in _NAMES.items()}


def usual_name(terms: tuple[Term, ...]) -> str | None:
    return _known().get(frozenset(terms))


def moves_in_words(terms: tuple[Term, ...]) -> str:
    """One sentence for each use: moving and capturing, moving, capturing, and a first move."""
    openings = {
        (True, True, False): "Moves or captures",
        (True, False, False): "Moves without capturing",
        (False, True, False): "Captures",
        (True, False, True): "As a double step, moves",
    }
    sentences = []
    for use, opening in openings.items():
        ways: dict[tuple[tuple[int, int], Style, int], set[tuple[int, int]]] = {}
        for term in terms:
            if (term.moves, term.captures, term.first_only) == use:
                ways.setdefault((term.leap, term.style, term.limit), set()).update(term.directions)
        phrases = []
        for (leap, style, limit), directions in ways.items():
            pair = [ways.get((line, style, limit), ()) for line in _LINES]
            if leap not in _LINES or sum(map(len, pair)) < 8:
                phrases.append(_way(leap, style, limit, _heading(leap, directions)))
            elif leap == (1, 0):
                phrases.append(_way(leap, style, limit, "in any direction"))
        if phrases:
            sentences.append(f"{opening} {', or '.join(phrases)}.")
    return " ".join(sentences) or "Never moves."


def _way(leap: tuple[int, int], style: Style, limit: int, heading: str) -> str:
    long, short = leap
    if leap in _LINES:
        far = "any distance" if limit == UNLIMITED else f"up to {limit} squares"
        text = f"{'one square' if limit == 1 else far} {heading}"
    else:
        if short in (0, long):
            text = f"exactly {long} squares {heading}"
        else:
            text = f"{long} squares one way and {short} the other{_LEAPERS.get(leap, '')} {heading}"
        text = text.strip() + (" if the way is clear" if style == Style.LAME else ", jumping")
        if limit > 1:
            text += ", and on in the same line" + f" up to {limit} times" * (limit < UNLIMITED)
    if style == Style.CANNON:
        return f"{text}, hopping over exactly one piece"
    if style == Style.GRASSHOPPER:
        return f"{text}, hopping over one piece to land right behind it"
    return text


def _heading(leap: tuple[int, int], directions: set[tuple[int, int]]) -> str:
    """Which of a leap's directions are used, as their owner sees them."""
    long, short = leap
    line = "along a rank or file" if short == 0 else "diagonally" if short == long else ""
    if len(directions) == (4 if line else 8):
        return line
    names = []
    for x, y in sorted(directions, key=lambda step: (-step[1], step[0])):
        if x < 0 and (-x, y) in directions:
            continue
        ahead = "forward" if y > 0 else "back" if y < 0 else ""
        aside = (
            "" if x == 0 else "sideways" if (-x, y) in directions else "right" if x > 0 else "left"
        )
        if not line:
            names.append(f"{abs(y)} {ahead} and {abs(x)} {aside}")
        else:
            names.append(ahead if ahead and aside == "sideways" else f"{ahead} {aside}".strip())
    if not line:
        return f"(only {listed(names)})"
    return ("diagonally " if short else "") + listed(names)

"""SGF text to the properties of each game's main line. It knows no rules.

Each game names its own character set, so the file is read as Latin-1, one character to a byte, and
values are decoded later. The main line takes the first branch each time: it is all that comes
before the first ')'.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from ruleshift.errors import RecordError
from ruleshift.records.scanning import AS_LATIN_1, MAX_GAME, scan

ENCODING = "latin-1"
_TEXT = r"(?: [^\\\]]++ | \\[\s\S] )*+"
_NAME = r"[A-Za-z]{1,64}+"
_NOT_A_MOVE = rf"(?! [BW] \s*+ \[ ) {_NAME}"
# A move holds no '(', so a game that is cut off in one does not swallow the start of the next.
_TOKEN = re.compile(
    rf"""
      (?P<open> \( (?= \s*+ ; ) )
    | (?P<close> \) )
    | (?P<nodes> (?: [;\s]++ | [BW] \s*+ \[ [^\](]*+ \]
                   | {_NOT_A_MOVE} (?: \s*+ \[ {_TEXT} \] )++ ){{1,1000}}+ )
    # A value that never ends is taken whole, or each '(' inside it would search to the end again.
    | (?P<junk> {_NOT_A_MOVE} \s*+ \[ {_TEXT} \\? \Z | [^()]++ | \( )
    """,
    re.VERBOSE,
)
_PROPERTY = re.compile(rf"({_NAME}) \s*+ \[ ( {_TEXT} (?: \] \s*+ \[ {_TEXT} )*+ ) \]", re.VERBOSE)
_VALUE = re.compile(rf"\[ ({_TEXT}) \]", re.VERBOSE)
_LOWER_CASE = dict.fromkeys(range(ord("a"), ord("z") + 1))
_ONCE_A_GAME = {"GM", "FF", "SZ", "PB", "PW"}


@dataclass
class GameText:
    properties: list[tuple[str, str]] = field(default_factory=list)
    """Names, each with the text between its outermost brackets."""
    root: frozenset[str] = frozenset()
    """The names of the properties before the first variation."""
    fault: str | None = None
    size: int = 0


def split(stream: TextIO) -> Iterator[GameText]:
    """The games of a file. One whose syntax is wrong has a fault, and does not harm the next."""
    game, depth, main_line, previous, nothing = GameText(), 0, True, None, None
    for token in scan(stream, _TOKEN):
        kind = token.lastgroup
        if kind == "open":
            depth, nothing = depth + 1, False
        elif depth == 0:
            nothing = nothing if nothing is not None or token[0].isspace() else True
        elif kind == "close":
            depth, main_line = depth - 1, False
            if depth == 0:
                yield game
                game, main_line = GameText(), True
        elif kind == "nodes":
            if previous == "open" and depth > 1 and _begins_another(token[0], game):
                yield GameText(fault="it is cut short: the next game begins before its ')'.")
                game, depth, main_line = GameText(), 1, True
            if main_line:
                _add(token[0], game)
        elif main_line:
            game.fault = game.fault or f"{token[0]!a:.30} is not a property like B[dd]."
        previous = kind
    if depth:
        yield GameText(fault="it is cut short: the file ends before its ')'.")
    if nothing:
        yield GameText(fault="there is no '(;', with which a game in UTF-8 or the like begins.")


def _properties(nodes: str) -> list[tuple[str, str]]:
    """Old files spell names out, and only the capitals count: SiZe is SZ."""
    return [
        (name if name.isupper() else name.translate(_LOWER_CASE), text)
        for name, text in _PROPERTY.findall(nodes)
    ]


def _add(nodes: str, game: GameText) -> None:
    game.size += len(nodes)
    if game.size > MAX_GAME:
        game.fault = f"a game may hold at most {MAX_GAME:,} characters."
    else:
        game.properties += _properties(nodes)
        game.root = game.root or frozenset(dict(game.properties))


def _begins_another(nodes: str, game: GameText) -> bool:
    """Whether what looks like a variation says again what the game said at its root."""
    names = _ONCE_A_GAME.intersection(dict(_properties(nodes)))
    return not names.isdisjoint(game.root)


def values(text: str) -> list[str]:
    """Each value of a property, still escaped."""
    return _VALUE.findall(f"[{text}]")


def read_text(value: str, charset: str) -> str:
    """A value as text. Bytes that do not fit the character set never cost a game."""
    try:
        text = value.encode(ENCODING).decode(charset, AS_LATIN_1)
    except (LookupError, ValueError):
        text = value
    return re.sub(r"\\\n|\\(.)", r"\1", text)


def spell_property(name: str, *texts: str) -> str:
    return name + "".join("[" + re.sub(r"[\\\]]", r"\\\g<0>", text) + "]" for text in texts)


def read_number(name: str, text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d{1,9}([.,]\d*)?|\.\d+)", text.strip()):
        raise RecordError(f"{name}[{text:.20}] is not a number.")
    return float(text.replace(",", "."))

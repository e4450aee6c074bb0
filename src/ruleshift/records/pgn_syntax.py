"""PGN text to each game's tags and main line, as words. It knows no rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from ruleshift.records.scanning import MAX_GAME, scan

RESULTS = {"1-0": 1, "0-1": -1, "1/2-1/2": 0, "½-½": 0, "1/2": 0, "*": None}
SWAP_COMMENT = "{[%swap]}"
"""The pie rule's move. It changes nothing on the board, so other programs can pass over it."""
RULES_TAG = "RuleshiftRules"

_NOT_NEXT_GAME = r'(?!\n\[\w+[ ]")'
_TOKEN = re.compile(
    rf"""
      (?P<words> [^\[{{;()\n]++ )
    | \[ \s*+ (?P<name> \w[\w+\#=:-]*+ ) \s*+ "
      (?: (?P<tag> (?: [^"\\\n]++ | \\. )*+ ) | (?P<loose_tag> .{{0,1000}}? ) ) " \s*+ \]
    | (?P<bad_tag> \[ [^\]\n]*+ \]? )
    # A second brace before the end may be part of the comment, or may be the next game's.
    | (?P<comment> \{{ (?: [^{{}}]*+ | (?: {_NOT_NEXT_GAME} [^}}] )*+ ) \}} | (?: ; | \n% ) .*+ )
    | (?P<unclosed> \{{ (?: {_NOT_NEXT_GAME} [\s\S] )*+ )
    | (?P<open> \( )
    | (?P<close> \) )
    | (?P<move_one> \n [ \t]*+ \n (?= 1\.(?![ ]*\.) ) )
    """,
    re.VERBOSE,
)
_DECORATION = re.compile(
    r"""
      (?<![\w/@-]) (?: \d++ \s*+ \. | [1-9]\d*+ (?!\S) )    # a move's number
    | e\.p\. | \$\d++ | [.…!?\ufeff\x1a]
    | (?<!\S) (?! --(?!\S) ) [-+=/~∞±∓⩱⩲]++ (?!\S)          # a judgement, but not the null move
    """,
    re.VERBOSE,
)
_SWAP = re.compile(r"\{\s*\[%swap\]\s*\}")
_ESCAPE = re.compile(r'\\(["\\])')
_VITAL_TAG = re.compile(rf"\[\s*(FEN|Variant|{RULES_TAG})\b", re.IGNORECASE)


@dataclass
class GameText:
    tags: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    """The main line, with SWAP_COMMENT where it stands."""
    ending: str | None = None
    fault: str | None = None
    depth: int = 0
    """How many variations are open."""
    size: int = 0


def split(stream: TextIO) -> Iterator[GameText]:
    """The games of a file. One whose syntax is wrong has a fault, and does not harm the next."""
    game = GameText()
    for token in scan(stream, _TOKEN):
        kind = token.lastgroup
        if kind == "words":
            if game.depth:
                continue
            for word in _DECORATION.sub(" ", token[0]).split():
                if word in RESULTS:
                    game.ending = word
                    yield from _finished(game)
                    game = GameText()
                else:
                    game.words.append(word)
        else:
            if _begins_another(token, game):
                yield from _finished(game)
                game = GameText()
            _add(token, game)
        if kind != "comment":
            game.size += token.end() - token.start()
        if game.size > MAX_GAME:
            game = GameText(fault=f"a game may hold at most {MAX_GAME:,} characters.")
    yield from _finished(game)


def _begins_another(token: re.Match[str], game: GameText) -> bool:
    """Whether the game so far has ended without a result."""
    if token.lastgroup == "move_one":
        return len(game.words) > 1 and not game.depth
    if token["name"] is None:
        return False
    return bool(game.words or game.depth or game.ending) or (
        token["name"] == "Event" and "Event" in game.tags
    )


def _add(token: re.Match[str], game: GameText) -> None:
    match token.lastgroup:
        case "tag":
            value = token["tag"]
            game.tags[token["name"]] = _ESCAPE.sub(r"\1", value) if "\\" in value else value
        case "loose_tag":
            game.tags[token["name"]] = token["loose_tag"]
        case "bad_tag" if vital := _VITAL_TAG.match(token[0]):
            game.fault = f'its {vital[1]} tag is not of the form [{vital[1]} "..."].'
        case "comment" if not game.depth and _SWAP.fullmatch(token[0]):
            game.words.append(SWAP_COMMENT)
        case "unclosed":
            game.fault, game.ending = "a comment has no closing '}'.", "*"
        case "open":
            game.depth += 1
        case "close" if game.depth:
            game.depth -= 1
        case "close":
            game.fault = "a ')' closes no variation."


def _finished(game: GameText) -> Iterator[GameText]:
    if game.depth:
        game.fault = game.fault or "a variation has no closing ')'."
    if game.tags or game.words or game.fault:
        yield game

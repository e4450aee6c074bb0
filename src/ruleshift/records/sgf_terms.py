"""What SGF's properties and values mean for Go and Hex, for the reader and the writer alike."""

import functools
import re
from typing import cast

from ruleshift.errors import RecordError
from ruleshift.games.boards.board import Point
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.game import Game, Position

GAME_NUMBERS = {"go": "1", "hex": "11"}
COLOURS = "BW"
# Properties of our own. Other programs pass over them.
RULES, START, TAG, SWAP_NODE = "XRULES", "XSTART", "XTAG", "XSWAP"
TAG_NAMES = {
    "EV": "Event", "PC": "Site", "DT": "Date", "RO": "Round", "PB": "Black", "PW": "White",
    "RE": "Result", "BR": "BlackRank", "WR": "WhiteRank", "BT": "BlackTeam", "WT": "WhiteTeam",
    "GN": "GameName", "GC": "GameComment", "HA": "Handicap", "RU": "Rules", "ON": "Opening",
    "TM": "Time", "OT": "Overtime", "AN": "Annotator", "SO": "Source", "US": "User",
    "CP": "Copyright", "C": "Comment",
}  # fmt: skip
"""A record's tags have PGN's names where PGN has them."""


def board_of(game: Game) -> StoneFamily:
    if game.rules.family not in GAME_NUMBERS:
        raise RecordError(f"SGF holds games of Go and Hex, and {game.name} is neither.")
    return cast(StoneFamily, game.family)


@functools.lru_cache(maxsize=64)
def empty_board(game: Game) -> Position:
    board = board_of(game)
    return game.position(board.spell_state(board.setup_state([], [], 0)))


def spell_point(game: Game, point: Point | None) -> str:
    """Go counts columns and rows in letters from the top left; Hex numbers its rows."""
    if point is None:
        return ""
    column, row = point
    return _letter(column) + (str(row + 1) if game.rules.family == "hex" else _letter(row))


def _letter(index: int) -> str:
    return chr(ord("a") + index)


@functools.lru_cache(maxsize=64)
def points_of(game: Game) -> dict[str, Point]:
    """Each way to write each point of the board."""
    board = board_of(game)
    points = [(column, row) for column in range(board.width) for row in range(board.height)]
    in_letters = {_letter(column) + _letter(row): (column, row) for column, row in points}
    return in_letters | {spell_point(game, point): point for point in points}


@functools.lru_cache(maxsize=64)
def codes_of(game: Game) -> dict[str, int]:
    """The move that each value of B or W stands for."""
    board = board_of(game)
    codes = {text: board.code(*point) for text, point in points_of(game).items()}
    if game.rules.family == "go":
        codes |= dict.fromkeys(["", "tt", "pass"], empty_board(game).code("pass"))
    return codes


def read_result(text: str) -> int | None:
    """RE's value as a result for Black."""
    text = text.strip().lower()
    if won := re.match(r"(b|w)(lack|hite)?(\s*\+|\s+w[io]n|$)", text):
        return 1 if won[1] == "b" else -1
    return 0 if text in ("0", "draw", "jigo") else None

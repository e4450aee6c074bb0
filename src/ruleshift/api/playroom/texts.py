"""Text that a user loads or saves: a position, a list of moves, or a file of records."""

import datetime
import itertools
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ruleshift import drawing
from ruleshift.api.playroom.forms import MAX_PLIES, Saved
from ruleshift.errors import InputError, PositionError, RecordError
from ruleshift.games.game import Game, Position
from ruleshift.records import Record, read_games, suffix_for
from ruleshift.records.storage import spell_game
from ruleshift.runs.folder import safe_name

# How each format begins. Mailed SGF may have lines of text before it.
_OPENINGS = {".pgn": r"(?m)^\s*\[\w+\s+\"", ".jsonl": r"\A\{\s*\"", ".sgf": r"\(\s*;"}


class Reading(NamedTuple):
    start: Position
    moves: list[str]
    notes: list[str]
    more: bool


def write_text(end: Position, players: Sequence[str]) -> Saved:
    """The game that led to `end`, in the usual format. players: by seat."""
    start, codes, game = end, [], end.game
    while start.previous:
        codes.append(start.last_code)
        start = start.previous
    tags = {"Event": game.name, "Date": datetime.date.today().strftime("%Y.%m.%d")}
    tags |= dict(zip(drawing.seat_colours(end), players))
    text = spell_game(Record(start, codes[::-1], end.result, tags)).decode()
    return Saved(file=safe_name(game.name) + suffix_for(game), text=text)


def read_text(text: str, game: Game, index: int) -> Reading:
    """The index-th game of a text. `game` plays whatever does not bring its own rules."""
    text = text.lstrip("\ufeff").strip()
    if not text:
        raise InputError("there is nothing to load. Paste a position or a game, or open a file.")
    found = {suffix: re.search(opening, text) for suffix, opening in _OPENINGS.items()}
    if starts := {suffix: match.start() for suffix, match in found.items() if match}:
        return _read_file(text, min(starts, key=starts.__getitem__), game, index)
    try:
        return Reading(game.position(text), [], [], False)
    except PositionError:
        if "/" in text.split()[0]:
            raise
    if suffix_for(game) == ".pgn":
        return _read_records(text, ".pgn", game, index)
    position, moves = game.start(), re.sub(r"(?<!\S)\d+\.+|,", " ", text).split()
    _check_length(len(moves))
    for move in moves:
        position = position.play(move)
    return Reading(game.start(), moves, [], False)


def _read_file(text: str, suffix: str, game: Game, index: int) -> Reading:
    try:
        return _read_records(text, suffix, None, index)
    except RecordError as error:
        # Other programs leave a variant unnamed, and no record can carry a game in Python.
        try:
            return _read_records(text, suffix, game, index)
        except RecordError:
            raise error from None


def _read_records(text: str, suffix: str, game: Game | None, index: int) -> Reading:
    found: list[Record | RecordError] = []

    def note(record: Record | RecordError) -> None:
        found.append(record)
        if len(found) > index + 1:
            raise _Enough

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"text{suffix}")
        path.write_text(text, "utf-8")
        try:
            for each in read_games(path, game, on_broken=note):
                note(each)
        except _Enough:
            pass
    if index >= len(found):
        raise RecordError(f"the text has no game {index + 1}.")
    if isinstance(record := found[index], RecordError):
        raise RecordError(str(record).removeprefix(f"{path}, "))
    _check_length(len(record.codes))
    return Reading(*_playable_part(record), more=len(found) > index + 1)


class _Enough(Exception):
    """The wanted game has been read, and one more."""


def _check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise RecordError(f"the board takes games of at most {MAX_PLIES:,} moves, not {plies:,}.")


def _playable_part(record: Record) -> tuple[Position, list[str], list[str]]:
    """The longest stretch that the rules allow, and notes on what is left out."""
    game, moves, notes = record.game, record.moves, []
    # The move before a jump may be no move at all, so a stretch stops short of it.
    edges = itertools.pairwise([0, *sorted(record.jumps), len(moves) + 1])
    first, end = max(edges, key=lambda edge: edge[1] - edge[0])
    start = Position(game, (record.jumps[first] if first else record.start.state).copy())
    position, last = start, first
    while last < end - 1 and position.result is None:
        position, last = position.play_code(record.codes[last]), last + 1
    if record.jumps:
        notes.append(
            "The record changes the position in a way that the rules do not allow, "
            f"so this is moves {first + 1} to {last} of {len(moves)}."
        )
    elif last < len(moves):
        notes.append(
            f"By these rules the game ends after {last} of its {len(moves)} moves "
            f"({position.ending()})."
        )
    return start, moves[first:last], notes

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
_OPENINGS = {".pgn": r"(?m)^[ \t]*\[\w+\s+\"", ".jsonl": r"\A\{\s*\"", ".sgf": r"\(\s*;"}
_CHOOSE_RULES = "Choose its rules, and load it again."


class Reading(NamedTuple):
    start: Position | None
    """None for a broken game that others follow."""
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
        return _reading(*_find_record(text, ".pgn", game, index))
    position, moves = game.start(), re.sub(r"(?<!\S)\d+\.+|,", " ", text).split()
    _check_length(len(moves))
    for move in moves:
        position = position.play(move)
    return Reading(game.start(), moves, [], False)


def _read_file(text: str, suffix: str, game: Game, index: int) -> Reading:
    record, more = _find_record(text, suffix, None, index)
    if isinstance(record, RecordError):
        # Other programs leave a variant unnamed, and no record can carry a game in Python.
        ours, _ = _find_record(text, suffix, game, index)
        if isinstance(ours, Record):
            note = f"The record names no rules that can play it, so it is read as {game.name}."
            return _reading(ours, more, note)
    return _reading(record, more)


def _reading(record: Record | RecordError, more: bool, *notes: str) -> Reading:
    if isinstance(record, RecordError):
        if more:
            return Reading(None, [], [str(record)], more)
        raise record
    _check_length(len(record.codes))
    start, moves, left_out = _playable_part(record)
    return Reading(start, moves, [*notes, *left_out], more)


def _find_record(
    text: str, suffix: str, game: Game | None, index: int
) -> tuple[Record | RecordError, bool]:
    """The index-th game or what is wrong with it, and whether another follows."""
    found: list[Record | RecordError] = []

    def note(record: Record | RecordError) -> None:
        found.append(record)
        if len(found) > index + 1:
            raise _Enough

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"text{suffix}")
        path.write_bytes(text.encode())
        try:
            for each in read_games(path, game, on_broken=note):
                note(each)
        except _Enough:
            pass
    if index >= len(found):
        raise RecordError(f"the text has no game {index + 1}.")
    if isinstance(record := found[index], RecordError):
        reason = str(record).removeprefix(f"{path}, ")
        record = RecordError(re.sub(r"Name its rules, as in .*", _CHOOSE_RULES, reason))
    return record, len(found) > index + 1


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

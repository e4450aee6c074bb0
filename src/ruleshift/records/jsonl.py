"""JSON Lines: one object a game, for any game."""

import functools
import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, TextIO

import pydantic

from ruleshift.errors import IllegalMove, RecordError
from ruleshift.games.game import Game
from ruleshift.records.carried import (
    FORMAT,
    carried_game,
    carried_text,
    parse_object,
    with_parameters,
)
from ruleshift.records.line import Line, check_length
from ruleshift.records.record import NULL_MOVE, NULL_SPELLING, Record
from ruleshift.records.scanning import MAX_GAME

ENCODING = "utf-8-sig"
_BATCH = 256
"""How many moves are guessed at once; it bounds the work that one wrong guess wastes."""


class _Fields(pydantic.BaseModel):
    game: Any = None
    start: str | None = None
    moves: list[str]
    result: int | None = pydantic.Field(None, ge=-1, le=1)
    tags: dict[str, str] = {}
    jumps: dict[int, str] = {}


def spell(record: Record) -> str:
    game = record.game
    fields = {"format": FORMAT, "game": json.loads(carried_text(game))["game"]}
    if len(game.starts) > 1 or (record.start.state != game.starts[0]).any():
        fields["start"] = record.start.fen()
    fields |= {"moves": record.moves, "result": record.result}
    if record.tags:
        fields["tags"] = {name: str(value) for name, value in record.tags.items()}
    if record.jumps:
        positions = enumerate(record.positions())
        fields["jumps"] = {ply: at.fen() for ply, at in positions if ply in record.jumps}
    return json.dumps(fields, separators=(",", ":")) + "\n"


def split(stream: TextIO) -> Iterator[str]:
    while text := stream.readline(MAX_GAME):
        rest = text
        while rest and not rest.endswith("\n"):
            rest = stream.readline(MAX_GAME)
        if text.strip():
            yield text.lstrip("\ufeff")


def parse(text: str, game: Game | None) -> Record:
    if len(text) >= MAX_GAME:
        raise RecordError(f"a line may hold at most {MAX_GAME:,} characters.")
    try:
        fields = _Fields.model_validate(parse_object(text))
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        raise RecordError(f"'{error['loc'][0]}': {error['msg']}.") from None
    check_length(len(fields.moves))
    game = with_parameters(game, fields.game) if game else carried_game(fields.game)
    line = Line(game.position(fields.start) if fields.start else game.start(), len(fields.moves))
    for ply, text in sorted(fields.jumps.items()):
        if not 0 < ply <= len(fields.moves):
            raise RecordError(f"'jumps' names move {ply}, which the game does not have.")
        null = fields.moves[ply - 1] == NULL_SPELLING
        _play(line, fields.moves, ply - null)
        line.codes += [NULL_MOVE] * null
        line.jump(game.position(text).state)
    _play(line, fields.moves, len(fields.moves))
    return Record(line.start, line.codes, fields.result, fields.tags, line.jumps)


@functools.lru_cache(maxsize=64)
def _codes_seen(game: Game) -> dict[str, int]:
    """What each spelling last meant. It is only a guess: e1g1 may be castling or a rook's move."""
    return {}


def _play(line: Line, moves: list[str], end: int) -> None:
    """Play on to moves[end], spelling out the legal moves only where a guess fails."""
    seen = _codes_seen(line.game)
    while (ply := len(line.codes)) < end:
        batch = moves[ply : min(ply + _BATCH, end)]
        if line.play([seen[move] for move in takewhile(seen.__contains__, batch)]):
            continue
        legal = {line.game.spell_move(code): code for code in line.legal()}
        seen.update(legal)
        try:
            line.play([legal[batch[0]] if batch[0] in legal else line.position().code(batch[0])])
        except IllegalMove as error:
            raise RecordError(f"move {ply + 1}: {error}") from None

"""Files of records."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ruleshift.errors import RecordError
from ruleshift.files import replacing
from ruleshift.games.game import Game
from ruleshift.records.record import Record


def suffix_for(game: Game) -> str:
    """The suffix of the usual format for a game's records."""
    return {"chess": ".pgn", "go": ".sgf", "hex": ".sgf"}.get(game.rules.family, ".jsonl")


def check_format(path: str | Path, game: Game) -> None:
    """Raise RecordError if a file of this name cannot hold this game."""
    if Path(path).suffix != ".jsonl":
        raise RecordError(f"{path}: only .jsonl can be written.")


def write_games(path: str | Path, records: Iterable[Record]) -> None:
    with replacing(Path(path)) as temporary, temporary.open("w", encoding="utf-8") as out:
        for record in records:
            check_format(path, record.game)
            line = {"start": record.start.fen(), "moves": record.moves, "result": record.result}
            out.write(json.dumps(line) + "\n")


def read_games(path: str | Path, rules: Game) -> Iterator[Record]:
    with Path(path).open(encoding="utf-8") as lines:
        for line in map(json.loads, lines):
            position = start = rules.position(line["start"])
            codes = []
            for move in line["moves"]:
                codes.append(position.code(move))
                position = position.play_code(codes[-1])
            yield Record(start, codes, line["result"])

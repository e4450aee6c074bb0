"""The stored games of one series."""

import itertools
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ruleshift.balance.series import Series
from ruleshift.errors import InputError
from ruleshift.files import check_version, extend_file, replacing
from ruleshift.games.game import Game
from ruleshift.records import Record
from ruleshift.records.storage import spell_game
from ruleshift.runs.folder import damaged

FORMAT = 1
"""Of a journal. Its first line says so, but the earliest journals lack that line."""


class Mark(BaseModel):
    """How much of a ledger counts. Whatever lies beyond was cut short, and is played again."""

    by_model: dict[int, int] = {}
    """The games that each model has played."""
    journal_bytes: int = 0
    record_bytes: int = 0

    @property
    def games(self) -> int:
        return sum(self.by_model.values())


class Entry(NamedTuple):
    start: int
    codes: list[int]
    result: int | None
    ending: str
    turns: int
    model: int


class Scribe(NamedTuple):
    """Spells a series' records. That is slow, so it is done wherever a game is played."""

    game: Game
    subject: str
    player: str | None
    nodes: int
    is_wanted: bool

    @classmethod
    def of(cls, series: Series) -> "Scribe":
        wanted = series.records is not None
        return cls(series.game, series.subject.name, series.player, series.nodes, wanted)

    def spell(self, index: int, entry: Entry) -> bytes:
        if not self.is_wanted:
            return b""
        player = self.player or f"ruleshift model {entry.model + 1}"
        player += f", {self.nodes} nodes" if self.nodes else ""
        tags = {
            "Event": f"Study of {self.subject}",
            "Round": str(index + 1),
            "White": player,
            "Black": player,
        }
        return spell_game(Record(self.game.start(entry.start), entry.codes, entry.result, tags))


class Ledger:
    """Files that only grow, in the order of the games' indices.

    The journal is the study's own and is quick to read; the records, where a series has them, are
    the same games for people and other programs. Appending keeps the cost of a save independent
    of the study's size.
    """

    def __init__(self, root: Path, series: Series, mark: Mark) -> None:
        self.series = series
        self.mark = mark
        self.journal = root / series.subject.folder / "journal" / f"{series.key}.jsonl"
        self.records = root / series.records if series.records else None
        self._repair()

    def append(self, entries: Sequence[Entry], records: bytes) -> None:
        """Add the next games, and their Scribe's text. They count once `mark` is stored."""
        if self.records and _size(self.records) < self.mark.record_bytes:
            raise InputError(
                f"{self.records}: this file is shorter than the study left it. "
                "Move it or remove it, and the same command writes it again."
            )
        lines = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries)
        heading = "" if self.mark.journal_bytes else json.dumps({"format": FORMAT}) + "\n"
        # The journal goes first: a journal longer than its mark is how `_repair` knows of a cut.
        mark = Mark(
            by_model=Counter(self.mark.by_model) + Counter(entry.model for entry in entries),
            journal_bytes=extend_file(self.journal, (heading + lines).encode()),
        )
        if self.records:
            mark.record_bytes = extend_file(self.records, records)
        self.mark = mark

    def read(self, most: int | None = None) -> Iterator[Entry]:
        """The first `most` games, or all."""
        if not self.mark.games:
            return
        count = min(self.mark.games, most or self.mark.games)
        with self.journal.open("rb") as lines:
            if lines.peek(1).startswith(b"{"):
                lines.readline()
            for _ in range(count):
                try:
                    yield Entry(*json.loads(lines.readline()))
                except (ValueError, TypeError):
                    raise damaged(self.journal) from None

    def _repair(self) -> None:
        surplus = _size(self.journal) - self.mark.journal_bytes
        if surplus < 0:
            raise damaged(self.journal)
        if self.mark.games:
            self._check_version()
        if surplus and self.records and _size(self.records) > self.mark.record_bytes:
            os.truncate(self.records, self.mark.record_bytes)
        if surplus:
            os.truncate(self.journal, self.mark.journal_bytes)
        if self.mark.games and self.records and not self.records.exists():
            self._write_records(self.records)

    def _check_version(self) -> None:
        with self.journal.open("rb") as lines:
            try:
                first = json.loads(lines.readline())
            except ValueError:
                raise damaged(self.journal) from None
        if isinstance(first, dict):
            check_version(self.journal, first.get("format"), FORMAT)

    def _write_records(self, path: Path) -> None:
        spell = Scribe.of(self.series).spell
        with replacing(path) as temporary, temporary.open("wb") as file:
            file.writelines(itertools.starmap(spell, enumerate(self.read())))
        self.mark.record_bytes = _size(path)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0

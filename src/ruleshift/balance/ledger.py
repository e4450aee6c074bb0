"""The stored games of one model at one think time."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ruleshift.balance.measures import Outcome
from ruleshift.balance.subjects import Subject
from ruleshift.errors import RecordError
from ruleshift.records import Record, suffix_for, write_games


class Mark(BaseModel):
    """How much of a ledger counts. Whatever lies beyond was cut short, and is played again."""

    games: int = 0
    journal_bytes: int = 0
    record_bytes: int = 0


class Entry(NamedTuple):
    start: int
    codes: list[int]
    result: int | None
    ending: str


class Ledger:
    """Two files that only grow, in the order of the games' indices.

    The journal is the study's own and is quick to read; the records are the same games for people
    and other programs. Appending keeps the cost of a save independent of the study's size.
    """

    def __init__(self, root: Path, subject: Subject, nodes: int, mark: Mark) -> None:
        self.subject = subject
        self.nodes = nodes
        self.mark = mark
        self.journal = root / subject.folder / "journal" / f"{nodes}.jsonl"
        self.records = root / subject.folder / f"games-{nodes}{suffix_for(subject.game)}"
        self._repair()

    def append(self, games: Iterable[Outcome]) -> None:
        """Add the next games. They count once the caller has stored the new `mark`."""
        entries = [Entry(game.start, list(game.codes), game.result, game.ending) for game in games]
        batch = self.journal.with_name("batch" + self.records.suffix)
        write_games(batch, self._records(entries, self.mark.games))
        lines = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries)
        # The journal goes first: a journal longer than its mark is how `_repair` knows of a cut.
        self.mark = Mark(
            games=self.mark.games + len(entries),
            journal_bytes=_extend(self.journal, lines.encode()),
            record_bytes=_extend(self.records, batch.read_bytes()),
        )
        batch.unlink()

    def read(self, most: int | None = None) -> Iterator[Entry]:
        """The first `most` games, or all."""
        if not self.mark.games:
            return
        try:
            with self.journal.open("rb") as lines:
                for line in itertools.islice(lines, min(self.mark.games, most or self.mark.games)):
                    yield Entry(*json.loads(line))
        except (ValueError, TypeError):
            raise self._damaged() from None

    def _records(self, entries: Iterable[Entry], earlier: int) -> Iterator[Record]:
        player = f"ruleshift, {self.nodes} nodes"
        for number, entry in enumerate(entries, earlier + 1):
            tags = {
                "Event": f"Study of {self.subject.name}",
                "Round": str(number),
                "White": player,
                "Black": player,
            }
            yield Record(self.subject.game.start(entry.start), entry.codes, entry.result, tags)

    def _repair(self) -> None:
        surplus = _size(self.journal) - self.mark.journal_bytes
        if surplus < 0:
            raise self._damaged()
        if surplus and _size(self.records) > self.mark.record_bytes:
            os.truncate(self.records, self.mark.record_bytes)
        if surplus:
            os.truncate(self.journal, self.mark.journal_bytes)
        if self.mark.games and not self.records.exists():
            write_games(self.records, self._records(self.read(), 0))

    def _damaged(self) -> RecordError:
        return RecordError(
            f"{self.journal}: this file of the study is missing or damaged. "
            "Restore it, or start again with another --out."
        )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _extend(path: Path, content: bytes) -> int:
    with path.open("ab") as file:
        file.write(content)
        return file.tell()

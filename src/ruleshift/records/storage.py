"""Files of records: which format a name means, compression, and what a broken game does."""

import dataclasses
import gzip
import io
import os
import tarfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Protocol, TextIO, cast

from ruleshift.errors import InputError, RecordError
from ruleshift.files import replacing
from ruleshift.games.game import Game, load
from ruleshift.records import jsonl, pgn, sgf
from ruleshift.records.record import Record, start_on_record
from ruleshift.records.scanning import AS_LATIN_1, DAMAGE
from ruleshift.rules import Rules


class _Format(Protocol):
    """A module. Splitting never fails, so a game that fails to parse costs only itself."""

    ENCODING: str

    def split(self, stream: TextIO) -> Iterator[Any]: ...
    def parse(self, text: Any, game: Game | None) -> Record: ...
    def spell(self, record: Record) -> str: ...


_FORMATS: dict[str, _Format] = {".pgn": pgn, ".sgf": sgf, ".jsonl": jsonl}
_USUAL_SUFFIXES = {"chess": ".pgn", "go": ".sgf", "hex": ".sgf"}
_ARCHIVES = (".tar.gz", ".tgz", ".tar")


class BrokenGame(UserWarning):
    """A game in a file could not be read, and was left out."""


def suffix_for(game: Game) -> str:
    """The suffix of the usual format for a game's records."""
    return _USUAL_SUFFIXES.get(game.rules.family, ".jsonl")


def _suffix(name: str | Path) -> str:
    return Path(str(name).lower().removesuffix(".gz")).suffix


def _compressed(name: str | Path) -> bool:
    return str(name).lower().endswith(".gz")


def check_format(path: str | Path, game: Game) -> None:
    """Raise RecordError if a file of this name cannot hold records of this game."""
    suffixes = dict.fromkeys([suffix_for(game), ".jsonl"])
    if _suffix(path) not in suffixes:
        raise RecordError(
            f"{path}: games of {game.name} are saved as {' or '.join(suffixes)}. "
            "End the name so, and add .gz to compress it."
        )
    if Path(path).is_dir():
        raise RecordError(f"{path}: this is a folder. Name a file.")


def write_games(path: str | Path, records: Iterable[Record]) -> None:
    """Write records in the format that the name ends in. An error leaves any old file as it was."""
    if _suffix(path) not in _FORMATS:
        raise RecordError(
            f"{path}: the name must end in .pgn, .sgf or .jsonl, with or without .gz."
        )
    spell, checked = _FORMATS[_suffix(path)].spell, None
    with replacing(Path(path)) as temporary, ExitStack() as files:
        out: io.BufferedIOBase = files.enter_context(temporary.open("wb"))
        if _compressed(path):
            # With no name and no time in the header, the same games make the same bytes.
            out = files.enter_context(gzip.GzipFile("", "wb", 6, out, mtime=0))
        for record in records:
            if record.game is not checked:
                check_format(path, checked := record.game)
            out.write(spell(record).encode("utf-8", "replace"))


def spell_game(record: Record) -> bytes:
    """One game as it stands in a file of the usual format for its rules."""
    return _FORMATS[suffix_for(record.game)].spell(record).encode("utf-8", "replace")


def _warn(error: RecordError) -> None:
    warnings.warn(str(error), BrokenGame, stacklevel=4)


def read_games(
    path: str | Path,
    rules: str | Path | Rules | Game | None = None,
    *,
    on_broken: Callable[[RecordError], object] = _warn,
) -> Iterator[Record]:
    """The games of a .pgn, .sgf or .jsonl file, of a .gz of one, or of a .tar.gz of them.

    rules: read every game under these, whatever the file says.
    on_broken: is told of each game that is left out, by file and number. It may raise the error.
    """
    archive = str(path).lower().endswith(_ARCHIVES)
    if not os.path.exists(path):  # noqa: PTH110 (Path raises for an overlong name)
        raise RecordError(f"{path}: there is no such file.")
    if Path(path).is_dir():
        raise RecordError(f"{path}: this is a folder. Name a file of games in it.")
    if not archive and _suffix(path) not in _FORMATS:
        raise RecordError(
            f"{path}: the name must end in .pgn, .sgf or .jsonl, with or without .gz, or .tar.gz."
        )
    files = _members(Path(path)) if archive else _whole(Path(path))
    return _records(str(path), files, None if rules is None else load(rules), on_broken)


def _whole(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with path.open("rb") as stream:
        yield str(path), stream


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    found = False
    with tarfile.open(path) as archive:
        while member := archive.next():
            # The archive would otherwise remember every member that it has passed.
            archive.members.clear()  # type: ignore[attr-defined]
            # macOS puts a ._ file of its own beside each real one.
            hidden = Path(member.name).name.startswith("._")
            if member.isfile() and _suffix(member.name) in _FORMATS and not hidden:
                found = True
                yield f"{path}:{member.name}", cast(IO[bytes], archive.extractfile(member))
    if not found:
        raise RecordError(f"{path}: this archive holds no .pgn, .sgf or .jsonl file.")


def _records(
    path: str,
    files: Iterator[tuple[str, IO[bytes]]],
    game: Game | None,
    on_broken: Callable[[RecordError], object],
) -> Iterator[Record]:
    for where, form, text in _texts(path, files, on_broken):
        try:
            record = form.parse(text, game)
        except InputError as error:
            on_broken(RecordError(" ".join(f"{where}: {error}".splitlines())))
        else:
            yield dataclasses.replace(record, start=start_on_record(record))


def _texts(
    path: str, files: Iterator[tuple[str, IO[bytes]]], on_broken: Callable[[RecordError], object]
) -> Iterator[tuple[str, _Format, Any]]:
    where = None
    try:
        for name, stream in files:
            form = _FORMATS[_suffix(name)]
            plain = gzip.GzipFile(fileobj=stream) if _compressed(name) else stream
            lines = io.TextIOWrapper(plain, form.ENCODING, errors=AS_LATIN_1)
            for number, text in enumerate(form.split(lines), 1):
                yield (where := f"{name}, game {number}"), form, text
    except DAMAGE as error:
        reason = str(getattr(error, "strerror", None) or error).splitlines()[0].rstrip(":")
        if where is None:
            raise RecordError(f"{path}: cannot read this file ({reason}).") from None
        on_broken(RecordError(f"{where}: the file cannot be read past this game ({reason})."))

"""A run folder: one command's settings and results, written by rename, used by one process."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import filelock
import pydantic

from ruleshift.errors import InputError
from ruleshift.files import UNFINISHED, check_version, write_file
from ruleshift.rules import Rules

FORMAT = 1
"""Of the JSON files in a run folder. One that states none has format 1."""
RUN_FILE = "run.json"
LOCK_FILE = ".ruleshift-lock"
Stored = TypeVar("Stored", bound=pydantic.BaseModel)


class Subject(Protocol):
    """A game, or a Gymnasium task."""

    name: str
    rules: Rules


def safe_name(name: str) -> str:
    """A name that any file system takes."""
    return re.sub(r"[^\w]+", "-", name).strip("-")[:48] or "game"


def default_folder(kind: str, games: Sequence[Subject], *settings: object) -> Path:
    """A folder under runs/, named for the rules and for whatever else tells runs apart."""
    digest = hashlib.sha256(repr([[game.rules.digest for game in games], settings]).encode())
    return Path("runs") / f"{kind}-{safe_name(games[0].name)}-{digest.hexdigest()[:8]}"


def damaged(path: Path) -> InputError:
    return InputError(
        f"{path}: this file is missing or damaged. Restore it, or start again with another --out."
    )


def _read_object(path: Path) -> dict[str, Any] | None:
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def read_json(path: Path) -> dict[str, Any] | None:
    """What `write_json` wrote, or None if there is no such file. Raises InputError."""
    if not path.exists():
        return None
    if (data := _read_object(path)) is None:
        raise damaged(path)
    check_version(path, data.get("format", 1), FORMAT)
    return data


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    """A JSON file as a `kind`, or its defaults if there is no such file. Raises InputError."""
    try:
        return kind.model_validate(read_json(path) or {})
    except pydantic.ValidationError:
        raise damaged(path) from None


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT, **data}, indent=1))


def read_run(folder: Path) -> dict[str, Any] | None:
    """The folder's run.json, or None if it has none of ruleshift's. Raises InputError."""
    path = folder / RUN_FILE
    match _read_object(path) if path.is_file() else None:
        case {"format": int(version), "kind": str()} as run:
            check_version(path, version, FORMAT)
            return run
    return None


class RunFolder:
    """Holds the folder while in a `with` block.

    identity: what a run must share with the folder's first run in order to go on from it.
    """

    def __init__(self, path: str | Path, kind: str, identity: dict[str, Any]) -> None:
        self.path = Path(path)
        self._run = json.loads(json.dumps({"kind": kind, **identity}))
        self._lock = filelock.FileLock(self.path / LOCK_FILE, blocking=False)

    def __enter__(self) -> Self:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder with --out.")
        self._check_contents()  # Before the lock as well, so that a refused folder gains no file.
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"{self.path} is in use by another ruleshift command. Wait, or use another --out."
            ) from None
        try:
            self._check_contents()
            for path in self.path.rglob(UNFINISHED):
                path.unlink(missing_ok=True)
            if not (self.path / RUN_FILE).exists():
                self.write_json(RUN_FILE, self._run)
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, kind: object, error: object, _: object) -> None:
        # A command that was refused before it did any work may be corrected and run again.
        if isinstance(error, InputError) and self._files() == [RUN_FILE]:
            (self.path / RUN_FILE).unlink()
        if isinstance(error, KeyboardInterrupt):
            error.add_note(f"The same call goes on from what is saved in {self.path}.")
        self._lock.release()

    def read_json(self, name: str) -> dict[str, Any] | None:
        return read_json(self.path / name)

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        write_json(self.path / name, data)

    def _files(self) -> list[str]:
        """Hidden files, such as .gitkeep, can stay: no file of a run has such a name."""
        return sorted(file.name for file in self.path.glob("*") if not file.name.startswith("."))

    def _check_contents(self) -> None:
        files, earlier = self._files(), read_run(self.path)
        if earlier is None:
            if files:
                or_damaged = f", or its {RUN_FILE} is damaged" * (RUN_FILE in files)
                raise InputError(
                    f"{self.path} holds files that ruleshift did not write, such as {files[0]}"
                    f"{or_damaged}. Name a new or empty folder with --out."
                )
            return
        for key, value in self._run.items():
            if earlier.get(key) != value:
                was = "" if isinstance(value, dict | list) else f" ({earlier.get(key)})"
                raise InputError(
                    f"{self.path} holds a run that differs in its {key}{was}. "
                    "Repeat that run's command to go on with it, or use another --out."
                )

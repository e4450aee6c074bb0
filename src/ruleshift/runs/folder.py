"""A run folder: one command's settings and results, written by rename, used by one process."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import filelock

from ruleshift.errors import InputError
from ruleshift.files import write_file
from ruleshift.rules import Rules

FORMAT = 1
RUN_FILE = "run.json"
LOCK_FILE = ".lock"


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


def read_json(path: Path) -> dict[str, Any] | None:
    """A JSON object that ruleshift wrote, or None if there is no such file."""
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise InputError(f"{path}: this file is damaged. Start again with another --out.")
    return data


class RunFolder:
    """Holds the folder while in a `with` block.

    identity: what a run must share with the folder's first run in order to go on from it.
    """

    def __init__(self, path: str | Path, kind: str, identity: dict[str, Any]) -> None:
        self.path = Path(path)
        self._run = json.loads(json.dumps({"format": FORMAT, "kind": kind, **identity}))
        self._lock = filelock.FileLock(self.path / LOCK_FILE, blocking=False)

    def __enter__(self) -> Self:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder with --out.")
        self._check_contents()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"{self.path} is in use by another ruleshift command. Wait, or use another --out."
            ) from None
        try:
            self._check_contents()
            self.write_json(RUN_FILE, self._run)
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, kind: object, error: object, _: object) -> None:
        # A command that was refused before it did any work may be corrected and run again.
        if isinstance(error, InputError) and self._files() == [RUN_FILE]:
            (self.path / RUN_FILE).unlink()
        self._lock.release()

    def read_json(self, name: str) -> dict[str, Any] | None:
        return read_json(self.path / name)

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        write_file(self.path / name, json.dumps(data, indent=1))

    def _files(self) -> list[str]:
        return [file.name for file in self.path.glob("*") if not file.name.startswith(".")]

    def _check_contents(self) -> None:
        earlier = self.read_json(RUN_FILE)
        if earlier is None or not isinstance(earlier.get("format"), int):
            if self._files():
                raise InputError(
                    f"{self.path} holds files that ruleshift did not write. "
                    "Name a new or empty folder with --out."
                )
            return
        if earlier["format"] > FORMAT:
            raise InputError(f"{self.path}: a newer ruleshift wrote this run. Upgrade to use it.")
        for key, value in self._run.items():
            if earlier.get(key) != value:
                was = "" if isinstance(value, dict | list) else f" ({earlier.get(key)})"
                raise InputError(
                    f"{self.path} holds a run that differs in its {key}{was}. "
                    "Repeat that run's command to go on with it, or use another --out."
                )

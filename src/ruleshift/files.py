"""Where ruleshift keeps files, how it writes them, and which versions of them it reads."""

import filecmp
import itertools
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from ruleshift.errors import InputError

UNFINISHED = ".ruleshift-*.tmp"
"""The name of a file while it is written. Only a killed process leaves one behind."""
ABANDONED_SECONDS = 3600


def cache_folder() -> Path:
    """The folder for compiled code and trained parents."""
    return Path(os.environ.get("RULESHIFT_CACHE") or platformdirs.user_cache_path("ruleshift"))


def check_version(
    source: str | Path, found: object, known: int, error: type[InputError] = InputError
) -> None:
    """Refuse a file whose format version is newer than `known`, or is no version at all."""
    if not isinstance(found, int) or found < 1:
        raise error(f"{source}: this is damaged: its format, {found!r:.20}, is no version number.")
    if found > known:
        raise error(
            f"{source}: a newer ruleshift wrote this, in format {found}, and this one reads up to "
            f"format {known}. Upgrade ruleshift to use it."
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` on success, so no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    temporary = path.with_name(UNFINISHED.replace("*", uuid.uuid4().hex[:12]))
    try:
        with _blaming(path, temporary):
            yield temporary
            # After a power cut, a file that was renamed before it reached the disk can be empty.
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    """Write a whole file by rename; text is UTF-8."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def extend_file(path: Path, content: bytes) -> int:
    """Append, and return the new size. A fault may leave a part of `content` at the end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _blaming(path), path.open("ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


@contextmanager
def sparing(path: Path, say: Callable[[str], object]) -> Iterator[None]:
    """Around writing a file that the user named: one that is there is kept as old-1-NAME."""
    if not path.is_file():
        yield
        return
    names = (path.with_name(f"old-{number}-{path.name}") for number in itertools.count(1))
    old = path.rename(next(name for name in names if not os.path.lexists(name)))
    try:
        yield
    finally:
        if path.exists() and not filecmp.cmp(old, path, shallow=False):
            say(f"{path} was there already. The earlier file is now {old}.")
        else:
            old.replace(path)


@contextmanager
def _blaming(path: Path, temporary: Path | None = None) -> Iterator[None]:
    """A full disk's error names no file, and a temporary name means nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def _remove_abandoned(folder: Path) -> None:
    for path in folder.glob(UNFINISHED):
        with suppress(OSError):  # Another process may be writing it, or removing it.
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                path.unlink()

"""When a run saves, by any method, and how it stores arrays that are no model."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeAlias, TypeVar

import numpy as np
import pydantic
import safetensors
import safetensors.numpy

from ruleshift.files import check_version, write_file
from ruleshift.kernel import Array
from ruleshift.nets.file import MODEL_FILE, checksum, read_model_file
from ruleshift.runs.clock import CHECKPOINT_SECONDS
from ruleshift.runs.folder import damaged

FORMAT = 1
CHECKPOINT_FILE = "checkpoint.safetensors"
Arrays: TypeAlias = dict[str, Array]
SomeLog = TypeVar("SomeLog", bound=pydantic.BaseModel)


class Every:
    """Something to do every so many seconds."""

    def __init__(self, seconds: float, at_once: bool = False) -> None:
        self._seconds, self._due = seconds, time.monotonic() + (0 if at_once else seconds)

    def is_due(self) -> bool:
        """True once in each period."""
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + self._seconds
        return True


class Saver:
    """Calls `save` every CHECKPOINT_SECONDS, and as its `with` block ends, on Ctrl-C too.

    Any thread may offer a moment to save. None saves once the block has ended.
    """

    def __init__(self, save: Callable[[], object]) -> None:
        self._save, self._next = save, Every(CHECKPOINT_SECONDS)
        self._turn, self._can_save = threading.RLock(), True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self.save()
            self.stop()

    def save(self) -> None:
        with self._turn:
            if self._can_save:
                with self.changing():  # One that has failed is not tried again.
                    self._save()
                self._next = Every(CHECKPOINT_SECONDS)

    def save_if_due(self) -> None:
        if self._next.is_due():
            self.save()

    def stop(self) -> None:
        """Leave the last save as it is."""
        self._can_save = False

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Around changes that belong together. If they are cut short, the last save stands."""
        self._can_save = False
        yield
        self._can_save = True


def has_model(folder: Path) -> bool:
    """Whether the run has written its model. Raises ModelError if that cannot be read."""
    return (folder / MODEL_FILE).exists() and bool(read_model_file(folder))


def write_arrays(
    path: Path, arrays: Mapping[str, Array], log: pydantic.BaseModel | None = None
) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    metadata = {"format": str(FORMAT), "checksum": str(checksum(packed))}
    metadata |= {"log": log.model_dump_json()} if log else {}
    write_file(path, safetensors.numpy.save(packed, metadata))


def read_arrays(path: Path) -> tuple[Arrays, str]:
    """The arrays, and the log as JSON. Raises InputError."""
    try:
        with safetensors.safe_open(path, "numpy") as stored:
            metadata = stored.metadata() or {}
            version, names = int(metadata["format"]), stored.keys()
            arrays = {name: stored.get_tensor(name) for name in names if version <= FORMAT}
    except (safetensors.SafetensorError, FileNotFoundError, KeyError, TypeError, ValueError):
        raise damaged(path) from None
    check_version(path, version, FORMAT)
    if "checksum" in metadata and metadata["checksum"] != str(checksum(arrays)):
        raise damaged(path)
    return arrays, metadata.get("log", "")


def read_logged(path: Path, kind: type[SomeLog]) -> tuple[SomeLog, Arrays]:
    """Raises InputError."""
    arrays, text = read_arrays(path)
    try:
        return kind.model_validate_json(text), arrays
    except pydantic.ValidationError:
        raise damaged(path) from None


def read_columns(path: Path, names: tuple[str, ...]) -> list[Array]:
    """The arrays of a file that holds these and no others. Raises InputError."""
    arrays = read_arrays(path)[0]
    if arrays.keys() != {*names}:
        raise damaged(path)
    return [arrays[name] for name in names]


def have_same_shapes(first: Arrays, second: Arrays) -> bool:
    return first.keys() == second.keys() and all(first[x].shape == second[x].shape for x in first)

"""The disk cache of compiled entries.

Numba's own cache misses edits to a callee in another file, and shares one index between all the
signatures of a function, which two processes can corrupt. Here each signature has one file, named
by a hash of every source that can reach it, of the compile settings and of the processor.

A file is a seal and then the compressed code. The seal is a hash of that code and of the file's
name, so nothing runs that is damaged or was compiled for something else.
"""

import functools
import hashlib
import os
import pickle
import re
import sys
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numba.cpython.hashing  # It registers symbols that a designer's sets are linked to.
import numpy as np
from numba.core import caching, compiler, serialize, types
from numba.core.runtime import rtsys

from ruleshift.files import cache_folder, write_file

_PACKAGES = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (ruleshift[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_SEAL_BYTES = hashlib.sha256().digest_size
_hooks: defaultdict[type, set[tuple[str, str]]] = defaultdict(set)


def depend_on(tables: type, declared_in: str, implemented_in: str) -> None:
    """Note the modules of a hook, and of its kernel for `tables`."""
    _hooks[tables].add((declared_in, implemented_in))
    _read_sources(implemented_in)


@functools.cache
def _read_sources(module: str) -> None:
    """Read them as they are imported. By the first call an upgrade may have replaced them."""
    _reachable(module, [])


@functools.cache
def _source(module: str) -> str:
    """A module's text; empty if the name is not a module's."""
    loaded = getattr(sys.modules.get(module), "__file__", None)
    stem = _PACKAGES.joinpath(*module.split("."))
    paths = [Path(loaded)] if loaded else [stem.with_suffix(".py"), stem / "__init__.py"]
    return next((path.read_text("utf-8") for path in paths if path.is_file()), "")


@functools.cache
def _source_hash(module: str) -> bytes:
    return hashlib.sha256(_source(module).encode()).digest()


@functools.cache
def _imports(module: str) -> set[str]:
    found = set()
    for package, names in _IMPORT.findall(_source(module)):
        found |= {package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return {name for name in found if _source(name)}


def _classes(argument_types: Iterable[Any]) -> Iterator[type]:
    """The NamedTuple classes among Numba's types, nested ones included."""
    for argument in argument_types:
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class
        if isinstance(argument, types.BaseTuple):
            yield from _classes(argument.types)


def _reachable(module: str, classes: list[type]) -> list[str]:
    """The modules whose code can end up in an entry of `module` that takes these classes."""
    hooks = [pair for tables in classes for pair in _hooks[tables]]
    seen: set[str] = set()
    waiting = {module, *(tables.__module__ for tables in classes)}
    while waiting:
        seen |= waiting
        waiting = {name for found in waiting for name in _imports(found)}
        waiting |= {implemented for declared, implemented in hooks if declared in seen}
        waiting -= seen
    return sorted(seen)


def _seal(path: Path, packed: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + packed).digest()


@functools.cache
def _warn_once(folder: Path, reason: str | None) -> None:
    warnings.warn(
        f"{folder}: compiled code cannot be kept here ({reason}), so the next command will compile "
        "it again. Set RULESHIFT_CACHE to another folder.",
        stacklevel=1,
    )


class EntryCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one entry. A file that cannot be read or written only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        _read_sources(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        seal, packed = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal != _seal(path, packed):
            return None
        return self._rebuild(context, pickle.loads(zlib.decompress(packed)))

    def save_overload(self, signature: Any, result: Any) -> None:
        if parts := self._reduce(result):
            path = self._path(signature, result.codegen)
            packed = zlib.compress(serialize.dumps(parts), 1)
            try:
                write_file(path, _seal(path, packed) + packed)
            except OSError as error:
                # Windows refuses to replace a file that another process made and is reading.
                if not os.path.isfile(path):  # noqa: PTH113 (Path raises in an unreadable folder)
                    _warn_once(path.parent, error.strerror)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        classes = list(_classes(signature))
        sources = [_source_hash(module) for module in _reachable(function.__module__, classes)]
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = numba.config.BOUNDSCHECK, numba.config.OPT, self._target(codegen)
        key = repr((function.__module__, signature, classes, sources, versions, settings))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return cache_folder() / "kernels" / f"{function.__name__}-{digest}.bin"

    def _target(self, codegen: Any) -> Any:
        """What the code is compiled for."""
        return codegen.magic_tuple()

    def _reduce(self, result: Any) -> Any:
        """What to store, if the code can serve another process."""
        return None if result.library.has_dynamic_globals else result._reduce()

    def _rebuild(self, context: Any, parts: Any) -> Any:
        # Numba would refresh the context, which imports SciPy and all that only compiling needs.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *parts)

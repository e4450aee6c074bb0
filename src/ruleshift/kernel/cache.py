"""The disk cache of compiled entries.

Numba's own cache misses edits to a callee in another file, and shares one index between all the
signatures of a function, which two processes can corrupt. Here each signature has one file, named
by a hash of every source that can reach it and of the compile settings.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize, types

from ruleshift.files import cache_folder, write_file

_PACKAGES = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (ruleshift[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_hooks: defaultdict[type, set[tuple[str, str]]] = defaultdict(set)


def depend_on(tables: type, declared_in: str, implemented_in: str) -> None:
    """Note the modules of a hook, and of its kernel for `tables`."""
    _hooks[tables].add((declared_in, implemented_in))


@functools.cache
def _source(module: str) -> str:
    """A module's text; empty if the name is not a module's."""
    loaded = getattr(sys.modules.get(module), "__file__", None)
    stem = _PACKAGES.joinpath(*module.split("."))
    paths = [Path(loaded)] if loaded else [stem.with_suffix(".py"), stem / "__init__.py"]
    return next((path.read_text("utf-8") for path in paths if path.is_file()), "")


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


class EntryCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one entry. A file that cannot be read or written only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            # zlib's checksum finds a damaged file before any of it runs.
            packed = zlib.decompress(self._path(signature, context.codegen()).read_bytes())
        except (OSError, zlib.error):
            return None
        return self._rebuild(context, pickle.loads(packed))

    def save_overload(self, signature: Any, result: Any) -> None:
        if parts := self._reduce(result):
            packed = zlib.compress(serialize.dumps(parts), 1)
            with contextlib.suppress(OSError):
                write_file(self._path(signature, result.codegen), packed)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        modules = _reachable(function.__module__, list(_classes(signature)))
        settings = (numba.__version__, sys.version, numba.config.BOUNDSCHECK, self._target(codegen))
        key = repr((function.__module__, signature, settings, [_source(m) for m in modules]))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return cache_folder() / "kernels" / f"{function.__name__}-{digest}.bin"

    def _target(self, codegen: Any) -> Any:
        """What the code is compiled for."""
        return codegen.magic_tuple()

    def _reduce(self, result: Any) -> Any:
        """What to store, if the code can serve another process."""
        return None if result.library.has_dynamic_globals else result._reduce()

    def _rebuild(self, context: Any, parts: Any) -> Any:
        return compiler.CompileResult._rebuild(context, *parts)

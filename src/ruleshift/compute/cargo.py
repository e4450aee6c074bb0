"""Jobs as bytes, for a process that shares no memory and no disk with this one.

Games, players and large arrays are cargo: each is packed once, under a number, and jobs name it by
that number. A worker unpacks it once, and keeps it for as long as the original lives.
"""

import functools
import io
import itertools
import pickle
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.memory import aligned
from ruleshift.players import Player, player
from ruleshift.players.engines.player import EnginePlayer
from ruleshift.rules import Rules

LARGE_BYTES = 8192
Crate: TypeAlias = Array | bytes
"""An array, or the pickle of a function that builds the thing."""


@dataclass(frozen=True)
class _Item:
    key: int
    needs: frozenset[int]
    """Its own key, and those of all the cargo inside it."""
    parts: list[object]
    """That cargo, which must live as long."""
    checksum: int | None


class Hold:
    """The sender's side. store: puts a large crate where workers can fetch it; returns a ticket."""

    def __init__(self, store: Callable[[Crate], object]) -> None:
        self.crates: dict[int, object] = {}
        """By key: the crate of each living thing, or its ticket."""
        self._store, self._keys, self._lock = store, itertools.count(), threading.RLock()
        self._items: dict[int, _Item] = {}

    def pack(self, thing: object, checked: set[int]) -> tuple[bytes, set[int]]:
        """Its pickle, and the keys that it needs. checked: the keys known to be unchanged."""
        with self._lock:
            try:
                return self._pack(thing, checked, [])
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise InputError(f"this work cannot be sent to another process: {error}.") from None

    def _pack(
        self, thing: object, checked: set[int], parts: list[object]
    ) -> tuple[bytes, set[int]]:
        needs: set[int] = set()

        def key_of(part: object) -> int | None:
            if not _is_cargo(part):
                return None
            item = self._item(part, checked)
            needs.update(item.needs)
            parts.append(part)
            return item.key

        pickler = _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.key_of = key_of
        pickler.dump(thing)
        return file.getvalue(), needs

    def _item(self, thing: Any, checked: set[int]) -> _Item:
        item = self._items.get(id(thing))
        if item is None or item.key not in checked:
            # An array may have been changed in place since an earlier run sent it.
            is_array = isinstance(thing, np.ndarray)
            checksum = zlib.crc32(np.ascontiguousarray(thing).data) if is_array else None
            if item is None or item.checksum != checksum:
                self._forget(id(thing))
                item = self._items[id(thing)] = self._new_item(thing, checksum, checked)
                weakref.finalize(thing, self._forget, id(thing))
            checked.add(item.key)
        return item

    def _new_item(self, thing: Any, checksum: int | None, checked: set[int]) -> _Item:
        parts: list[object] = []
        is_array = isinstance(thing, np.ndarray)
        crate, needs = (thing, set()) if is_array else self._pack(_builder(thing), checked, parts)
        key = next(self._keys)
        self.crates[key] = self._store(crate) if is_array or len(crate) >= LARGE_BYTES else crate
        return _Item(key, frozenset({key, *needs}), parts, checksum)

    def _forget(self, identity: int) -> None:
        if item := self._items.pop(identity, None):
            self.crates.pop(item.key, None)


class Shelf:
    """The receiver's side."""

    def __init__(self) -> None:
        self._things: dict[int, Any] = {}

    def lacks(self, key: int) -> bool:
        return key not in self._things

    def add(self, crates: Mapping[int, Crate]) -> None:
        for key in sorted(crates):  # What a crate needs was numbered before it.
            crate = crates[key]
            self._things[key] = self.unpack(crate)() if isinstance(crate, bytes) else _array(crate)

    def drop(self, keys: Iterable[int]) -> None:
        for key in keys:
            self._things.pop(key, None)

    def unpack(self, packed: bytes) -> Any:
        unpickler = _Unpickler(io.BytesIO(packed))
        unpickler.things = self._things
        try:
            return unpickler.load()
        except (AttributeError, ImportError) as error:
            raise InputError(f"a worker lacks code that this work needs: {error}.") from None


class _Pickler(pickle.Pickler):
    key_of: Callable[[object], int | None]

    def persistent_id(self, thing: object) -> int | None:
        return self.key_of(thing)


class _Unpickler(pickle.Unpickler):
    things: Mapping[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.things[key]


def _is_cargo(thing: Any) -> bool:
    kind = type(thing)
    if kind is np.ndarray:
        return thing.nbytes >= LARGE_BYTES and not thing.dtype.hasobject
    return kind is Game or Player in kind.__mro__  # Much quicker than asking an abstract class.


def _builder(thing: Game | Player) -> Callable[[], object]:
    if isinstance(thing, Game):
        return functools.partial(_game, thing.rules, thing.starts)
    if isinstance(thing, EnginePlayer):
        return functools.partial(player, thing.name, thing.game)
    return functools.partial(_player, type(thing), vars(thing.fresh(thing.dice)))


def _game(rules: Rules, starts: Array) -> Game:
    game = Game(rules)
    game.starts = starts
    return game


def _player(kind: type[Player], attributes: dict[str, Any]) -> Player:
    twin = kind.__new__(kind)
    vars(twin).update(attributes)
    return twin


def _array(crate: Array) -> Array:
    """Kernels want arrays that are aligned, and would compile anew for a read-only one."""
    array = aligned(crate.shape, crate.dtype)
    array[...] = crate
    return array

"""A designer's functions as kernels, under a tables class that is theirs alone.

Numba and the disk cache tell tables apart by the name of their class, so that name holds a hash of
the source and of the constants that it works out. Nothing compiles until an entry misses the cache.
"""

import collections
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.extending import overload, types

from ruleshift.games.custom import faults, features, kernels
from ruleshift.games.custom.faults import Fault
from ruleshift.games.custom.guards import guarded, helper, verifier
from ruleshift.games.custom.layout import LAYOUT, MOVE_LIMIT, layout_of
from ruleshift.games.custom.rewrite import COMPILED, twin_name
from ruleshift.games.custom.source import Design
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.cache import depend_on
from ruleshift.kernel.memory import PRIMITIVE, Struct

_KINDS = {bool: np.bool_, int: np.int64, float: np.float64}


@dataclass(frozen=True)
class Compiled:
    tables_class: Any
    """A NamedTuple of one field: `memory`, the bytes of `struct`."""
    struct: Struct
    """What designers' functions know as `game`. It starts with the LAYOUT."""
    game_of: Callable[[Array], Any]


_known: dict[str, Compiled] = {}


def compiled(design: Design) -> Compiled:
    constants = design.constants(design.names)
    fields = [(name, _KINDS[type(p.default)]) for name, p in design.parameters.items()]
    key = hashlib.sha256(repr((design.file, constants, fields)).encode()).hexdigest()[:20]
    if key not in _known:
        names = design.run(f"ruleshift_compiled_{key}")
        for name, value in design.constants(names).items():
            if value != constants[name]:
                raise design.fault(
                    name,
                    f"{name} differs each time the file runs, so the game is not deterministic",
                )
        _known[key] = _build(design, names, key, fields)
    return _known[key]


def _build(design: Design, names: dict[str, Any], key: str, fields: list[Any]) -> Compiled:
    for name, value in list(names.items()):
        if design.owns(value):
            names[name] = guarded(value, design.file)
        elif name in design.used:
            names[name] = _constant(value)
    names.update(_SUPPORT | {name: names.get(name, own) for name, own in _BUILT_INS.items()})
    tables: Any = collections.namedtuple(f"Tables_{key}", "memory", module=names["__name__"])  # type: ignore[misc]
    names[tables.__name__] = tables
    # Without the last field, Numba would take one game's record for a kind of another's, and warn.
    struct = Struct([("_own", LAYOUT.dtype), ("cells", np.int64), *fields, ("_end", np.int8)])
    game_of = _game_view(struct)
    for name in COMPILED:
        kernels.OWN_HOOKS[name].register(tables)(_adapter(names[twin_name(name)], game_of))
    for hook, implementation in (kernels.HOOKS | features.HOOKS).items():
        hook.register(tables)(implementation)
    depend_on(tables, "ruleshift.games.hooks", "ruleshift.design")
    return Compiled(tables, struct, game_of)


def _constant(value: Any) -> Any:
    """Compiled code cannot read a global list or set, but can read the same items in a tuple."""
    if type(value) in (list, tuple, range):
        return tuple(map(_constant, value))
    return tuple(sorted(value, key=repr)) if type(value) in (set, frozenset) else value


def _game_view(struct: Struct) -> Callable[[Array], Any]:
    view = struct.view

    def game_of(memory: Array) -> Any:
        # NumPy's own record would hide parameters called `size` or `shape`.
        record = view(memory)
        values = {name: record[name].item() for name in (struct.dtype.names or ())[1:]}
        return SimpleNamespace(_own=layout_of(memory), **values)

    overload(game_of, jit_options=PRIMITIVE)(lambda memory: lambda memory: view(memory))
    return game_of


def _adapter(twin: Any, game_of: Any) -> Any:
    @inline
    def call(tables: Any, *args: Any) -> int:
        return twin(game_of(tables.memory), *args)

    return call


@verifier("a move must be one whole number. For a move between cells use step(origin, target)")
def _add_move(move: int, out: Array, count: int, file: int, line: int) -> int:
    if not 0 <= move < MOVE_LIMIT:
        raise Fault(file, line, faults.BAD_MOVE, move)
    if count >= len(out):
        raise Fault(file, line, faults.TOO_MANY, count)
    out[np.uint64(count)] = move | 0  # `|` refuses a fraction, which the store would round
    return count + 1


@verifier("")
def _checked_count(count: int, file: int, line: int) -> int:
    if count == 0:
        raise Fault(file, line, faults.NO_MOVES, 0)
    return count


def _number(value: Any) -> Any:
    """0 for None. Compiled, it refuses True and False, since False would pass for a draw."""
    return value or 0


def _compiled_number(value: Any) -> Any:
    if isinstance(getattr(value, "type", value), types.Integer | types.Float | types.NoneType):
        return lambda value: 0 if value is None else value + 0
    return None


overload(_number, jit_options=PRIMITIVE, strict=False)(_compiled_number)


@verifier("play() must return the player who moves next: 1 or -1")
def _checked_play(player: int | None, file: int, line: int) -> int:
    """The colour to move."""
    number = _number(player)
    if abs(number) != 1:
        raise Fault(file, line, faults.NO_PLAYER if player is None else faults.BAD_PLAYER, number)
    return 0 if number > 0 else 1


@verifier("result() must return the winner (1 or -1), 0 for a draw, or None while the game goes on")
def _checked_result(winner: int | None, file: int, line: int) -> int:
    number = _number(winner)
    if abs(number) != 1 and number != 0:
        raise Fault(file, line, faults.BAD_RESULT, number)
    return ONGOING if winner is None else as_int(number)


@helper
def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


@helper
def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


_BUILT_INS = {"any": _any, "all": _all}
"""Those that Numba lacks."""
_SUPPORT: dict[str, Any] = {
    "_rs_add_move": _add_move,
    "_rs_checked_count": _checked_count,
    "_rs_checked_play": _checked_play,
    "_rs_checked_result": _checked_result,
}
"""What the rewritten file calls."""

"""Calls of an entry that skip Numba's search for the types of the arguments.

That search takes 2 to 4 microseconds over nested tuples, with the GIL held: longer than a move.
"""

from collections.abc import Callable
from typing import Any

import numba


class Direct:
    """Every `call` must have arguments of the same types as the first. Nothing checks that."""

    def __init__(self, entry: Any) -> None:
        self._entry = entry
        self.call: Callable[..., Any] = entry if numba.config.DISABLE_JIT else self._first_call

    def _first_call(self, *args: Any) -> Any:
        result = self._entry(*args)
        self.call = self._entry.get_overload(tuple(map(self._entry.typeof_pyval, args)))
        return result

"""The errors that mean "the input is wrong"; front ends print them as one line."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message says where, what, and what to do."""


class RulesError(InputError):
    """Rules that cannot be read or played."""


class PositionError(InputError):
    """Text that is not a position of this game."""


class IllegalMove(InputError):
    """A move that cannot be played in this position."""


class RecordError(InputError):
    """A game record that cannot be read or written."""


class ModelError(InputError):
    """A model that cannot be read, or that is for another game."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the known word closest to `word`, or nothing."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""

"""Numba's errors, in a designer's words."""

import re

from numba.core import errors

_REASONS = (
    (r"name '(\w+)' is not defined", "the name '{}' is not defined"),
    (r"Untyped global name '(\w+)'", "compiled code cannot use '{}'"),
    (r"Field '(\w+)' was not found|Unknown attribute '(\w+)' of type game", "the game has no '{}'"),
    (r"Unknown attribute '(\w+)'", "compiled code cannot use '.{}' here"),
    (r"opcode \((?:STORE|DELETE)_(GLOBAL)", "it changes a global. Keep what changes in the state"),
    (r"setitem\((readonly|\w*Tuple)", "it changes a constant. Keep what changes in the state"),
    (r"Cannot unify (.*?) for '", "one variable holds both {}"),
    (r"unify return type from the following types: (.*)", "the function returns each of: {}"),
    (r"Cannot infer the type of (variable)", "a list stays empty, so its kind of item is unknown"),
    (r"[gs]etitem\(.*, (float)", "an index is a fraction. Divide with //, not /"),
    (r">>> (.*)", "compiled code has no {}"),
    (r"(\S.*)", "{}"),
)
_NOISE = (
    (r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*\n", ""),
    (r"Record\(_own.*;\d+;True\)", "game"),
    (r"array\(\w+, \dd, \w\)", "array"),
    (r"Literal\[(\w+)\]\([^()]*\)", r"\1"),
    (r"unicode_type", "str"),
    (r"\b(int|float)\d+", r"\1"),
    (r"<iv=.*?>", ""),
)


def marked(line: int, reason: str) -> Exception:
    """An error that can be found again after Numba has quoted it in each caller's."""
    return errors.TypingError(f"<<line {line}: {reason} >>")


def explained(error: Exception) -> tuple[int, str] | None:
    """The line (0 if unknown) and the reason of the marked error within `error`."""
    found = re.search(r"<<line (\d+): (.*?) >>", str(error))
    return (int(found[1]), found[2]) if found else None


def line_of(error: Exception) -> int:
    """The first line of a designer's file that `error` names, or 0."""
    found = re.search(r"<rules \w+>(?:\", line | \()(\d+)", str(error))
    return int(found[1]) if found else 0


def plain_reason(error: Exception) -> str:
    text = str(error).strip() or type(error).__name__
    for pattern, replacement in _NOISE:
        text = re.sub(pattern, replacement, text)
    matches = ((re.search(pattern, text), reason) for pattern, reason in _REASONS)
    detail = next(reason.format(found[found.lastindex or 0]) for found, reason in matches if found)
    return f"cannot compile this line: {detail:.200}"

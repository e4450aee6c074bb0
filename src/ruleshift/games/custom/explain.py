"""Numba's errors, in a designer's words."""

import dis
import re
from typing import Any

from numba.core import errors

_STEPS = "A move between cells is step(origin, target), and step_ends(move) gives them back"
_REASONS = (
    (r"name '(\w+)' is not defined", "the name '{}' is not defined"),
    (r"global name '(\w+)'.*'dict'", "'{}' is a global dict. Use a list, a tuple or an array"),
    (r"Untyped global name '(\w+)'", "compiled code cannot use '{}'"),
    (r"^'(\w+)'$", "the game has no '{}'. Declare it in PARAMETERS"),
    (r"opcode \(IMPORT_(NAME)", "imports belong at the top of the file"),
    (r"Cannot bind .*TypeError: (.*)\"", "the call does not fit its function: {}"),
    (r"Unknown attribute '(\w+)'", "compiled code cannot use '.{}' here"),
    (r"opcode \((?:STORE|DELETE)_(GLOBAL)", "it changes a global. Keep what changes in the state"),
    (r"setitem\((readonly|\w*Tuple)", "it changes a constant. Keep what changes in the state"),
    (r"Cannot unify (.*?) for '", "one variable holds both {}"),
    (r"unify return type from the following types: (.*)", "the function returns each of: {}"),
    (r"Cannot infer the type of (variable)", "a list stays empty, so its kind of item is unknown"),
    (r"[gs]etitem\(.*, (float)", "an index is a fraction. Divide with //, not /"),
    (r"failed to (unpack) int", f"one number cannot be taken apart. {_STEPS}"),
    (r"use of getiter with parameters \((.*)\)", "a list or the like is needed here, not {}"),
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
    (r"<iv=.*?>| Raised from <rules.*", ""),
)


def marked(line: int, reason: str) -> Exception:
    """An error that can be found again after Numba has quoted it in each caller's."""
    return errors.TypingError(f"<<line {line}: {reason} >>")


def explained(error: Exception) -> tuple[int, str] | None:
    """The line (0 if unknown) and the reason of the marked error within `error`."""
    found = re.search(r"<<line (\d+): (.*?) >>", str(error))
    return (int(found[1]), found[2]) if found else None


def line_of(error: Exception, reason: str, function: Any) -> int:
    """The line that `error` names, or the first to use a name in `reason`, or the function's."""
    if found := re.search(r"<rules \w+>(?:\", line | \()(\d+)", str(error)):
        return int(found[1])
    names = re.findall(r"'(\w+)'", reason)
    places = [step.positions for step in dis.get_instructions(function) if step.argval in names]
    return (places and places[0] and places[0].lineno) or function.__code__.co_firstlineno


def plain_reason(error: Exception) -> str:
    text = str(error).strip() or type(error).__name__
    for pattern, replacement in _NOISE:
        text = re.sub(pattern, replacement, text)
    matches = ((re.search(pattern, text), reason) for pattern, reason in _REASONS)
    detail = next(reason.format(found[found.lastindex or 0]) for found, reason in matches if found)
    return f"cannot compile this line: {detail:.200}"

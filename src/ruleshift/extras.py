"""The optional parts of an installation, and the command that adds each."""

import importlib.util
import os
import shlex
import sys

from ruleshift.errors import InputError


def missing(module: str, extra: str) -> str | None:
    """If `module` is not installed, a message that ends with the command for its extra."""
    if importlib.util.find_spec(module):
        return None
    return f"{module} is not installed. Add the extra '{extra}' with: {install_command(extra)}"


def require(module: str, extra: str, what: str) -> None:
    """Raise InputError unless `module`, which `what` needs, is installed."""
    if reason := missing(module, extra):
        raise InputError(f"{what}: {reason}")


def install_command(extra: str) -> str:
    """It names this Python and the extra's own packages, so it works wherever ruleshift is from."""
    from importlib.metadata import requires

    listed = (line.partition(";") for line in requires("ruleshift") or ())
    packages = [name.strip() for name, _, marker in listed if f"extra == '{extra}'" in marker]
    return " ".join(map(_quoted, [sys.executable, "-m", "pip", "install", *packages]))


def _quoted(word: str) -> str:
    if os.name == "nt":
        return f'"{word}"' if set(word) & set(" <>&,()[]") else word
    return shlex.quote(word)

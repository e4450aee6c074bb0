"""A user's own PyTorch module, named as FILE.py:Class.

Its file runs only where a command names it. A model's file holds neither its text nor its path.
"""

import hashlib
import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleshift.errors import InputError, suggestion

NETS = ("sparse", "resnet")


@dataclass(frozen=True)
class OwnNet:
    """It carries the file's text, so that it can travel to a cluster's workers."""

    path: str
    name: str
    source: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"\n".join(self.source.splitlines())).hexdigest()[:12]

    def definition(self) -> Any:
        """Run the file, once in a process, and return the class."""
        title = f"ruleshift_net_{self.digest}"
        if title not in _modules:
            # Dataclasses and the like look their module up while it runs.
            module = sys.modules[title] = types.ModuleType(title)
            module.__file__ = self.path
            with self.blamed():
                exec(compile(self.source, self.path, "exec"), vars(module))
            _modules[title] = vars(module)
        classes = {name: x for name, x in _modules[title].items() if isinstance(x, type)}
        if self.name not in classes:
            raise InputError(
                f"{self.path} defines no class '{self.name}'.{suggestion(self.name, classes)}"
            )
        return classes[self.name]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an exception in the user's code as bad input, with its line."""
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.path]
            where = f"{self.path}, line {lines[-1]}" if lines else self.path
            reason = " ".join(str(error).split())
            raise InputError(f"{where}: {type(error).__name__}: {reason:.300}") from None


_modules: dict[str, dict[str, Any]] = {}


def read_own_net(text: str) -> OwnNet:
    """Read the file that FILE.py:Class names, without running it."""
    path, _, name = (part.strip() for part in text.rpartition(":"))
    if not (path.lower().endswith(".py") and name.isidentifier()):
        raise InputError(f"name your own network as FILE.py:Class, not '{text:.80}'.")
    try:
        return OwnNet(path, name, Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}).") from None


def read_net(text: str) -> str | OwnNet:
    """What `--net` names: one of NETS, or a user's module."""
    word = text.strip().lower()
    if word in NETS:
        return word
    if ".py" not in word:
        raise InputError(
            f"--net must be sparse, resnet or FILE.py:Class, not '{text:.80}'."
            f"{suggestion(word, NETS)}"
        )
    return read_own_net(text)

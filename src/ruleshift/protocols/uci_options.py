"""The options that the UCI engine declares, and the words of `go`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruleshift.errors import InputError, suggestion

_NUMBER = re.compile(r"([+-]?[0-9]{1,15})(\.[0-9]*)?")
_COUNTS = (
    "wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime",
)  # fmt: skip
_FLAGS = ("infinite", "ponder")


@dataclass
class Spin:
    value: int
    least: int
    most: int

    def declaration(self) -> str:
        return f"type spin default {self.value} min {self.least} max {self.most}"

    def set(self, text: str) -> None:
        number = _NUMBER.fullmatch(text)
        if not number or not self.least <= int(number[1]) <= self.most:
            raise InputError(f"takes a number from {self.least} to {self.most}, not '{text:.40}'.")
        self.value = int(number[1])


@dataclass
class Check:
    value: bool = False

    def declaration(self) -> str:
        return f"type check default {str(self.value).lower()}"

    def set(self, text: str) -> None:
        if text not in ("true", "false"):
            raise InputError(f"takes true or false, not '{text:.40}'.")
        self.value = text == "true"


@dataclass
class Combo:
    value: str
    choices: list[str]

    def declaration(self) -> str:
        return f"type combo default {self.value}" + "".join(f" var {c}" for c in self.choices)

    def set(self, text: str) -> None:
        if text not in self.choices:
            raise InputError(f"has no choice '{text:.40}'.{suggestion(text[:40], self.choices)}")
        self.value = text


class Choice(NamedTuple):
    """The options that take a new thinker."""

    variant: str
    chess960: bool
    threads: int
    megabytes: int


class Options:
    def __init__(self, variants: list[str], threads: int) -> None:
        self.threads = Spin(threads, 1, 1024)
        self.megabytes = Spin(256, 1, 8192)
        self.lines = Spin(1, 1, 500)
        self.overhead_ms = Spin(20, 0, 5000)
        self.chess960 = Check()
        self.variant = Combo(variants[0], variants)
        self._by_name: dict[str, Spin | Check | Combo] = {
            "Threads": self.threads,
            "Hash": self.megabytes,
            "MultiPV": self.lines,
            "Move Overhead": self.overhead_ms,
            "Ponder": Check(),  # It only tells the controller that `go ponder` is understood.
            "UCI_Chess960": self.chess960,
            "UCI_Variant": self.variant,
        }
        self.declarations = [
            f"option name {name} {option.declaration()}" for name, option in self._by_name.items()
        ]

    @property
    def choice(self) -> Choice:
        return Choice(
            self.variant.value, self.chess960.value, self.threads.value, self.megabytes.value
        )

    @choice.setter
    def choice(self, choice: Choice) -> None:
        self.variant.value, self.chess960.value, self.threads.value, self.megabytes.value = choice

    def set(self, words: Sequence[str]) -> None:
        """words: what follows `setoption`. Names and values match in any letter case."""
        parts = re.fullmatch(r"name (.+?)(?: value(?: (.*))?)?", " ".join(words), re.IGNORECASE)
        if not parts:
            raise InputError("write: setoption name NAME value VALUE.")
        name = next((name for name in self._by_name if name.lower() == parts[1].lower()), None)
        if name is None:
            fix = suggestion(parts[1][:40], self._by_name)
            raise InputError(f"there is no option '{parts[1]:.40}'.{fix}")
        try:
            self._by_name[name].set((parts[2] or "").lower())
        except InputError as error:
            raise InputError(f"{name} {error}") from None


@dataclass
class Go:
    counts: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    moves: list[str] = field(default_factory=list)


def read_go(words: Sequence[str], complain: Callable[[str], None]) -> Go:
    """What cannot be read is reported and left out, since the controller still awaits a move."""
    go, key, unread = Go(), "", []
    for word in words:
        if word.lower() in (*_COUNTS, *_FLAGS, "searchmoves"):
            unread += [key] if key in _COUNTS else []
            key = word.lower()
            go.flags |= {key} if key in _FLAGS else set()
        elif key == "searchmoves":
            go.moves.append(word)
        elif key in _COUNTS and (number := _NUMBER.fullmatch(word)):
            go.counts[key], key = max(0, int(number[1])), ""
        else:
            unread += [key, word] if key in _COUNTS else [word]
            key = ""
    if unread := unread + [key] * (key in _COUNTS):
        complain(f"go: left out '{' '.join(unread):.100}', which cannot be read.")
    return go

"""Writing to the terminal. Users' text stays text: it cannot move the cursor or add a line."""

import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import pydantic

Result = TypeVar("Result", bound="pydantic.BaseModel")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROL.sub(" ", text)


def one_line(text: str) -> str:
    return plain(" ".join(line.strip() for line in text.splitlines()))


def say(text: str) -> None:
    """Print a result."""
    print(plain(text))


def show(result: Result, as_json: bool, in_words: Callable[[Result], str]) -> None:
    say(result.model_dump_json(ensure_ascii=True) if as_json else in_words(result))


def note(text: str) -> None:
    """Print one line on stderr."""
    print(one_line(text), file=sys.stderr, flush=True)

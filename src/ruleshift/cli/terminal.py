"""Writing to the terminal. Users' text stays text: it cannot move the cursor or add a line."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROL.sub(" ", text)


def one_line(text: str) -> str:
    return plain(" ".join(line.strip() for line in text.splitlines()))


def say(text: str) -> None:
    """Print a result."""
    print(plain(text))


def note(text: str) -> None:
    """Print one line on stderr."""
    print(one_line(text), file=sys.stderr, flush=True)

"""What a target is, and the changes to its text that keep to whole words."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ODDITIES = [
    "0", "1", "-1", "9", "10", "12", "13", "127", "128", "255", "256", "32768", "65536",
    "250", "10000", "32767", "65535", "1000000", "2147483648",
    "9" * 19, "9" * 5000, "1e999", "nan", "inf", "0.5", "\0", "\ufeff", "\r", "\n",
    "\t", " ", "\xa0", "\u2028", "é", "İ", "ß", "\u212a", "٣", "²", '"', "\\",
]  # fmt: skip
"""Numbers at the edges of machine words, and characters that case or `\\d` treat oddly."""
_WORD = re.compile(rb"[A-Za-z_]+|[0-9]+|.", re.DOTALL)


@dataclass(frozen=True)
class Target:
    check: Callable[[bytes, Path], None]
    """Reads one input, given a scratch folder, and uses what it read. It may raise `refusals`."""
    refusals: tuple[type[Exception], ...]
    seeds: Sequence[bytes]
    words: Sequence[str]
    modules: Sequence[str]
    """The packages and modules of ruleshift whose coverage guides the search."""
    longest: int

    def accepts(self, data: bytes, scratch: Path) -> bool:
        try:
            self.check(data, scratch)
        except self.refusals as error:
            assert str(error).strip(), "a refusal gives no reason"
            return False
        return True

    def mutate(self, data: bytes, dice: random.Random) -> bytes:
        """Replace, add, drop or repeat a few words or lines."""
        cut = _WORD.findall if dice.random() < 0.7 else lambda text: text.splitlines(True)
        parts = cut(data)
        at, count = dice.randint(0, len(parts)), dice.choice([1, 1, 1, 2, 4])
        other = cut(dice.choice(self.seeds))
        source = dice.randrange(len(other) or 1)
        new = dice.choice([
            [dice.choice(self.words).encode()],
            [dice.choice(self.words).encode()],
            [dice.choice(ODDITIES).encode()],
            other[source : source + count],
            other[source : source + count],
            parts[at : at + count] * dice.choice([0, 0, 1, 2, 8, 300]),
        ])  # fmt: skip
        parts[at : at + dice.choice([0, count])] = new
        return b"".join(parts)[: self.longest]


def text_of(data: bytes) -> str:
    """As a command line arrives: a byte that is not UTF-8 becomes half of a character."""
    return data.decode("utf-8", "surrogateescape")


def chosen(choices: Sequence[str], data: bytes) -> tuple[str, str]:
    """An input whose first byte picks a game, as that game and the rest of the text."""
    return choices[sum(data[:1]) % len(choices)], text_of(data[1:])


def choosing(choices: Sequence[str], choice: str, text: str) -> bytes:
    """The input that `chosen` takes apart."""
    return bytes([choices.index(choice)]) + text.encode()

"""A table of a report, for the page and for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.wording import MINUS

Cell: TypeAlias = str | float | Estimate | None
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r", "\n", *"\uff1d\uff0b\uff0d\uff20")
"""Text that starts with one of these would be run by a spreadsheet."""


class Style(NamedTuple):
    """How the page spells a column's numbers. A spreadsheet gets them as report.json has them."""

    form: str
    factor: float = 1
    suffix: str = ""
    is_chance: bool = False
    """Such a number is never shown as certain."""

    def spell(self, number: float, bare: bool = False) -> str:
        if self.is_chance and not 0.005 < number < 0.995:
            return "<1%" if number < 0.5 else ">99%"
        text = format(self.factor * number, self.form)
        text = text.lstrip("+-") if not text.strip("+-0.") else text
        return text.replace("-", MINUS) + ("" if bare else self.suffix)


TEXT, COUNT, NUMBER, FINE = Style(""), Style(",.0f"), Style(",.1f"), Style(".2f")
ROUND_SHARE, SHARE, FINE_SHARE = (Style(f".{digits}f", 100, "%") for digits in range(3))
CHANCE = ROUND_SHARE._replace(is_chance=True)
POINTS, CHANGE, FINE_CHANGE, ELO = Style("+.1f", 100), Style("+,.1f"), Style("+.2f"), Style("+.0f")


@dataclass(frozen=True)
class Table:
    name: str
    """Of its file."""
    columns: Sequence[tuple[str, Style]]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(
        cls, name: str, columns: Iterable[tuple[str, Style]], rows: Iterable[Sequence[Cell]]
    ) -> "Table":
        """Without the columns that no row has a value for."""
        rows, columns = list(rows), list(columns)
        kept = [i for i in range(len(columns)) if any(row[i] is not None for row in rows)]
        return cls(name, [columns[i] for i in kept], [[row[i] for i in kept] for row in rows])

    def __bool__(self) -> bool:
        return bool(self.rows)

    def csv(self) -> str:
        """An estimate takes three columns: its value, and the ends of its interval."""
        wide = [any(isinstance(cell, Estimate) for cell in cells) for cells in zip(*self.rows)]
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(
            _plain(title + end)
            for (title, _), three in zip(self.columns, wide)
            for end in (("", " low", " high") if three else ("",))
        )
        for row in self.rows:
            parts = (_ends(cell) if three else [cell] for cell, three in zip(row, wide))
            writer.writerow(_plain(each) for part in parts for each in part)
        return out.getvalue()


def _ends(cell: Cell) -> list[Cell]:
    return [cell.value, cell.low, cell.high] if isinstance(cell, Estimate) else [cell, None, None]


def _plain(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_SIGNS) else cell
    return round(cell, 6) if isinstance(cell, float) else cell

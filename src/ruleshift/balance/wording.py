"""Numbers as a reader sees them, the same in the summary and on the page."""

from collections.abc import Iterable

from ruleshift.arena.estimate import Estimate
from ruleshift.balance.measures import MeasureName

MINUS = "\N{MINUS SIGN}"
SEARCHES = {"tree": "tree search", "alphabeta": "alpha-beta search"}


def in_units(value: float, measure: MeasureName) -> float:
    """Shares in percent; lengths as they are."""
    return value if measure == "length" else 100 * value


def amount(value: float, measure: MeasureName, digits: int = 1) -> str:
    return f"{in_units(value, measure):,.{digits}f}" + ("" if measure == "length" else "%")


def signed(value: float, measure: MeasureName) -> str:
    text = f"{in_units(value, measure):+,.1f}"
    return "0.0" if text[1:] == "0.0" else text.replace("-", MINUS)


def unit(measure: MeasureName) -> str:
    return "moves" if measure == "length" else "points"


def reach(change: Estimate, measure: MeasureName, below: str, above: str) -> str:
    """An interval around zero in words: "3 points lower to 5 higher"."""
    low, high = (abs(in_units(end, measure)) for end in (change.low, change.high))
    return f"{low:,.1f} {unit(measure)} {below} to {high:,.1f} {above}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def duration(seconds: float) -> str:
    if seconds < 100:
        return counted(max(1, round(seconds)), "second")
    if seconds < 100 * 60:
        return f"{round(seconds / 60, 1):g} minutes"
    return f"{round(seconds / 3600, 1):g} hours"


def listed(items: Iterable[object]) -> str:
    """Join as in "a, b and c"."""
    *others, last = (f"{item:,}" if isinstance(item, int) else str(item) for item in items)
    return f"{', '.join(others)} and {last}" if others else last

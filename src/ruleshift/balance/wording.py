"""Numbers as a reader sees them, the same in the summary and on the page."""

from collections.abc import Iterable

from ruleshift.balance.measures import LENGTHS, MeasureName

MINUS = "\N{MINUS SIGN}"
SEARCHES = {"tree": "tree search", "alphabeta": "alpha-beta search"}
OUTCOMES = {
    1: "win for the first player",
    0: "draw",
    -1: "win for the second player",
    None: "unfinished game",
}


def in_units(value: float, measure: MeasureName) -> float:
    """Shares in percent; lengths as they are."""
    return value if measure in LENGTHS else 100 * value


def amount(value: float, measure: MeasureName, digits: int = 1) -> str:
    return f"{in_units(value, measure):,.{digits}f}" + ("" if measure in LENGTHS else "%")


def signed(value: float, measure: MeasureName) -> str:
    text = f"{in_units(value, measure):+,.1f}"
    return "0.0" if text[1:] == "0.0" else text.replace("-", MINUS)


def unit(measure: MeasureName) -> str:
    return {"length": "moves", "turns": "turns"}.get(measure, "points")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def duration(seconds: float) -> str:
    if seconds < 100:
        return counted(max(1, round(seconds)), "second")
    if seconds < 100 * 60:
        return f"{round(seconds / 60, 1):g} minutes"
    return f"{round(seconds / 3600, 1):g} hours"


def minutes(count: int) -> str:
    return counted(count, "minute")


def think_time(nodes: int) -> str:
    return f"{counted(nodes, 'position')} a move" if nodes else "the player's own think time"


def chance(probability: float) -> str:
    return percent(min(probability, 0.999))


def percent(share: float) -> str:
    """A whole number, but never "0%" or "100%" for a share that is not."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def listed(items: Iterable[object]) -> str:
    """Join as in "a, b and c"."""
    *others, last = (f"{item:,}" if isinstance(item, int) else str(item) for item in items)
    return f"{', '.join(others)} and {last}" if others else last

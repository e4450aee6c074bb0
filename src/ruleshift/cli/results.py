"""Results in words."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from ruleshift.cli.terminal import one_line

if TYPE_CHECKING:
    from ruleshift import Analysis, Game, MoveValue
    from ruleshift.api.rules import GameList, RulesSummary, SectionList
    from ruleshift.balance.findings import Report

WIDTH = 100
MOST_MOVES = 10
_RESULTS = {1: "the first player has won", 0: "it is a draw", -1: "the second player has won"}


def as_table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Columns side by side. The last one wraps."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows)]
    lines = []
    for *cells, last in rows:
        left = indent + "".join(one_line(cell).ljust(width) for cell, width in zip(cells, widths))
        wrapped = textwrap.wrap(
            last, max(40, WIDTH - len(left)), break_long_words=False, break_on_hyphens=False
        )
        lines.append((left + f"\n{' ' * len(left)}".join(wrapped)).rstrip())
    return "\n".join(lines)


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def games(listing: GameList) -> str:
    rows = [(game.name, game.parent or "", game.summary) for game in listing.games]
    table = as_table([("GAME", "PARENT", ""), *rows])
    return f"{table}\n\n'ruleshift rules GAME' shows one; add --toml for a file to start from."


def sections(listing: SectionList) -> str:
    rows = [
        f"{'loads  ' if each.loads else 'refused'}  {each.name}"
        + (f": {each.reason}" if each.reason else "")
        for each in listing.sections
    ]
    loading = sum(each.loads for each in listing.sections)
    total = f"{loading} of {count(len(rows), 'section')} load. Name one as {listing.file}:SECTION."
    return "\n".join(map(one_line, [*rows, total]))


def rules(summary: RulesSummary) -> str:
    name, parent = one_line(summary.name), one_line(summary.parent or "")
    changed = {difference.topic for difference in summary.differences}
    kept = [(topic, words) for topic, words in summary.topics.items() if topic not in changed]
    parts = [f"{name}, a variant of {parent}" if parent else name]
    if summary.differences:
        parts.append(f"What changes:\n{_differences(summary)}")
    elif parent:
        parts.append(f"It plays as {parent} does.")
    if kept:
        parts.append(f"{'What stays' if changed else 'Rules'}:\n{as_table(kept, '  ')}")
    pictures = [f"{name}\n{summary.drawing}"]
    if summary.parent_drawing not in (None, summary.drawing):
        pictures.append(f"{parent}\n{summary.parent_drawing}")
    several = f" (the first of {summary.starts})" if summary.starts > 1 else ""
    parts.append(f"Start{several}: {summary.start}")
    parts.append(_side_by_side(*pictures) if pictures[1:] else summary.drawing)
    parts.append(f"{count(len(summary.moves), 'legal move')} at the start.")
    return "\n\n".join(filter(None, [*parts, summary.check]))


def _differences(summary: RulesSummary) -> str:
    rows = []
    for each in summary.differences:
        rows.append((each.topic, "was:", each.parent or "No such rule."))
        rows.append(("", "now:", each.variant or "No such rule."))
    return as_table(rows, "  ")


def _side_by_side(left: str, right: str) -> str:
    width = max(map(len, left.splitlines())) + 6
    pairs = zip_longest(left.splitlines(), right.splitlines(), fillvalue="")
    return "\n".join((one.ljust(width) + other).rstrip() for one, other in pairs)


def study(report: Report) -> str:
    return "\n".join([*map(one_line, report.summary), "", f"Report: {report.page}"])


def analysis(result: Analysis, game: Game) -> str:
    parts = [game.position(result.position).draw(), result.position]
    if result.result is not None:
        return "\n\n".join([*parts, f"The game is over: {_RESULTS[result.result]}."])
    if result.best is None:
        return "\n\n".join([*parts, "The player resigns."])
    best = f"Best move: {result.best}, after {count(result.nodes, 'node')}."
    if result.value is not None:
        best += f"\nValue: {result.value:+.2f} for the player to move (+1 wins, -1 loses)."
    if result.line[1:]:
        best += f"\nLine: {' '.join(result.line)}"
    return "\n\n".join([*parts, best, _moves(result.moves[:MOST_MOVES])])


def _moves(moves: Sequence[MoveValue]) -> str:
    """A column is left out where the player has nothing to put in it."""
    columns = [["MOVE", *(move.move for move in moves)]]
    for field, style in (("value", "+.2f"), ("prior", ".1%"), ("visits", ",")):
        numbers = [getattr(move, field) for move in moves]
        cells = ["" if number is None else format(number, style) for number in numbers]
        if any(cells):
            columns.append([field.upper(), *cells])
    return as_table(list(zip(*columns)))

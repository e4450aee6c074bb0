"""What `train` adds to its result in words for the methods lms and q."""

from typing import TYPE_CHECKING

from ruleshift.cli.results import as_table, count

if TYPE_CHECKING:
    from ruleshift.learning.online import OnlineTraining


def details(result: "OnlineTraining") -> str:
    tally = [count(result.wins, "win"), count(result.losses, "loss", "losses")]
    tally.append(count(result.draws, "draw"))
    if result.unfinished:
        tally.append(f"{result.unfinished:,} unfinished")
    if result.draws:
        tally.append(f"win/draw ratio {result.wins / result.draws:,.2f}")
    lines = [f"The first player in training: {', '.join(tally)}"]
    if weights := getattr(result, "weights", None):
        rows = [(f"w{i}", name, f"{w:+.2f}") for i, (name, w) in enumerate(weights.items())]
        lines.append(as_table(rows, "  "))
    if values := getattr(result, "table_values", None):
        lines.append(f"Table: {count(values, 'value')}")
    return "\n".join([*lines, f"Plot: {result.plot}"])

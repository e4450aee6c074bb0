"""Whole studies of boards whose value is published."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import ruleshift
from benchmarks.measure import Options, Row

MINUTES, QUICK_MINUTES = 5, 2
# Connect Four from Tromp's tables; m,n,k from Uiterwijk (2019); Go from van der Werf and Winands
# (2009). The first player wins every square board of Hex, and the second wins 6x6 Othello.
BOARDS = [
    ("connect-four", {"width": 7, "height": 6}, 1),
    ("connect-four", {"width": 6, "height": 6}, -1),
    ("connect-four", {"width": 7, "height": 5}, 0),
    ("connect-four", {"width": 9, "height": 4}, -1),
    ("mnk", {"width": 5, "height": 5, "line": 4}, 0),
    ("mnk", {"width": 6, "height": 5, "line": 4}, 1),
    ("hex", {"width": 7}, 1),
    ("othello", {"width": 6}, -1),
    ("go", {"width": 3, "komi": 0}, 1),
    ("go", {"width": 5, "komi": 0}, 1),
]


def known_answers(options: Options) -> Iterator[Row]:
    """Each board's best play, from a study of its own."""
    families = options.among(dict.fromkeys(rules for rules, _, _ in BOARDS))
    boards = [board for board in BOARDS if board[0] in families]
    right = proven = wrongly_proven = 0
    for rules, changes, value in boards:
        began = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            report = ruleshift.study(
                ruleshift.load(rules, **changes),
                baseline="none",
                minutes=MINUTES if options.full else QUICK_MINUTES,
                out=Path(folder) / "study",
                seed=options.seed,
                threads=options.threads,
            )
        found = report.games[0].best_play
        right, proven = right + (found.value == value), proven + found.proven
        wrongly_proven += found.proven and found.value != value
        note = f"{'proved' if found.proven else 'played'} {found.value}, published {value}"
        name = " ".join([rules, *(f"{key[0]}={number}" for key, number in changes.items())])
        yield Row(name, time.monotonic() - began, "s", note=note)
    note = f"{proven} proved, {wrongly_proven} of them wrongly"
    yield Row("best play right", right, f"of {len(boards)}", note=note)

"""Whole studies of boards whose value is published."""

import tempfile
from collections.abc import Iterator

import ruleshift
from benchmarks.measure import Options, Row
from ruleshift.balance.findings import BestPlay

MINUTES, QUICK_MINUTES = 5, 2
FIRST_TRY_MINUTES = 0.4
"""Enough for many proofs, and a longer study cannot improve on one."""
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
        game, minutes = ruleshift.load(rules, **changes), FIRST_TRY_MINUTES
        found = _best_play(game, minutes, options)
        if not found.proven:
            minutes = MINUTES if options.full else QUICK_MINUTES
            found = _best_play(game, minutes, options)
        right, proven = right + (found.value == value), proven + found.proven
        wrongly_proven += found.proven and found.value != value
        note = f"{'proved' if found.proven else 'played'} {found.value}, published {value}"
        name = " ".join([rules, *(f"{key[0]}={number}" for key, number in changes.items())])
        yield Row(name, minutes, "minutes", note=note)
    note = f"{proven} proved, {wrongly_proven} of them wrongly"
    yield Row("best play right", right, f"of {len(boards)}", note=note)


def _best_play(game: ruleshift.Game, minutes: float, options: Options) -> BestPlay:
    with tempfile.TemporaryDirectory() as folder:
        report = ruleshift.study(
            game,
            baseline="none",
            minutes=minutes,
            out=folder,
            seed=options.seed,
            threads=options.threads,
            from_scratch=True,
        )
    return report.games[0].best_play

"""Rule sets by the names that engines and their controllers use. None of this loads Numba."""

from pathlib import Path
from typing import Any

from ruleshift.rules.reader import bundled_names, read_rules
from ruleshift.rules.ruleset import Rules

OTHER_NAMES = {"no-castling": "nocastle", "pawn-back": "pawnback", "pawn-sideways": "pawnsideways"}
"""Fairy-Stockfish's names for bundled games, where they are not ours."""


def engine_rules(rules: str | Path, /, **changes: Any) -> dict[str, Rules]:
    """RULES with `changes`, and then the bundled games of their family, each by a one-word name.

    The changes do not alter the name, so `chess` with changes takes the place of chess.
    """
    own = read_rules(rules)
    name = "-".join(str(changes.get("name", own.name)).lower().split())
    offered = {name: own.changed(changes) if changes else own}
    for bundled in map(read_rules, bundled_names()):
        if bundled.family == own.family:
            offered.setdefault(bundled.name, bundled)
    others = {other: offered[ours] for ours, other in OTHER_NAMES.items() if ours in offered}
    return offered | {other: found for other, found in others.items() if other not in offered}

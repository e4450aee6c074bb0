"""The `tune` command: its options, and its result in words."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.results import as_table
from ruleshift.cli.terminal import one_line, show
from ruleshift.errors import InputError

if TYPE_CHECKING:
    from ruleshift.tuning.results import Trial, Tuning

MOST_STEPS = 1000
_NUMBER = r"\s*([-+]?\d{1,9}(?:\.\d{1,9})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|\[[^\[\]]*\]|\{[^{}]*\}|[^,])+""")
"""Up to a comma that is not in quotes or brackets."""


def tune(
    *rules: options.Rules,
    vary: Annotated[
        Sequence[str], Parameter(metavar="KEY=A,B,...", json_list=False, show_default=False)
    ] = (),
    target: Annotated[str, Parameter(metavar="AIM")] = "fair",
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    nodes: Annotated[int | None, Parameter(metavar="N")] = None,
    max_moves: options.MaxMoves = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    from_scratch: options.FromScratch = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Find the setting, or the RULES, closest to a fair game.

    Args:
        vary: The values to try for a key, as in komi=6,7 or komi=5..8:0.5. May be given twice.
        target: What to look for: fair, fewest-draws, shortest or longest.
        minutes: The time for the whole search, first compilation aside. Default: 10.
        games: The most games for a setting in one round, in place of --minutes.
        nodes: The think time, in nodes a move. Default: as long as leaves enough games.
    """
    values, fixed = read_vary(vary), options.read_changes(changes)
    with showing_progress() as progress:
        result = ruleshift.tune(
            *rules,
            vary=values,
            changes=fixed,
            target=target,
            minutes=minutes,
            games=games,
            nodes=nodes,
            max_moves=max_moves,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            cluster=cluster,
            from_scratch=from_scratch,
            progress=progress,
        )
    show(result, as_json, in_words)


def read_vary(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """A key that is given twice has the values of both."""
    vary: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        items = [item for item in _ITEM.findall(text) if item.strip()]
        if not items or not all(key.split(".")):
            raise InputError(
                f"--vary takes KEY=A,B,..., such as komi=5.5,6.5,7.5, not '{assignment:.60}'."
            )
        for item in items:
            span = _RANGE.fullmatch(item)
            values = _steps(span) if span else [options.read_value("--vary", key, item.strip())]
            vary.setdefault(key, []).extend(values)
    return vary


def _steps(span: re.Match[str]) -> list[int | float]:
    first, last, step = (Decimal(text) for text in span.groups("1"))
    if not (step > 0 and 0 <= (last - first) / step <= MOST_STEPS):
        raise InputError(
            f"--vary: '{span[0].strip()}' must run from low to high, in at most {MOST_STEPS:,} "
            "steps above 0, as 5..8:0.5 does."
        )
    numbers = [first + i * step for i in range(int((last - first) / step) + 1)]
    return [int(number) if number == int(number) else float(number) for number in numbers]


def in_words(result: "Tuning") -> str:
    heads = ("SETTING", "GAMES", "FIRST PLAYER", "95% INTERVAL", "DRAWS", "MOVES", "")
    rows = as_table([heads, *map(_row, result.settings)])
    return "\n".join([*map(one_line, result.summary), "", rows, "", f"Folder: {result.folder}"])


def _row(trial: "Trial") -> tuple[str, ...]:
    score, finished = trial.first_player_score, trial.games > trial.unfinished
    return (
        trial.label,
        f"{trial.games:,}",
        f"{score.value:.1%}" if finished else "-",
        f"{score.low:.1%} to {score.high:.1%}",
        f"{trial.draw_rate.value:.1%}" if finished else "-",
        f"{trial.length.value:.1f}",
        "" if trial.status == "behind" else trial.status,
    )

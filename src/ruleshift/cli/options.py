"""The options that several commands share, and how their text is read."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import ruleshift
from ruleshift.errors import InputError

Rules = Annotated[str, Parameter(help="A bundled game, a .toml or .py file, or FILE.ini:SECTION.")]
Changes = Annotated[
    Sequence[str],
    Parameter(
        name="--set",
        metavar="KEY=VALUE",
        json_list=False,
        show_default=False,
        help="Change a rule without a file. May be repeated.",
    ),
]
Json = Annotated[
    bool, Parameter(name="--json", show_default=False, help="Print one JSON object on stdout.")
]
Out = Annotated[
    Path | None,
    Parameter(
        metavar="DIR",
        help="The run folder; naming it again resumes it. "
        "Default: a folder under runs/ named for the rules.",
    ),
]
Seed = Annotated[int, Parameter(metavar="N", help="Decides every random choice.")]
Threads = Annotated[int | None, Parameter(metavar="N", help="Default: one for each core.")]
Device = Annotated[str, Parameter(metavar="auto|cpu|cuda", help="Where to compute.")]
Cluster = Annotated[
    str | None, Parameter(metavar="HOST:PORT", help="Play the games on this Ray cluster.")
]
FromScratch = Annotated[
    bool, Parameter(show_default=False, help="Ignore bundled and cached models.")
]
MaxMoves = Annotated[
    int | None,
    Parameter(metavar="N", help="Stop a game after this many moves, and count it as unfinished."),
]
Position = Annotated[
    str | None,
    Parameter(metavar="TEXT", help="Start from this position: FEN, or the game's like of it."),
]
Moves = Annotated[
    Sequence[str],
    Parameter(
        metavar="MOVE...",
        consume_multiple=True,
        json_list=False,
        show_default=False,
        help="Play these moves first.",
    ),
]


def read_game(rules: str, changes: Sequence[str]) -> "ruleshift.Game":
    return ruleshift.load(rules, **read_changes(changes))


def read_changes(assignments: Sequence[str]) -> dict[str, Any]:
    """`--set a.b=1 --set c=text` as {"a": {"b": 1}, "c": "text"}. The last of a key wins."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        *tables, last = path = [part.strip().strip("\"'") for part in key.split(".")]
        if not equals or not all(path):
            raise InputError(f"--set takes KEY=VALUE, such as width=6, not '{assignment:.60}'.")
        table = changes
        for name in tables:
            if not isinstance(table.get(name), dict):
                table[name] = {}
            table = table[name]
        table[last] = read_value("--set", key, text.strip())
    return changes


def read_value(option: str, key: str, text: str) -> Any:
    """A TOML value. The shell strips quotes, so anything else is text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if text.startswith(("[", "{")):
            raise InputError(
                f"{option} {key}: '{text:.60}' is not a TOML list or table. Put the text inside it "
                f'in quotes, and keep them from the shell: {option} \'{key}=["a", "b"]\'.'
            ) from None
        return text
    return value if isinstance(value, str | int | float | list | dict) else text


def read_ladder(text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not re.fullmatch(r"\s*[1-9][\d_]{0,14}(\s*,\s*[1-9][\d_]{0,14})*\s*", text):
        raise InputError(
            "--nodes takes whole numbers above 0 with commas between them, "
            f"such as 100,1000, not '{text:.60}'."
        )
    return [int(part.replace("_", "")) for part in text.split(",")]

"""train: learn a game, by one of several methods."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pydantic

from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.errors import InputError, suggestion
from ruleshift.games.game import Game, load
from ruleshift.learning.methods import METHODS, TASK_METHODS
from ruleshift.learning.order import MethodOptions, Order, check_has_moves
from ruleshift.learning.random_search.summary import SearchTraining
from ruleshift.learning.summary import Training
from ruleshift.progress import Progress, Reporter, unasked
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, default_folder
from ruleshift.tasks import load_task, names_task

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task


def train(
    rules: str | Path | Game,
    *,
    method: str | None = None,
    minutes: float | None = None,
    games: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    from_scratch: bool = False,
    changes: Mapping[str, Any] | None = None,
    progress: Reporter | None = None,
    **options: Any,
) -> Training | SearchTraining:
    """Learn a game for `minutes` (10 by default) or `games`, counting what `out` already holds.

    Unless `from_scratch`, a new run starts from the kept model of the game or of an ancestor.
    rules: also "gym:NAME", a Gymnasium task; `games` then counts episodes.
    method: by default alphazero, or ars for a task.
    changes: keys to set, as for `load`; for a task, the arguments of its environment.
    options: those of the method, as the command has them. None leaves one at its default.
    """
    cluster = options.get("cluster")
    threads = checked_options(
        minutes=minutes, games=games, seed=seed, threads=threads, device=device, cluster=cluster
    )
    report, changes = progress or unasked(), changes or {}
    game: Game | Task
    if names_task(rules):
        method, game = _method(method, TASK_METHODS), load_task(str(rules), changes)
    else:
        method, game = _method(method, METHODS), load(rules, **changes)
    if device == "cuda" and method != "alphazero":
        raise InputError(f"--method {method} runs on the CPU only. Leave out --device cuda.")
    module = importlib.import_module(f"ruleshift.learning.methods.{method}")
    chosen = _method_options(method, module.Options, options)
    seconds = None if games and not minutes else 60 * (minutes or DEFAULT_MINUTES)
    identity: dict[str, Any] = {"rules": game.rules.as_json(), "method": method, "seed": seed}
    identity |= {"from_scratch": from_scratch, "options": chosen.identity() or None}
    # Fixed work must repeat exactly, so by default it takes over no other run.
    settings: list[object] = [seed, from_scratch, None if seconds else games]
    if method != "alphazero" or identity["options"]:
        settings += [method, identity["options"]]
    clock = Clock(seconds)
    with clock.starting_up():
        chosen.check(game, device, from_scratch)
        if isinstance(game, Game):
            report(Progress("preparing", 0.0, None, "the first run of a family compiles it"))
            check_has_moves(game)
    with RunFolder(out or default_folder("train", [game], *settings), "train", identity) as folder:
        order = Order(
            game, folder, seconds, games, seed, threads, device, from_scratch, clock, report
        )
        return module.train(order, chosen)


def _method(given: str | None, suitable: tuple[str, ...]) -> str:
    method = (given or suitable[0]).strip().lower()
    if method not in METHODS:
        raise InputError(f"unknown method '{method:.40}'. The methods are: {', '.join(METHODS)}.")
    if method not in suitable:
        raise InputError(
            f"--method {method} learns board games. For a task, use {' or '.join(suitable)}."
        )
    return method


def _method_options(method: str, kind: type[MethodOptions], given: dict[str, Any]) -> Any:
    try:
        return kind.model_validate(
            {key: value for key, value in given.items() if value is not None}
        )
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    if not error["loc"]:
        raise InputError(f"{reason}.")
    flag = _flag(str(error["loc"][0]))
    if error["type"] == "extra_forbidden":
        known = [_flag(name) for name in kind.model_fields]
        fix = suggestion(flag, known) or f" Its own options: {', '.join(known) or 'none'}."
        raise InputError(f"--method {method} takes no {flag}.{fix}")
    if error["type"] == "missing":
        raise InputError(f"--method {method} needs {flag}.")
    raise InputError(
        f"{flag}{reason.removeprefix('Input') if 'Input' in reason else f': {reason}'}."
    )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"

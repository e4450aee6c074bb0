"""tune: find the setting that comes closest to a fair game."""

import re
import typing
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.api.rules import rules_toml
from ruleshift.arena.devices import check_gpu
from ruleshift.compute.cluster import executor_for
from ruleshift.errors import InputError, suggestion
from ruleshift.files import write_file
from ruleshift.games.game import Game, load
from ruleshift.players.searchers import most_tree_nodes
from ruleshift.players.syntax import MAX_NODES
from ruleshift.progress import Reporter, unasked
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, default_folder
from ruleshift.tuning.results import Tuning, result_of
from ruleshift.tuning.rounds import Tuner, check_budget
from ruleshift.tuning.settings import settings_of
from ruleshift.tuning.standing import Target
from ruleshift.tuning.state import STATE_FILE, Request

MAX_GAMES = 100_000


def tune(
    *rules: str | Path | Game,
    vary: Mapping[str, Iterable[Any]] | None = None,
    changes: Mapping[str, Any] | None = None,
    target: str = "fair",
    minutes: float | None = None,
    games: int | None = None,
    nodes: int | None = None,
    max_moves: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
    from_scratch: bool = False,
    progress: Reporter | None = None,
) -> Tuning:
    """Learn and play each setting, and name the best. Writes tune.json and best.toml to `out`.

    vary: the values to try for one or two keys, as in {"komi": [5.5, 6.5, 7.5]}. With several
        RULES it may be left out; otherwise each of them is tried with each value.
    changes: keys to set in every setting, as for `load`. They need only fit the varied values.
    target: "fair", "fewest-draws", "shortest" or "longest".
    minutes: the total for this folder, so a second call adds to the first. Default: 10.
    games: the most for a setting in one round. Without `minutes`, the result repeats exactly.
    nodes: the think time; by default as long as leaves enough games.
    cluster: the HOST:PORT of a Ray cluster, which then plays the games.
    """
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads,
        device=device, cluster=cluster,
    )  # fmt: skip
    _check_choices(bool(rules), vary, games)
    seconds = None if games and minutes is None else 60 * (minutes or DEFAULT_MINUTES)
    # Its trainings are too short for `auto` to prefer a GPU.
    device = "cuda" if device == "cuda" else "cpu"
    request = Request(_target(target), seconds, games, nodes, max_moves, seed, from_scratch, device)
    clock = Clock(seconds)
    with clock.starting_up():
        bases = [load(each) for each in rules]
        settings = settings_of(bases, vary or {}, changes or {})
    most = min(MAX_NODES, *(most_tree_nodes(setting.game) for setting in settings))
    if nodes is not None and not (isinstance(nodes, int) and 1 <= nodes <= most):
        raise InputError(f"--nodes must be a whole number from 1 to {most:,}, not {nodes!r:.40}.")
    identity: dict[str, object] = {"settings": [setting.game.rules.digest for setting in settings]}
    identity |= {"target": request.target, "seed": seed, "nodes": nodes, "max_moves": max_moves}
    identity["from_scratch"] = from_scratch
    # Fixed work must repeat exactly, so by default it takes over no other run.
    path = Path(out or default_folder("tune", bases, identity, None if seconds else games))
    if not (path / STATE_FILE).exists():
        check_budget(settings, request)
    with ExitStack() as cleanup:
        with clock.starting_up():
            executor = cleanup.enter_context(executor_for(cluster, threads, device))
            check_gpu([setting.game for setting in settings], executor, device)
        folder = cleanup.enter_context(RunFolder(path, "tune", identity))
        tuner = Tuner(folder, settings, request, executor, clock, progress or unasked())
        tuner.run()
        standing = tuner.standing()
        result = result_of(settings, tuner.state, standing, request.target, path)
        write_file(path / "best.toml", rules_toml(settings[standing.leader].game, folder=path))
        folder.write_json("tune.json", result.model_dump())
    return result


def _check_choices(any_rules: bool, vary: object, games: int | None) -> None:
    if not any_rules:
        raise InputError("tune needs RULES, as in 'ruleshift tune go-9x9 --vary komi=5.5,6.5,7.5'.")
    if not isinstance(vary, Mapping | None):
        raise InputError(f"vary maps keys to values, as {{'komi': [6, 7]}} does, not {vary!r:.40}.")
    if games is not None and games > MAX_GAMES:
        raise InputError(f"--games may be at most {MAX_GAMES:,} in tune, not {games:,}.")


def _target(text: str) -> Target:
    known: tuple[Target, ...] = typing.get_args(Target)
    for target in known:
        if target == re.sub(r"[\s_-]+", "-", str(text).strip().lower()):
            return target
    raise InputError(
        f"--target is one of {', '.join(known)}, not '{text!s:.40}'.{suggestion(str(text), known)}"
    )

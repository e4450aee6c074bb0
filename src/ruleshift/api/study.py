"""The main job: from rules to a report."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.balance import running
from ruleshift.balance.findings import Report
from ruleshift.balance.plan import MAX_GAMES, Request
from ruleshift.balance.preparing import check_new_budget
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import subjects_of
from ruleshift.errors import InputError
from ruleshift.files import write_file
from ruleshift.games.game import Game, load
from ruleshift.players.text import MAX_NODES
from ruleshift.progress import Reporter, quiet
from ruleshift.report import render
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, default_folder

MAX_RUNGS = 12


def study(
    *rules: str | Path | Game,
    baseline: str | Path | Game | None = None,
    minutes: float | None = None,
    nodes: Iterable[int] | int | None = None,
    games: int | None = None,
    max_moves: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    from_scratch: bool = False,
    progress: Reporter | None = None,
) -> Report:
    """Learn each game and its baseline, play them, and write report.html and report.json to `out`.

    baseline: RULES to compare with, or "none". By default, each game's parent.
    minutes: the total for this folder, so a second call goes on from the first. Default: 10.
    nodes: the think times; by default three that suit the budget.
    games: how many to play at each think time. Without `minutes`, the study repeats exactly.
    max_moves: games are stopped, unfinished, after this many moves by both sides together.
    from_scratch: ignore bundled and cached models. Otherwise games that are compared all start
        from their baseline's, if it fits them all.
    """
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads, device=device
    )
    if not rules:
        raise InputError("study needs RULES, such as 'torpedo'.")
    if games is not None and games > MAX_GAMES:
        raise InputError(f"--games may be at most {MAX_GAMES:,} in a study, not {games:,}.")
    if minutes is None and games is None:
        minutes = DEFAULT_MINUTES
    seconds = None if minutes is None else 60 * minutes
    request = Request(seconds, _ladder(nodes), games, max_moves, seed, threads, from_scratch)
    clock = Clock(seconds)
    with clock.starting_up():
        subjects = subjects_of([load(each) for each in rules], _baseline(baseline))
    identity = running.identity(subjects, request)
    # Fixed work must repeat exactly, so by default it takes over no other study's players.
    work = (games, request.nodes) if minutes is None else None
    variants_first = [subject.game for subject in reversed(subjects)]
    path = Path(out or default_folder("study", variants_first, identity, work))
    if not path.exists():
        check_new_budget(subjects, request)
    with RunFolder(path, "study", identity) as folder:
        report = running.run(Study(folder, subjects, request, clock, progress or quiet))
        report.page = folder.path / "report.html"
        write_file(folder.path / "report.json", report.model_dump_json(indent=1) + "\n")
        write_file(report.page, render(report))
    return report


def _ladder(nodes: Iterable[int] | int | None) -> tuple[int, ...] | None:
    if nodes is None:
        return None
    rungs = list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, str) else [nodes]
    for rung in rungs:
        if not isinstance(rung, int | np.integer) or not 1 <= rung <= MAX_NODES:
            raise InputError(f"--nodes takes whole numbers from 1 to {MAX_NODES:,}, not {rung!r}.")
    if not 1 <= len(rungs) <= MAX_RUNGS:
        raise InputError(f"--nodes takes 1 to {MAX_RUNGS} think times, not {len(rungs)}.")
    return tuple(sorted({int(rung) for rung in rungs}))


def _baseline(baseline: str | Path | Game | None) -> Game | Literal["parent"] | None:
    if baseline is None:
        return "parent"
    if isinstance(baseline, Game):
        return baseline
    if str(baseline).strip().lower() == "none":
        return None
    if (Path(baseline) / "report.json").exists():
        raise InputError(
            f"--baseline {baseline}: an earlier study cannot be a baseline. Name its RULES instead."
        )
    return load(baseline)

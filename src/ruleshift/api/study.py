"""The main job: from rules to a report."""

import dataclasses
import typing
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import numpy as np

from ruleshift import players
from ruleshift.api.options import DEFAULT_MINUTES, checked_options
from ruleshift.arena.devices import check_gpu
from ruleshift.balance import running
from ruleshift.balance.casting.preparing import check_new_budget
from ruleshift.balance.casting.reuse import Earlier
from ruleshift.balance.findings import Report
from ruleshift.balance.plan import Protocol, Request
from ruleshift.balance.schedule import MAX_GAMES, MIN_AIM
from ruleshift.balance.starts import codes_of, read_opening
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import Subject, subjects_of
from ruleshift.compute.cluster import executor_for
from ruleshift.errors import IllegalMove, InputError, RulesError
from ruleshift.games.game import Game, load
from ruleshift.players.syntax import MAX_NODES
from ruleshift.players.text import own_nodes, with_nodes
from ruleshift.progress import Reporter, unasked
from ruleshift.report import write_report
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RUN_FILE, RunFolder, default_folder

MAX_RUNGS = 12
MAX_OPENINGS = 20


def study(
    *rules: str | Path | Game,
    baseline: str | Path | Game | None = None,
    minutes: float | None = None,
    nodes: Iterable[int] | int | None = None,
    games: int | None = None,
    opening: str | Iterable[str | Sequence[str]] = (),
    player: str | None = None,
    protocol: Protocol = "ruleshift",
    max_moves: int | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
    from_scratch: bool = False,
    progress: Reporter | None = None,
) -> Report:
    """Learn each game and its baseline, play them, and write report.html and report.json to `out`.

    baseline: RULES to compare with, "none", or an earlier study's folder, whose models and games
        are then reused. By default, each game's parent.
    minutes: the total for this folder, so a second call adds to the first. Default: 10.
    nodes: the think times; by default three that suit the budget.
    games: how many to play at each think time. Without `minutes`, the study repeats exactly.
    opening: moves to play on from as well, such as "e4 e5 f4"; or a list of such openings.
    player: PLAYER text. It plays every game, and nothing is trained.
    protocol: "paper" trains from nothing, searches a tree, and samples 20 plies by visits.
    max_moves: games are stopped, unfinished, after this many moves by both sides together.
    cluster: the HOST:PORT of a Ray cluster, which then plays the games.
    from_scratch: ignore bundled and cached models. Otherwise games that are compared all start
        from their baseline's, if it fits them all.
    """
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads,
        device=device, cluster=cluster,
    )  # fmt: skip
    _check_choices(bool(rules), games, player, protocol)
    is_fixed = minutes is None and games is not None
    if is_fixed and device == "auto":
        device = "cpu"  # A GPU's games would not repeat exactly.
    request = Request(
        seconds=None if is_fixed else 60 * (minutes or DEFAULT_MINUTES),
        nodes=_ladder(own_nodes(player) if player and nodes is None else nodes, bool(player)),
        games=games,
        max_moves=max_moves,
        seed=seed,
        threads=threads,
        from_scratch=from_scratch or protocol == "paper",
        protocol=protocol,
        player=player and player.strip(),
        openings=_openings(opening),
        device=device,
    )
    clock = Clock(request.seconds)
    with clock.starting_up():
        subjects, earlier = _subjects([load(each) for each in rules], baseline)
        _check_playable(subjects, request)
    if earlier:
        earlier.check_options(subjects, request)
    with ExitStack() as cleanup:
        with clock.starting_up():
            executor = cleanup.enter_context(executor_for(cluster, threads, device))
            check_gpu([subject.game for subject in subjects], executor, device)
        request = dataclasses.replace(request, threads=executor.threads)
        if earlier and minutes is None and games is None:
            clock.budget = earlier.default_seconds(subjects, request.threads)
            request = dataclasses.replace(request, seconds=clock.budget)
        folder = cleanup.enter_context(_folder(out, subjects, request, earlier))
        begun = Study(folder, subjects, request, executor, clock, progress or unasked())
        report = running.run(begun, earlier)
        report.page = write_report(report, folder.path)
    return report


def _folder(
    out: str | Path | None, subjects: Sequence[Subject], request: Request, earlier: Earlier | None
) -> RunFolder:
    identity = running.identity(subjects, request, earlier)
    # Fixed work must repeat exactly, so by default it takes over no other study's players.
    work = (request.games, request.nodes) if request.seconds is None else None
    variants_first = [subject.game for subject in reversed(subjects)]
    path = Path(out or default_folder("study", variants_first, identity, work))
    if not path.exists():
        (earlier.check_budget if earlier else check_new_budget)(subjects, request)
    return RunFolder(path, "study", identity)


def _check_choices(any_rules: bool, games: int | None, player: str | None, protocol: str) -> None:
    if not any_rules:
        raise InputError("study needs RULES, such as 'torpedo'.")
    if games is not None and games > MAX_GAMES:
        raise InputError(f"--games may be at most {MAX_GAMES:,} in a study, not {games:,}.")
    if protocol not in typing.get_args(Protocol):
        raise InputError(f"--protocol is ruleshift or paper, not {protocol!r:.40}.")
    if player is not None and not (isinstance(player, str) and player.strip()):
        raise InputError(f"--player takes PLAYER text, such as uct, not {player!r:.40}.")
    if player and protocol == "paper":
        raise InputError("--protocol paper trains its own players, so it cannot take --player.")


def _ladder(nodes: Iterable[int] | int | None, named_player: bool) -> tuple[int, ...] | None:
    """(0,) stands for a PLAYER's own think time."""
    if nodes is None:
        return None
    rungs = list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, str) else [nodes]
    if named_player and rungs == [0]:
        return (0,)
    for rung in rungs:
        if not isinstance(rung, int | np.integer) or not 1 <= rung <= MAX_NODES:
            raise InputError(f"--nodes takes whole numbers from 1 to {MAX_NODES:,}, not {rung!r}.")
    if not 1 <= len(rungs) <= MAX_RUNGS:
        raise InputError(f"--nodes takes 1 to {MAX_RUNGS} think times, not {len(rungs)}.")
    return tuple(sorted({int(rung) for rung in rungs}))


def _openings(given: str | Iterable[str | Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    lines = tuple(dict.fromkeys(map(read_opening, [given] if isinstance(given, str) else given)))
    if not all(lines):
        raise InputError('--opening takes one or more moves, as in --opening "e4 e5 f4".')
    if len(lines) > MAX_OPENINGS:
        raise InputError(f"--opening may be given at most {MAX_OPENINGS} times, not {len(lines)}.")
    return lines


def _subjects(
    variants: list[Game], baseline: str | Path | Game | None
) -> tuple[list[Subject], Earlier | None]:
    if isinstance(baseline, str | Path) and (Path(baseline) / RUN_FILE).exists():
        earlier = Earlier(Path(baseline))
        return subjects_of(variants, earlier.baseline_for(variants)), earlier
    return subjects_of(variants, _baseline(baseline)), None


def _baseline(baseline: str | Path | Game | None) -> Game | Literal["parent"] | None:
    if baseline is None:
        return "parent"
    return None if str(baseline).strip().lower() == "none" else load(baseline)


def _check_playable(subjects: Sequence[Subject], request: Request) -> None:
    """Refuse now what would otherwise fail after the training, or leave an empty folder."""
    for game in (subject.game for subject in subjects):
        if game.start().result is not None:
            raise RulesError(
                f"{game.name}: the game is over at the start ({game.start().ending()})."
            )
        if request.player:
            nodes = request.nodes[-1] if request.nodes else MIN_AIM
            players.player(with_nodes(request.player, nodes), game).close()
    for moves in request.openings:
        refusals = []
        for subject in subjects:
            try:
                codes_of(subject.game.start(), moves)
            except IllegalMove as error:
                refusals.append(error)
        if len(refusals) == len(subjects):
            raise IllegalMove(f"--opening '{' '.join(moves):.80}': {refusals[-1]}")

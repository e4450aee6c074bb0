"""Commands, each in a new process. A floor is the imports, and then the work in compiled code."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from shutil import rmtree
from typing import Any, NamedTuple

import ruleshift
from benchmarks.corners.inputs import Board, Corner
from ruleshift.files import cache_folder
from ruleshift.solving.best import HOPELESS_SECONDS
from ruleshift.solving.flaws import SHORT_WIN_SECONDS

LIBRARIES = "cyclopts, numba, numpy, pydantic"
TRAINING_LIBRARIES = f"{LIBRARIES}, torch"
LEARNER_SHARE = 1 / 3
"""Of self-play's time, what learning from its games should add."""
MINUTES, NODES = 0.2, 50
VARIANTS = (
    "torpedo", "semi-torpedo", "no-castling", "no-castling-10", "stalemate-win", "pawn-back",
    "pawn-one-square", "pawn-sideways", "self-capture", "berolina",
)  # fmt: skip


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


class Command(NamedTuple):
    what: str
    words: list[Any]
    work: Callable[[Any], float] = lambda _: 0.0
    """The seconds that it should take beyond the imports, given its JSON."""
    libraries: str = LIBRARIES
    out: Path | None = None
    """A folder that must be new for each run."""
    typed: str = ""


def _python(*words: Any, typed: str = "") -> Usage:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as errors:
        print(typed, file=given, flush=True)
        given.seek(0)
        child = subprocess.Popen(
            [sys.executable, *map(str, words)], stdin=given, stdout=subprocess.PIPE, stderr=errors
        )
        printed = child.stdout.read().decode()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            raise RuntimeError(f"{words} failed: {errors.read()}")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, printed)


@functools.cache
def _imports(libraries: str) -> float:
    return min(_python("-c", f"import os, {libraries}; os._exit(0)").seconds for _ in range(2))


def _run(command: Command) -> Usage:
    words = command.words if command.typed else [*command.words, "--json"]
    if command.out:
        rmtree(command.out, ignore_errors=True)
        words = [*words, "--out", command.out]
    module = "benchmarks.by_cpu" if "--minutes" in words else "ruleshift"
    return _python("-m", module, *words, typed=command.typed)


def timed(commands: list[Command]) -> Iterator[Corner]:
    """A command that adds to the compile cache is run again, which tells cold from warm."""
    runs = []
    for command in commands:
        known = set(cache_folder().glob("kernels/*"))
        first = _run(command)
        compiled = set(cache_folder().glob("kernels/*")) - known
        warm = _run(command) if compiled else first
        runs.append((command, warm, first.seconds - warm.seconds if compiled else None))
    for command, warm, compiling in runs:
        floor = command.work(None if command.typed else json.loads(warm.printed))
        if "--minutes" not in command.words:
            floor += _imports(command.libraries)
        yield Corner(f"ruleshift {command.what}", warm.seconds, floor, compiling, warm.megabytes)


def _clocked(what: str, words: list[Any], out: Path | None) -> Command:
    words = [*words, "--minutes", MINUTES, "--threads", 1]
    return Command(f"{what} --minutes {MINUTES}", words, lambda _: 60 * MINUTES, out=out)


def on_board(board: Board) -> list[Command]:
    rules, name, model, one = board.rules, board.name, board.model, ["--threads", 1]
    saved, quick = board.folder / "match.jsonl", [f"{model},nodes={NODES}"] * 2

    def plies() -> int:
        return sum(len(record.codes) for record in ruleshift.read_games(saved, board.game))

    commands = [
        Command(f"rules {name}", ["rules", rules]),
        Command(
            f"perft {name} 3",
            ["perft", rules, 3],
            lambda _: board.game.start().perft(2) * board.ply,
        ),
        Command(
            f"train {name} --games 20",
            ["train", rules, "--games", 20, "--from-scratch", *one],
            lambda result: (1 + LEARNER_SHARE) * result["self_play"]["cpu_seconds"],
            TRAINING_LIBRARIES,
            board.folder / "train",
        ),
        Command(
            f"analyse {name}",
            ["analyse", rules, "--player", f"{model},nodes=10000"],
            lambda result: result["nodes"] * board.node(model),
        ),
        Command(
            f"match {name} --games 10",
            ["match", rules, *quick, "--games", 10, "--save", saved, *one],
            lambda _: plies() * NODES * board.node(model),
        ),
    ]  # fmt: skip
    if name.startswith(("go-", "chess", "drops")):
        typed = "genmove b\nquit" if name.startswith("go-") else "uci\nisready\nquit"
        commands.append(
            Command(f"engine {name}", ["engine", rules, "--player", model], typed=typed)
        )
    return commands


def by_the_clock(board: Board) -> list[Command]:
    """Whether --minutes is kept. They need the model of `on_board`."""
    rules, name, out = board.rules, board.name, board.folder / "timed"
    player = f"{board.model},nodes={NODES}"
    return [
        _clocked(f"train {name}", ["train", rules, "--from-scratch"], out),
        _clocked(f"match {name}", ["match", rules, player, player, "--games", 10**6], None),
        _clocked(f"study {name}", ["study", rules, "--baseline", "none", "--player", player], out),
    ]


def on_reports(folder: Path) -> list[Command]:
    """Random games cost next to nothing, so the floor is what the solver is allowed."""
    commands = [Command("rules", ["rules"])]
    for variants in (VARIANTS[:1], VARIANTS):
        words = ["study", *variants, "--player", "random", "--games", 100, "--threads", 1]
        solving = (1 + len(variants)) * (HOPELESS_SECONDS + SHORT_WIN_SECONDS)
        out, what = folder / f"study-{len(variants)}", f"study, {len(variants)} of the variants"
        commands += [
            Command(f"{what}, at random", words, lambda _, s=solving: s, out=out),
            Command(f"{what}, the report again", [*words, "--out", out]),
        ]
    tune = ["tune", "mnk-5-5-4", "--vary", "line=3,4"]
    return [*commands, _clocked("tune mnk-5-5-4", tune, folder / "tune")]


def on_records(chess: Board, folder: Path) -> list[Command]:
    """Hardly anything is learned, so the floor is to check each move of the records."""
    commands = []
    for path in sorted(folder.glob("chess-*.pgn")):

        def work(_: Any, path: Path = path) -> float:
            return sum(len(record.codes) for record in ruleshift.read_games(path)) * chess.ply

        for name, *words in (
            ("pretrain", path, "--steps", 1),
            ("probe", chess.folder / "train", path, "--labels", 200),
        ):
            words, out = [name, *words, "--threads", 1], folder / name
            commands.append(Command(f"{name} {path.name}", words, work, TRAINING_LIBRARIES, out))
    return commands

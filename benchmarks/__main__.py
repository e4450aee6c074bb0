"""Measure ruleshift beside its peers. benchmarks/README.md describes each part."""

import argparse
import dataclasses
import importlib
import json
import platform
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Options, Row, Skipped
from ruleshift import InputError
from ruleshift.compute.threads import core_count
from ruleshift.players import EngineError

# Imported on use, so that a part runs without the other parts' peers.
SPEED = {
    "selfplay": "selfplay:against_pgx",
    "uct": "spiel:uct_speed",
    "alphabeta": "selfplay:alphabeta",
    "perft": "python_chess:perft",
    "pgn": "python_chess:pgn",
    "threads": "selfplay:scaling",
    "resnet": "networks:residual",
    "control": "control:steps",
    "control-cores": "control:steps_on_all_cores",
    "swimmer": "control:swimmer",
    "page": "page:waits",
    "gpu": "gpu:against_targets",
    "signature": "signature:checksum",
}
STRENGTH = {
    "uct-match": "spiel:uct_match",
    "elo": "engines:nominal_elo",
    "connect-four": "solved:connect_four_error",
    "gnugo": "engines:against_gnu_go",
    "openspiel": "spiel:equal_time",
    "fairy": "engines:against_fairy_stockfish",
    "clock": "clock_games:against_stockfish",
    "endings": "solved:won_endings",
    "lms": "methods:lms",
    "q": "methods:q_learning",
    "methods": "methods:tournament",
    "pretrain-images": "pretraining:images",
    "pretrain-chess": "pretraining:chess",
    "few-games": "few_games:move_prediction",
    "best-play": "best_play:known_answers",
    "calibration": "calibration:false_alarms",
}
CLUSTER = {"cluster": "cluster:overhead", "saturation": "cluster:saturation"}
SURVEYS = {
    "corners": "corners:by_distance",
    "random-rules": "random_rules:faults",
    "kills": "kills:resuming",
}
PARTS = SPEED | STRENGTH | CLUSTER | SURVEYS
PEERS = {"chess", "playwright", "gymnasium", "pyspiel"}


def _above_zero(kind: type[float]) -> type[float]:
    def positive(text: str) -> float:
        if not 0 < kind(text) < float("inf"):
            raise ValueError
        return kind(text)

    return positive  # type: ignore[return-value]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add, whole, number = parser.add_argument, _above_zero(int), _above_zero(float)
    add("names", nargs="*", metavar="NAME", help=f"parts to run: {', '.join(PARTS)}")
    add("--full", action="store_true", help="measure for longer; with no NAME, run every part")
    add("--json", action="store_true", help="print one object, and the table to stderr")
    add("--rules", help="measure only this game")
    add("--model", help="a model file or run folder (default: the one kept for the game)")
    add("--games", type=whole, help="games in a match, or starts of each ending")
    add("--nodes", type=whole, help="nodes for each move")
    add("--ms", type=number, help="milliseconds for each move, in matches at equal time")
    add("--elo", type=whole, help="Stockfish's UCI_Elo (default: found by a few short matches)")
    add("--shallow", action="store_true", help="elo: a far cheaper Stockfish; only an estimate")
    add("--seconds", type=number, help="CPU time for each speed (default: 1.5, or 6 with --full)")
    add("--threads", type=whole, default=core_count(), help="games played at once")
    add("--seed", type=int, default=0)
    return parser


def hardware() -> str:
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text("utf-8").splitlines() if facts.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor() or platform.machine()
    return (
        f"{processor}, {core_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def _rows(name: str, options: Options) -> Iterator[Row]:
    module, function = PARTS[name].split(":")
    try:
        part = getattr(importlib.import_module(f"benchmarks.{module}"), function)
    except ModuleNotFoundError as error:
        if error.name not in PEERS:
            raise
        raise Skipped(f"{error.name} is missing; install benchmarks/requirements.txt") from None
    yield from part(options)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 200 else f"{value:.1f}"


def _line(row: Row) -> str:
    line = f"  {row.what:<34}{_figure(row.value):>12} {row.unit}"
    if row.ratio and row.peer_value:
        line += f"  {row.ratio:.2f}x {row.peer} ({_figure(row.peer_value)})"
    return f"{line}  [{row.note}]" if row.note else line


def main() -> None:
    parser = _parser()
    given = vars(parser.parse_intermixed_args())
    names, as_json = given.pop("names") or (PARTS if given["full"] else SPEED), given.pop("json")
    for name in set(names) - set(PARTS):
        parser.error(f"there is no part '{name}'. The parts are: {', '.join(PARTS)}.")
    options = Options(**{**given, "seconds": given["seconds"] or (6 if given["full"] else 1.5)})
    table, parts = sys.stderr if as_json else sys.stdout, {}
    print(hardware(), file=table)
    for name in names:
        print(name, file=table, flush=True)
        began, rows, skipped = time.monotonic(), [], None
        try:
            for row in _rows(name, options):
                print(_line(row), file=table, flush=True)
                rows.append({**dataclasses.asdict(row), "ratio": row.ratio})
        except Skipped as reason:
            skipped = str(reason)
            print(f"  skipped: {reason}", file=table)
        except (InputError, EngineError) as error:
            parser.exit(2 if isinstance(error, InputError) else 1, f"error: {error}\n")
        parts[name] = {"rows": rows, "skipped": skipped, "seconds": time.monotonic() - began}
    if as_json:
        print(json.dumps({"hardware": hardware(), "options": vars(options), "parts": parts}))


if __name__ == "__main__":
    main()

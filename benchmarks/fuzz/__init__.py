"""Fuzzing of the parsers. `python -m benchmarks.fuzz --help` says how to run it."""

import importlib

from benchmarks.fuzz.target import Target

HOMES = {
    "betza": "rules", "ini": "rules", "toml": "rules", "fen": "positions", "san": "positions",
    "pgn": "records", "sgf": "records", "jsonl": "records",
    "player": "players", "uci": "protocols", "gtp": "protocols",
}  # fmt: skip


def target(name: str) -> Target:
    return getattr(importlib.import_module(f"benchmarks.fuzz.{HOMES[name]}"), name)()

"""PLAYER text. It starts no program, and finds models only in the scratch folder."""

import re
import shutil
from pathlib import Path
from unittest import mock

import ruleshift
from benchmarks.fuzz.playing import game_named
from benchmarks.fuzz.target import Target, text_of
from ruleshift.nets.file import ModelFile, read_model_file
from ruleshift.players import text as reader
from ruleshift.runs.models import BUNDLED

MOST_NODES = 300
"""Players that are told to think for longer are made, but not asked for a move."""
SEEDS = [
    "random", "uct", "uct,nodes=20", " UCT , Nodes = 5 ", "montecarlo,nodes=9,ms=1.5",
    "alphabeta,depth=3,nodes=50", "model", "model,nodes=1", "model:four,nodes=9,search=Tree",
    "model:a,b/c,search=alphabeta,nodes=30", "uci:engine,Skill Level=3,timeout=2",
    'gtp:"engine" --mode gtp,ms=5', "uci:~/engine",
]  # fmt: skip


def player() -> Target:
    def check(data: bytes, scratch: Path) -> None:
        if not (scratch / "four").exists():
            shutil.copy(BUNDLED / "connect-four.safetensors", scratch / "four")

        def read_nearby(path: str) -> ModelFile:
            return read_model_file(scratch / re.sub(r"[/\\:]|\.\.", "_", path))

        text, game = text_of(data), game_named("connect-four")
        with (
            mock.patch.object(reader, "read_model_file", read_nearby),
            mock.patch("shutil.which", lambda name, path: name if name == "engine" else None),
            mock.patch("subprocess.Popen", _no_program),
        ):
            nodes = reader.own_nodes(text)
            with ruleshift.player(text, game) as made:
                if nodes and nodes <= MOST_NODES:
                    assert made.choose(game.start()) in game.start().moves()
            assert reader.own_nodes(reader.with_nodes(text, 7)) == 7

    words = ", = : ' ~ / . _ e + - nodes ms depth search timeout tree alphabeta uct model uci " \
        "gtp engine ,nodes=3 ,ms=1 ,depth=2"  # fmt: skip
    modules = ["players.text", "players.syntax", "players.engines", "players.model", "nets.file"]
    refusals = ruleshift.InputError, ruleshift.EngineError
    return Target(check, refusals, [seed.encode() for seed in SEEDS], words.split(), modules, 400)


def _no_program(*_: object, **__: object) -> None:
    raise OSError(0, "no program is started while fuzzing")

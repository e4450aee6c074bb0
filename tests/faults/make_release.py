"""Add releases/VERSION.zip: small files of this release, which every later one must open.

    python tests/faults/make_release.py

Run it once, when a release changes what is stored. An archive is never made again or edited.
"""

import contextlib
import hashlib
import json
import random
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import ruleshift
from ruleshift.learning import recipe
from ruleshift.nets.model import layout
from ruleshift.runs import models

GAME = "tic-tac-toe"
RUNS = {
    "train": {"games": 1500, "from_scratch": True},
    "study": {"baseline": "none", "nodes": [8, 30], "games": 24},
    "tune": {"vary": {"line": [2, 3]}, "nodes": 30, "games": 20},
}
FAMILIES = "chess", "crazyhouse", "connect-four", "gomoku", "go-9x9", "hex-7x7", "othello"


def run(command, **changes):
    options = {"out": command, "threads": 1, **RUNS[command], **changes}
    return getattr(ruleshift, command)(GAME, **options)


def conventions(name, moves=None):
    """What stored files take for granted of a game: its hash, its inputs, its numbers for moves."""
    game, dice, played, codes = ruleshift.load(name), random.Random(0), [], []
    position = game.start()
    while position.result is None and len(played) < (len(moves) if moves else 120):
        played.append(moves[len(played)] if moves else dice.choice(position.moves()))
        position = position.play(played[-1])
        codes.append(position.last_code)
    inputs = json.dumps([layout(game.features), layout(game.move_features)])
    return {
        "digest": game.rules.digest,
        "inputs": hashlib.sha256(inputs.encode()).hexdigest(),
        "moves": played,
        "codes": codes,
    }


def stop_in_the_second_round(progress):
    if progress.stage == "Playing" and progress.fraction > 0 and progress.detail == "9 games":
        raise KeyboardInterrupt


def make():
    recipe.WIDTHS[0] = 64, 32, 32
    model = ruleshift.player(f"model:{run('train').model},nodes=1", ruleshift.load(GAME))
    run("study")
    with contextlib.suppress(KeyboardInterrupt):
        run("tune", progress=stop_in_the_second_round)
    facts = {
        "opinion": ruleshift.analyse(GAME, player=model, moves="b2 a1").model_dump(),
        "conventions": {name: conventions(name) for name in FAMILIES},
    }
    Path("facts.json").write_text(json.dumps(facts), "utf-8")


if __name__ == "__main__":
    target = Path(__file__).absolute().with_name("releases") / f"{version('ruleshift')}.zip"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        models.cache_folder = lambda: Path(".cache")
        make()
        with zipfile.ZipFile(target, "x", zipfile.ZIP_LZMA) as archive:
            for path in [*sorted(Path().glob("[a-z]*/**/[!.]*.*")), Path("facts.json")]:
                assert folder.encode() not in path.read_bytes()
                archive.write(path)

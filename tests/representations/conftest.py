import json
import random
import shlex

import numpy as np
import pytest
from PIL import Image

import ruleshift
from ruleshift.cli import run


@pytest.fixture(scope="session")
def records(tmp_path_factory):
    """Write random games of some rules to a file, once."""
    folder = tmp_path_factory.mktemp("records")

    def written(name, count=150, plies=200):
        game, dice, games = ruleshift.load(name), random.Random(0), []
        path = folder / f"{name}-{count}.jsonl"
        for _ in range(0 if path.exists() else count):
            position, codes = game.start(), []
            while position.result is None and len(codes) < plies:
                codes.append(dice.choice(position.codes))
                position = position.play_code(codes[-1])
            games.append(ruleshift.Record(game.start(), codes, position.result))
        if games:
            ruleshift.write_games(path, games)
        return path

    return written


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    """Noise that is brighter towards the top, with a bar across it or down it."""
    folder, dice = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0)
    for name in ("across", "down"):
        (folder / name).mkdir()
        for number in range(150):
            pixels = dice.integers(0, 40, (16, 16)) + np.linspace(120, 0, 16)[:, None]
            (pixels if name == "across" else pixels.T)[dice.integers(16)] = 255
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{number}.png")
    return folder


@pytest.fixture
def command(capsys):
    """The JSON that a command prints; with `fails`, its one line of error."""

    def outcome(line, fails=False):
        status = run(shlex.split(line))
        out, err = capsys.readouterr()
        assert status == (2 if fails else 0), err
        return err.splitlines()[-1] if fails else json.loads(out) if "--json" in line else out

    return outcome

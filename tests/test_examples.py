"""The examples run as they are written, but for their budgets."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from ruleshift.cli import run

EXAMPLES = Path(__file__).parents[1] / "examples"


def printed(example, budget, capsys):
    """What each command of an example's README prints."""
    shutil.copytree(EXAMPLES / example, ".", dirs_exist_ok=True)
    outputs = []
    for line in re.findall(r"(?m)^ruleshift (.*)", Path("README.md").read_text("utf-8")):
        assert run(shlex.split(re.sub(r"--minutes \S+", budget, line), comments=True)) == 0
        outputs.append(capsys.readouterr().out)
    return outputs


def test_the_inventor_is_told_of_the_piece_first(capsys):
    rules, study = printed("new-piece", "--games 30 --player random", capsys)
    assert "Champion (WAD)" in rules
    assert re.search(r"the champion (is worth|cannot be)|pieces of champion cannot be", study)


def test_the_designer_finds_the_edge_and_a_setting(capsys):
    rules, study, tuning = printed("new-game", "--games 20 --nodes 8", capsys)
    assert "found no fault" in rules
    assert "the first player scores" in study
    assert re.match(r"bonus=\d+ is ", tuning)


def test_the_notebook_fills_its_data_frames():
    pytest.importorskip("pandas")
    cells = json.loads((EXAMPLES / "notebook" / "games.ipynb").read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert "20_000, 400" in code
    exec(code.replace("20_000, 400", "200, 4"), names := {})
    for frame in (names["practice"], names["played"]):
        for moves, result in zip(frame["moves"], frame["result"]):
            position = names["game"].start()
            for move in moves:
                position = position.play(move)
            assert position.result == result
    assert len(names["practice"]) > 20 and len(names["played"]) == 4

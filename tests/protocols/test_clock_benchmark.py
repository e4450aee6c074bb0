import json
import subprocess
import sys
from pathlib import Path

import pytest

from ruleshift.players.engines.process import find_command


@pytest.mark.skipif(not find_command("stockfish"), reason="stockfish is not installed")
def test_a_game_on_the_clock_against_stockfish_has_no_illegal_move():
    """A busy machine may lose it on time, so that is the benchmark's to judge."""
    pytest.importorskip("chess")
    command = [sys.executable, "-m", "benchmarks", "clock", "--games=1", "--json"]
    found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    rows = {row["what"]: row for row in found["parts"]["clock"]["rows"]}
    assert rows["illegal moves"]["value"] == 0
    assert rows["illegal moves"]["unit"] != "in 0 moves"

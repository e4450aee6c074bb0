"""The benchmark uses the package's insides, so it is run here, briefly, to keep it working."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


def test_parts_run_by_name_and_print_json():
    pytest.importorskip("pyspiel")
    parts = ["uct", "uct-match", "alphabeta"]
    sizes = ["--rules=connect-four", "--seconds=0.01", "--nodes=50", "--games=2"]
    command = [sys.executable, "-m", "benchmarks", *parts, *sizes, "--json"]
    found = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))["parts"]
    speed, match, alphabeta = (found[part]["rows"][0] for part in parts)
    assert speed["ratio"] == speed["value"] / speed["peer_value"]
    assert sum(match["details"]["match"]["pairs"]) == 1
    assert alphabeta["value"] > 0

"""Reference data kept beside the repository. Tests that read it skip where it is absent."""

import json
from pathlib import Path

import pytest

ORACLES = Path(__file__).parents[2] / "shared" / "oracles"


def oracle_path(name):
    if not (ORACLES / name).exists():
        pytest.skip(f"no reference data: {name}")
    return ORACLES / name


def oracle_lines(name):
    return [json.loads(line) for line in oracle_path(name).read_text("utf-8").splitlines()]

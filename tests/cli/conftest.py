import json
import shlex
from typing import NamedTuple

import pytest

from ruleshift.cli import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def command(line):
        status = run(shlex.split(line))
        return Outcome(status, *capsys.readouterr())

    return command


@pytest.fixture(autouse=True)
def no_kept_models(tmp_path, monkeypatch):
    """Models that these tests train must not become the `model` of any other test."""
    monkeypatch.setattr("ruleshift.runs.models.cache_folder", lambda: tmp_path / "cache")

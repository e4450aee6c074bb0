import os
import sys
from pathlib import Path

import pytest

from ruleshift.players.engines.process import find_command


class Mock:
    def __init__(self, log):
        self.log = log

    def text(self, protocol, behaviour="play"):
        script = Path(__file__).with_name("mock_engine.py")
        return f'{protocol}:"{sys.executable}" "{script}" "{self.log}" {behaviour}'

    def _lines(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line.split(" ", 1) for line in lines]

    def heard(self):
        return [line for _, line in self._lines()]

    def started(self):
        return {int(pid) for pid, _ in self._lines()}

    def running(self):
        if os.name != "posix":
            pytest.skip("signal 0 is the POSIX way to ask")
        return [pid for pid in self.started() if _is_alive(pid)]


def _is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def mock(tmp_path):
    return Mock(tmp_path / "what it heard.log")


@pytest.fixture
def needs():
    return lambda program: find_command(program) or pytest.skip(f"{program} is not installed")

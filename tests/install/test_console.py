import io

import pytest

from ruleshift.cli import run
from ruleshift.cli.commands import app

COMMANDS = [name for name in app if not name.startswith("-")]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_needs_no_letter_that_a_cp1252_console_lacks(command, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", errors="strict")
    monkeypatch.setattr("sys.stdout", console)
    assert run([*command.split(), "--help"]) == 0
    assert f"ruleshift {command}".encode() in console.buffer.getvalue()

import shlex
import sys
import tomllib
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from ruleshift import extras

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
EXTRAS = PROJECT["project"]["optional-dependencies"]


@pytest.mark.skipif(sys.platform == "win32", reason="reads the command as a POSIX shell does")
@pytest.mark.parametrize("extra", ["control", "cuda", "images", "ray"])
def test_the_command_gives_this_python_the_packages_of_the_extra(extra, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/home/zoé's $games/python")
    words = shlex.split(extras.missing("no_such_module", extra).partition("with: ")[2])
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    assert set(map(Requirement, words[4:])) == set(map(Requirement, EXTRAS[extra]))


def test_the_command_for_windows_has_double_quotes(monkeypatch):
    monkeypatch.setattr(extras, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(sys, "executable", str(PureWindowsPath("C:/My games/python.exe")))
    command = extras.install_command("images")
    assert command.startswith(r'"C:\My games\python.exe" -m pip install "pillow')
    assert "'" not in command


def test_a_module_that_is_there_is_not_missing():
    assert extras.missing("numpy", "cuda") is None

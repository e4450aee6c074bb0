"""Bad input is one line on stderr and exit status 2."""

import warnings
from pathlib import Path

import pytest

import ruleshift

FILES = {
    "misspelt.toml": 'parent = "connect-four"\nwidht = 6',
    "orphan.toml": 'parent = "ches"',
    "a.toml": 'parent = "b.toml"',
    "b.toml": 'parent = "a.toml"',
    "v.ini": "[x:chess]\ndoubleStep = false",
}


def check_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (2, "")
    (line,) = outcome.err.splitlines()
    assert line.startswith("error: ")
    for word in words:
        assert word in line


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rules misspelt.toml", ["misspelt.toml", "'widht'", "'width'"]),
        ("study misspelt.toml", ["misspelt.toml", "'widht'"]),
        ("train orphan.toml", ["orphan.toml", "'ches'", "'chess'"]),
        ("perft a.toml 1", ["loop", "a.toml -> b.toml -> a.toml"]),
        ("perft chess 1 --position '8/8/8 w - - 0 1'", ["3"]),
        ("analyse chess --player random --moves e2e4 e2e4", ["'e2e4'"]),
        ("rules mnk --set line", ["KEY=VALUE"]),
        ("rules mnk --set width=wide", ["'width'", "'wide'"]),
        ("rules mnk --set x=[a,b]", ["quotes"]),
        ("rules 'new\nline\x1b[2J'", ["new line [2J"]),
        ("rules --toml", ["one game"]),
        ("rules v.ini --toml", ["v.ini:SECTION"]),
        ("rules missing.ini", ["missing.ini"]),
        ("study", ["RULES"]),
        ("study mnk --nodes 10,many", ["--nodes"]),
        ("stud mnk", ["study"]),
        ("train mnk --minutes soon", ["--minutes", "ruleshift train --help"]),
        ("train mnk --minutes -1", ["--minutes"]),
        ("train mnk --method guess", ["alphazero"]),
        ("train mnk --cluster auto", ["--cluster", "HOST:PORT"]),
        ("train mnk --device cuda", ["No GPU can be used"]),
        ("match mnk random", ["SECOND"]),
        ("perft mnk 1 2", ["too many arguments"]),
        ("match mnk random randon", ["'random'"]),
        ("match mnk random random --save games.pgn", [".jsonl"]),
        ("perft mnk -1", ["depth"]),
    ],
)
def test_one_line_and_status_2(line, words, cli):
    for name, text in FILES.items():
        Path(name).write_text(text)
    check_refused(cli(line), *words)
    assert not Path("runs").exists()


def test_a_model_for_another_board(cli):
    assert cli("train tic-tac-toe --games 20 --out small").status == 0
    check_refused(cli("match mnk-5-5-4 model:small random"), "tic-tac-toe", "mnk-5-5-4")


def test_a_fault_of_the_system_is_one_line_and_status_1(cli):
    Path("file").write_text("")
    status, out, err = cli("match mnk random random --games 1 --save file/games.jsonl")
    assert (status, out) == (1, "")
    assert err.splitlines()[-1].startswith("error: file: ")


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(cli, monkeypatch):
    def list_games():
        warnings.warn("two\nlines", stacklevel=1)
        return real()

    real = ruleshift.list_games
    monkeypatch.setattr(ruleshift, "list_games", list_games, raising=False)
    status, _, err = cli("rules")
    assert (status, err) == (0, "warning: two lines\n")

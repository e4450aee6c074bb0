"""How an engine's process starts and ends."""

import sys

import pytest

NEVER_LOADS = """
import sys, threading, ruleshift, ruleshift.cli
def load(*_):
    print("numba" in sys.modules, "is not for the controller", flush=True)
    threading.Event().wait()
ruleshift.load = load
ruleshift.cli.main()
"""
NO_MEMORY = """
import ruleshift, ruleshift.cli
Thinker = ruleshift.Thinker
def thinker(*arguments, megabytes, **options):
    if megabytes > 1000:
        raise MemoryError
    return Thinker(*arguments, megabytes=1, **options)
ruleshift.Thinker = thinker
ruleshift.cli.main()
"""


@pytest.mark.parametrize(
    ("rules", "greeting", "last"), [("torpedo", "uci", "uciok"), ("go", "protocol_version", "= 2")]
)
def test_the_handshake_and_quit_wait_for_no_kernel(launch, rules, greeting, last):
    engine = launch(rules, command=[sys.executable, "-c", NEVER_LOADS, "engine"])
    engine.send(greeting)
    lines = engine.until(last)
    engine.send("quit")
    status, rest = engine.end()
    assert status == 0
    assert "controller" not in "".join(lines + rest)
    assert engine.errors() == "False is not for the controller\n"


def test_the_end_of_the_input_ends_a_gtp_engine(launch):
    engine = launch("go-9x9", "--player", "random")
    engine.process.stdin.write(b"play b e5\nfinal_score")
    assert engine.end() == (0, ["= ", "", "= B+73.5", ""])


def test_options_that_cannot_be_had_are_taken_back(launch):
    engine = launch("chess", command=[sys.executable, "-c", NO_MEMORY, "engine"])
    engine.send("setoption name Hash value 8000", "go depth 1")
    assert sum("stay as they were" in line for line in engine.until("bestmove")) == 1
    engine.send("go infinite")
    status, lines = engine.end()
    assert status == 0 and lines[-1].startswith("bestmove") and "error" not in "".join(lines)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("connect-four", "no protocol"),
        ("chess --set swap=true", "pie rule"),
        ("chess --player modle", "'model'"),
        ("chess --threads 0", "threads"),
        ("go --set width=99", "width"),
    ],
)
def test_a_wrong_command_line_is_one_error(launch, words, reason):
    engine = launch(*words.split())
    assert engine.end() == (2, [])
    (error,) = engine.errors().splitlines()
    assert reason in error

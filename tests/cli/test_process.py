"""What only a real process shows: imports, encodings, terminals and signals."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from ruleshift.cli.progress import showing_progress
from ruleshift.progress import Progress, clock, unasked

COMMAND = [sys.executable, "-m", "ruleshift"]
needs_signals = pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")


@contextlib.contextmanager
def start(command):
    """The process is killed at the end, or after ten minutes, so no wait for it is endless."""
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background may have had SIGINT switched off.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    limit = threading.Timer(600, process.kill)
    limit.start()
    with process:
        try:
            yield process
        finally:
            limit.cancel()
            process.kill()


@pytest.mark.parametrize("arguments", [["--help"], ["study", "--help"], ["train", "--no-such"]])
def test_help_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "cyclopts" in loaded
    assert not loaded & {"numba", "torch", "numpy", "pydantic"}


def test_a_console_that_lacks_a_letter_still_gets_the_result():
    Path("g.toml").write_text('parent = "mnk"\nname = "五目"', "utf-8")

    def output(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        run = subprocess.run([*COMMAND, *arguments], capture_output=True, env=environment)
        assert run.returncode == 0, run.stderr
        return run.stdout

    assert output("rules", "g.toml").startswith(b"??, a variant of mnk")
    assert json.loads(output("rules", "g.toml", "--json"))["name"] == "五目"
    assert b"study" in output("--help")


@needs_signals
def test_ctrl_c_stops_training_and_the_command_goes_on_from_there(cli):
    line = "train tic-tac-toe --games 4000 --seed 77 --json --out"
    whole = cli(f"{line} whole").json
    # The process is held a fifth of the way through, so the signal cannot come too late.
    held = (
        "import sys, time, ruleshift.cli as cli, ruleshift.cli.progress as progress\n"
        "import ruleshift.learning.saving as saving\n"
        "saving.CHECKPOINT_SECONDS = 0\n"
        "def hold(self, report):\n"
        "    if 0.2 < (report.fraction or 0) < 1:\n"
        "        print('learning', file=sys.__stdout__, flush=True)\n"
        "        time.sleep(600)\n"
        "progress.Lines.__call__ = hold\n"
        "cli.main()"
    )
    with start([sys.executable, "-c", held, *line.split(), "cut"]) as process:
        assert process.stdout.readline() == "learning\n"
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=30), process.returncode) == ("", "interrupted\n", 130)
    outcome = cli(f"{line} cut")
    assert int(re.search(r"Learning tic-tac-toe: (\d+)%", outcome.err)[1]) > 20
    assert (outcome.json["games"], outcome.json["positions"]) == (4000, whole["positions"])


@needs_signals
@pytest.mark.parametrize(
    "busy", ["work()", "thread = threading.Thread(target=work); thread.start(); thread.join()"]
)
def test_ctrl_c_does_not_wait_for_native_code(busy):
    script = (
        "import hashlib, threading\n"
        "from ruleshift.cli.interrupts import ending_promptly\n"
        "def work():\n"
        "    threading.Timer(0.2, lambda: print('busy', flush=True)).start()\n"
        "    hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)\n"
        f"with ending_promptly():\n    {busy}"
    )
    with start([sys.executable, "-c", script]) as process:
        assert process.stdout.readline() == "busy\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130


def test_progress_off_a_terminal_is_occasional_lines(capsys):
    with showing_progress() as report:
        report(Progress("plan", detail="First this.\nThen that."))
        for step in range(100):
            report(Progress("learning", step / 100, 75, "[bold]x"))
    assert capsys.readouterr() == (
        "",
        "First this.\nThen that.\nLearning: 0%, 1:15 left, [bold]x\n",
    )


def test_python_shows_progress_only_at_a_prompt(capsys, monkeypatch):
    step = Progress("learning\x1b[2J", 0.5, 75)
    unasked()(step)
    monkeypatch.setattr(sys, "ps1", "In : ", raising=False)
    unasked()(step)
    assert capsys.readouterr() == ("", "Learning [2J: 50%, 1:15 left\n")


def test_the_bar_shows_users_text_as_it_is(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with showing_progress() as report:
        report(Progress("a [/bold] {x}", 0.5, 3675, "a\x1b[2Jb"))
    out, err = capsys.readouterr()
    assert out == ""
    assert all(text in err for text in ("A [/bold] {x}", "50%", "1:01:15 left", "a [2Jb"))


def test_clock():
    assert [clock(seconds) for seconds in (-1, 59.6, 3599)] == ["0:00", "1:00", "59:59"]

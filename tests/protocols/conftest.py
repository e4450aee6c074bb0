import queue
import subprocess
import sys
import tempfile
import threading

import pytest

PATIENCE = 600
"""Seconds after which a silent engine has hung. The first answer may wait for the compiler."""


class Program:
    """An engine's process, as a controller sees it."""

    def __init__(self, command):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
        )
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line.decode().rstrip("\r\n"))
        self._lines.put(None)

    def send(self, *lines):
        for line in lines:
            self.process.stdin.write((line if isinstance(line, bytes) else line.encode()) + b"\n")
        self.process.stdin.flush()

    def line(self):
        line = self._lines.get(timeout=PATIENCE)
        assert line is not None, f"the engine has ended: {self.errors()}"
        return line

    def until(self, word):
        """The lines up to and with the first that starts with `word`."""
        lines = [self.line()]
        while not lines[-1].startswith(word):
            lines.append(self.line())
        return lines

    def ask(self, command):
        """A GTP answer, without the empty line that ends it."""
        self.send(command)
        return "\n".join(iter(self.line, "")).rstrip(" ")

    def order(self, *commands):
        """The text of the last answer. All must succeed."""
        for command in commands:
            answer = self.ask(command)
            assert answer.startswith("="), (command, answer)
        return answer[2:]

    def errors(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def end(self):
        """Close its input. Returns its exit status and the lines not yet read."""
        self.process.stdin.close()
        status = self.process.wait(PATIENCE)
        return status, list(iter(self._lines.get, None))

    def discard(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        for stream in (self.process.stdin, self.process.stdout, self._errors):
            stream.close()


@pytest.fixture(scope="module")
def launch():
    """Starts `ruleshift engine WORDS`, or another command."""
    programs = []

    def start(*words, command=(sys.executable, "-m", "ruleshift", "engine")):
        programs.append(Program([*command, *words]))
        return programs[-1]

    yield start
    for program in programs:
        program.discard()

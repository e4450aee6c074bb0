"""Whatever state the compile cache is in, an entry gives the right answer."""

import os
import random
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from ruleshift.kernel import entry

CALLER = """
from typing import NamedTuple
from ruleshift.kernel import entry, hook
class Tables(NamedTuple):
    number: int
@hook
def answer(tables):
    return 0
@entry
def ask(tables):
    return answer(tables)
"""
CALLEE = """
from caller import Tables, answer
from ruleshift.kernel import kernel
@answer.register(Tables)
@kernel
def times(tables):
    return tables.number * {factor}
"""
WAIT = "print(flush=True); input()"


@pytest.fixture(autouse=True)
def empty_cache(scratch_folder, monkeypatch):
    monkeypatch.setenv("RULESHIFT_CACHE", str(Path("cache").absolute()))
    Path("caller.py").write_text(CALLER)
    Path("callee.py").write_text(CALLEE.format(factor=2))


def files():
    return sorted(Path("cache/kernels").iterdir())


def start(first="pass", **variables):
    program = f"from caller import *; import callee; {first}; "
    program += "print(ask(Tables(7)), 'cached' if ask.stats.cache_hits else 'compiled')"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"NUMBA_DISABLE_JIT": "0"} | variables
    command = [sys.executable, "-B", "-c", program]
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def answer_of(process):
    output, errors = process.communicate("\n", timeout=300)
    assert process.returncode == 0, errors
    return output.strip()


def test_an_edit_in_another_file_takes_effect_even_if_made_while_the_old_code_runs():
    old = start(WAIT)
    old.stdout.readline()
    Path("callee.py").write_text(CALLEE.format(factor=3))
    assert answer_of(old) == "14 compiled"
    assert answer_of(start()) == "21 compiled"


def test_two_processes_fill_it_at_once_and_another_processor_has_its_own_code():
    both = [start(WAIT), start(WAIT)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert [process.stdout.readline().split()[0] for process in both] == ["14", "14"]
    assert [process.communicate()[1] for process in both] == ["", ""]
    assert len(files()) == 1
    assert answer_of(start()) == "14 cached"
    assert answer_of(start(NUMBA_CPU_NAME="generic")) == "14 compiled"
    assert len(files()) == 2


def test_a_full_disk_costs_a_warning_and_leaves_no_part_of_a_file():
    pytest.importorskip("resource")
    process = start("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")
    output, errors = process.communicate(timeout=300)
    assert output == "14 compiled\n"
    assert "Set RULESHIFT_CACHE" in errors
    assert not files()


def double(number):
    return 2 * number


def triple(number):
    return 3 * number


def use(function):
    compiled = entry(function)
    return compiled(7), "cached" if compiled.stats.cache_hits else "compiled"


def test_a_damaged_file_is_compiled_again_and_replaced():
    assert (use(double), use(triple)) == ((14, "compiled"), (21, "compiled"))
    file, other = files()
    good, middle = file.read_bytes(), file.stat().st_size // 2
    for damaged in (
        b"",
        good[:-9],
        good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :],
        random.Random(0).randbytes(len(good)),
        zlib.compress(b"not code"),
        other.read_bytes(),
    ):
        file.write_bytes(damaged)
        assert (use(double), use(double)) == ((14, "compiled"), (14, "cached"))


def test_a_file_that_can_be_neither_read_nor_replaced_costs_one_warning():
    use(double)
    [file] = files()
    file.unlink()
    (file / "inside").mkdir(parents=True)
    with pytest.warns(UserWarning, match="cannot be kept here") as heard:
        assert use(double) == use(double) == (14, "compiled")
    assert len(heard) == 1
    assert files() == [file]


def test_a_folder_that_cannot_be_made_costs_a_warning():
    Path("cache").write_text("mine")
    with pytest.warns(UserWarning, match="Set RULESHIFT_CACHE"):
        assert use(double) == (14, "compiled")
    assert Path("cache").read_text() == "mine"

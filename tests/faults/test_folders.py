"""What each command with --out does about a kill, a full disk, and a folder that is not its own."""

import contextlib
import errno
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ruleshift
from benchmarks import saved_work
from ruleshift import files
from ruleshift.balance import plan, playing, scratch
from ruleshift.cli import run
from ruleshift.rules import read_rules
from ruleshift.runs.folder import LOCK_FILE

COMMANDS = {
    "train": "train game.toml --games 60 --from-scratch",
    "lms": "train game.toml --method lms --games 20",
    "q": "train game.toml --method q --games 20",
    "ars": "train game.toml --method ars --directions 2 --games 1",
    "alphago": "train game.toml --method alphago --records games.jsonl --games 4",
    "study": "study game.toml --baseline none --nodes 8 --games 8",
    "tune": "tune game.toml --vary swap=true,false --nodes 8 --games 12",
    "pretrain": "pretrain games.jsonl --rules game.toml --width 8 --depth 1 --steps 3",
    "probe": "probe model.safetensors games.jsonl --rules game.toml --fact winner",
}
MAIN = ["train", "study", "tune", "pretrain", "probe"]
EXACT = [*MAIN, "lms", "q", "ars"]
"""A resumed AlphaGo run is not promised to repeat."""
STANDARD = {".pgn", ".sgf", ".csv", ".svg", ".html", ".toml"}
"""Formats that are not ours to number."""
NEVER_READ = re.compile(r"report\.json|tune\.json|pretraining\.json|confirmation|games-\d+")
"""Results, which the command writes anew."""
VERSION = re.compile(rb'(format\\?": ?"?)\d')


def command(name, out="run"):
    return run([*shlex.split(COMMANDS[name]), "--threads", "1", "--out", out])


def with_more_games(line):
    return re.sub(r"(?<=--games )\d+", lambda games: str(int(games[0]) + 2), line)


def contents(folder="run"):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def make_small(patch):
    """Little training, a save after every game, and no waiting for the disk."""
    patch.setattr(plan, "MIN_TRAINING_GAMES", 16)
    patch.setattr(plan, "FIXED_CHOICE_GAMES", 4)
    patch.setattr(playing, "SAVE_SECONDS", 0)
    patch.setattr(scratch, "SAVE_SECONDS", 0)
    patch.setattr("ruleshift.learning.saving.CHECKPOINT_SECONDS", 0)
    patch.setattr("ruleshift.learning.random_search.run.FULL_TEST", 4)
    patch.setattr("ruleshift.learning.methods.alphazero.keep_model", lambda *_: None)
    patch.setattr("ruleshift.balance.casting.preparing.keep_model", lambda *_: None)
    patch.setattr(os, "fsync", lambda _: None)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
        make_small(patch)
        Path("base.toml").write_text('parent = "connect-four"\nwidth = 5\nheight = 4\nline = 3\n')
        Path("game.toml").write_text('parent = "base.toml"\n')
        ruleshift.match("game.toml", "random", "random", games=150, threads=1, save="games.jsonl")
        trained = ruleshift.train("game.toml", games=4, threads=1, out=folder.with_name("first"))
        shutil.copy(trained.model, "model.safetensors")
    return folder


@pytest.fixture(autouse=True)
def here(inputs, scratch_folder, monkeypatch):
    make_small(monkeypatch)
    shutil.copytree(inputs, ".", dirs_exist_ok=True)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Puts a finished run in a folder, and returns how many writes it took. Each is made once."""
    root, writes = tmp_path_factory.mktemp("finished"), {}

    def copy(name, out="run"):
        if name not in writes:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(os, "fsync", writes.setdefault(name, []).append)
                assert command(name, "made") == 0
            shutil.move("made", root / name)
        shutil.copytree(root / name, out)
        return len(writes[name])

    return copy


@pytest.fixture
def refusal(capsys):
    """The one line of error of a command that leaves every file as it was."""

    def refused(name):
        before = contents()
        capsys.readouterr()
        assert command(name) == 2
        assert contents() == before
        (error,) = [x for x in capsys.readouterr().err.splitlines() if x.startswith("error")]
        return error

    return refused


class Disk:
    """Cuts a write short, and fails it and all after it. Keeps the folder as it then was."""

    def __init__(self, writes):
        self.writes = writes

    def fsync(self, descriptor):
        self.writes -= 1
        if self.writes <= 0:
            os.ftruncate(descriptor, max(0, os.fstat(descriptor).st_size - 3))
            if not self.writes:
                shutil.copytree("run", "as-killed")
            raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_run_ends_the_same_after_kills_and_full_disks(name, finished, monkeypatch, capsys):
    writes, dice, folder = finished(name, "whole"), random.Random(0), Path("run")
    before, lives = {}, 0
    while True:
        lives += 1
        monkeypatch.setattr(os, "fsync", Disk(dice.randint(1, writes // 8 + lives)).fsync)
        capsys.readouterr()
        if (status := command(name)) == 0:
            break
        last = capsys.readouterr().err.splitlines()[-1]
        assert status == 1 and re.match(r"error: run.\w\S*: No space left", last), last
        assert not list(folder.rglob("*.tmp"))
        if dice.random() < 0.5:  # A kill leaves no time to tidy up, or to try another save.
            shutil.rmtree(folder)
            shutil.copytree("as-killed", folder)
        shutil.rmtree("as-killed")
        after = saved_work.saved(folder)
        assert not saved_work.lost(before, after, folder) + saved_work.raced_twice(after)
        before = after
    assert lives > 1 and not saved_work.counted_twice(folder)
    ends = saved_work.outcome(folder), saved_work.outcome(Path("whole"))
    assert ends[0].keys() == ends[1].keys()
    assert name not in EXACT or not saved_work.differences(*ends)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_file_has_a_version_and_a_newer_one_is_refused(name, finished, refusal):
    finished(name)
    for file, content in contents().items():
        if file == LOCK_FILE or Path(file).suffix in STANDARD:
            continue
        assert VERSION.search(content), f"{file} states no format"
        if Path(file).suffix in (".json", ".jsonl") and not NEVER_READ.search(file):
            Path("run", file).write_bytes(VERSION.sub(rb"\g<1>9", content, 1))
            assert re.search(rf"{Path(file).name}: a newer ruleshift.*Upgrade", refusal(name))
            Path("run", file).write_bytes(content)


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("harm", ["damaged", "newer"])
def test_a_model_that_cannot_be_read_is_named_and_kept(name, harm, finished, capsys, monkeypatch):
    finished(name)
    models = [*Path("run").rglob("model.safetensors"), *Path("run").glob("models/*")]
    if name == "pretrain":  # Its model is a result, made anew from this.
        models = [Path("run/checkpoint.safetensors")]
    harmed = {}
    for path in models or [Path("model.safetensors")]:
        whole = path.read_bytes()
        harmed[path] = VERSION.sub(rb"\g<1>9", whole, 1) if harm == "newer" else whole[:-100]
        path.write_bytes(harmed[path])
    if name in ("study", "tune"):  # Once finished, they need their models only for more games.
        monkeypatch.setitem(COMMANDS, name, with_more_games(COMMANDS[name]))
    assert command(name) == 2
    assert re.search(rf"error: \S*safetensors: .*{harm}", capsys.readouterr().err)
    assert {path: path.read_bytes() for path in harmed} == harmed


@pytest.mark.parametrize("name", MAIN)
def test_a_folder_in_use_is_refused_until_its_command_dies(name, finished, refusal):
    finished(name)
    script = (
        "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire();"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, f"run/{LOCK_FILE}"], **pipes) as other:
        other.stdout.readline()
        assert "in use by another ruleshift command" in refusal(name)
        other.kill()
    assert command(name) == 0


def test_a_command_holds_its_folder_while_it_works(capsys):
    statuses = []

    def second(_):
        if Path("run/run.json").exists() and not statuses:
            statuses.append(command("train"))

    ruleshift.train("game.toml", games=60, from_scratch=True, out="run", progress=second)
    assert statuses == [2] and "in use" in capsys.readouterr().err


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("edited", ["game.toml", "base.toml"])
def test_edited_rules_are_refused(name, edited, finished, refusal):
    finished(name)
    text = Path(edited).read_text()
    Path(edited).write_text(text.replace("line = 3\n", "") + "line = 3\nmisere = true\n")
    assert re.search("differs in its (rules|settings)", refusal(name))


def test_an_edited_python_game_is_other_rules_and_so_is_its_child():
    Path("child.toml").write_text('parent = "mine.py"\n')
    digests = set()
    for text in ("WIDTH = 3\n", "WIDTH = 4\n"):
        Path("mine.py").write_text(text)
        digests.add((read_rules("mine.py").digest, read_rules("child.toml").digest))
    assert all(len(set(each)) == 2 for each in zip(*digests))


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("report.html", "mine"),
        ("models/mine.txt", "mine"),
        ("run.json", "not JSON"),
        ("run.json", '{"format": 1, "epochs": 3}'),
        ("run.json", '{"format": 7}'),
        ("run.json/mine.txt", "mine"),
    ],
)
def test_a_folder_of_other_files_is_refused(name, file, content, refusal):
    Path("run", file).parent.mkdir(parents=True)
    Path("run", file).write_text(content)
    assert f"did not write, such as {Path(file).parts[0]}" in refusal(name)


def test_another_commands_folder_is_refused(finished, refusal):
    finished("train")
    for name in MAIN[1:]:
        assert "differs in its kind (train)" in refusal(name)


@pytest.mark.parametrize("name", MAIN)
def test_hidden_files_and_files_added_to_a_run_are_left_alone(name, finished, monkeypatch):
    finished(name)
    folders = [Path("run"), *(path for path in Path("run").rglob("*") if path.is_dir())]
    names = ".lock", ".gitkeep", ".0a1b2c3d.run.json", "mine.txt"
    mine = [folder / each for folder in folders for each in names]
    for path in mine:
        path.write_text("mine")
    monkeypatch.setitem(COMMANDS, name, with_more_games(COMMANDS[name]))
    assert command(name) == 0
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_folder_of_only_hidden_files_is_used():
    Path("run").mkdir()
    Path("run/.lock").write_text("mine")
    assert command("lms") == 0
    assert Path("run/.lock").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("match game.toml random random --games 2 --save", "mine.jsonl"),
        ("match game.toml random random uct,nodes=2 --games 2 --plot", "mine.svg"),
        ("train game.toml --games 4 --from-scratch --export", "mine.jsonl"),
    ],
)
def test_a_file_that_is_in_the_way_is_kept_under_another_name(line, file, monkeypatch, capsys):
    line = [*shlex.split(line), file]
    Path(file).write_text("mine")
    Path(f"old-1-{file}").write_text("older")
    assert run(line) == 0
    assert f"is now old-2-{file}" in capsys.readouterr().err
    written = {path.name: path.read_text() for path in Path().glob("*mine*")}
    assert written.items() > {f"old-1-{file}": "older", f"old-2-{file}": "mine"}.items()
    assert run(line) == 0  # The same again needs no copy.
    Path("run").mkdir()
    monkeypatch.setattr(os, "fsync", Disk(1).fsync)
    assert run(line) == 1
    assert {path.name: path.read_text() for path in Path().glob("*mine*")} == written


def test_half_written_files_elsewhere_are_removed_once_they_are_old():
    old, recent = Path(".ruleshift-1.tmp"), Path(".ruleshift-2.tmp")
    old.touch(), recent.touch()
    os.utime(old, (0, time.time() - 2 * files.ABANDONED_SECONDS))
    files.write_file(Path("new.json"), json.dumps({}))
    assert (old.exists(), recent.exists()) == (False, True)

"""The README's commands and all the others, from the built wheel, on paths with spaces and accents.

The README's `sh` and `python` blocks are run with short budgets. A block after "Save this as
`NAME`" is that file.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from install.environment import ROOT, Environment, build_wheel

from ruleshift.cli.commands import app
from ruleshift.rules.reader import BUNDLED

FIRST_STUDY = "--minutes 0.5 --threads 2"
"""About the least in which two games of chess are learned. So the later studies learn nothing."""
BUDGETS = {
    "study": "--player uct --nodes 8 --games 2 --max-moves 30 --threads 1",
    "train": "--games 40 --threads 1",
    "tune": "--games 4 --nodes 8 --threads 1",
}
VARIANTS_INI = "[mine:chess]\ndoubleStep = false\n"
BLOCKS = re.findall(
    r"(?:Save\sthis\sas\s`([^`]+)`[^`]*)?^```(\w+)\n(.*?)^```$",
    (ROOT / "README.md").read_text("utf-8"),
    re.MULTILINE | re.DOTALL,
)
SET_UP = re.compile(r"make test|(python3? -m )?(pip install|venv) .*|(\.|source) \S+activate")
"""What the fixture, or the run of these tests, stands for."""


def readme_commands():
    demo = re.search(r"^demo:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for _, language, text in BLOCKS:
        for line in text.splitlines() if language == "sh" else ():
            line = line.partition(" #")[0].strip().replace("make demo", demo[1])
            if line and not SET_UP.fullmatch(line):
                yield line


COMMANDS = list(dict.fromkeys(readme_commands()))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    wheel = build_wheel(tmp_path_factory.mktemp("dist"))
    environment = Environment(tmp_path_factory.mktemp("new") / "Zoé's tools", wheel)
    before = environment.contents()
    yield environment
    assert environment.contents() == before, "the install folder may be read-only"


@pytest.fixture(autouse=True)
def readers_folder(scratch_folder, monkeypatch):
    Path("mes échecs").mkdir()
    monkeypatch.chdir("mes échecs")
    # The README leaves these two to its reader.
    Path("variants.ini").write_text(VARIANTS_INI)
    shutil.copy(BUNDLED / "mancala.py", "my_game.py")
    for name, _, text in BLOCKS:
        if name:
            Path(name).write_text(text, "utf-8")


def play_a_move(client):
    def ask(question, **form):
        return client.post(f"api/{question}", json=form).json()

    files = re.findall(r'(?:src|href)="([^"#]+)"', client.get("").text)
    assert {client.get(file).status_code for file in [*files, "board.js"]} == {200}
    rules = {"key": ask("contents")["first"]}
    line = {"rules": rules, "start": ask("setup", **rules)["start"]}
    player = ask("opponents", **rules)[0]
    assert "model" in player["name"], "a bundled model should play"
    move = ask("reply", **line, player=player["key"], level=3)["move"]
    assert move in [each["move"] for each in ask("scene", **line)["legal"]]


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_of_the_readme(installed, line):
    words = shlex.split(re.sub(r" --minutes \S+", "", line))
    if words[1] == "play":
        with installed.serving(*words) as client:
            play_a_move(client)
        return
    is_first_study = line == next(each for each in COMMANDS if " study " in each)
    budget = FIRST_STUDY if is_first_study else BUDGETS.get(words[1], "")
    printed = installed.run(*words, *budget.split())
    assert printed
    if words[1] == "study":
        [page] = Path().rglob("report.html")
        assert str(page) in printed
        assert "<svg" in page.read_text("utf-8")


def test_the_python_of_the_readme(installed):
    scripts = [text for name, language, text in BLOCKS if language == "python" and not name]
    assert scripts
    for script in scripts:
        script = re.sub(r"minutes=[\d.]+", "minutes=0.1, threads=1", script)
        assert installed.run("python", "-c", script)


def on_a_drive(name):
    """Elsewhere than on Windows, this is one odd name for a file."""
    return str(Path(name).absolute()) if os.name == "nt" else rf"C:\my games\{name}"


def test_the_other_commands_with_windows_paths_and_a_name_that_the_console_lacks(installed):
    rules, ini, run, games = map(on_a_drive, ["四目.toml", "v.ini", "四目", "四目.jsonl"])
    Path(rules).write_text('parent = "connect-four"\nname = "四目"', "utf-8")
    Path(ini).write_text(VARIANTS_INI)
    brief = ["--threads", "1", "--games", "40"]
    commands = [
        ("??, a variant", "rules", rules),
        ("144", "perft", f"{ini}:mine", "2"),
        ("model.safetensors", "train", rules, *brief, "--out", run),
        ("random", "match", rules, f"model:{run},nodes=9", "random", *brief, "--save", games),
        ("nodes", "analyse", rules, "--player", f"model:{run},nodes=9"),
        ("trunk", "pretrain", games, "--steps", "2", "--threads", "1", "--out", "trunk"),
        ("winner", "probe", run, games, "--fact", "winner", "--threads", "1"),
        ("uciok", "engine", f"{ini}:mine"),
    ]
    for expected, *command in commands:
        assert expected in installed.run("ruleshift", *command, typed="uci\nquit\n")
    tried = {name for _, name, *_ in commands} | {line.split()[1] for line in COMMANDS}
    assert tried >= {name for name in app if not name.startswith("-")}


@pytest.mark.parametrize(
    ("command", "package"),
    [
        ("train gym:CartPole-v1", "gymnasium"),
        ("train mnk --device cuda", "numba-cuda"),
        ("pretrain .", "pillow"),
    ],
)
def test_a_missing_extra_names_the_command_for_this_environment(installed, command, package):
    printed = installed.run("ruleshift", *command.split(), status=2)
    assert re.search(f"Zoé.*s tools.*python.* -m pip install .*{package}", printed)

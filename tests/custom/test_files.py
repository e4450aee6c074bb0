"""A designer's file as rules: parameters, edits, the cache, and when it may run."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ruleshift
from ruleshift import PositionError, RulesError
from ruleshift.rules import Rules, read_rules


@pytest.fixture
def nim(write_game):
    return write_game(
        "nim.py",
        top="""
        PARAMETERS = {
            "size": Parameter(5, low=1, high=50, about="Stones"),
            "copy": False,
            "share": Parameter(0.5, low=0, high=1),
        }
        """,
        start="return [game.size]",
        moves="yield 1\nif game.copy and state[0] * game.share >= 2: yield 2",
    )


@pytest.mark.parametrize(("stones", "winner"), [(1, 1), (2, -1)])
def test_the_seat_that_cannot_move_loses(nim, stones, winner):
    for misere in (False, True):
        game = ruleshift.load(nim, size=stones, misere=misere)
        position = game.start()
        for _ in range(stones):
            position = position.play("1")
        assert position.result == (-winner if misere else winner)


def test_a_child_changes_parameters_and_compiles_nothing(nim):
    Path("child.toml").write_text('parent = "nim.py"\nsize = 4\ncopy = true\n')
    parent, child = ruleshift.load(nim), ruleshift.load("child.toml")
    assert (parent.start().fen(), parent.start().moves()) == ("5 first", ["1"])
    assert (child.start().fen(), child.start().moves()) == ("4 first", ["1", "2"])
    assert ruleshift.load("child.toml", share=0.25).start().moves() == ["1"]
    assert child.describe()["size"] == "Stones: 4."
    assert type(child.family.tables) is type(parent.family.tables)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sise = 4", "unknown key 'sise'. Did you mean 'size'"),
        ("size = 51", "'size' cannot be 51"),
        ("size = 2.5", "'size' cannot be 2.5: it is a whole number, like its default"),
        ("share = nan", "'share' cannot be nan"),
        ("copy = 1", "'copy' cannot be 1"),
        ('source_hash = "0"', "unknown key 'source_hash'"),
        ('start = "1,2 first"', "'start': the position has 2 counters"),
    ],
)
def test_a_child_is_checked(nim, line, words):
    Path("child.toml").write_text(f'parent = "nim.py"\n{line}\n')
    with pytest.raises(RulesError, match=f"child.toml: {words}"):
        ruleshift.load("child.toml")


def test_positions_as_text(nim):
    game = ruleshift.load(nim, start=" 3  Second ")
    assert (game.start().fen(), game.start().mover) == ("3 second", 1)
    for text in ("", "3", "x first", "99999 first", "first"):
        with pytest.raises(PositionError):
            game.position(text)


def test_an_edit_takes_effect_beside_the_old_game(write_game):
    old = ruleshift.load(write_game())
    new = ruleshift.load(write_game(moves="yield 1"))
    assert (old.start().moves(), new.start().moves()) == (["1", "2"], ["1"])
    assert old.rules.digest != new.rules.digest


def test_an_edit_to_what_the_file_reads_takes_effect(write_game):
    path = write_game(
        top="import pathlib\nTAKE = int(pathlib.Path('n').read_text())", moves="yield TAKE"
    )
    for take in ("1", "5"):
        Path("n").write_text(take)
        assert ruleshift.load(path).start().moves() == [take]


def test_what_is_recorded_ignores_the_folder_and_line_ends(write_game):
    text = Path(write_game()).read_text()
    Path("far").mkdir()
    Path("far/game.py").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_rules("far/game.py").as_json() == read_rules("game.py").as_json()
    assert ruleshift.load("far/game.py").start().moves() == ["1", "2"]


def test_the_file_runs_only_when_it_is_named(write_game):
    path = write_game(top="open('ran', 'w').close()")
    recorded = json.loads(json.dumps(read_rules(path).as_json()))
    Path("other.toml").write_text(f'family = "python"\nsource_hash = "{path}"\n')
    for rules in ("other.toml", Rules("game", recorded["family"], recorded["settings"], path)):
        with pytest.raises(RulesError, match="runs only from its own file"):
            ruleshift.load(rules)
    assert not Path("ran").exists()
    ruleshift.load(path)
    assert Path("ran").exists()


def test_a_second_process_compiles_nothing(write_game):
    ruleshift.load(write_game())
    script = """
import ruleshift
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    print(ruleshift.load("game.py").start().play("2"), len(compiled.buffer))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["3,0", "second", "0"]


def test_ordinary_python_compiles(write_game, capsys):
    path = write_game(
        top="""
        from numba import njit
        STEPS = [(0, 1), (2, 0)]
        @njit
        def takes():
            for a, b in STEPS:
                yield a + b
        """,
        moves="""
        seen = np.zeros(3, np.bool_)
        state[1] = 9
        if not any(take <= state[0] for take in takes()):
            return []
        return sorted([take for take in takes() if take <= state[0] and not seen[take]])
        """,
        play="if state[1] == 7: print('at', state)\nstate[0] -= move\nreturn -player",
        result="return None if len(moves(game, state, player)) else -player",
    )
    game = ruleshift.load(path)
    assert game.start().perft(3) == 7
    # What moves() and result() write is thrown away.
    assert game.position("5,7 first").play("2").fen() == "3,7 second"
    assert capsys.readouterr().out == "at [5 7]\n"


def test_the_games_in_the_guide_play():
    guide = (Path(__file__).parents[2] / "docs" / "own-game.md").read_text("utf-8")
    heap, edges, variant = (
        *re.findall(r"```python\n(.*?)```", guide, re.DOTALL),
        *re.findall(r"```toml\n(.*?)```", guide, re.DOTALL),
    )
    for name, text in {"heap.py": heap, "edges.py": edges, "variant.toml": variant}.items():
        Path(name).write_text(text)
    assert ruleshift.load("variant.toml", stones=4).start().play("4").result == -1
    assert ruleshift.load("edges.py", size=2).position("xo/xxo/o1 first").play("c3").result == 1

"""A designer's mistakes. The line that an error must name is marked with a comment."""

import pickle
import re
from pathlib import Path

import pytest

import ruleshift
from ruleshift import RulesError

GO_ON = "\nstate[0] -= move\nreturn -player"
BOARD = "def board(game): return square(2, 2)\n"


def complaint(path, mark="# here", **changes):
    with pytest.raises(RulesError) as caught:
        ruleshift.load(path, **changes)
    message = str(caught.value)
    lines = Path(path).read_text().splitlines()
    line = next(n for n, text in enumerate(lines, 1) if re.search(mark, text))
    assert message.startswith(f"{path}, line {line}: ")
    assert "\n" not in message and "nopython" not in message
    return message


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (1, "out of bounds. This happened on playing 2 in '5,0 first'"),
        (2, "out of bounds"),
        (3, "ZeroDivisionError"),
        (4, "from -32768 to 32767"),
        (5, "this loop never ends"),
        (6, "AssertionError: too bold"),
        (7, "a third player, 2"),
        (8, "did not say who moves next"),
        (9, "result() returned 3"),
        (10, "gave the move -1"),
        (11, "too many moves"),
        (12, "gave no moves"),
        (13, "gave the move '1' twice"),
        (14, "the game never ends"),
        (15, "two different moves have the name 'x'"),
    ],
)
def test_slips_in_play_name_their_line(write_game, slip, words):
    path = write_game(
        top="""
        PARAMETERS = {"slip": 0}
        def move_name(game, move):  # 15
            return "x" if game.slip == 15 else None
        def poke(array, index):
            array[index] = 1  # 1
        """,
        moves="""
        if game.slip == 10: yield -1  # 10
        while game.slip == 11: yield 1  # 11
        if game.slip == 12: return  # 12
        if game.slip == 13: yield 1
        yield from range(1, min(state[0], 2) + 1)
        """,
        play="""
        if game.slip == 1: poke(state, move)
        if game.slip == 2: state[1] = [1, 2][move]  # 2
        if game.slip == 3: state[1] = 1 // state[1]  # 3
        if game.slip == 4: state[1] = 40000 * move  # 4
        while game.slip == 5: state[1] = 1  # 5
        assert game.slip != 6, "too bold"  # 6
        if game.slip == 7: return 2  # 7
        if game.slip == 8: return  # 8
        state[0] -= 0 if game.slip == 14 else move
        return -player
        """,
        result="""
        if state[0] == 0:
            return 3 if game.slip == 9 else -player  # 9
        """,
    )
    mark = {13: "def moves", 14: "def result"}.get(slip, f"# {slip}$")
    assert words in complaint(path, mark, slip=slip)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"play": "state[1] = typo  # here" + GO_ON}, "the name 'typo' is not defined"),
        ({"play": "state[1] = game.size  # here" + GO_ON}, "the game has no 'size'"),
        ({"play": "state[move / 2] = 1  # here" + GO_ON}, "Divide with //"),
        ({"play": "state[1] = np.random.randint(2)  # here" + GO_ON}, "not deterministic"),
        ({"top": "SEEN = [0]", "play": "SEEN[0] += 1  # here" + GO_ON}, "changes a constant"),
        ({"top": "def log():\n  open('x')  # here", "play": "log()" + GO_ON}, "cannot use 'open'"),
        ({"result": "return state[0] == 0  # here"}, "must return the winner"),
        ({"play": "origin, target = move  # here" + GO_ON}, "step_ends(move)"),
        ({"moves": "yield 1, 2  # here"}, "use step(origin, target)"),
        ({"top": "def f(n):  # here\n  return f(n)", "play": "f(1)" + GO_ON}, "calls itself"),
        ({"top": "def f(:  # here"}, "not valid Python"),
        ({"top": "import no_such_module  # here"}, "No module named 'no_such_module'"),
        ({"top": "raise SystemExit  # here"}, "SystemExit"),
        ({"top": "PARAMETERS = {'colour': 'red'}  # here"}, "a number, True or False"),
        ({"top": "PARAMETERS = {'swap': True}  # here"}, "cannot be called 'swap'"),
        ({"top": "PARAMETERS = {'n': Parameter(5, 1, 2)}  # here"}, "must lie between"),
        ({"top": "PIECES = 'xx'  # here"}, "no letter twice"),
        ({"top": "SYMMETRY = 'all'  # here"}, "no board with the symmetry"),
        ({"top": "def draw(game):  # here\n  pass"}, "Write 'def draw(game, state)'"),
        ({"top": "def board(game): return square(40, 2)  # here"}, "from 1 to 26"),
        ({"start": "while True: pass  # here"}, "never ends"),
        (
            {"top": "KEY = np.random.default_rng().random()  # here", "play": "KEY" + GO_ON},
            "not deterministic",
        ),
    ],
)
def test_files_that_cannot_run_name_their_line(write_game, parts, words):
    assert words in complaint(write_game(**parts))


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"start": "return [[1, 2], [3]]"}, "one flat list"),
        ({"start": "return [0] * 5000"}, "from 1 to 2,048"),
        ({"start": "return [70000]"}, "from -32768 to 32767"),
        ({"start": "return np.random.default_rng().integers(1, 999, 9)"}, "not deterministic"),
        ({"top": BOARD, "start": "return [0]"}, "from 4 to"),
        ({"top": BOARD, "start": "return [0, 0, 0, 2]"}, "not a piece of this game"),
    ],
)
def test_a_bad_start_is_refused(write_game, parts, words):
    with pytest.raises(RulesError, match=words):
        ruleshift.load(write_game(**parts))


def test_a_missing_function_is_named(write_game):
    path = Path(write_game())
    path.write_text(path.read_text().replace("def result(", "def results("))
    with pytest.raises(RulesError, match=r"'def result\(.*\)' is missing. Rename results"):
        ruleshift.load(path)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (1, r"neighbours\(\) was given something out of bounds"),
        (2, "put 2 in a cell"),
        (3, "the rules change when the board is turned"),
        (4, "an index on this line is out of bounds"),
    ],
)
def test_slips_on_a_board(write_game, slip, words):
    path = write_game(
        top=BOARD + "PARAMETERS = {'slip': 0}\nSYMMETRY = 'all'",
        start="return [0] * 4",
        moves="return empty_cells(game, state)",
        play="""
        state[move] = 2 if game.slip == 2 else player
        if game.slip == 1: neighbours(game, 4)
        if game.slip == 4: state[toward(game, 0, 0)] = 0
        return -player
        """,
        result="return None if 0 in state else state[0] if game.slip == 3 else 0",
    )
    with pytest.raises(RulesError, match=words):
        ruleshift.load(path, slip=slip)


def test_a_slip_that_random_play_misses_is_caught_in_search(write_game):
    path = write_game(play="if state[1] == 7: state[9] = 1" + GO_ON)
    position = ruleshift.load(path).position("5,7 first")
    with pytest.raises(RulesError, match=r"game.py, line 9: an index") as caught:
        position.perft(2)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_hidden_state_is_found_by_asking_twice(write_game):
    top = """
    import ctypes, itertools
    tick = ctypes.CFUNCTYPE(ctypes.c_int)(itertools.count().__next__)
    """
    path = write_game(top=top, play="state[1] = tick() % 2" + GO_ON)
    assert "play() gave two answers to one question" in complaint(path, "def play")

"""Particular positions, keys and mistakes of the line games, Hex, Go and Othello."""

import functools
import random
import subprocess
from pathlib import Path

import pytest
from oracles import oracle_lines

from ruleshift.errors import IllegalMove, PositionError, RulesError
from ruleshift.games.game import Position, load

GNUGO = Path("/usr/games/gnugo")


def after(position, moves):
    return functools.reduce(Position.play, moves.split(), position)


def solver():
    """A function that gives the result of best play, for games where history does not matter."""
    known = {}

    def value(position):
        key = position.hash, position.mover
        if position.result is None and key not in known:
            sign, best = 1 - 2 * position.mover, -1
            for code in position.codes:
                if (best := max(best, sign * value(position.play_code(code)))) == 1:
                    break
            known[key] = sign * best
        return known[key] if position.result is None else position.result

    return value


@pytest.mark.parametrize(
    ("name", "width", "height", "line"),
    [("mnk", 3, 3, 3), ("mnk", 4, 3, 3), ("hex", 3, 3, None), ("othello", 4, 4, None)],
)
def test_small_boards_have_their_published_values(name, width, height, line):
    (solved,) = (
        row
        for row in oracle_lines("games/solved.jsonl")
        if (row["game"], row["width"], row["height"], row.get("k")) == (name, width, height, line)
    )
    start = load(name, width=width, height=height, **({"line": line} if line else {})).start()
    value = solver()
    assert value(start) == solved["value"]
    if name == "hex":
        winning = [move for move in start.moves() if value(start.play(move)) == 1]
        assert sorted(winning) == solved["winning_first_moves"]


def test_swapping_a_winning_first_move_wins_for_the_second_seat():
    position = after(load("hex", width=3, swap=True).start(), "b2 swap")
    assert position.mover == 0
    assert position.game.family.colour(position.state) == 1
    assert solver()(position) == -1


@pytest.mark.parametrize(("width", "height", "winner"), [(3, 2, 1), (2, 3, -1), (1, 1, 1)])
def test_the_hex_player_with_the_nearer_edges_wins(width, height, winner):
    assert solver()(load("hex", width=width, height=height).start()) == winner


@pytest.mark.parametrize("changes", [{}, {"misere": True}, {"swap": True}])
def test_equal_discs_are_a_draw(changes):
    rows = ["xxxxxxxx"] * 3 + ["xxxxxxo1"] + ["oooooooo"] * 4
    end = load("othello", **changes).position("/".join(rows) + " x").play("h4")
    assert (end.result, end.ending()) == (0, "full board")


def test_othello_passes_only_when_forced_and_ends_without_passes():
    position = load("othello", width=4).position("xo2/4/4/4 o")
    assert position.moves() == ["pass"]
    end = after(position, "pass c1")
    assert (end.result, end.ending()) == (1, "no moves")
    with pytest.raises(IllegalMove):
        load("othello").start().play("pass")


def test_a_longer_line_wins_and_a_line_on_the_last_cell_is_no_draw():
    game = load("mnk", width=5, height=2, line=3)
    assert game.position("xx1xx/oo1oo x").play("c1").result == 1
    assert load("tic-tac-toe").position("xox/oxo/ox1 x").play("c3").result == 1
    assert load("tic-tac-toe").position("xox/xoo/ox1 x").play("c3").ending() == "full board"


@pytest.mark.parametrize("name", ["go", "go-9x9", "hex", "hex-7x7", "othello"])
def test_width_alone_keeps_the_board_square(name):
    family = load(name, width=6).family
    assert (family.width, family.height) == (6, 6)


def test_a_ko_may_not_be_retaken_at_once_even_from_text():
    game = load("go", width=4, height=3)
    taken = game.position("1xo1/xo1o/1xo1 x").play("C2")
    assert taken.fen() == "1xo1/x1xo/1xo1 o ko=B2"
    assert "B2" not in taken.moves()
    assert "B2" not in game.position(taken.fen()).moves()


def test_go_names_skip_i_and_count_from_the_bottom():
    game = load("go-9x9")
    assert game.family.point(game.start().code("j9")) == (8, 0)
    assert game.family.point(game.start().code("PASS")) is None
    assert game.spell_move(game.family.code(0, 8)) == "A1"
    with pytest.raises(IllegalMove):
        game.start().play("I5")


@pytest.mark.parametrize(("komi", "result"), [(8.5, 1), (9, 0), (9.5, -1), (-3, 1)])
def test_komi_counts_against_area(komi, result):
    end = after(load("go", width=3, komi=komi).start(), "B2 pass pass")
    assert (end.result, end.game.family.score(end.state)) == (result, 9 - komi)


def test_handicap_stones_start_with_white_to_move():
    start = load("go-9x9", handicap=2).start()
    assert start.fen() == "9/9/6x2/9/9/9/2x6/9/9 o"
    assert start.mover == 1


@pytest.mark.skipif(not GNUGO.exists(), reason="needs gnugo")
@pytest.mark.parametrize(("size", "most"), [(7, 4), (8, 4), (9, 9), (13, 9), (14, 4), (19, 9)])
def test_handicap_points_are_those_of_gnugo(size, most):
    counts = range(2, most + 1)
    commands = "".join(f"boardsize {size}\nclear_board\nfixed_handicap {n}\n" for n in counts)
    replies = subprocess.run(
        [GNUGO, "--mode", "gtp"], input=commands, capture_output=True, text=True, timeout=60
    ).stdout.split("\n\n")[2::3]
    for count, reply in zip(counts, replies, strict=True):
        game = load("go", width=size, handicap=count)
        black, _ = game.family.stones(game.starts[0])
        assert {game.spell_move(game.family.code(*p)) for p in black} == set(reply.split()[1:])


@pytest.mark.parametrize("name", ["go-9x9", "hex-7x7"])
def test_set_up_stones_come_back(name):
    family = load(name).family
    black, white = [(2, 0), (0, 1)], [(6, 6)]
    state = family.setup_state(black, white, 1)
    assert (family.stones(state), family.colour(state)) == ((black, white), 1)
    with pytest.raises(PositionError, match="both colours"):
        family.setup_state(black, black, 0)
    with pytest.raises(PositionError, match="off the"):
        family.setup_state([(9, 0)], [], 0)


@pytest.mark.parametrize(
    "text",
    ["x2/1o1/3 x", " X../.O./...  X ", "x2 / 1o1 / 3 black", "x..\r\n.o.\r\n...\r\nx\r\n"],
)
def test_a_position_may_be_typed_in_several_ways(text):
    assert load("tic-tac-toe", start=text).start().fen() == "x2/1o1/3 x"


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("connect-four", {"line": 8}, "nobody could win"),
        ("connect-four", {"line": 1}, "'line' cannot be 1"),
        ("connect-four", {"width": 27}, "'width' cannot be 27"),
        ("connect-four", {"height": 0}, "'height' cannot be 0"),
        ("connect-four", {"komi": 1}, "unknown key 'komi'"),
        ("connect-four", {"start": "x6/7/7/7/7/7 o"}, "column 1 has a stone above an empty"),
        ("tic-tac-toe", {"start": "xxx/ooo/3 x"}, "both colours have a line"),
        ("tic-tac-toe", {"start": "3/3 x"}, "has 2 rows, but the board has 3"),
        ("tic-tac-toe", {"start": ""}, "has 0 rows"),
        ("tic-tac-toe", {"start": "3/4/3 x"}, "row 2 from the top .* has 4 cells"),
        ("tic-tac-toe", {"start": "3/k2/3 x"}, "has 'k'"),
        ("tic-tac-toe", {"start": "3/3/3"}, "write x or o"),
        ("tic-tac-toe", {"start": "3/3/3 x 1"}, "nothing may follow"),
        ("tic-tac-toe", {"start": "9" * 20_000}, "at most"),
        ("othello", {"width": 7}, "'width' cannot be 7: it should be a multiple of 2"),
        ("hex", {"width": 5.5}, "'width' cannot be 5.5"),
        ("go", {"width": 20}, "'width' cannot be 20"),
        ("go", {"komi": float("nan")}, "'komi' cannot be nan"),
        ("go", {"komi": "7.5"}, "'komi' cannot be '7.5'"),
        ("go", {"handicap": 1}, "takes 2 to 9 stones"),
        ("go", {"width": 8, "handicap": 5}, "takes 2 to 4 stones"),
        ("go", {"width": 5, "handicap": 2}, "takes none"),
        ("go", {"width": 2, "start": "2/2 x", "handicap": 2}, "not both"),
        ("go", {"width": 2, "start": "xo/o1 x"}, "A2 has no liberties"),
        ("go", {"width": 2, "start": "2/2 x ko=A1"}, "no ko at A1"),
        ("go", {"width": 2, "start": "2/2 x passes=3"}, "cannot follow"),
    ],
)
def test_bad_rules_get_one_line_that_names_the_cause(name, changes, message):
    with pytest.raises(RulesError, match=message) as error:
        load(name, **changes)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", ["connect-four", "hex-7x7", "othello", "go-9x9"])
def test_damaged_position_text_is_read_or_refused_plainly(name):
    game, rng, refused = load(name), random.Random(0), 0
    position = game.start()
    for _ in range(12):
        position = position.play_code(rng.choice(position.codes[:4]))
    for _ in range(300):
        text = list(position.fen())
        text[rng.randrange(len(text))] = rng.choice(["", *"xo./ 019=\n\N{SUPERSCRIPT TWO}"])
        try:
            read = game.position("".join(text))
        except PositionError:
            refused += 1
        else:
            assert game.position(read.fen()).hash == read.hash
    assert 0 < refused < 300

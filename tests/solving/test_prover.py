import dataclasses
import functools
import json
import random

import pytest
from oracles import oracle_lines
from toy_games import graph_game

import ruleshift
from ruleshift.solving import prove
from ruleshift.solving.best import settle
from ruleshift.solving.prover import Prover
from ruleshift.solving.sketches.choice import plain_sketch, sketch_of
from ruleshift.solving.sketches.contract import DRAW, WIN
from ruleshift.solving.twins import twins

NODES = 50_000_000


def minimax(position, known=None):
    """By the rules alone. `known` is for games whose rules ignore the history."""
    if position.result is not None:
        return position.result
    key = position.hash, position.mover
    if known is not None and key in known:
        return known[key]
    sign, best = 1 - 2 * position.mover, -1
    for code in position.codes:
        best = max(best, sign * minimax(position.play_code(code), known))
        if best == 1:
            break
    if known is not None:
        known[key] = sign * best
    return sign * best


def after(start, moves):
    return functools.reduce(ruleshift.Position.play, moves, start)


def positions(game, plies, count):
    """Random play that puts off the end, so that the positions are seldom won at once."""
    dice = random.Random(plies)
    while count:
        position = game.start()
        for _ in range(plies):
            children = (
                position.play_code(c) for c in dice.sample(position.codes, len(position.codes))
            )
            quiet = (c for c in children if c.codes and all(c.play_code(m).codes for m in c.codes))
            if (position := next(quiet, None)) is None:
                break
        else:
            count -= 1
            yield position


@pytest.mark.parametrize(
    ("rules", "changes", "plies"),
    [
        ("connect-four", {"width": 5, "height": 4}, 9),
        ("connect-four", {"width": 5, "height": 5}, 14),
        ("connect-four", {"width": 4, "height": 4, "line": 3}, 3),
        ("connect-four", {"width": 6, "height": 5, "line": 5}, 19),
        ("connect-four", {"width": 4, "height": 4, "misere": True}, 6),
        ("mnk", {"width": 4, "height": 3}, 2),
        ("mnk", {"width": 5, "height": 4, "line": 4}, 12),
        ("mnk", {"width": 9, "height": 1}, 1),
        ("mnk", {"swap": True}, 1),
        ("hex", {"width": 4}, 7),
        ("hex", {"width": 3, "height": 4}, 3),
        ("othello", {"width": 4}, 3),
        ("othello", {"width": 6}, 25),
    ],
)
def test_values_and_lines_agree_with_minimax(rules, changes, plies):
    game, known = ruleshift.load(rules, **changes), {}
    for position in positions(game, plies, 8):
        proof = prove(position, nodes=100_000)
        assert proof.value == minimax(position, known), position
        for move in proof.line:
            position = position.play(move)
            assert minimax(position, known) == proof.value
        assert position.result == proof.value


def test_connect_four_positions_have_their_published_values():
    game = ruleshift.load("connect-four")
    prover = Prover(sketch_of(game), game.start(), NODES)
    cases = [case for case in oracle_lines("connect4/positions.jsonl") if len(case["moves"]) > 12]
    assert len(cases) > 500
    for case in cases:
        position = after(game.start(), case["moves"])
        for column, score in enumerate(case["scores"], 1):
            if score is not None:
                child = position.play(str(column))
                assert prover.holds(child, position.mover, WIN) == (score > 0)
                assert prover.holds(child, position.mover, DRAW) == (score >= 0)


@pytest.mark.parametrize(
    ("family", "most_cells"), [("connect-four", 36), ("mnk", 30), ("hex", 25), ("othello", 16)]
)
def test_solved_boards(family, most_cells):
    boards = [b for b in oracle_lines("games/solved.jsonl") if b["game"] == family]
    boards = [b for b in boards if b["width"] * b["height"] <= most_cells and b["width"] < 9]
    assert boards
    for board in boards:
        line = {"line": board["k"]} if "k" in board else {}
        game = ruleshift.load(family, width=board["width"], height=board["height"], **line)
        proof = prove(game, nodes=NODES, first_moves=family == "hex")
        assert proof.value == board["value"] == after(game.start(), proof.line).result, board
        if family == "hex":
            assert len(proof.first_moves) == board["width"] ** 2
            winning = sorted(move for move, value in proof.first_moves.items() if value == 1)
            assert winning == board["winning_first_moves"]


def test_a_short_win_on_a_large_board_is_found():
    game = ruleshift.load("mnk", width=7, height=7, line=4)
    proof = prove(game, nodes=NODES)
    assert proof.value == after(game.start(), proof.line).result == 1


def test_a_crowded_table_changes_no_answer():
    game = ruleshift.load("connect-four", width=6, height=4)
    prover = Prover(sketch_of(game), game.start(), nodes=100)
    prover.most_nodes = NODES
    assert prover.holds(game.start(), 1, WIN)


def test_the_pie_rule_gives_hex_to_the_second_seat():
    game = ruleshift.load("hex", width=4, swap=True)
    proof = prove(game, nodes=NODES, first_moves=True)
    assert proof.value == after(game.start(), proof.line).result == -1
    assert set(proof.first_moves.values()) == {-1}


@pytest.mark.parametrize(("komi", "value"), [(0.5, 1), (1, 0), (1.5, -1)])
def test_superko_makes_the_smallest_go_board_worth_one_point(komi, value):
    game = ruleshift.load("go", width=2, komi=komi)
    proof = prove(game, nodes=NODES)
    assert proof.value == after(game.start(), proof.line).result == value


@pytest.mark.parametrize("suicide", [False, True])
def test_living_groups_change_no_value_of_go(suicide):
    compared = 0
    for komi in (-3, 0, 2.5):
        game = ruleshift.load("go", width=3, komi=komi, suicide=suicide)
        bare = Prover(plain_sketch(game, foresees=False), game.start(), NODES)
        for position in positions(game, 9, 10):
            with bare.within(100_000):
                assert prove(position, nodes=200_000).value in (settle(bare, position)[0], None)
                compared += 1
    assert compared > 10


@pytest.mark.parametrize(("ko", "most"), [("", 2), ("ko=A3", 1)])
def test_a_ko_on_one_side_breaks_the_mirror(ko, most):
    position = ruleshift.load("go", width=7, height=3).position(f"1ox1xo1/ox3xo/7 x {ko}")
    assert max(map(len, twins(position))) == most


def test_a_guide_changes_no_value():
    for rules, size, value in (("connect-four", (6, 4), -1), ("othello", (4, 4), -1)):
        game = ruleshift.load(rules, width=size[0], height=size[1])
        assert prove(game, nodes=NODES, guide=ruleshift.player("random", game)).value == value


def test_the_same_board_has_another_value_after_repetitions():
    game = ruleshift.load("chess", repetition_result="loss")
    start = game.position("4k3/p7/8/8/8/8/P7/4K1N1 w - - 0 1")
    shuffle = ["g1f3", "e8d8", "f3g1", "d8e8"]
    first, second = after(start, shuffle[:3]), after(start, (shuffle * 2)[:7])
    prover = Prover(sketch_of(game), start, NODES)
    assert [prover.holds(p, 1, WIN, horizon=1) for p in (first, second)] == [False, True]


def test_chess_is_given_up_early_but_a_mate_is_found():
    game = ruleshift.load("chess")
    proof = prove(game, seconds=600)
    assert (proof.value, proof.gave_up) == (None, "hopeless")
    assert proof.nodes < 2_000_000
    mate = game.position("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1")
    proof = prove(mate)
    assert (proof.value, proof.line[0], len(proof.line)) == (1, "a1a6", 3)


def test_an_extra_turn_keeps_its_side():
    nodes = {"start": (0, "lost", "again"), "again": (0, "lost", "won"), "won": 1, "lost": -1}
    proof = prove(graph_game(nodes), nodes=1000, first_moves=True)
    assert (proof.value, proof.line) == (1, ["again", "won"])
    assert proof.first_moves == {"again": 1, "lost": -1}


def test_endless_play_is_neither_a_draw_nor_a_loss():
    nodes = {"a": (0, "b", "lost"), "b": (1, "a", "won"), "won": 1, "lost": -1}
    assert prove(graph_game(nodes), nodes=100_000).value is None


def test_a_spent_budget_proves_nothing_and_fixed_work_repeats():
    game = ruleshift.load("connect-four")
    proofs = [dataclasses.replace(prove(game, nodes=20_000), seconds=0) for _ in range(2)]
    assert proofs[0] == proofs[1]
    assert json.loads(json.dumps(dataclasses.asdict(proofs[0])))["gave_up"] == "budget"
    assert prove(game, seconds=0).value is None


def test_the_line_of_a_vast_game_that_is_decided_at_once_is_cut_short():
    proof = prove(ruleshift.load("go", komi=400), nodes=2000)
    assert proof.value == -1
    assert 0 < len(proof.line) < 40

"""The bundled games that are written in Python, against OpenSpiel and its recorded answers."""

import random

import numpy as np
import pytest
from oracles import oracle_lines

import ruleshift
from ruleshift.games.custom.check import check_game
from ruleshift.rules.reader import BUNDLED


def after(game, moves):
    position = game.start()
    for move in moves:
        position = position.play(move)
    return position


@pytest.mark.parametrize("name", ["mancala", "dots-and-boxes"])
def test_recorded_games_agree(name):
    game = ruleshift.load(name)
    records = [record for record in oracle_lines("games/games.jsonl") if record["game"] == name]
    assert records
    for record in records:
        position = game.start()
        for move, count, mover in zip(record["moves"], record["legal_counts"], record["movers"]):
            assert (len(position.moves()), position.mover) == (count, mover)
            position = position.play(move)
        assert position.result == record["result"]


@pytest.mark.parametrize("name", ["mancala", "dots-and-boxes"])
def test_perft_agrees(name):
    game = ruleshift.load(name)
    rows = [row for row in oracle_lines("games/perft.jsonl") if row["game"] == name]
    assert rows
    for row in rows:
        assert after(game, row.get("moves", [])).perft(row["depth"]) == row["nodes"]


@pytest.mark.parametrize(
    ("size", "games"), [(2, 20), (3, 200), (4, 200), (6, 80), (8, 40), (10, 8)]
)
def test_havannah_agrees_with_openspiel(size, games):
    theirs = pytest.importorskip("pyspiel").load_game("havannah", {"board_size": size})
    ours, dice = ruleshift.load("havannah", size=size), random.Random(size)
    for _ in range(games):
        state, position = theirs.new_initial_state(), ours.start()
        while not state.is_terminal():
            actions = state.legal_actions()
            names = [state.action_to_string(action) for action in actions]
            assert (position.moves(), position.mover) == (names, state.current_player())
            chosen = dice.randrange(len(actions))
            state.apply_action(actions[chosen])
            position = position.play(names[chosen])
        assert position.result == state.returns()[0]


@pytest.mark.parametrize(
    ("stones", "ending"),
    [
        ("a1 b1 c1 d1", "bridge"),
        ("b1 b2 a2 c2 d2 e2", "fork"),
        ("c3 d3 e4 e5 d5 c4", "ring"),
        ("d4 c3 d3 e4 e5 d5 c4", "ring"),
    ],
)
def test_havannah_names_the_winning_shape(stones, ending):
    replies = ["g7", "g5", "e7", "b5", "f3", "a3"]
    moves = [move for pair in zip(stones.split(), [*replies, ""]) for move in pair]
    position = after(ruleshift.load("havannah", size=4), moves[:-1])
    assert (position.result, position.ending()) == (1, ending)
    for before, result in ((position, 1), (position.previous, None)):
        rows, _, turn = before.fen().split()
        for text in (f"{rows} {turn}", f"{rows} 0 {turn}"):
            start = ruleshift.load("havannah", size=4, start=text).start()
            assert start.result == result and (not result or start.ending() == ending)


def test_the_pie_rule_waits_for_the_whole_first_turn():
    game = ruleshift.load("mancala", swap=True)
    again = game.start().play("3")
    assert again.mover == 0 and "swap" not in again.moves()
    assert "swap" in again.play("6").moves()


@pytest.mark.parametrize("name", ["havannah", "mancala", "dots-and-boxes"])
def test_a_position_is_its_text(name):
    """Reading a position builds its patterns and groups afresh; playing updates them."""
    game, dice = ruleshift.load(name), random.Random(1)
    for _ in range(5):
        position = game.start()
        while position.result is None:
            position = position.play(dice.choice(position.moves()))
            assert np.array_equal(game.position(position.fen()).state, position.state)


def test_drawings():
    assert after(ruleshift.load("mancala", pits=2), ["1"]).draw().splitlines() == [
        "     5  5",
        "  0        1",
        "     0  5",
    ]
    dots = ruleshift.load("dots-and-boxes", width=2, height=1)
    assert after(dots, ["a1b1", "a1a2", "a2b2", "b1b2"]).draw().splitlines() == [
        "   a   b   c",
        " 1 +---+   +",
        "   | o |",
        " 2 +---+   +",
    ]


@pytest.mark.parametrize("name", ["havannah", "mancala", "dots-and-boxes"])
def test_each_is_short_and_passes_the_check(name):
    assert len((BUNDLED / f"{name}.py").read_text().splitlines()) <= 110
    summary = check_game(ruleshift.load(name))
    assert "found no fault" in summary
    assert ("extra turns" in summary) == (name != "havannah")

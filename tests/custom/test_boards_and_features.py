"""What a designer gets for declaring a board."""

import random

import numpy as np
import pytest
from oracles import oracle_lines

import ruleshift
from ruleshift.games import referee
from ruleshift.kernel import entry

BREAKTHROUGH = {
    "top": """
    SYMMETRY = "left-right"
    def board(game): return square(8, 8)
    def move_name(game, move):
        return "".join("abcdefgh"[c % 8] + str(8 - c // 8) for c in step_ends(move))
    """,
    "start": "return [-1] * 16 + [0] * 32 + [1] * 16",
    "moves": """
    for cell in range(game.cells):
        if state[cell] == player:
            for side in (-1, 0, 1):
                to = cell_at(game, column_of(game, cell) + side, row_of(game, cell) - player)
                if to != OFF and state[to] != player and (side != 0 or state[to] == 0):
                    yield step(cell, to)
    """,
    "play": "origin, to = step_ends(move)\nstate[origin], state[to] = 0, player\nreturn -player",
    "result": """
    if 1 in state[:8] or -1 in state[56:] or player not in state:
        return -player
    """,
}
# Places, promotes, removes and blocks, so that groups grow, split and change kind.
MESSY = {
    "top": """
    PARAMETERS = {"shape": 0}
    PIECES = "Pp Kk"
    def board(game):
        return [square(5, 4), square(4, 4, diagonals=True), rhombus(4, 5), hexagon(3)][game.shape]
    """,
    "start": "return [0] * game.cells + [0]",
    "moves": "yield from range(game.cells)\nyield PASS",
    "play": """
    state[-1] += 1
    if move != PASS:
        held = state[move]
        state[move] = player if held == 0 else 2 * held if abs(held) == 1 else 0
        if held == -2 and group_edges(game, state, move) & TOP:
            state[move] = NEUTRAL
    return -player
    """,
    "result": "return 0 if state[-1] == 60 else None",
}


@entry
def describe(game, state, moves, features, move_features):
    referee.features(game, state, features)
    referee.move_features(game, state, moves, len(moves), move_features)


def features_of(position):
    game, moves = position.game, np.array(position.codes, np.int32)
    features = np.full(game.features.slots, -1, np.int32)
    move_features = np.full((len(moves), game.move_features.slots), -1, np.int32)
    describe(game.referee, position.state, moves, features, move_features)
    return features, move_features


def named(table, indices, prefix):
    """The coordinates of those of `indices` that lie in the block whose name starts so."""
    block = next(block for block in table.blocks if block.name.startswith(prefix))
    places = [index - table.offsets[block.name] for index in indices]
    shape = list(block.axes.values())
    return [
        dict(zip(block.axes, map(int, np.unravel_index(place, shape))))
        for place in places
        if 0 <= place < block.size
    ]


def move_feature(position, move, prefix):
    row = features_of(position)[1][position.moves().index(move)]
    return named(position.game.move_features, row, prefix)


def random_positions(game, games):
    dice = random.Random(0)
    for _ in range(games):
        position = game.start()
        while position.result is None:
            yield position
            position = position.play(dice.choice(position.moves()))


def assert_sound(position):
    game = position.game
    assert np.array_equal(game.position(position.fen()).state, position.state)
    for indices, table in zip(features_of(position), (game.features, game.move_features)):
        assert indices.min() >= 0 and indices.max() < table.size - table.blocks[-1].size


def test_a_game_of_steps_agrees_with_recorded_breakthrough(write_game):
    game = ruleshift.load(write_game(**BREAKTHROUGH))
    records = [r for r in oracle_lines("games/games.jsonl") if r["game"] == "breakthrough"]
    assert records
    for record in records:
        position = game.start()
        for move, count in zip(record["moves"], record["legal_counts"]):
            assert len(position.moves()) == count
            position = position.play(move)
        assert position.result == record["result"]


def test_a_step_is_told_by_its_piece_direction_and_capture(write_game):
    game = ruleshift.load(write_game(**BREAKTHROUGH))
    position = game.position("o7/8/8/4o3/3x4/8/8/8 first")
    assert move_feature(position, "d4e5", "step") == [
        {"colour": 0, "piece": 2, "across": 4, "down": 2, "takes": 2}
    ]
    for position in random_positions(game, 2):
        assert_sound(position)


@pytest.mark.parametrize("shape", range(4))
def test_patterns_and_groups_follow_any_change(write_game, shape):
    game = ruleshift.load(write_game(**MESSY), shape=shape)
    assert game.start().moves()[:2] == ["a1", "b1"] and game.start().moves()[-1] == "pass"
    for position in random_positions(game, 10):
        assert_sound(position)


@pytest.mark.parametrize("name", ["havannah", "mancala", "dots-and-boxes"])
def test_features_stay_in_range(name):
    for position in random_positions(ruleshift.load(name), 2):
        assert_sound(position)


def test_a_move_shows_what_it_joins_for_either_side():
    game = ruleshift.load("havannah", size=4)
    # b2 would join x's stones on the top and the upper left edges; c4 would close o's ring.
    position = game.position("1x2/x4/2oo2/4o2/2oo2/5/4 first")
    assert move_feature(position, "b2", "contact")[0] == {
        "colour": 0, "side": 0, "joins": 2, "reach": 2,
    }  # fmt: skip
    assert move_feature(position, "c4", "contact")[1] == {
        "colour": 0, "side": 1, "joins": 4, "reach": 0,
    }  # fmt: skip


def test_a_move_without_a_board_shows_its_effect():
    start = ruleshift.load("mancala").start()
    assert move_feature(start, "3", "effect") == [{"outcome": 3, "again": 1}]
    assert move_feature(start, "2", "effect") == [{"outcome": 3, "again": 0}]
    fall = move_feature(start, "2", "change")[1]
    assert fall == {"colour": 0, "falls": 1, "counter": 1, "amount": 3}


def test_patterns_look_the_same_to_both_sides():
    game = ruleshift.load("havannah", size=3)
    one, other = (game.position(t) for t in ("xo1/1x2/5/4/3 first", "ox1/1o2/5/4/3 second"))
    patterns = [named(game.features, features_of(p)[0], "pattern") for p in (one, other)]
    assert patterns[0] == patterns[1] != []


@entry
def mirrored(game, state, symmetry, move, out):
    referee.reflect(game, state, symmetry, out)
    return referee.reflect_move(game, move, symmetry)


def test_a_mirror_moves_the_pieces_and_the_moves(write_game):
    game = ruleshift.load(write_game(**BREAKTHROUGH))
    position = game.position("o7/8/8/8/8/8/1x6/8 first")
    image = position.state.copy()
    move = mirrored(game.referee, position.state, 1, position.code("b2a3"), image)
    assert game.spell_move(move) == "g2h3"
    assert np.array_equal(image, game.position("7o/8/8/8/8/8/6x1/8 first").state)

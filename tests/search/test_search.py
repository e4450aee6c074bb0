import functools
import math

import numpy as np
import pytest
from networks import random_model
from toy_games import graph_game

import ruleshift
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.model import ModelPlayer

SEARCHES = ["tree", "alphabeta"]


def think(game, search, position=None, nodes=2000, model=None):
    if search in SEARCHES:
        player = ModelPlayer(game, model or random_model(game), nodes=nodes, search=search)
    else:
        player = ruleshift.player(f"{search.removeprefix('plain-')},nodes={nodes}", game)
    thought = player.think(position or game.start(), new_stop_flag())
    return game.spell_move(thought.candidates[0].code), thought


@pytest.mark.parametrize("search", [*SEARCHES, "uct", "plain-alphabeta"])
def test_a_second_turn_keeps_the_point_of_view(search):
    choices = {"start": (0, "B", "A"), "B": (1, "won", "lost"), "A": (0, "won", "lost")}
    game = graph_game(choices | {"lost": -1, "won": 1})
    move, thought = think(game, search)
    assert (move, thought.value) == ("A", pytest.approx(1))


def random_graph(random, size=14):
    nodes = {}
    for node in range(size):
        later = np.arange(node + 1, size)
        if len(later) < 4 or (node > 3 and random.random() < 0.15):
            nodes[str(node)] = int(random.integers(-1, 2))
        else:
            nodes[str(node)] = (
                int(random.integers(2)),
                *map(str, random.choice(later[:6], 3, False)),
            )
    return nodes


@functools.cache
def minimax(game, text):
    position = game.position(text)
    if position.result is not None:
        return position.result
    values = [minimax(game, position.play(move).fen()) for move in position.moves()]
    return max(values) if position.mover == 0 else min(values)


@pytest.mark.parametrize("search", ["tree", "uct", "plain-alphabeta"])
@pytest.mark.parametrize("settings", [{}, {"swap": True}, {"misere": True}])
def test_small_games_with_extra_turns_are_solved(search, settings):
    random = np.random.default_rng(1)
    for _ in range(25):
        game = graph_game(random_graph(random), **settings)
        start, best = game.start(), minimax(game, game.start().fen())
        move, thought = think(game, search, nodes=100_000)
        assert minimax(game, start.play(move).fen()) == best
        assert thought.value == pytest.approx(-best if start.mover else best, abs=0.01)


@pytest.mark.parametrize(("width", "height"), [(4, 4), (5, 4)])
def test_plain_alphabeta_finds_the_known_draws_of_connect_four(width, height):
    game = ruleshift.load("connect-four", width=width, height=height)
    _, thought = think(game, "plain-alphabeta", nodes=10_000_000)
    assert thought.nodes < 10_000_000
    assert thought.value == 0


@pytest.mark.parametrize("search", SEARCHES)
def test_a_mate_in_two_is_found(search):
    game = ruleshift.load("chess")
    position = game.position("k7/8/2K5/8/8/8/8/1R6 w - - 0 1")
    move, thought = think(game, search, position, 50_000, random_model(game, spread=0.01))
    assert (move, thought.value) == ("c6c7", pytest.approx(1))


@pytest.mark.parametrize("search", [*SEARCHES, "uct", "montecarlo"])
def test_search_returns_from_a_game_of_endless_cycles(search):
    game = ruleshift.load("chess", move_rule=0, repetitions=0, material_draw=False)
    position = game.position("4k3/8/8/8/8/8/8/4K3 w - - 0 1")
    nodes = 10_000 if search in SEARCHES else 200
    assert think(game, search, position, nodes)[0] in position.moves()


@pytest.mark.parametrize("search", SEARCHES)
def test_one_endless_line_does_not_outgrow_the_buffers(search):
    game = graph_game({"a": (0, "b"), "b": (1, "a")})
    assert think(game, search, nodes=3000)[0] == "b"


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("nodes", [1, 200])
def test_a_network_that_wants_only_illegal_moves_still_plays(search, nodes):
    game = graph_game({"start": (0, "a", "b"), "a": (1, "c"), "b": (1, "c"), "c": 0})
    model = random_model(game)
    model.tensors["move_rows"][1:, 0] = [60_000, -60_000, -50_000, 60_000, 0, 0][
        : game.move_features.size - 1
    ]
    move, thought = think(game, search, nodes=nodes, model=model)
    assert move in "ab"
    numbers = [thought.value, *(n for c in thought.candidates for n in (c.value, c.prior))]
    assert all(math.isfinite(number) for number in numbers if number is not None)


@pytest.mark.parametrize("search", [*SEARCHES, "montecarlo"])
@pytest.mark.parametrize("nodes", [2, 30, 500])
def test_a_search_spends_exactly_its_nodes(search, nodes):
    assert think(ruleshift.load("chess"), search, nodes=nodes)[1].nodes == nodes


def test_the_second_seat_wins_small_hex_by_swapping():
    game = ruleshift.load("hex", width=3, height=3, swap=True)
    move, thought = think(game, "plain-alphabeta", game.start().play("b2"), 1_000_000)
    assert (move, thought.value) == ("swap", pytest.approx(1))


def test_analysis_by_alphabeta_values_several_moves():
    analysis = ruleshift.analyse("tic-tac-toe", player="alphabeta", moves="a1 b2 c3 a3")
    values = {each.move: round(each.value) for each in analysis.moves}
    assert analysis.best == "c1"
    assert values == {"c1": 1, "b1": -1, "a2": -1, "c2": -1, "b3": -1}


def test_running_out_of_nodes_never_picks_a_move_just_proven_lost():
    game, random = ruleshift.load("connect-four"), np.random.default_rng(4)
    player, lost = ruleshift.player("alphabeta,nodes=300", game), 0
    judge = ruleshift.player("alphabeta,nodes=100000", game)
    for _ in range(150):
        position = game.start()
        while position.result is None:
            if player.fresh(player.dice).think(position, new_stop_flag()).value < -0.99:
                lost += 1
                assert judge.think(position, new_stop_flag()).value < -0.99
            position = position.play(random.choice(position.moves()))
    assert lost > 50


def test_more_nodes_than_a_tree_holds_are_refused():
    with pytest.raises(ruleshift.InputError, match="has room for"):
        ruleshift.player("uct,nodes=900000000", ruleshift.load("connect-four"))

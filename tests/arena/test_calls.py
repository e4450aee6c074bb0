"""How Python calls the searches."""

import copy
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import ruleshift
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.blueprint import Blueprint
from ruleshift.nets.linear import weight_count
from ruleshift.nets.model import card_for
from ruleshift.nets.residual import ResidualCard, ResidualModel
from ruleshift.players import classic
from ruleshift.players.residual import ResidualPlayer


def test_the_first_calls_integer_type_does_not_limit_later_calls():
    game = ruleshift.load("connect-four")
    player = ruleshift.player("uct", game)
    for nodes in (np.uint8(20), 300):
        assert (
            player.resized(nodes, new_dice(0)).think(game.start(), new_stop_flag()).nodes == nodes
        )


def test_a_copy_of_a_position_and_its_game_plays_on():
    position = ruleshift.load("connect-four").start()
    move = position.moves()[0]
    assert copy.deepcopy(position).play(move).fen() == position.play(move).fen()


def test_uncompiled_searches_give_moves_that_a_journal_can_hold():
    script = """
import json, ruleshift
from ruleshift.arena.games import play_games
game = ruleshift.load("tic-tac-toe")
for text in ("alphabeta,nodes=5", "uct,nodes=5", "random"):
    (played,) = play_games(game, (ruleshift.player(text, game),) * 2, [0], seed=0, threads=1)
    json.dumps(vars(played))
"""
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], env=uncompiled, check=True)


def residual(game, nodes):
    weights = Blueprint((64, 4)).network(game, 0).state_dict()
    card = ResidualCard(**card_for(game).model_dump(exclude={"kind"}))
    model = ResidualModel({name: x.numpy() for name, x in weights.items()}, card, (64, 4))
    return ResidualPlayer(game, model, nodes, None)


def linear(game, nodes):
    options = classic._Options(nodes=nodes)
    return classic.ClassicPlayer(game, "linear", np.zeros(weight_count(game)), options, 0)


@pytest.mark.parametrize("make", [residual, linear])
@pytest.mark.parametrize(("nodes", "is_brief"), [(2, True), (4000, False)])
def test_a_search_of_costly_nodes_leaves_the_main_thread_to_ctrl_c(make, nodes, is_brief):
    game, threads = ruleshift.load("connect-four"), []
    player = make(game, nodes)
    player.pick = lambda at, *_: threads.append(threading.current_thread()) or at.codes[0]
    player.choose(game.start())
    assert (threads == [threading.current_thread()]) == is_brief

import numpy as np
import pytest
from networks import random_model

import ruleshift
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.nets.model import Model, card_for
from ruleshift.nets.trainable import SparseNetwork
from ruleshift.players.model import ModelPlayer
from ruleshift.runs.models import keep_model, kept_model, starting_model


def opinion(game, model):
    thought = ModelPlayer(game, model, nodes=1).think(game.start().play("e4"), new_stop_flag())
    return thought.value, {game.spell_move(each.code): each.prior for each in thought.candidates}


def test_a_variant_with_an_added_piece_starts_with_its_parents_opinions():
    chess, variant = ruleshift.load("chess"), ruleshift.load("chess", pieces={"a": "BN"})
    parent = starting_model(variant, cached=False)
    assert not parent.fits(variant)
    network = SparseNetwork(variant, parent.widths, seed=0)
    network.adopt(parent, variant)
    child = Model(network.model_tensors(network.weights()), card_for(variant))
    for found, expected in zip(opinion(variant, child), opinion(chess, parent), strict=True):
        assert found == pytest.approx(expected, abs=0.01)


def test_a_renamed_knight_starts_with_all_that_the_parent_knows_of_knights():
    chess = ruleshift.load("chess")
    start = "rhbqkbhr/pppppppp/8/8/8/8/PPPPPPPP/RHBQKBHR w KQkq - 0 1"
    variant = ruleshift.load("chess", pieces={"h": "N"}, start=start)
    parent = starting_model(variant, cached=False)
    network = SparseNetwork(variant, parent.widths, seed=0)
    network.adopt(parent, variant)
    child = Model(network.model_tensors(network.weights()), card_for(variant))
    for found, expected in zip(opinion(variant, child), opinion(chess, parent), strict=True):
        assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("name", "changes", "ancestor"),
    [
        ("torpedo", {}, "chess"),
        ("crazyhouse", {}, "chess"),
        ("connect-four", {"swap": True}, "connect-four"),
        ("connect-four", {"misere": True}, None),
        ("connect-four", {"width": 6}, None),
        ("capablanca", {}, None),
        ("antichess", {}, None),
        ("racingkings", {}, None),
    ],
)
def test_training_starts_from_a_bundled_ancestor_that_fits(name, changes, ancestor):
    model = starting_model(ruleshift.load(name, **changes), cached=True)
    assert (model and model.card.rules["name"]) == ancestor


def test_a_cached_parent_is_reused_except_in_fixed_work():
    parent = ruleshift.load("hex", width=4)
    variant, model = ruleshift.load(parent, swap=True), random_model(parent)
    model.card.games, model.card.positions = 1, 9
    keep_model(parent, model)
    barely_longer = random_model(parent, seed=1)
    barely_longer.card.games, barely_longer.card.positions = 1, 10
    keep_model(parent, barely_longer)
    assert kept_model(parent).digest == starting_model(variant, cached=True).digest == model.digest
    assert starting_model(variant, cached=False) is None
    assert starting_model(ruleshift.load(parent, width=5), cached=True) is None


@pytest.mark.parametrize(("from_scratch", "ancestor"), [(False, "connect-four"), (True, None)])
def test_a_run_says_where_it_started(from_scratch, ancestor):
    game = ruleshift.load("connect-four", swap=True)
    training = ruleshift.train(game, games=20, from_scratch=from_scratch)
    rows = kept_model(game).tensors["rows"].ravel()
    bundled = kept_model(ruleshift.load("connect-four")).tensors["rows"].ravel()
    alike = len(rows) == len(bundled) and np.corrcoef(rows, bundled)[0, 1] > 0.99
    assert (training.started_from, alike) == (ancestor, not from_scratch)


@pytest.mark.parametrize(
    ("changes", "ancestor"), [({"swap": True}, "connect-four"), ({"width": 6}, None)]
)
def test_games_that_are_compared_get_the_same_head_start(changes, ancestor):
    report = ruleshift.study(ruleshift.load("connect-four", **changes), nodes=[4], games=4)
    assert [game.learning.started_from for game in report.games] == [ancestor, ancestor]
    assert any("share an ancestor" in caveat for caveat in report.caveats) == bool(ancestor)

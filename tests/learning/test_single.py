"""The residual network's own kernel, against PyTorch."""

import random

import numpy as np
import pytest
import torch

import ruleshift
from ruleshift.kernel import entry
from ruleshift.kernel.launch import Device
from ruleshift.learning.blueprint import Blueprint
from ruleshift.nets import evaluator
from ruleshift.nets.inputs import features_of
from ruleshift.nets.model import card_for
from ruleshift.nets.playing import Answerer
from ruleshift.nets.residual import ResidualCard, ResidualModel
from ruleshift.nets.single import new_single


@entry
def advantage_of(net, game, state, history):
    return evaluator.advantage(net, game, state, history)


@pytest.mark.parametrize(
    ("rules", "changes", "shape"),
    [
        ("connect-four", {"swap": True}, (32, 2)),
        ("mnk", {"width": 1, "height": 5, "line": 3}, (5, 1)),
        ("crazyhouse", {}, (40, 1)),
    ],
)
def test_one_position_gets_pytorchs_answer(rules, changes, shape):
    game, dice = ruleshift.load(rules, **changes), np.random.default_rng(0)
    tensors = {
        name: (x.numpy() + (0.2 * dice.random(x.shape) if x.ndim == 1 else 0)).astype(np.float32)
        for name, x in Blueprint(shape).network(game, 0).state_dict().items()
    }
    card = ResidualCard(**card_for(game).model_dump(exclude={"kind"}))
    answerer = Answerer(game, ResidualModel(tensors, card, shape), Device())
    single, position, chooser = new_single(answerer), game.start(), random.Random(1)
    for _ in range(40):
        found = advantage_of(single, game.referee, position.state, np.zeros(0, np.uint64))
        advantages, notes = answerer(torch.from_numpy(features_of(game, [position.state])))
        assert found == pytest.approx(advantages.item(), abs=1e-5)
        assert np.allclose(single.answer.note, notes[0], atol=1e-5)
        position = position.play_code(chooser.choice(position.codes))
        position = position if position.result is None else game.start()

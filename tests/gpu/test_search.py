"""Search, self-play and the replay window, compiled for CUDA and captured in graphs."""

import numpy as np
import pytest
import torch
from emulation import games_to_test
from gpu_searches import Trial, assert_same

from ruleshift.kernel.launch import Device
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.batchplay import batch_play
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.nets.inputs import features_of
from ruleshift.nets.playing import Answerer

RULES = games_to_test(always=["connect-four"], more=["chess", "go-9x9", "hex-7x7", "othello"])


@pytest.mark.parametrize("rules", RULES)
def test_trees_and_games_are_those_of_the_cpu(gpu, driver, rules):
    # A real GPU has its own, rougher exp, log and tanh, which may break a near tie the other way.
    count, leeway = (6, {}) if driver else (300, {"share": 0.8, "tolerance": 2e-3})
    trial = Trial(rules, count, plies=20)
    assert_same(trial.on_gpu(gpu), trial.on_cpu(), **leeway)


@pytest.mark.parametrize("rules", RULES)
def test_training_examples_are_those_of_the_cpu(gpu, rules):
    trial, examples = Trial(rules, 6, plies=20), []
    games = trial.game, trial.weights, trial.style, 0, range(6), new_stop_flag()
    played = batch_play(*games, device=gpu, precision=torch.float16).experience
    for device in (gpu, Device()):
        replay = DeviceReplay(trial.game, 50, device)
        replay.add(played)
        examples.append(device.get(replay.draw(50, np.random.default_rng(0), 100)))
    assert examples[0].counts.min() > 0
    for ours, theirs in zip(*examples, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_half_precision_answers_nearly_as_the_cpu_does(gpu):
    trial = Trial("connect-four", 8, plies=20)
    states = [question.position.state for question in trial.questions()]
    features, answers = features_of(trial.game, states), []
    for device, precision in ((gpu, torch.float16), (Device(), torch.float32)):
        answerer = Answerer(trial.game, trial.weights, device, precision)
        answers.append(device.get(answerer(device.put(features))))
    for rough, exact in zip(*answers, strict=True):
        np.testing.assert_allclose(rough, exact, atol=0.01)

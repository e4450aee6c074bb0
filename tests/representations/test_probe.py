import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from scipy.special import softmax

import ruleshift
from ruleshift.api.samples import read_samples
from ruleshift.nets.alphago import AlphaGo
from ruleshift.nets.convolutional import Convolutional
from ruleshift.nets.file import read_model_file
from ruleshift.nets.inputs import features_of
from ruleshift.nets.model import card_for
from ruleshift.nets.own import read_own_net
from ruleshift.nets.residual import ResidualCard, ResidualModel
from ruleshift.nets.sparse_batches import PackedSparse
from ruleshift.representations.classifiers import (
    Examples,
    fit_linear,
    fit_mlp,
    regression,
    standardised,
)
from ruleshift.representations.layers import readers_of
from ruleshift.representations.scores import accuracy, class_weights
from ruleshift.runs.models import kept_model

CPU = torch.device("cpu")
OWN = """
from torch import nn

class Net(nn.Module):
    def __init__(self, planes, height, width, outputs):
        super().__init__()
        self.body = nn.ModuleList([nn.Conv2d(planes, 8, 1), nn.Conv2d(8, outputs, 1)])
        self.value = nn.Linear(outputs, 1)

    def forward(self, x):
        x = self.body[1](self.body[0](x).relu())
        return x, self.value(x.mean(dim=(2, 3)))
"""


@pytest.mark.parametrize("whitened", [False, True])
def test_regression_finds_where_the_slope_is_zero(whitened):
    dice = np.random.default_rng(0)
    x = dice.normal(size=(300, 6)) @ dice.normal(size=(6, 6))
    answers = (x[:, :3] + dice.normal(size=(300, 3)) + [2, 0, 0]).argmax(axis=1)
    features = torch.tensor(x).float()
    moments = features.T @ features / 300 if whitened else None
    weights = regression(Examples(features, answers), 0.01, torch.zeros(3, 6), moments).numpy()
    errors = softmax(x @ weights.T, axis=1) - np.eye(3)[answers]
    slope = sum(errors[answers == c].T @ x[answers == c] / (answers == c).sum() for c in range(3))
    assert abs(slope / 3 + 0.01 * weights).max() < 5e-3 < abs(weights).max()


def test_only_the_perceptron_learns_exclusive_or():
    points = torch.tensor(np.random.default_rng(0).normal(size=(2, 500, 2))).float()
    answers = (points.prod(dim=2) > 0).long().numpy()
    parts = list(map(Examples, standardised(list(points)), answers))
    assert fit_linear(*parts, 2).validation < 0.7 < 0.9 < fit_mlp(*parts, 2, 0).validation


def test_intervals_hold_though_a_game_s_positions_go_together():
    dice, games, covered = np.random.default_rng(0), np.repeat(np.arange(60), 30), 0
    for _ in range(200):
        answers = (dice.random(60) < 0.3)[games].astype(int)
        hits = dice.random(60)[games] < np.where(answers, 0.6, 0.8)
        score = accuracy(hits, games, class_weights(answers))
        covered += score.low <= 0.7 <= score.high
    assert 180 <= covered < 200


def test_a_sparse_model_is_probed_beside_both_baselines(command, records):
    line = f"probe model {records('connect-four')} --labels 400 --threads 1 --out p"
    found = command(f"{line} --fact win_in_one --json")["targets"]["win-in-one"]
    layers = ["hidden", "value head", "policy head"]
    assert [x["layer"] for x in found["layers"]] == [*layers, *layers, "features"]
    assert found["model"]["accuracy"]["low"] > 0.9 and found["over_untrained"]["low"] > 0
    assert found["model"] == max(found["layers"][:3], key=lambda x: x["validation"])
    assert len(ElementTree.parse("p/probe.svg").findall(".//{*}circle")) == 7
    assert "'level' in every position" in command(f"{line} --fact material", fails=True)


def test_sparse_layers_are_those_that_play(records):
    samples, rows = read_samples(records("connect-four")), np.arange(200)
    model = kept_model(samples.game)
    features = torch.from_numpy(features_of(samples.game, samples.states(rows)))
    _, queries = PackedSparse(model.weights_for(samples.game))(features)
    head = readers_of(model, None, samples, CPU).model(rows)["policy head"]
    assert torch.allclose(head[:, 1:], queries[:, 1:], atol=0.1) and head.std() > 0.2


def test_residual_own_and_alphago_models_have_layers(records):
    samples = read_samples(records("connect-four"))
    game, own = samples.game, Path("mine.py")
    own.write_text(OWN)

    def layers(net=None):
        readers = readers_of(read_model_file("m"), net, samples, CPU)
        trained, untrained = (read(np.arange(9)) for read in readers[:2])
        assert list(trained) == list(untrained)
        assert not any(torch.allclose(trained[name], untrained[name]) for name in trained)
        return list(trained)

    for net, names in (
        (None, ["stem", "block 1"]),
        (read_own_net("mine.py:Net"), ["body.0", "body.1", "value"]),
    ):
        state = Convolutional(game, net or (8, 1), seed=5).state_dict()
        card = ResidualCard(**card_for(game).model_dump(exclude={"kind"}), own_class=net and "Net")
        ResidualModel({name: x.numpy() for name, x in state.items()}, card, (8, 1)).save(Path("m"))
        assert layers(net) == names
    with pytest.raises(ruleshift.ModelError, match="never runs code"):
        layers()
    rollout = np.zeros(game.move_features.size, np.float32)
    AlphaGo(rollout, value=kept_model(game)).save(game, Path("m"))
    assert layers()[0] == "value hidden"
    AlphaGo(rollout).save(game, Path("m"))
    with pytest.raises(ruleshift.ModelError, match="nothing to probe"):
        layers()


def test_a_trunk_is_probed_for_image_classes(command, pictures, records, monkeypatch):
    command(f"pretrain {pictures} --task exemplar --width 8 --depth 1 --size 12 --steps 5 --out t")
    line = f"probe t {pictures} --mlp --threads 1"
    found = command(f"{line} --json")["targets"]["class"]
    assert found["classes"] == ["across", "down"] and found["layers"][-2]["features"] == 144
    assert found["input"]["mlp"]["low"] > 0.5
    monkeypatch.setattr("ruleshift.api.probe.examine", None)  # The folder holds the answer.
    assert "Points over untrained" in command(line)
    shutil.copytree(pictures / "down", "flat")
    assert "all in one folder" in command("probe t flat", fails=True)
    assert "--fact is for game records" in command(f"{line} --fact check", fails=True)
    assert "at least 2" in command(f"{line} --labels 1", fails=True)
    assert "whose planes" in command(f"probe t {records('connect-four')}", fails=True)
    assert "no model is kept" in command(f"probe model {pictures}", fails=True)


def test_sparse_counts_give_what_dense_ones_do():
    dice = np.random.default_rng(0)
    parts = [torch.tensor(dice.poisson(0.2, (size, 9))).float() for size in (50, 7)]
    parts[0][:, 2], parts[0][:, 5] = 0, 3
    dense = Examples(standardised(parts)[1], None)
    sparse = Examples(standardised([x.to_sparse() for x in parts])[1], None)
    weights, errors = torch.rand(3, 8), torch.rand(3, 7)
    assert torch.allclose(sparse.dense(), dense.dense(), atol=1e-5)
    assert torch.allclose(sparse.logits(weights), dense.logits(weights), atol=1e-5)
    assert torch.allclose(sparse.slope(errors), dense.slope(errors), atol=1e-5)

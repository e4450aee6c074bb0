from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from networks import random_model

import ruleshift
from ruleshift.games import referee
from ruleshift.kernel import entry
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.learner import VALUE_WEIGHT, find_gradients
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.replay import Replay, new_examples
from ruleshift.learning.selfplay import self_play
from ruleshift.nets import evaluator
from ruleshift.nets.model import load_model
from ruleshift.nets.sparse import new_sparse, pack
from ruleshift.nets.trainable import SparseNetwork


@entry
def evaluate(net, game, state, history, moves, logits, features):
    referee.features(game, state, features)
    evaluator.move_logits(net, game, state, moves, len(moves), logits)
    return evaluator.advantage(net, game, state, history)


def test_the_kernel_gives_the_output_of_pytorch():
    game = ruleshift.load("connect-four", swap=True)
    network, random = SparseNetwork(game, (128, 64, 64), seed=1), np.random.default_rng(0)
    for weights in network.weights().values():
        weights[1:] += random.normal(0, 0.03, weights[1:].shape)
    tensors = network.model_tensors(network.weights())
    net, position = new_sparse(game, pack(tensors)), game.start()
    for _ in range(100):  # One evaluator throughout, so that its updates are tested.
        moves = np.array(position.codes, np.int32)
        logits, features = np.zeros(len(moves), np.float32), np.zeros(game.features.slots, np.int32)
        found = evaluate(
            net, game.referee, position.state, position.history, moves, logits, features
        )
        with torch.no_grad():
            sums = torch.from_numpy(tensors["rows"][features].sum(0) / network.scale)
            advantages, queries = network(sums[None])
        move_rows = tensors["move_rows"][net.move_features[: len(moves)]].sum(1)
        assert found == pytest.approx(advantages.item(), abs=0.005)
        assert logits == pytest.approx(move_rows @ queries[0].numpy(), abs=0.005)
        position = position.play(random.choice(position.moves()))
        position = position if position.result is None else game.start()


def test_the_tables_get_the_gradients_that_autograd_finds():
    game = ruleshift.load("connect-four")
    network, replay = SparseNetwork(game, (64, 32, 32), seed=2), Replay(game, 1000)
    weights, style = random_model(game).weights_for(game), recipe_for(game).style
    replay.add(self_play(game, weights, style, 0, range(5), new_stop_flag()).experience)
    examples = new_examples(game, 20)
    replay.draw(1000, np.random.default_rng(0), examples)
    _, policy_loss = find_gradients(network, examples)

    tensors = network.model_tensors(network.weights())
    rows = torch.tensor(tensors["rows"] / network.scale, requires_grad=True)
    move_rows = torch.tensor(tensors["move_rows"], requires_grad=True)
    advantages, queries = network(rows[examples.features].sum(1))
    wins = torch.from_numpy(examples.values + 1) / 2
    value = torch.nn.functional.binary_cross_entropy((advantages.tanh() + 1) / 2, wins)
    policy = 0
    for b, query in enumerate(queries):
        own = slice(*examples.first_move[b : b + 2])
        logits = move_rows[examples.move_features[own]].sum(1) @ query
        policy -= (logits.log_softmax(0) * torch.from_numpy(examples.shares[own])).sum() / 20
    (VALUE_WEIGHT * value + policy).backward()
    assert policy_loss == pytest.approx(policy.item(), rel=1e-4)
    for table, expected in ((network.table, rows), (network.move_table, move_rows)):
        assert expected.grad.abs().max() > 1e-3
        np.testing.assert_allclose(table.gradient[1 : len(expected)], expected.grad[1:], atol=1e-5)


def test_a_model_file_keeps_its_weights_and_its_rules():
    game = ruleshift.load("connect-four", width=6)
    model = random_model(game).with_search("alphabeta")
    model.save(Path("m.safetensors"))
    loaded = load_model("m.safetensors")
    assert loaded.card.rules["settings"]["width"] == 6
    assert loaded.card.search == "alphabeta"
    for name, tensor in model.tensors.items():
        error = np.abs(tensor).max(axis=-1, keepdims=True) / 127 * name.endswith("rows")
        assert (np.abs(loaded.tensors[name] - tensor) <= error).all()
    loaded.save(Path("again.safetensors"))
    again = load_model("again.safetensors")
    assert all(np.array_equal(again.tensors[name], loaded.tensors[name]) for name in model.tensors)
    assert model.digest == loaded.digest == again.digest


def test_a_model_of_the_first_format_opens_whole():
    model = random_model(ruleshift.load("connect-four", width=6))
    halves = {name: model.tensors[name].astype(np.float16) for name in ("rows", "move_rows")}
    card = model.card.model_copy(update={"format": 1}).model_dump_json()
    safetensors.numpy.save_file(model.tensors | halves, "m.safetensors", {"ruleshift": card})
    loaded = load_model("m.safetensors")
    assert all(
        np.array_equal(loaded.tensors[name], x) for name, x in (model.tensors | halves).items()
    )


def test_a_model_for_another_board_is_refused():
    random_model(ruleshift.load("connect-four", width=6)).save(Path("m.safetensors"))
    with pytest.raises(ruleshift.ModelError, match="another board"):
        ruleshift.player("model:m.safetensors", ruleshift.load("connect-four"))


@pytest.mark.parametrize("damage", ["cut", "foreign", "newer", "shape", "nan"])
def test_a_damaged_model_is_refused(damage):
    game, path = ruleshift.load("connect-four"), Path("m.safetensors")
    model = random_model(game)
    if damage == "newer":
        model.card.format += 1
    if damage == "shape":
        model.tensors["rows"] = model.tensors["rows"][:9]
    if damage == "nan":
        model.tensors["value_bias"][0] = np.nan
    model.save(path)
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:-100])
    if damage == "foreign":
        safetensors.numpy.save_file(model.tensors, path)
    with pytest.raises(ruleshift.ModelError, match="newer" if damage == "newer" else "damaged"):
        ruleshift.player(f"model:{path}", game)

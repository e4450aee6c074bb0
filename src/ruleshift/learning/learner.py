"""The learner: fits the network to the replay window."""

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adamw import adamw

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.learning.recipe import Recipe
from ruleshift.learning.replay import Examples, Replay, new_examples
from ruleshift.nets import embedding
from ruleshift.nets.model import Model
from ruleshift.nets.sparse import MAX_WEIGHT
from ruleshift.nets.trainable import SparseNetwork

AVERAGE_EVERY = 8
VALUE_WEIGHT = 4.0
"""The value's loss counts this many times the policy's."""
DENSE_RATE, MOVE_RATE = 0.7, 2.0
"""The dense layers' and the move table's learning rates, as multiples of the first layer's."""
WEIGHT_DECAY = 0.01


def find_gradients(network: SparseNetwork, examples: Examples) -> tuple[float, float]:
    """Leave in the network the gradients of its loss. Returns the value and policy losses."""
    table, move_table = network.table, network.move_table
    move_features = examples.move_features[: examples.first_move[-1]]
    embedding.take_up(table, examples.features)
    embedding.take_up(move_table, move_features)
    sums = torch.empty(len(examples.values), table.rows.shape[1])
    embedding.add_rows(table.sums, examples.features, sums.numpy())
    advantages, queries = network(sums.requires_grad_())
    values, query_gradient = torch.from_numpy(examples.values), torch.empty_like(queries)
    # tanh(a) = 2 * sigmoid(2a) - 1. Unlike a squared error, this keeps won positions apart.
    value = functional.binary_cross_entropy_with_logits(2 * advantages, (values + 1) / 2)
    policy = embedding.policy_loss(
        move_table, queries.detach().numpy(), examples.first_move, move_features, examples.shares,
        np.empty(np.diff(examples.first_move).max(), np.float32), query_gradient.numpy(),
    )  # fmt: skip
    network.zero_grad()
    (VALUE_WEIGHT * value + (queries * query_gradient).sum()).backward()
    assert sums.grad is not None
    scratch = np.zeros(len(table.parts) + 1, np.uint32), np.empty(examples.features.size, np.uint32)
    embedding.spread_gradient(table, examples.features, sums.grad.numpy(), *scratch)
    return functional.mse_loss(advantages.detach().tanh(), values).item(), policy


class Learner:
    """A network, its optimiser, and the running average of its weights that self-play uses."""

    def __init__(self, game: Game, recipe: Recipe, seed: int, start: Model | None = None) -> None:
        self.recipe, self.seed, self.steps = recipe, seed, 0
        self.network = SparseNetwork(game, recipe.widths, seed)
        if start:
            self.network.adopt(start, game)
        self._average = {name: array.copy() for name, array in self.network.weights().items()}
        self._examples = new_examples(game, recipe.batch)
        self._parameters = dict(self.network.named_parameters())
        self._moments = {
            kind: {
                name: torch.zeros(() if kind == "count" else tensor.shape)
                for name, tensor in self._parameters.items()
            }
            for kind in ("mean", "square", "count")
        }

    def tensors(self, averaged: bool) -> dict[str, Array]:
        """The tensors of a model file."""
        return self.network.model_tensors(self._average if averaged else self.network.weights())

    def state(self) -> dict[str, Array]:
        """Views of everything that `learn` changes, but for `steps`."""
        groups = {"weights": self.network.weights(), "average": self._average}
        for kind, tensors in self._moments.items():
            groups[kind] = {name: tensor.numpy() for name, tensor in tensors.items()}
        for name, table in (("rows", self.network.table), ("move_rows", self.network.move_table)):
            groups["square"][name], groups["count"][name] = table.moments, table.updated
        return {f"{kind}.{name}": groups[kind][name] for kind in groups for name in groups[kind]}

    def learn(self, replay: Replay, steps: int, stop: Array, cool: bool = False) -> list[float]:
        """Take some steps; `cool` lowers the rate to 0 over them. Returns the two mean losses."""
        # One thread makes sums repeat exactly, and leaves the other cores to self-play.
        torch.set_num_threads(1)
        losses = []
        for step in range(steps):
            if stop[0]:
                break
            random = np.random.default_rng([self.seed, self.steps])
            replay.draw(self.recipe.window(replay.count), random, self._examples)
            losses.append(find_gradients(self.network, self._examples))
            self.update(self.recipe.learning_rate(self.steps) * (1 - step / steps if cool else 1))
        return np.mean(losses, axis=0).tolist() if losses else []

    @torch.no_grad()
    def update(self, rate: float) -> None:
        """Take one step along the gradients that `find_gradients` left."""
        network = self.network
        self.steps += 1
        tensors: list[torch.Tensor] = list(self._parameters.values())
        gradients = [tensor.grad for tensor in tensors if tensor.grad is not None]
        mean, square, count = (list(moments.values()) for moments in self._moments.values())
        # The optimiser class would import PyTorch's compiler, which takes seconds.
        adamw(
            tensors, gradients, mean, square, [], count,
            fused=True, amsgrad=False, beta1=0.9, beta2=embedding.MEMORY, lr=rate * DENSE_RATE,
            weight_decay=WEIGHT_DECAY, eps=1e-8, maximize=False,
        )  # fmt: skip
        for layer in (network.value_layer, network.policy_layer):
            layer.clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        embedding.update(network.table, self.steps, rate, WEIGHT_DECAY)
        embedding.update(network.move_table, self.steps, rate * MOVE_RATE, WEIGHT_DECAY)
        if self.steps % AVERAGE_EVERY == 0:
            share = min(1.0, AVERAGE_EVERY * self.recipe.averaging(self.steps))
            for name, weights in network.weights().items():
                torch.from_numpy(self._average[name]).lerp_(torch.from_numpy(weights), share)

"""The sparse network in training: two tables, and PyTorch for the layers between them."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets.embedding import add_rows, new_table
from ruleshift.nets.model import Model, common_rows
from ruleshift.nets.sparse import MAX_WEIGHT

ROW_SPREAD = 0.03
MOVE_ROW_SPREAD = 0.01


def dense_layers(net: Any, sums: torch.Tensor, scale: float) -> tuple[torch.Tensor, torch.Tensor]:
    """net: holds the tensors, under the names that they have in a model."""
    hidden = torch.add(net.hidden_bias, sums, alpha=scale).relu_()
    # One product for all that reads the hidden vector.
    layers = torch.cat([net.value_layer, net.policy_layer, net.value_skip[None]])
    biases = torch.cat([net.value_layer_bias, net.policy_layer_bias, net.value_bias])
    sizes = [len(net.value_layer), 1, len(net.policy_layer) - 1, 1]
    value, _, query, skip = torch.addmm(biases, hidden, layers.T).split(sizes, dim=1)
    queries = torch.cat([query.new_ones(len(sums), 1), query.relu()], dim=1)
    return value.relu() @ net.value_output + skip[:, 0], queries


class SparseNetwork(nn.Module):
    """`sparse` has the formulas."""

    def __init__(self, game: Game, widths: tuple[int, int, int], seed: int) -> None:
        super().__init__()
        hidden, value, policy = widths
        random = np.random.default_rng(seed)
        # Many slots add up; scaling their sum keeps a step of the optimiser the same size.
        self.scale = min(1.0, (32 / game.features.slots) ** 0.5)
        self.table = new_table(game.features, hidden, ROW_SPREAD, random)
        self.move_table = new_table(game.move_features, policy, MOVE_ROW_SPREAD, random)

        def weights(*shape: int) -> nn.Parameter:
            drawn = random.uniform(-1, 1, shape) / np.sqrt(shape[-1])
            return nn.Parameter(torch.from_numpy(drawn).float())

        self.hidden_bias = nn.Parameter(torch.full((hidden,), 0.1))
        self.value_layer = weights(value, hidden)
        self.value_layer_bias = nn.Parameter(torch.full((value,), 0.1))
        self.value_output = weights(value)
        self.value_skip = nn.Parameter(torch.zeros(hidden))
        self.value_bias = nn.Parameter(torch.zeros(1))
        self.policy_layer = weights(policy, hidden)
        self.policy_layer_bias = nn.Parameter(torch.full((policy,), 0.1))

    def forward(self, sums: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Advantages [B] and queries [B, P] from the sums [B, H] of the active features' rows."""
        return dense_layers(self, sums, self.scale)

    def keep_in_range(self) -> None:
        """Of the kernels' whole numbers."""
        for layer in (self.value_layer, self.policy_layer):
            layer.detach().clamp_(-MAX_WEIGHT, MAX_WEIGHT)

    def weights(self) -> dict[str, Array]:
        """Views of everything that is learned."""
        dense = {name: tensor.detach().numpy() for name, tensor in self.named_parameters()}
        return {**dense, "rows": self.table.rows, "move_rows": self.move_table.rows}

    def adopt(self, model: Model, game: Game) -> None:
        """Take over a model of the same widths. What it has nothing for keeps its random start."""
        weights = self.weights()
        present = self.model_tensors(weights)
        for name in weights.keys() - {"rows", "move_rows"}:
            weights[name][...] = model.tensors[name]
        for name, stored, features, scale in (
            ("rows", model.card.features, game.features, self.scale),
            ("move_rows", model.card.move_features, game.move_features, 1.0),
        ):
            old, new = common_rows(stored, features, borrow=True)
            weights[name][new] += (model.tensors[name][old] - present[name][new]) / scale

    def model_tensors(self, weights: dict[str, Array]) -> dict[str, Array]:
        """The tensors of a model file, from `weights()` or an average of them."""
        tensors = {name: array.copy() for name, array in weights.items() if "rows" not in name}
        for name, table in (("rows", self.table), ("move_rows", self.move_table)):
            tensors[name] = np.empty_like(table.sums)
            add_rows(weights[name], table.parts, tensors[name])
        tensors["rows"] *= self.scale
        return tensors

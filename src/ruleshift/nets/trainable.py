"""The sparse network as a PyTorch module; `sparse` has the formulas."""

import math

import numpy as np
import torch
from torch import nn

from ruleshift.games.features import NO_FEATURE, Features
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets.gradients import sum_rows

import os

INIT = float(os.environ.get("X_INIT", 0.03))
SCALE = float(os.environ.get("X_SCALE", 0.5))


def _parts(features: Features) -> Array:
    """int32[features, K]: the rows that add up to each feature's. Its own, then shared ones."""
    most = max(len(block.shared) for block in features.blocks)
    parts = np.full((features.size, 1 + most), NO_FEATURE, np.int32)
    parts[:, 0] = np.arange(features.size)
    rows, start = features.size, NO_FEATURE + 1
    for block in features.blocks:
        grid = dict(zip(block.axes, np.indices(tuple(block.axes.values()))))
        for column, axes in enumerate(block.shared, 1):
            group = np.zeros(block.size, np.int64)
            for axis in axes:
                group = group * block.axes[axis] + grid[axis].ravel()
            parts[start : start + block.size, column] = rows + group
            rows += math.prod(block.axes[axis] for axis in axes)
        start += block.size
    return parts


class _Table(nn.Module):
    """One row for each feature, made of a row of its own and those that it shares."""

    def __init__(self, features: Features, width: int, spread: float, scale: float) -> None:
        super().__init__()
        self._parts = _parts(features)
        self.scale = scale
        rows = spread * torch.randn(int(self._parts.max()) + 1, width)
        # A feature that shares rows starts as its group does, so a rare one adds no noise.
        rows[: features.size][self._parts[:, 1:].any(axis=1)] = 0
        self.rows = nn.Parameter(rows)

    def forward(self) -> torch.Tensor:
        return sum_rows(self.rows, self._parts)


class SparseNetwork(nn.Module):
    def __init__(self, game: Game, hidden: int, value: int, policy: int) -> None:
        super().__init__()
        # Many slots add up; scaling their sum keeps a step of the optimiser the same size.
        self.scale = min(1.0, (32 / game.features.slots) ** SCALE)
        self.rows = _Table(game.features, hidden, INIT, 1)
        self.move_rows = _Table(game.move_features, policy, 0.01, 1)
        self.hidden_bias = nn.Parameter(torch.full((hidden,), 0.1))
        self.value_layer = nn.Linear(hidden, value)
        self.value_output = nn.Linear(value, 1)
        self.value_skip = nn.Parameter(torch.zeros(hidden))
        self.policy_layer = nn.Linear(hidden, policy)

    def forward(self, features: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """The advantages [B] and queries [B, P] of positions with features: int32[B, slots]."""
        sums = sum_rows(self.rows(), features)
        hidden = torch.add(self.hidden_bias, sums, alpha=self.scale).relu_()
        advantages = self.value_output(self.value_layer(hidden).relu_())[:, 0]
        queries = self.policy_layer(hidden).relu_()
        queries = torch.cat([torch.ones(len(queries), 1), queries[:, 1:]], dim=1)
        return advantages + hidden @ self.value_skip, queries

    @torch.no_grad()
    def tensors(self) -> dict[str, Array]:
        """The tensors of a model file."""
        tensors = {
            "rows": self.rows() * self.scale,
            "hidden_bias": self.hidden_bias,
            "value_layer": self.value_layer.weight,
            "value_layer_bias": self.value_layer.bias,
            "value_output": self.value_output.weight[0],
            "value_skip": self.value_skip,
            "value_bias": self.value_output.bias,
            "policy_layer": self.policy_layer.weight,
            "policy_layer_bias": self.policy_layer.bias,
            "move_rows": self.move_rows(),
        }
        return {name: tensor.detach().numpy().copy() for name, tensor in tensors.items()}

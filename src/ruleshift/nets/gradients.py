"""The sparse network's two sparse layers as PyTorch operations.

PyTorch's own embedding bags sort their indices on every backward pass, which on a CPU costs
several times the rest of a training step.
"""

import math
from typing import Any

import numpy as np
import torch

from ruleshift.games.features import NO_FEATURE
from ruleshift.kernel import Array, as_int, entry, inline
from ruleshift.kernel.vectors import LANES, load, repeat, store
from ruleshift.nets.sparse import score_move, sum_of_rows


@inline
def _active(indices: Array, out: Array) -> int:
    count = 0
    for index in indices:
        out[count] = index
        count += index != NO_FEATURE
    return count


@inline
def _add_to_rows(rows: Array, indices: Array, first: int, vector: Any) -> None:
    for index in indices:
        at = index * rows.shape[1] + first
        store(rows, at, load(rows, at) + vector)


@entry
def _gather(rows: Array, indices: Array, scratch: Array, sums: Array) -> None:
    for b in range(len(indices)):
        active = scratch[: _active(indices[b], scratch)]
        for first in range(0, rows.shape[1], LANES):
            store(sums, b * rows.shape[1] + first, sum_of_rows(rows, active, first))


@entry
def _scatter(rows: Array, indices: Array, scratch: Array, sums: Array) -> None:
    for b in range(len(indices)):
        active = scratch[: _active(indices[b], scratch)]
        for first in range(0, rows.shape[1], LANES):
            _add_to_rows(rows, active, first, load(sums, b * rows.shape[1] + first))


@entry
def _cross_entropy(
    rows: Array,
    queries: Array,
    first_move: Array,
    features: Array,
    shares: Array,
    scratch: Array,
    row_gradient: Array,
    query_gradient: Array,
) -> float:
    """The mean cross-entropy of the moves' softmax with `shares`; adds its gradients too."""
    loss, width = 0.0, queries.shape[1]
    for b in range(len(queries)):
        start = as_int(first_move[b])
        errors = scratch[: first_move[b + 1] - start]
        highest, mass, wanted = np.float32(-1e30), 0.0, 0.0
        for i in range(len(errors)):
            errors[i] = score_move(rows, features[start + i], queries[b])
            highest = max(highest, errors[i])
        for i in range(len(errors)):
            loss -= shares[start + i] * (errors[i] - highest)
            wanted += shares[start + i]
            errors[i] = math.exp(max(errors[i] - highest, np.float32(-30)))
            mass += errors[i]
        loss += wanted * math.log(mass)
        for i in range(len(errors)):
            errors[i] = (errors[i] * (wanted / mass) - shares[start + i]) / len(queries)
        for first in range(0, width, LANES):
            query, gradient = load(queries, b * width + first), repeat(np.float32(0))
            for i in range(len(errors)):
                error = repeat(errors[i])
                gradient += error * sum_of_rows(rows, features[start + i], first)
                _add_to_rows(row_gradient, features[start + i], first, error * query)
            store(query_gradient, b * width + first, gradient)
    return loss / len(queries)


def _numbers(tensor: torch.Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, indices: Array) -> torch.Tensor:
        context.indices, context.shape = indices, rows.shape
        sums = torch.empty(len(indices), rows.shape[1])
        _gather(_numbers(rows), indices, indices[0].copy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        rows, indices = torch.zeros(context.shape), context.indices
        _scatter(rows.numpy(), indices, indices[0].copy(), _numbers(gradients[0]))
        return rows, None


class _PolicyLoss(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, queries: torch.Tensor, *moves: Array) -> Any:
        context.gradients = torch.zeros_like(rows), torch.empty_like(queries)
        scratch = np.empty(np.diff(moves[0]).max(), np.float32)
        outputs = map(_numbers, context.gradients)
        return torch.tensor(
            _cross_entropy(_numbers(rows), _numbers(queries), *moves, scratch, *outputs)
        )

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return *(saved.mul_(gradients[0]) for saved in context.gradients), None, None, None


def sum_rows(rows: torch.Tensor, indices: Array) -> torch.Tensor:
    """For each line of indices: int32[B, K], the sum of those rows, NO_FEATURE left out."""
    return _SumRows.apply(rows, indices)


def policy_loss(
    rows: torch.Tensor, queries: torch.Tensor, first_move: Array, features: Array, shares: Array
) -> torch.Tensor:
    """The mean cross-entropy over positions b, whose moves start at first_move[b]."""
    return _PolicyLoss.apply(rows, queries, first_move, features, shares)

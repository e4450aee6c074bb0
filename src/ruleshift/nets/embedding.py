"""The sparse network's two tables in training.

A batch touches a small part of a table, but PyTorch's embeddings sort their indices on every
backward pass and its optimisers visit every row. On a CPU that costs several times the rest of a
step, so these kernels do the tables' share: sums of rows, their gradients, and RMSProp with one
second moment for each row.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.features import NO_FEATURE, Features
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.memory import aligned
from ruleshift.kernel.vectors import LANES, load, repeat, store, total
from ruleshift.nets.sparse import score_move, sum_of_rows

MEMORY = 0.995
"""RMSProp's decay for each step."""
LARGEST_STEP = 4.0
"""A row that is seldom seen has a small second moment; this holds its step to so many rates."""


class Table(NamedTuple):
    """F features of width W, each the sum of a row of its own and some shared ones; R rows."""

    rows: Array
    """float32[R, W]; the first F are the features' own."""
    parts: Array
    """int32[F, K]: the rows of each feature, or NO_FEATURE."""
    moments: Array
    """float32[R]"""
    updated: Array
    """int64[R]: the step at which each moment was last brought up to date."""
    sums: Array
    """float32[F, W]: each feature's sum, for those in use."""
    gradient: Array
    """float32[R, W]; zero between steps."""
    in_use: Array
    """bool[R]: the rows of this step."""


def _parts(features: Features) -> Array:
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


def new_table(features: Features, width: int, spread: float, random: np.random.Generator) -> Table:
    parts = _parts(features)
    count = int(parts.max()) + 1
    rows = aligned((count, width), np.float32)
    rows[NO_FEATURE + 1 :] = spread * random.standard_normal((count - 1, width), np.float32)
    # A feature that shares rows starts as its group does, so that a rare one adds no noise.
    rows[: features.size][parts[:, 1:].any(axis=1)] = 0
    return Table(
        rows,
        parts,
        np.zeros(count, np.float32),
        np.zeros(count, np.int64),
        aligned((features.size, width), np.float32),
        aligned((count, width), np.float32),
        np.zeros(count, bool),
    )


@inline
def _length(indices: Array) -> int:
    """How many come before the first NO_FEATURE."""
    for i in range(len(indices)):
        if indices[i] == NO_FEATURE:
            return i
    return len(indices)


@entry
def add_rows(rows: Array, indices: Array, out: Array) -> None:
    """out[b] = the sum of the rows in indices[b], which ends at its first NO_FEATURE."""
    width = rows.shape[1]
    for b in range(len(indices)):
        active = indices[b][: _length(indices[b])]
        for first in range(0, width, LANES):
            store(out, b * width + first, sum_of_rows(rows, active, first))


@inline
def _add_to_rows(rows: Array, indices: Array, first: int, vector: Any) -> None:
    for index in indices:
        if index != NO_FEATURE:
            at = index * rows.shape[1] + first
            store(rows, at, load(rows, at) + vector)


@entry
def take_up(table: Table, indices: Array) -> None:
    """Mark the features in indices: int32[B, slots] as in use, and work out their sums."""
    width = table.rows.shape[1]
    for b in range(len(indices)):
        for feature in indices[b]:
            table.in_use[feature] = True
    for feature in range(NO_FEATURE + 1, len(table.parts)):
        if table.in_use[feature]:
            for first in range(0, width, LANES):
                summed = sum_of_rows(table.rows, table.parts[feature], first)
                store(table.sums, feature * width + first, summed)


@entry
def spread_gradient(
    table: Table, indices: Array, gradient: Array, ends: Array, users: Array
) -> None:
    """The backward pass of `add_rows(table.sums, indices, ...)`.

    Positions are first sorted by feature, so that each row of the table is written once.
    ends: uint32[F + 1], zeros; users: uint32[indices.size], scratch.
    """
    width = table.rows.shape[1]
    for b in range(len(indices)):
        for feature in indices[b][: _length(indices[b])]:
            ends[feature + 1] += 1
    for feature in range(1, len(ends)):
        ends[feature] += ends[feature - 1]
    for b in range(len(indices)):
        for feature in indices[b][: _length(indices[b])]:
            users[ends[feature]] = b
            ends[feature] += 1
    for feature in range(NO_FEATURE + 1, len(ends) - 1):
        found = users[ends[feature - 1] : ends[feature]]
        for first in range(0, width if len(found) else 0, LANES):
            store(table.gradient, feature * width + first, sum_of_rows(gradient, found, first))


@entry
def policy_loss(
    table: Table,
    queries: Array,
    first_move: Array,
    features: Array,
    shares: Array,
    scratch: Array,
    query_gradient: Array,
) -> float:
    """The mean cross-entropy of the moves' softmax with `shares`, and its gradients.

    Position b has the moves from first_move[b] to first_move[b + 1]. scratch: float32[max_moves].
    """
    loss, width = 0.0, queries.shape[1]
    for b in range(len(queries)):
        start = as_int(first_move[b])
        errors = scratch[: first_move[b + 1] - start]
        highest, mass, wanted = np.float32(-1e30), 0.0, 0.0
        for i in range(len(errors)):
            errors[i] = score_move(table.sums, features[start + i], queries[b])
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
                gradient += error * sum_of_rows(table.sums, features[start + i], first)
                _add_to_rows(table.gradient, features[start + i], first, error * query)
            store(query_gradient, b * width + first, gradient)
    return loss / len(queries)


@kernel
def _update_row(table: Table, row: int, step: int, rate: float, decay: float) -> None:
    width, squares = table.rows.shape[1], repeat(np.float32(0))
    for at in range(row * width, (row + 1) * width, LANES):
        squares += load(table.gradient, at) * load(table.gradient, at)
    square = total(squares) / width
    moment = table.moments[row] * MEMORY ** (step - table.updated[row]) + (1 - MEMORY) * square
    table.moments[row], table.updated[row] = moment, step
    size = math.sqrt(max(moment / (1 - MEMORY**step), square / LARGEST_STEP**2)) + 1e-9
    kept, scale = repeat(np.float32(1 - rate * decay)), repeat(np.float32(rate / size))
    for at in range(row * width, (row + 1) * width, LANES):
        store(table.rows, at, kept * load(table.rows, at) - scale * load(table.gradient, at))
        store(table.gradient, at, repeat(np.float32(0)))


@entry
def update(table: Table, step: int, rate: float, decay: float) -> None:
    """Take optimiser step number `step`, counted from 1, on the rows in use."""
    width = table.rows.shape[1]
    for row in range(NO_FEATURE + 1, len(table.rows)):
        if not table.in_use[row]:
            continue
        table.in_use[row] = False
        if row < len(table.parts):  # Shared rows come later, so they are complete when reached.
            shared = table.parts[row][1:]
            for first in range(0, width, LANES):
                _add_to_rows(
                    table.gradient, shared, first, load(table.gradient, row * width + first)
                )
            for part in shared:
                table.in_use[part] = True
        _update_row(table, row, step, rate, decay)

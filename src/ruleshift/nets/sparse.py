"""The sparse network, as it runs inside a search.

    hidden = relu(bias + the rows of the active features)                       H wide
    value  = tanh(w . relu(value layer(hidden)) + skip . hidden + b)            V wide
    query  = relu(policy layer(hidden)), with element 0 held at 1               P wide
    logit  = query . the sum of the rows of a move's features

The sum of rows is kept for each colour and corrected for the slots that changed since that colour
was last evaluated. It is in int16, whose sums are exact, so no result depends on what came before.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Game
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.bits import trailing_zeros
from ruleshift.kernel.memory import aligned
from ruleshift.kernel.vectors import (
    LANES,
    differences,
    load,
    rectify,
    repeat,
    store,
    to_float,
    total,
    weigh_pair,
)
from ruleshift.nets import evaluator

HIDDEN_UNIT = 512
"""1.0 in the first layer, which leaves its sums a range of ±64."""
WEIGHT_UNIT = 4096
"""1.0 in the second layers, which leaves their weights a range of ±8."""
MAX_WEIGHT = 32767 / WEIGHT_UNIT
_PRODUCT_TO_FLOAT = np.float32(1 / (HIDDEN_UNIT * WEIGHT_UNIT))


class Weights(NamedTuple):
    """A network in the layout of the kernels. Threads share it."""

    rows: Array
    """int16[features, H]; the row of NO_FEATURE is zero."""
    hidden_bias: Array
    heads: Array
    """int16[(V + P) / LANES, H / 2, LANES, 2]: the value layer, then the policy layer."""
    head_bias: Array
    """float32[V + P]"""
    output: Array
    """float32[V + H + 1]: w, skip and b."""
    move_rows: Array
    """float32[move features, P]"""


class Sparse(NamedTuple):
    """The weights, and one thread's working memory."""

    weights: Weights
    slots: int
    active: Array
    """int32[3, slots rounded up]: the features last seen by each colour, then the present ones."""
    changed: Array
    """uint32[slots, 2]: offsets of the rows that come and go."""
    sums: Array
    """int16[3, H]: the sum of rows for each colour, then the present hidden vector."""
    last: Array
    """The state that the hidden vector is of."""
    query: Array
    move_features: Array


def _fixed_point(array: Array, unit: int) -> Array:
    result = aligned(array.shape, np.int16)
    result[...] = np.rint(array.astype(np.float32) * unit).clip(-32767, 32767)
    return result


def _floats(*arrays: Array) -> Array:
    joined = np.concatenate(arrays)
    result = aligned(joined.shape, np.float32)
    result[...] = joined
    return result


def pack(tensors: Mapping[str, Array]) -> Weights:
    """Lay out a model's tensors for the kernels."""
    heads = np.concatenate([tensors["value_layer"], tensors["policy_layer"]])
    heads = heads.reshape(len(heads) // LANES, LANES, -1, 2).transpose(0, 2, 1, 3)
    skip = tensors["value_skip"] / HIDDEN_UNIT
    return Weights(
        _fixed_point(tensors["rows"], HIDDEN_UNIT),
        _fixed_point(tensors["hidden_bias"], HIDDEN_UNIT),
        _fixed_point(heads, WEIGHT_UNIT),
        _floats(tensors["value_layer_bias"], tensors["policy_layer_bias"]),
        _floats(tensors["value_output"], skip, tensors["value_bias"]),
        _floats(tensors["move_rows"]),
    )


def new_sparse(game: Game, weights: Weights) -> Sparse:
    slots = game.features.slots
    sums = aligned((3, weights.rows.shape[1]), np.int16)
    sums[:] = weights.hidden_bias
    return Sparse(
        weights,
        slots,
        aligned((3, -(-slots // LANES) * LANES), np.int32),
        np.zeros((slots, 2), np.uint32),
        sums,
        ~game.starts[0],
        aligned((weights.move_rows.shape[1],), np.float32),
        np.zeros((game.max_moves, game.move_features.slots), np.int32),
    )


@inline
def _note_changes(net: Sparse, side: int) -> int:
    """List in net.changed how the present features differ from the side's last; adopt them."""
    active, width, count = net.active, net.sums.shape[1], 0
    padded = active.shape[1]
    for first in range(0, padded, LANES):
        now = load(active, 2 * padded + first)
        lanes = differences(now, load(active, side * padded + first))
        while lanes:
            slot = np.uint64(first + trailing_zeros(lanes))
            lanes &= lanes - 1
            net.changed[np.uint64(count), 0] = active[2, slot] * width
            net.changed[np.uint64(count), 1] = active[np.uint64(side), slot] * width
            count += 1
        store(active, side * padded + first, now)
    return count


@kernel
def _find_hidden(net: Sparse, game: Referee, state: Array) -> None:
    """Write the hidden vector of `state` to net.sums[2]."""
    differs = False
    for i in range(len(state)):
        differs |= state[i] != net.last[i]
        net.last[i] = state[i]
    if not differs:  # Its moves are often asked for just after its value.
        return
    referee.features(game, state, net.active[2][: net.slots])
    side = as_int(hooks.colour(game.tables, state))
    count = _note_changes(net, side)
    rows, sums, width = net.weights.rows, net.sums, net.sums.shape[1]
    for column in range(0, width, 2 * LANES):
        at = side * width + column
        low, high = load(sums, at), load(sums, at + LANES)
        for i in range(count):
            come, gone = net.changed[i, 0] + column, net.changed[i, 1] + column
            low += load(rows, come) - load(rows, gone)
            high += load(rows, come + LANES) - load(rows, gone + LANES)
        store(sums, at, low)
        store(sums, at + LANES, high)
        store(sums, 2 * width + column, rectify(low))
        store(sums, 2 * width + column + LANES, rectify(high))


@inline
def _head(net: Sparse, first: int) -> Any:
    """Outputs first to first + LANES of the two second layers, from the hidden vector."""
    heads, sums, width = net.weights.heads, net.sums, net.sums.shape[1]
    # Four sums, so that no multiplication waits for the one before.
    a = b = c = d = repeat(np.int32(0))
    for i in range(0, width, 8):
        at, hidden = first * width + i * LANES, 2 * width + i
        a = a + weigh_pair(heads, at, sums, hidden)
        b = b + weigh_pair(heads, at + 2 * LANES, sums, hidden + 2)
        c = c + weigh_pair(heads, at + 4 * LANES, sums, hidden + 4)
        d = d + weigh_pair(heads, at + 6 * LANES, sums, hidden + 6)
    weighed = to_float(a + b + c + d) * repeat(_PRODUCT_TO_FLOAT)
    return rectify(weighed + load(net.weights.head_bias, first))


@evaluator.advantage.register(Sparse)
@kernel
def advantage(net: Sparse, game: Referee, state: Array, history: Array) -> float:
    _find_hidden(net, game, state)
    output, width = net.weights.output, net.sums.shape[1]
    value_width = len(output) - width - 1
    result = repeat(np.float32(0))
    for first in range(0, value_width, LANES):
        result += _head(net, first) * load(output, first)
    for first in range(0, width, LANES):
        result += to_float(load(net.sums, 2 * width + first)) * load(output, value_width + first)
    return total(result) + output[len(output) - 1]


@evaluator.move_logits.register(Sparse)
@kernel
def move_logits(
    net: Sparse, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    _find_hidden(net, game, state)
    take_note(net, net.query)
    noted_logits(net, game, state, moves, count, net.query, logits)


@evaluator.take_note.register(Sparse)
@kernel
def take_note(net: Sparse, note: Array) -> None:
    """The query, which spares a node's expansion the features and the first layer."""
    width = len(net.query)
    for first in range(0, width, LANES):
        store(note, first, _head(net, len(net.weights.head_bias) - width + first))
    note[0] = 1.0


@evaluator.noted_logits.register(Sparse)
@kernel
def noted_logits(
    net: Sparse, game: Referee, state: Array, moves: Array, count: int, note: Array, out: Array
) -> None:
    referee.move_features(game, state, moves, count, net.move_features)
    for i in range(count):
        out[i] = score_move(net.weights.move_rows, net.move_features[i], note[: len(net.query)])


@inline
def sum_of_rows(rows: Array, indices: Array, first: int) -> Any:
    """Columns first to first + LANES of the sum of some rows of a float32 table."""
    result = repeat(np.float32(0))
    for slot in range(len(indices)):
        result += load(rows, indices[slot] * rows.shape[1] + first)
    return result


@inline
def score_move(move_rows: Array, features: Array, query: Array) -> float:
    result = repeat(np.float32(0))
    for first in range(0, len(query), LANES):
        result += sum_of_rows(move_rows, features, first) * load(query, first)
    return total(result)

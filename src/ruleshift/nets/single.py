"""The built-in residual network inside a search's own kernel, for one position at a time.

PyTorch spends most of so small a batch between its layers. Here a layer's input is a row of
channels for each cell, with zeros round the board, so that three neighbours lie side by side:

    . . . .
    . a b c        a 3x2 board; each line's left border is also the right one of the line before
    . d e f
    . . . . .
"""

import functools
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ruleshift.games import referee
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.memory import aligned
from ruleshift.kernel.vectors import LANES, load, rectify, repeat, store
from ruleshift.nets import evaluator
from ruleshift.nets.deferred import Deferred

if TYPE_CHECKING:
    from ruleshift.nets.convolutional import Convolutional
    from ruleshift.nets.playing import Answerer

AT_ONCE = 4
"""The rows that share each load of weights."""


class Layer(NamedTuple):
    """A convolution with S x S taps, from I channels to O, which is a multiple of LANES."""

    weights: Array
    """float32[O / LANES, S, S * I, LANES]"""
    bias: Array


class Weights(NamedTuple):
    """Threads share them. R rows, C cells, and L layers in the blocks."""

    line: int
    """The rows from one line of the board to the next."""
    rows: Array
    """int64[C]"""
    on_board: Array
    """float32[R]: 1 or 0."""
    local_planes: int
    places: Array
    amounts: Array
    """These three are as in `Planes`."""
    stem: Layer
    blocks: Layer
    """With a first axis of L."""
    heads: Layer
    value_layer: Array
    """float32[C, value planes, V]"""
    value_bias: Array
    value_output: Array
    """float32[V + 1], with the bias last."""


class Single(NamedTuple):
    """The weights, and one thread's working memory."""

    weights: Weights
    answer: Deferred
    last: Array
    """The state that it is the answer to."""
    planes: Array
    trunk: Array
    inner: Array
    heads: Array
    """These four are float32[R, channels]."""
    hidden: Array


def _padded(count: int) -> int:
    return -(-count // LANES) * LANES


def _layer(state: dict[str, Array], name: str, inputs: int) -> Layer:
    """inputs: the channels of a row, of which the convolution may read only the first."""
    weights, bias = state[f"{name}.weight"], state[f"{name}.bias"]
    outputs, read, side, _ = weights.shape
    spare = _padded(outputs) - outputs
    whole = np.pad(weights, [(0, spare), (0, inputs - read), (0, 0), (0, 0)])
    whole = whole.reshape(-1, LANES, inputs, side, side).transpose(0, 3, 4, 2, 1)
    return Layer(whole.reshape(-1, side, side * inputs, LANES), np.pad(bias, (0, spare)))


def _aligned(layer: Layer) -> Layer:
    copy = Layer(*(aligned(array.shape, np.float32) for array in layer))
    copy.weights[...], copy.bias[...] = layer
    return copy


@functools.lru_cache(8)
def _pack(network: "Convolutional") -> Weights:
    planes, state = network.planes, {k: x.numpy() for k, x in network.body.state_dict().items()}
    stem = _layer(state, "trunk.stem.convolution", len(planes.names))
    names = [x.removesuffix(".bias") for x in state if ".blocks." in x and x.endswith(".bias")]
    blocks = [_layer(state, name, len(stem.bias)) for name in names]
    line, cells = planes.width + 1, np.arange(planes.height * planes.width)
    rows = line + 1 + cells + cells // planes.width
    on_board = np.zeros(rows[-1] + AT_ONCE + line + 2, np.float32)
    on_board[rows] = 1
    value_layer = state["value_layer.weight"]
    return Weights(
        line,
        rows,
        on_board,
        planes.local,
        planes.places.numpy(),
        planes.amounts.numpy(),
        _aligned(stem),
        _aligned(Layer(*map(np.stack, zip(*blocks)))),
        _aligned(_layer(state, "heads", len(stem.bias))),
        value_layer.reshape(len(value_layer), -1, len(cells)).transpose(2, 1, 0).copy(),
        state["value_layer.bias"],
        np.append(state["value_output.weight"], state["value_output.bias"]),
    )


def new_single(answerer: "Answerer") -> Single:
    """An evaluator for one thread. answerer: on the CPU, of a network with the built-in body."""
    game, network = answerer.game, cast("Convolutional", answerer.network)
    weights = _pack(network)
    answer = Deferred(
        np.zeros(game.features.slots, np.int32),
        np.zeros(1, np.float32),
        np.zeros(network.note_width, np.float32),
        np.zeros((game.max_moves, game.move_features.slots), np.int32),
        answerer.move_rows.numpy(),
        network.places.numpy(),
    )
    width, hidden = len(weights.stem.bias), np.empty_like(weights.value_bias)
    channels = len(network.planes.names), width, width, len(weights.heads.bias)
    rows = len(weights.on_board)
    planes, trunk, inner, heads = (aligned((rows, count), np.float32) for count in channels)
    return Single(weights, answer, ~game.starts[0], planes, trunk, inner, heads, hidden)


@kernel
def _convolve(net: Weights, layer: Layer, x: Array, out: Array, adds: bool, relu: bool) -> None:
    """Write the layer's output for `x` to `out`. adds: on top of what that holds."""
    weights, inputs, outputs = layer.weights, x.shape[1], out.shape[1]
    side, span = weights.shape[1], weights.shape[2]
    for first in range(0, outputs, LANES):
        for row in range(net.rows[0], net.rows[len(net.rows) - 1] + 1, AT_ONCE):
            a = b = c = d = load(layer.bias, first)
            for down in range(side):
                left, at = row + (down - side // 2) * net.line - side // 2, first * side * span
                at += down * span * LANES
                for across in range(left, left + side):
                    for channel in range(inputs):
                        i, j = np.uint64(across), np.uint64(channel)
                        w = load(weights, at)
                        a += w * repeat(x[i, j])
                        b += w * repeat(x[i + np.uint64(1), j])
                        c += w * repeat(x[i + np.uint64(2), j])
                        d += w * repeat(x[i + np.uint64(3), j])
                        at += LANES
            _write(net, out, row, first, a, adds, relu)
            _write(net, out, row + 1, first, b, adds, relu)
            _write(net, out, row + 2, first, c, adds, relu)
            _write(net, out, row + 3, first, d, adds, relu)


@inline
def _write(
    net: Weights, out: Array, row: int, first: int, sums: Any, adds: bool, relu: bool
) -> None:
    at = row * out.shape[1] + first
    if adds:
        sums = sums + load(out, at)
    if net.on_board[row]:
        store(out, at, rectify(sums) if relu else sums)


@inline
def _draw_planes(net: Weights, features: Array, planes: Array) -> None:
    """As `Planes.forward`."""
    local, area = net.local_planes, len(net.rows) * net.local_planes
    for row in net.rows:
        for plane in range(planes.shape[1]):
            planes[row, plane] = 0.0
    for feature in features:
        for axis in range(net.places.shape[1]):
            place, amount = net.places[feature, axis], net.amounts[feature, axis]
            if place < area:
                planes[net.rows[place // local], place % local] = amount
            elif local + place - area < planes.shape[1]:
                for row in net.rows:
                    planes[row, local + place - area] = amount


@inline
def _bounded(number: float) -> float:
    """Huge weights can overflow, and a search needs numbers."""
    return number if abs(number) < 1e4 else 0.0


@inline
def _read_heads(single: Single) -> None:
    """As the ends of `Residual.forward` and `Convolutional.forward`."""
    net, heads, hidden, note = single.weights, single.heads, single.hidden, single.answer.note
    cells, value_planes, _ = net.value_layer.shape
    query = single.answer.move_rows.shape[1]
    maps = (len(note) - query) // cells
    referee.copy_state(net.value_bias, hidden)
    for i in range(query):
        note[i] = i == 0
    for cell in range(cells):
        outputs = heads[net.rows[cell]]
        for plane in range(value_planes):
            amount, weights = max(outputs[plane], np.float32(0)), net.value_layer[cell, plane]
            for i in range(len(hidden)):
                hidden[i] += amount * weights[i]
        for i in range(maps):
            note[query + i * cells + cell] = outputs[value_planes + i]
        for i in range(1, query):
            note[i] += outputs[value_planes + maps + i - 1] / np.float32(cells)
    advantage = net.value_output[len(hidden)]
    for i in range(len(hidden)):
        advantage += max(hidden[i], np.float32(0)) * net.value_output[i]
    single.answer.advantage[0] = _bounded(advantage)
    for i in range(len(note)):
        note[i] = _bounded(note[i])


@kernel
def _answer(single: Single, game: Referee, state: Array) -> None:
    differs = False
    for i in range(len(state)):
        differs |= state[i] != single.last[i]
        single.last[i] = state[i]
    if not differs:
        return
    net, trunk, inner = single.weights, single.trunk, single.inner
    referee.features(game, state, single.answer.features)
    _draw_planes(net, single.answer.features, single.planes)
    _convolve(net, net.stem, single.planes, trunk, False, True)
    weights, bias = net.blocks
    for i in range(0, len(bias), 2):
        _convolve(net, Layer(weights[i], bias[i]), trunk, inner, False, True)
        _convolve(net, Layer(weights[i + 1], bias[i + 1]), inner, trunk, True, True)
    _convolve(net, net.heads, trunk, single.heads, False, False)
    _read_heads(single)


@evaluator.advantage.register(Single)
@inline
def _advantage(single: Single, game: Referee, state: Array, history: Array) -> float:
    _answer(single, game, state)
    return float(single.answer.advantage[0])


@evaluator.take_note.register(Single)
@inline
def _take_note(single: Single, note: Array) -> None:
    evaluator.take_note(single.answer, note)


@evaluator.noted_logits.register(Single)
@inline
def _noted_logits(
    single: Single, game: Referee, state: Array, moves: Array, count: int, note: Array, out: Array
) -> None:
    evaluator.noted_logits(single.answer, game, state, moves, count, note, out)


@evaluator.move_logits.register(Single)
@inline
def _move_logits(
    single: Single, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    _answer(single, game, state)
    evaluator.move_logits(single.answer, game, state, moves, count, logits)

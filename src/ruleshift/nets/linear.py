"""The linear evaluator: V = w0 + w1 x1 + w2 x2 + ..., where a win is worth 100.

V judges a board for the seat that has just moved. A move's logit is V / 100 of the board after it.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.errors import ModelError
from ruleshift.games import hooks, referee
from ruleshift.games.features import NO_FEATURE
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.lines.kernels import HALF, STONE, LineTables, rules_of, target, word_at
from ruleshift.games.referee import SWAP, SWAPPED, Referee, value_for
from ruleshift.kernel import Array, as_int, hook, inline, kernel
from ruleshift.nets import evaluator
from ruleshift.nets.file import FileCard, ModelFile, damaged
from ruleshift.nets.model import Layout, layout

WIN = 100.0
BIAS = NO_FEATURE
SECOND_COLOUR = 32
"""Marks are summed as one number: 1 for each of colour 0, and this for each of colour 1."""


class Linear(NamedTuple):
    weights: Array
    """float64[weight_count(game)]"""
    inputs: Any
    """LineCounts or OwnFeatures."""
    after: Array
    """Room for a state."""


@hook
def describe(inputs: Any, game: Referee, state: Array, seat: int) -> int:
    """List a board's features as `seat` sees them, and return how many there are.

    Writes inputs.amounts (the x) and inputs.indices (which w each goes with, perhaps repeatedly).
    """
    raise NotImplementedError


@hook
def describe_move(inputs: Any, game: Referee, state: Array, move: int, after: Array) -> int:
    """As `describe`, of the board after a move, for its mover. after: room for a state.

    Before the first of a board's moves, `look_at` must have seen that board.
    """
    referee.copy_state(state, after)
    referee.play(game, after, move)
    return describe(inputs, game, after, referee.mover(game, state))


@hook
def look_at(inputs: Any, game: Referee, state: Array) -> None:
    """Do whatever the board's moves share."""


class LineCounts(NamedTuple):
    """For k in a row: 1; the lines with 1 to k own marks and no others; the same for the opponent.

    The counts are kept for the last board described, and corrected where the next one differs.
    """

    indices: Array
    amounts: Array
    through: Array
    """uint32[cells, most]: the lines through each cell."""
    cell_marks: Array
    line_marks: Array
    lines_with: Array
    """How many lines have each sum of marks."""


@inline
def _mark(counts: LineCounts, rules: Any, cell: int, change: int) -> None:
    counts.cell_marks[cell] += change
    for line in counts.through[cell][: rules.window_count[cell]]:
        marks = counts.line_marks[line]
        counts.lines_with[np.uint64(marks)] -= 1
        counts.line_marks[line] = marks + change
        counts.lines_with[np.uint64(marks + change)] += 1


@inline
def _read_counts(counts: LineCounts, rules: Any, colour: int) -> int:
    own, other = (SECOND_COLOUR, 1) if colour else (1, SECOND_COLOUR)
    for marks in range(1, rules.line + 1):
        counts.amounts[marks] = counts.lines_with[marks * own]
        counts.amounts[rules.line + marks] = counts.lines_with[marks * other]
    return len(counts.amounts)


@look_at.register(LineCounts)
@kernel
def _mark_board(counts: LineCounts, game: Referee, state: Array) -> None:
    rules = rules_of(game.tables.memory)
    for cell in range(rules.cells):
        word = word_at(state, cell)
        change = (word & STONE) + SECOND_COLOUR * (word >> HALF & STONE) - counts.cell_marks[cell]
        if change:
            _mark(counts, rules, cell, change)


@describe.register(LineCounts)
@inline
def _count_lines(counts: LineCounts, game: Referee, state: Array, seat: int) -> int:
    _mark_board(counts, game, state)
    return _read_counts(counts, rules_of(game.tables.memory), seat ^ as_int(state[SWAPPED]))


@describe_move.register(LineCounts)
@inline
def _count_after(counts: LineCounts, game: Referee, state: Array, move: int, after: Array) -> int:
    """Only the lines through the new stone are visited, however large the board."""
    rules, colour = rules_of(game.tables.memory), as_int(hooks.colour(game.tables, state))
    if move == SWAP:
        return _read_counts(counts, rules, 1 - colour)
    cell, stone = target(rules, state, move), SECOND_COLOUR if colour else 1
    _mark(counts, rules, cell, stone)
    count = _read_counts(counts, rules, colour)
    _mark(counts, rules, cell, -stone)
    return count


def _new_line_counts(game: Game) -> LineCounts:
    rules, size = rules_of(game.family.tables.memory), weight_count(game)
    windows = rules.windows[: rules.cells]
    lines, through = np.unique(windows.reshape(-1, 2), axis=0, return_inverse=True)
    return LineCounts(
        np.arange(size, dtype=np.int32),
        np.ones(size),
        through.reshape(windows.shape[:2]).astype(np.uint32),
        np.zeros(rules.cells, np.int64),
        np.zeros(len(lines), np.int64),
        np.zeros(SECOND_COLOUR**2, np.int64),
    )


class OwnFeatures(NamedTuple):
    """1 and the game's own features, negated unless the seat is to move; or else its result."""

    indices: Array
    amounts: Array
    result_index: int
    moves: Array
    no_history: Array


@describe.register(OwnFeatures)
@kernel
def _list_features(own: OwnFeatures, game: Referee, state: Array, seat: int) -> int:
    moves = referee.legal_moves(game, state, own.no_history, own.moves)
    result = referee.result(game, state, own.no_history, moves)
    if result != ONGOING:
        own.indices[0], own.amounts[0] = own.result_index, value_for(seat, result, 0)
        return 1
    sign = value_for(seat, 1.0, referee.mover(game, state))
    referee.features(game, state, own.indices[1:])
    own.indices[0], count = BIAS, 0
    for slot in range(len(own.indices)):
        if slot == 0 or own.indices[slot] != NO_FEATURE:
            own.indices[count], own.amounts[count] = own.indices[slot], sign
            count += 1
    return count


def _new_own_features(game: Game) -> OwnFeatures:
    slots, moves = 1 + game.features.slots, np.empty(game.max_moves, np.int32)
    return OwnFeatures(
        np.empty(slots, np.int32),
        np.empty(slots),
        game.features.size,
        moves,
        np.empty(0, np.uint64),
    )


@inline
def weighted_sum(linear: Linear, count: int) -> float:
    """V of the board that was last described."""
    total = 0.0
    for i in range(count):
        total += linear.weights[np.uint64(linear.inputs.indices[i])] * linear.inputs.amounts[i]
    return total


@inline
def worth(linear: Linear, game: Referee, state: Array, seat: int) -> float:
    """V."""
    return weighted_sum(linear, describe(linear.inputs, game, state, seat))


@evaluator.advantage.register(Linear)
@inline
def _advantage(linear: Linear, game: Referee, state: Array, history: Array) -> float:
    return -worth(linear, game, state, 1 - referee.mover(game, state)) / WIN


@evaluator.move_logits.register(Linear)
@kernel
def _successors(
    linear: Linear, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    look_at(linear.inputs, game, state)
    for i in range(count):
        features = describe_move(linear.inputs, game, state, as_int(moves[i]), linear.after)
        logits[i] = weighted_sum(linear, features) / WIN


def _line(game: Game) -> int:
    """How many in a row win; 0 unless it is a game of lines."""
    tables = game.family.tables
    return int(rules_of(tables.memory).line) if isinstance(tables, LineTables) else 0


def weight_count(game: Game) -> int:
    return 1 + (2 * _line(game) or game.features.size)


def weight_names(game: Game) -> list[str]:
    """Of the line counts' weights. A game's own features are too many to name."""
    marks = range(1, _line(game) + 1)
    names = [f"lines with {n} of {whose}" for whose in ("mine", "theirs") for n in marks]
    return names and ["bias", *names]


def new_linear(game: Game, weights: Array) -> Linear:
    """An evaluator for one thread. It sees any change to `weights`."""
    inputs = _new_line_counts(game) if _line(game) else _new_own_features(game)
    return Linear(weights, inputs, game.starts[0].copy())


class LinearCard(FileCard):
    kind: str = "linear"
    features: Layout


def linear_card(game: Game) -> LinearCard:
    counts: Layout = [("line counts", {"side": 2, "marks": _line(game)})]
    return LinearCard(
        rules=game.rules.as_json(), features=counts if _line(game) else layout(game.features)
    )


def read_weights(file: ModelFile, game: Game) -> Array:
    """Line counts fit any board with as many in a row. Raises ModelError."""
    card = file.card(LinearCard)
    if card.features != linear_card(game).features:
        raise ModelError(
            f"{file.source}: this model learned {card.rules.get('name')}, which has other "
            f"features than {game.name}. Train one for these rules."
        )
    if np.shape(file.tensors.get("weights", 0)) != (weight_count(game),):
        raise damaged(file.source)
    return file.tensors["weights"].astype(np.float64)

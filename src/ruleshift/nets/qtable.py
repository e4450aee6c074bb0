"""A table of Q values: a row for each position met, with a value in [-1, 1] for each legal move.

    values: [ zeros, for any position not met | a row | the next row | ... | room ]

Rows are found by open addressing. As an evaluator, a move's logit is its Q.
"""

import math
from typing import NamedTuple

import numpy as np

from ruleshift.errors import ModelError
from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import scramble
from ruleshift.nets import evaluator
from ruleshift.nets.file import FileCard, ModelFile, damaged

NOT_MET = 0
POSITIONS, VALUES = range(2)
NEARLY_ONE = 0.999
_MULTIPLIER = np.uint64(0x100000001B3)


class QTable(NamedTuple):
    keys: Array
    """uint64[slots], a power of two, at most half of them used."""
    rows: Array
    """int32[slots]: where each key's row starts in `values`, or NOT_MET."""
    values: Array
    """float32"""
    used: Array
    """int64[2]: POSITIONS and VALUES."""
    moves: Array
    """int32[max_moves]: scratch, of which each thread needs its own."""
    no_history: Array


@inline
def _slot(table: QTable, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(table.keys) - 1)
    slot = key & mask
    while table.rows[slot] != NOT_MET and table.keys[slot] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def find_row(table: QTable, game: Referee, state: Array, moves: Array, add: bool) -> int:
    """Where the values of a position's legal `moves` start. add: give a new one a row of zeros."""
    # The moves are part of the key, since a ko can make them depend on earlier positions.
    key = referee.position_hash(game, state)
    for move in moves:
        key = key * _MULTIPLIER + np.uint64(move + 1)
    key = scramble(key)
    slot = _slot(table, key)
    if add and table.rows[slot] == NOT_MET:
        table.keys[slot], table.rows[slot] = key, table.used[VALUES]
        table.used[POSITIONS] += 1
        table.used[VALUES] += len(moves)
    return as_int(table.rows[slot])


@inline
def best_value(table: QTable, row: int, count: int) -> float:
    best = -1.0
    for i in range(count):
        best = max(best, table.values[row + i])
    return best


@evaluator.advantage.register(QTable)
@kernel
def _advantage(table: QTable, game: Referee, state: Array, history: Array) -> float:
    count = referee.legal_moves(game, state, history, table.moves)
    row = find_row(table, game, state, table.moves[:count], False)
    return math.atanh(NEARLY_ONE * best_value(table, row, max(count, 1)))


@evaluator.move_logits.register(QTable)
@kernel
def _q_values(
    table: QTable, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    """A search may have pruned and reordered `moves`."""
    legal = table.moves[: referee.legal_moves(game, state, table.no_history, table.moves)]
    row = find_row(table, game, state, legal, False)
    for i in range(count):
        logits[i] = 0.0
        for column in range(len(legal)):
            if legal[column] == moves[i]:
                logits[i] = table.values[row + column]


@entry
def _insert(table: QTable, keys: Array, rows: Array) -> None:
    for i in range(len(keys)):
        slot = _slot(table, keys[i])
        table.keys[slot], table.rows[slot] = keys[i], rows[i]


def new_qtable(game: Game, stored: dict[str, Array] | None = None, room: int = 1) -> QTable:
    """A table of what `tensors_of` gave, with room for at least `room` more positions."""
    keys, rows, values = (
        (stored["keys"], stored["rows"], stored["values"])
        if stored
        else (np.zeros(0, np.uint64), np.zeros(0, np.int32), np.zeros(game.max_moves, np.float32))
    )
    slots = 1 << (2 * (len(keys) + room)).bit_length()
    table = QTable(
        np.zeros(slots, np.uint64),
        np.zeros(slots, np.int32),
        np.zeros(2 * len(values) + room * game.max_moves, np.float32),
        np.array([len(keys), len(values)]),
        np.empty(game.max_moves, np.int32),
        np.empty(0, np.uint64),
    )
    table.values[: len(values)] = values
    _insert(table, keys, rows)
    return table


def tensors_of(table: QTable) -> dict[str, Array]:
    met = table.rows != NOT_MET
    values = table.values[: table.used[VALUES]]
    return {"keys": table.keys[met], "rows": table.rows[met], "values": values}


class QCard(FileCard):
    kind: str = "q"


def read_qtable(file: ModelFile, game: Game) -> QTable:
    """Raises ModelError."""
    rules = file.card(QCard).rules
    if rules.get("digest") != game.rules.digest:
        raise ModelError(
            f"{file.source}: this table holds positions of {rules.get('name')}, and those of "
            f"{game.name} are not the same. Train one for these rules."
        )
    # Kernels do not check bounds, so the file is not taken on trust.
    stored = file.tensors
    kinds = {name: (tensor.dtype, tensor.ndim) for name, tensor in stored.items()}
    if (
        kinds != {"keys": (np.uint64, 1), "rows": (np.int32, 1), "values": (np.float32, 1)}
        or len(stored["keys"]) != len(stored["rows"])
        or not np.all((stored["rows"] > NOT_MET) & (stored["rows"] < len(stored["values"])))
        or np.any(np.abs(stored["values"]) > 1)
    ):
        raise damaged(file.source)
    return new_qtable(game, stored)

"""Any game, through its referee: chess, Go, designers' games, misère, and large boards.

The keys cover every byte of the state, move counters included. Where the rules can look at earlier
positions, as repetition and superko do, they cover the whole history too. So an entry is never
used in a situation other than its own.
"""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.family import Family
from ruleshift.games.game import Game, Position
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, hook, inline, kernel
from ruleshift.kernel.dice import scramble
from ruleshift.solving.sketches import contract
from ruleshift.solving.sketches.contract import EVERYWHERE, NO, OPEN, YES, Sketch, off_centre

FORGETFUL = ("connect-four", "mnk", "hex", "othello", "python")
"""The families whose rules never look at the history."""
EXACT_PRUNING = ("connect-four", "mnk", "hex")
"""Those whose `prune_moves` drops only moves that miss a win in one or allow one."""
PLAYOUTS = 8
HOPEFUL_DIGITS = 20
"""Of the number of games. Dots and boxes on 3x3 boxes has 24, and is out of reach."""
URGENCY, LEAD, OFF_CENTRE = 8, 4000, 300
"""In a move's order, the weights of the family's urgency, its lead, and a cell's distance."""


class PlainTables(NamedTuple):
    game: Referee
    moves: Array
    """int32[max_moves]: scratch."""
    orders: Array
    """int64: the usual order of each move whose number is an index."""
    forgetful: bool
    prunes: bool
    foresees: bool


class Plain(Sketch):
    knows_pie_rule = True

    def __init__(self, game: Game, foresees: bool = True) -> None:
        """foresees: whether a game may count as over once its result is certain."""
        family = game.rules.family
        self.max_moves = game.max_moves
        self.pace = 10**9 // (200 + game.starts[0].nbytes)
        moves = np.zeros(game.max_moves, np.int32)
        self.tables = PlainTables(
            game.referee,
            moves,
            _centre_first(game.family),
            family in FORGETFUL,
            family in EXACT_PRUNING,
            foresees,
        )

    def state(self, position: Position) -> Array:
        return position.state

    def is_hopeful(self, position: Position) -> bool:
        return _size_up(position)[0] <= HOPEFUL_DIGITS

    def needs_horizon(self, position: Position) -> bool:
        digits, repeats = _size_up(position)
        return repeats or digits > HOPEFUL_DIGITS or not self.tables.forgetful


def _centre_first(family: Family) -> Array:
    if not isinstance(family, StoneFamily):
        return np.zeros(0, np.int64)
    orders = np.zeros(max(family.codes) + 1, np.int64)
    orders[family.codes] = -OFF_CENTRE * off_centre(family.board)
    return orders


def _size_up(start: Position) -> tuple[float, bool]:
    """From random games: the digits in the number of games, and whether a position came twice."""
    dice, digits, repeats = random.Random(0), 0.0, False
    for _ in range(PLAYOUTS):
        position, seen = start, set[np.uint64]()
        while position.codes and position.hash not in seen:
            if digits > PLAYOUTS * HOPEFUL_DIGITS or len(seen) > start.game.default_max_moves:
                return math.inf, repeats
            seen.add(position.hash)
            digits += math.log10(len(position.codes))
            position = position.play_code(dice.choice(position.codes))
        repeats |= position.result is None
    return digits / PLAYOUTS, repeats


@hook
def foregone(tables: Any, state: Array, need: int) -> int:
    """YES or NO if a family is certain of the answer in an unfinished position; else OPEN."""
    return OPEN


@hook
def lead(tables: Any, state: Array) -> float:
    """The mover's lead, for ordering moves; about 1 where it is all but decisive."""
    return hooks.material_lead(tables, state)


@contract.judge.register(PlainTables)
@kernel
def judge(sketch: PlainTables, state: Array, history: Array, need: int) -> tuple[int, int]:
    game = sketch.game
    count = referee.legal_moves(game, state, history, sketch.moves)
    result = referee.result(game, state, history, count)
    if result != ONGOING:
        enough = referee.value_for(referee.mover(game, state), result, 0) >= need
        return (YES if enough else NO), EVERYWHERE
    if sketch.foresees and referee.uses_heuristics(game, state):
        return as_int(foregone(game.tables, state, need)), EVERYWHERE
    return OPEN, EVERYWHERE


@contract.list_moves.register(PlainTables)
@kernel
def list_moves(
    sketch: PlainTables, state: Array, history: Array, moves: Array, orders: Array
) -> int:
    count = referee.legal_moves(sketch.game, state, history, moves)
    if sketch.prunes:
        count = referee.prune_moves(sketch.game, state, moves, count)
    for i in range(count):
        orders[i] = URGENCY * referee.urgency(sketch.game, state, moves[i])
        if moves[i] < len(sketch.orders):
            orders[i] += sketch.orders[moves[i]]
    return count


@contract.advance.register(PlainTables)
@inline
def advance(sketch: PlainTables, state: Array, move: int, child: Array) -> bool:
    referee.copy_state(state, child)
    referee.play(sketch.game, child, move)
    return referee.mover(sketch.game, child) != referee.mover(sketch.game, state)


@contract.promise.register(PlainTables)
@inline
def promise(sketch: PlainTables, child: Array) -> int:
    if referee.uses_heuristics(sketch.game, child):
        return as_int(-LEAD * lead(sketch.game.tables, child))
    return 0


@inline
def _mix(place: np.uint64, check: np.uint64, words: Array) -> tuple[np.uint64, np.uint64]:
    for word in words:
        place, check = scramble(place ^ word), scramble(check + word) + place
    return place, check


@contract.keys.register(PlainTables)
@kernel
def keys(sketch: PlainTables, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    place, check = _mix(np.uint64(1), np.uint64(2), state.view(np.uint64))
    return (place, check) if sketch.forgetful else _mix(place, check, history)


@contract.trace.register(PlainTables)
@inline
def trace(sketch: PlainTables, state: Array) -> np.uint64:
    return referee.position_hash(sketch.game, state)

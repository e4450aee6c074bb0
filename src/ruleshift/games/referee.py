"""The game as search sees it: a family's hooks, plus seats, the pie rule and misère.

A state is the family's own, padded to whole words, with the referee's two elements at the end:

    [ family ... | padding | stage of the pie rule | 1 if the seats have exchanged colours ]

Swapping changes nothing on the board: the seats exchange colours, so the opener moves again.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.features import NO_FEATURE
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import scramble

SWAP = 2**31 - 1
OWN_ELEMENTS = 2
STAGE, SWAPPED = -2, -1
SETTLED, OPENING, MAY_SWAP = 0, 1, 2


class Referee(NamedTuple):
    tables: Any
    misere: bool
    swap_feature: int
    """The feature for MAY_SWAP; the next one is for OPENING."""
    swap_move_feature: int


@inline
def copy_state(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inline
def mover(game: Referee, state: Array) -> int:
    """The seat to move."""
    return as_int(hooks.colour(game.tables, state)) ^ as_int(state[SWAPPED])


@inline
def value_for(seat: int, value: Any, owner: int) -> Any:
    """Restate `owner`'s zero-sum value for `seat`."""
    return value if seat == owner else -value


@inline
def position_hash(game: Referee, state: Array) -> np.uint64:
    """The family's hash, told apart by the stage of the pie rule (scramble(0) is 0)."""
    return hooks.position_hash(game.tables, state) ^ scramble(np.uint64(state[STAGE]))


@kernel
def legal_moves(game: Referee, state: Array, history: Array, moves: Array) -> int:
    """As the hook, with SWAP last where it is allowed. moves: int32[Game.max_moves]."""
    count = as_int(hooks.legal_moves(game.tables, state, history, moves))
    hooks.check_room(count, len(moves) - 1)
    if state[STAGE] == MAY_SWAP and count > 0:
        moves[count] = SWAP
        count += 1
    return count


@kernel
def play(game: Referee, state: Array, move: int) -> None:
    stage = state[STAGE]
    state[STAGE] = SETTLED
    if move == SWAP:
        state[SWAPPED] = 1
        return
    before = hooks.colour(game.tables, state)
    hooks.play(game.tables, state, as_int(move))
    if stage == OPENING:
        state[STAGE] = OPENING if hooks.colour(game.tables, state) == before else MAY_SWAP


@inline
def result(game: Referee, state: Array, history: Array, move_count: int) -> int:
    """1, 0 or -1 for the first seat, or ONGOING."""
    outcome = as_int(hooks.result(game.tables, state, history, move_count))
    if outcome != ONGOING and game.misere != (state[SWAPPED] == 1):
        return -outcome
    return outcome


@inline
def graded_result(game: Referee, state: Array, outcome: int) -> float:
    """The training target for the first seat, given its result."""
    sign = -1 if game.misere != (state[SWAPPED] == 1) else 1
    return sign * hooks.graded_result(game.tables, state, sign * outcome)


@inline
def uses_heuristics(game: Referee, state: Array) -> bool:
    """Whether the family's sense of good moves applies: it assumes the usual aim and no swap."""
    return not game.misere and state[STAGE] == SETTLED


@inline
def prune_moves(game: Referee, state: Array, moves: Array, count: int) -> int:
    if uses_heuristics(game, state):
        return as_int(hooks.prune_moves(game.tables, state, moves, count))
    return count


@inline
def urgency(game: Referee, state: Array, move: int) -> int:
    return as_int(hooks.urgency(game.tables, state, move)) if uses_heuristics(game, state) else 0


@inline
def features(game: Referee, state: Array, out: Array) -> None:
    """Fill out: int32[Game.features.slots]; the last slot is the referee's."""
    last = len(out) - 1
    hooks.features(game.tables, state, out[:last])
    stage = as_int(state[STAGE])
    out[last] = NO_FEATURE if stage == SETTLED else game.swap_feature + MAY_SWAP - stage


@inline
def move_features(game: Referee, state: Array, moves: Array, count: int, out: Array) -> None:
    """Fill out[:count]: int32[count, Game.move_features.slots], for moves in generated order."""
    if moves[count - 1] == SWAP:
        count -= 1
        for slot in range(out.shape[1]):
            out[count, slot] = NO_FEATURE
        out[count, 0] = game.swap_move_feature
    hooks.move_features(game.tables, state, moves, count, out)


@inline
def reflect(game: Referee, state: Array, symmetry: int, out: Array) -> bool:
    """Write the image of `state` to `out`, if there is one. Symmetry 0 is the identity."""
    copy_state(state, out)
    return symmetry == 0 or hooks.reflect(game.tables, state, symmetry, out)


@inline
def reflect_move(game: Referee, move: int, symmetry: int) -> int:
    if symmetry == 0 or move == SWAP:
        return as_int(move)
    return as_int(hooks.reflect_move(game.tables, as_int(move), symmetry))


@entry
def advance(
    game: Referee, state: Array, history: Array, move: int, moves: Array
) -> tuple[int, int, int, np.uint64]:
    """Play `move` in place, unless it is NO_MOVE, and list the legal moves.

    history: ends with the position that `move` is played from.
    Returns the move count, the result, the mover and the hash.
    """
    if move != NO_MOVE:
        play(game, state, move)
    count = legal_moves(game, state, history, moves)
    outcome = result(game, state, history, count)
    return count, outcome, mover(game, state), position_hash(game, state)


@entry
def perft(
    game: Referee, states: Array, history: Array, moves: Array, left: Array, stop: Array
) -> int:
    """Count the sequences of D moves from states[0].

    states: [D, S]; moves: int32[D, M]; left: int64[D], the moves still to try at each depth.
    history: the earlier positions, then room for D more. Gives up once stop[0] is set.
    """
    last = len(states) - 1
    earlier = len(history) - len(states)
    total, depth, arrived = 0, 0, True
    while depth >= 0 and not stop[0]:
        if arrived:
            left[depth] = legal_moves(game, states[depth], history[: earlier + depth], moves[depth])
            history[earlier + depth] = position_hash(game, states[depth])
        if depth == last:
            total += left[depth]
        arrived = depth < last and left[depth] > 0
        if arrived:
            left[depth] -= 1
            copy_state(states[depth], states[depth + 1])
            play(game, states[depth + 1], moves[depth, left[depth]])
        depth += 1 if arrived else -1
    return total

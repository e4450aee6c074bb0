"""The hooks of every designer's game. Each calls the designer's own function through a hook."""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.kernels import OTHER, OWN
from ruleshift.games.custom.faults import BAD_PIECE, Fault
from ruleshift.games.custom.guards import verifier
from ruleshift.games.custom.layout import (
    ARRAY,
    FIRST_STEP,
    NEUTRAL,
    OFF,
    STEP_BASE,
    header_of,
    layout_of,
    scratch_array,
)
from ruleshift.games.custom.upkeep import at, change_patterns, link_all, link_new_piece, side_at
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array, as_int, entry, hook, inline, kernel
from ruleshift.kernel.dice import scramble

_SECOND_TO_MOVE = np.uint64(0xD6E8FEB86659FD93)


@hook
def own_moves(tables: Any, array: Array, player: int, out: Array) -> int:
    """Write the moves to `out`, and return how many: at least one."""
    raise NotImplementedError


@hook
def own_play(tables: Any, array: Array, player: int, move: int) -> int:
    """Change `array`, and return the colour to move next."""
    raise NotImplementedError


@hook
def own_result(tables: Any, array: Array, player: int) -> int:
    """1, 0 or -1 for colour 0, or ONGOING."""
    raise NotImplementedError


@inline
def copy_array(state: Array, array: Array) -> None:
    """Copy the designer's part of `state`."""
    for i in range(len(array)):
        array[np.uint64(i)] = np.int16(state[np.uint64(ARRAY + i)])


@inline
def player_of(colour: int) -> int:
    return 1 - 2 * as_int(colour)


@inline
def ends_of(layout: Any, move: int) -> tuple[int, int]:
    """The origin and the target of a move; -1 for each that it does not have."""
    if move < layout.cells:
        return -1, move
    origin, target = (move - FIRST_STEP) // STEP_BASE, (move - FIRST_STEP) % STEP_BASE
    return (origin, target) if 0 <= origin < layout.cells and target < layout.cells else (-1, -1)


@inline
def _key(index: int, value: int) -> np.uint64:
    return scramble(np.uint64((index + 1) << 16 | value)) if value else np.uint64(0)


@verifier("")
def _refuse_piece(layout: Any, piece: int) -> None:
    raise Fault(layout.file, layout.play_line, BAD_PIECE, piece)


@kernel
def _store(layout: Any, state: Array, index: int, value: int) -> None:
    """Set an element of the designer's array, with the hash and the patterns."""
    old, new = at(state, ARRAY + index), value & 0xFFFF
    header_of(state).hash ^= _key(index, old) ^ _key(index, new)
    state[ARRAY + index] = new
    if index < layout.cells:
        if abs(value) > layout.kinds and value != NEUTRAL:
            _refuse_piece(layout, value)
        change_patterns(layout, state, index, layout.side[0, old & 255] ^ layout.side[0, new & 255])


@kernel
def _fill(layout: Any, state: Array, array: Array) -> None:
    """Make the family's part of `state` anew, but for the colour and the outcome."""
    header_of(state).hash = 0
    for i in range(ARRAY, layout.links):
        state[i] = 0
    for cell in range(layout.cells):
        state[layout.near + cell] = layout.bare_pattern[cell]
    for i in range(len(array)):
        if array[i]:
            _store(layout, state, i, as_int(array[i]))
    _clear_spares(layout, state)
    if layout.tracks_groups:
        link_all(layout, state)


@inline
def _clear_spares(layout: Any, state: Array) -> None:
    state[layout.near + layout.cells] = state[layout.far + layout.cells] = 0


@kernel
def _follow(layout: Any, state: Array, array: Array) -> None:
    """Bring `state` up to date with what a move did to `array`."""
    # This loop has no branch, so it takes many elements at a time. Most moves change few.
    first, last = np.int16(len(array)), np.int16(-1)
    for i in range(len(array)):
        differs = np.uint16(array[np.uint64(i)]) != state[np.uint64(ARRAY + i)]
        first = min(first, np.int16(i if differs else OFF))
        last = max(last, np.int16(i if differs else -1))
    changed_cells, placed = 0, -1
    for i in range(first, last + 1):
        old = state[np.uint64(ARRAY + i)]
        if np.uint16(array[np.uint64(i)]) != old:
            _store(layout, state, i, as_int(array[i]))
            if i < layout.cells:
                changed_cells += 1
                placed = i if old == 0 and OWN <= side_at(layout, state, 0, i) <= OTHER else -1
    _clear_spares(layout, state)
    if layout.tracks_groups and changed_cells == 1 and placed >= 0:
        link_new_piece(layout, state, placed)
    elif layout.tracks_groups and changed_cells:
        link_all(layout, state)


@entry
def set_up(tables: Any, state: Array, array: Array, colour: int) -> None:
    """Write the state in which the designer's `array` has `colour` to move. Spoils `array`."""
    _fill(layout_of(tables.memory), state, array)
    header_of(state).colour = colour
    header_of(state).outcome = own_result(tables, array, player_of(colour))


@kernel
def legal_moves(tables: Any, state: Array, history: Array, moves: Array) -> int:
    layout, header = layout_of(tables.memory), header_of(state)
    if header.outcome != ONGOING:
        return 0
    array = scratch_array()[: layout.length]
    copy_array(state, array)
    return own_moves(tables, array, player_of(header.colour), moves[: layout.max_moves])


@kernel
def play(tables: Any, state: Array, move: int) -> None:
    layout, header = layout_of(tables.memory), header_of(state)
    array = scratch_array()[: layout.length]
    copy_array(state, array)
    header.colour = own_play(tables, array, player_of(header.colour), move)
    _follow(layout, state, array)
    header.outcome = own_result(tables, array, player_of(header.colour))


@inline
def result(tables: Any, state: Array, history: Array, move_count: int) -> int:
    return as_int(header_of(state).outcome)


@inline
def colour(tables: Any, state: Array) -> int:
    return as_int(header_of(state).colour)


@inline
def position_hash(tables: Any, state: Array) -> np.uint64:
    return header_of(state).hash ^ _SECOND_TO_MOVE * np.uint64(header_of(state).colour)


@kernel
def reflect(tables: Any, state: Array, symmetry: int, out: Array) -> bool:
    layout = layout_of(tables.memory)
    array = scratch_array()[: layout.length]
    copy_array(state, array)
    for cell in range(layout.cells):
        array[layout.images[symmetry, cell]] = np.int16(state[ARRAY + cell])
    _fill(layout, out, array)
    header_of(out).colour = header_of(state).colour
    header_of(out).outcome = header_of(state).outcome
    return True


@inline
def reflect_move(tables: Any, move: int, symmetry: int) -> int:
    layout = layout_of(tables.memory)
    origin, target = ends_of(layout, move)
    if target < 0:
        return move
    image = as_int(layout.images[symmetry, target])
    if origin < 0:
        return image
    return FIRST_STEP + as_int(layout.images[symmetry, origin]) * STEP_BASE + image


OWN_HOOKS = {"moves": own_moves, "play": own_play, "result": own_result}
HOOKS: dict[Any, Any] = {
    hooks.legal_moves: legal_moves,
    hooks.play: play,
    hooks.result: result,
    hooks.colour: colour,
    hooks.position_hash: position_hash,
    hooks.reflect: reflect,
    hooks.reflect_move: reflect_move,
}

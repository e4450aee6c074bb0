"""A designer's rules with their parameters chosen: the tables, and single steps from Python."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from ruleshift.games import referee
from ruleshift.games.boards.board import Board
from ruleshift.games.custom import toolkit
from ruleshift.games.custom.blocks import fill_layout
from ruleshift.games.custom.compiled import compiled
from ruleshift.games.custom.explain import explained
from ruleshift.games.custom.faults import Fault
from ruleshift.games.custom.kernels import reflect_move, set_up
from ruleshift.games.custom.layout import ARRAY, MAX_LENGTH, NEUTRAL, header_of, layout_of
from ruleshift.games.custom.notation import HIGHEST, LOWEST, Notation, piece_letters
from ruleshift.games.custom.source import Design
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import Array

MOST_MOVES = 20_000
"""The highest MAX_MOVES."""
TRIAL_MOVES = 5_000
"""The room for moves while random play finds out how much is needed."""
_NO_HISTORY = np.zeros(0, np.uint64)
_SYMMETRIES: dict[str, Callable[[Board], list[Any]]] = {
    "none": lambda board: [],
    "all": lambda board: board.symmetries.tolist(),
    "left-right": lambda board: [[cell for row in board.rows for cell in reversed(row)]],
    "half-turn": lambda board: [list(reversed(range(board.cells)))],
}


class Machine:
    def __init__(self, design: Design, values: dict[str, Any]) -> None:
        self.design = design
        build = compiled(design)
        memory = build.struct.allocate()
        record, self.layout = build.struct.view(memory), layout_of(memory)
        for name, value in values.items():
            record[name] = value
        self.tables = build.tables_class(memory)
        self.game = build.game_of(memory)
        """What the designer's uncompiled functions get as `game`."""
        self.board = board = self._board()
        self.game.cells = record["cells"] = board.cells if board else 0
        self._fill(length=0)
        self.start = self._start()
        self._size = self._fill(len(self.start))
        self.notation = Notation(board, piece_letters(design), self.start)
        self._check_cells(self.start)
        self.images = self._images()
        """[symmetries, cells], the identity first."""
        self.layout.images[: len(self.images), : self.game.cells] = self.images
        self.layout.max_moves = self._declared_room() or TRIAL_MOVES
        self.spell_move = functools.cache(self._spell_move)
        self.mirrored = functools.cache(functools.partial(reflect_move, self.tables))
        self._referee = referee.Referee(self.tables, False, 0, 0)
        self._moves = np.empty(self.layout.max_moves + 2, np.int32)

    def state(self, array: Array, colour: int) -> Array:
        """The state for a designer's array."""
        state = np.zeros(self._size, np.uint16)
        self._run(set_up, self.tables, state, array.copy(), colour)
        return state

    def array(self, state: Array) -> Array:
        """A copy of the designer's array."""
        return state[ARRAY : ARRAY + len(self.start)].astype(np.int16)

    def colour(self, state: Array) -> int:
        return int(header_of(state).colour)

    def spell_state(self, state: Array) -> str:
        return self.notation.spell(self.array(state), self.colour(state))

    def after(self, state: Array, move: int = NO_MOVE) -> tuple[Array, list[int], int]:
        """The state after `move`, its moves, and its result for colour 0."""
        whole = np.zeros(self._size + referee.OWN_ELEMENTS, np.uint16)
        whole[: self._size] = state
        arguments = self._referee, whole, _NO_HISTORY, move, self._moves
        count, outcome, _, _ = self._run(referee.advance, *arguments)
        return whole[: self._size], self._moves[:count].tolist(), outcome

    def _run(self, entry: Callable[..., Any], *args: Any) -> Any:
        try:
            return entry(*args)
        except NumbaError as error:
            if found := explained(error):
                raise Fault(self.design.file, *found) from None
            raise

    def _board(self) -> Board | None:
        board = self.design.call("board", self.game) if self.design.defines("board") else None
        if board is not None and not isinstance(board, Board):
            problem = "board() must return square(width, height), rhombus(...) or hexagon(side)"
            raise self.design.fault("board", problem)
        return board

    def _fill(self, length: int) -> int:
        design, board, layout = self.design, self.board, self.layout
        layout.file, layout.play_line = design.file, design.line("play")
        if board:
            # Following groups costs time, and tells little in games that are not about them.
            grouped = design.uses(toolkit.group, toolkit.group_edges) or board.shape != "square"
            layout.tracks_groups, layout.has_steps = grouped, design.uses(toolkit.step)
        return fill_layout(
            layout, board, length, len(piece_letters(design)), "NEUTRAL" in design.names
        )

    def _start(self) -> Array:
        given, again = (self.design.call("start", self.game) for _ in range(2))
        problem = ""
        try:
            array = np.array(given)
        except ValueError:
            array = np.array(None)
        if array.ndim != 1 or array.dtype.kind not in "biuf" or (array != array.round()).any():
            problem = "start() must return one flat list or array of whole numbers"
        elif not max(1, self.game.cells) <= len(array) <= MAX_LENGTH:
            problem = (
                f"start() returned {len(array):,} numbers. "
                f"This game needs from {max(1, self.game.cells)} to {MAX_LENGTH:,}"
            )
        elif not LOWEST <= array.min() <= array.max() <= HIGHEST:
            problem = f"start() must return numbers from {LOWEST} to {HIGHEST}"
        elif not np.array_equal(array, again):
            problem = "start() gave two different positions, so the game is not deterministic"
        if problem:
            raise self.design.fault("start", problem)
        return array.astype(np.int16)

    def _check_cells(self, array: Array) -> None:
        for value in array[: self.game.cells].tolist():
            if value not in self.notation.values:
                raise self.design.fault(
                    "start",
                    f"start() put {value} in a cell, which is not a piece of this game. A cell "
                    f"holds 0, NEUTRAL ({NEUTRAL}), or player * kind for a kind in PIECES",
                )

    def _images(self) -> list[list[int]]:
        name, images = self.design.names.get("SYMMETRY", "none"), [list(range(self.game.cells))]
        if not (isinstance(name, str) and name in _SYMMETRIES):
            raise self.design.fault(
                "SYMMETRY", f"SYMMETRY is one of {', '.join(map(repr, _SYMMETRIES))}"
            )
        if name == "none":
            return images
        more = _SYMMETRIES[name](self.board) if self.board else []
        if not self.board or any(image not in self.board.symmetries.tolist() for image in more):
            raise self.design.fault("SYMMETRY", f"the game has no board with the symmetry '{name}'")
        return images + [image for image in more if image != images[0]]

    def _declared_room(self) -> int | None:
        room = self.design.names.get("MAX_MOVES")
        if room is not None and not (type(room) is int and 1 <= room <= MOST_MOVES):
            raise self.design.fault("MAX_MOVES", f"MAX_MOVES is a number from 1 to {MOST_MOVES:,}")
        return room

    def _spell_move(self, move: int) -> str:
        name = (
            self.design.call("move_name", self.game, move)
            if self.design.defines("move_name")
            else None
        )
        if name is None:
            return self.notation.spell_move(move)
        if not isinstance(name, str) or name.split() != [name] or name.lower() == "swap":
            raise self.design.fault(
                "move_name",
                f"move_name() returned {name!r:.40}. A name is text with no spaces, and not 'swap'",
            )
        return name

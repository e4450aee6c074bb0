"""How each family's boards and states become views. A family with no sketch is shown as text."""

import functools
import itertools
import math
import string
from collections import defaultdict
from collections.abc import Sequence

from ruleshift.drawing.views import EMPTY, BoardView, MoveView, PieceView, PositionView, Style
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.boards.text import STONES
from ruleshift.games.chess import layout
from ruleshift.games.chess.family import Chess
from ruleshift.games.chess.piece_words import usual_name
from ruleshift.games.chess.variant import FILES
from ruleshift.games.custom.family import Custom
from ruleshift.games.custom.kernels import ends_of
from ruleshift.games.game import Game, Position
from ruleshift.games.go.family import Go
from ruleshift.kernel import Array

MARGIN = 0.85
"""From the centre of a cell on the rim to its label."""
_STYLES: dict[str, Style] = {"go": "points", "connect-four": "holes", "othello": "felt"}
_USUAL = {"n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king", "p": "pawn"}
_BLOCK = PieceView(None, "block", "", "blocked")
Label = tuple[float, float, str]


class Sketch:
    """The terminal's picture, which every family has."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.board = BoardView("text", game.family.colours, [], [], [], {})

    def position(self, state: Array) -> PositionView:
        return PositionView("", self.game.family.draw(state))

    def move(self, position: Position, code: int) -> MoveView:
        """A legal move other than a swap."""
        return MoveView(self.game.spell_move(code), [])

    def tally(self, position: Position) -> str:
        """What a player wants to know and the board does not show."""
        return ""

    def _by_colour(self, counts: Sequence[int]) -> str:
        return ", ".join(f"{name} {count}" for name, count in zip(self.board.colours, counts))


class _Chess(Sketch):
    def __init__(self, game: Game, family: Chess) -> None:
        self.game, self.family, self.variant = game, family, family.variant
        width, height = family.width, family.height
        pieces = {code: self._piece(code, letter) for code, letter in self.variant.pieces.items()}
        pieces[layout.WALL] = _BLOCK
        # Beyond the letters, for the rare game with over 52 pieces that look different.
        spare = itertools.chain(string.ascii_letters, map(chr, itertools.count(0xC0)))
        symbols = dict(zip(dict.fromkeys(pieces.values()), spare))
        self.symbols = {code: symbols[piece] for code, piece in pieces.items()}
        labels: list[Label] = [(x, height - 1 + MARGIN, FILES[x]) for x in range(width)]
        labels += [(-MARGIN, y, str(height - y)) for y in range(height)]
        self.board = BoardView(
            "chequered",
            family.colours,
            [(square % width, height - 1 - square // width) for square in range(width * height)],
            self.variant.names,
            labels,
            {symbol: piece for piece, symbol in symbols.items()},
            hands=bool(self.variant.hand_letters),
        )

    def _piece(self, code: int, letter: str) -> PieceView:
        """A piece has its familiar shape only if both its letter and its moves are the usual."""
        variant, side = self.variant, code % 2
        name = "pawn" if letter in variant.pawns else usual_name(variant.terms[letter])
        name = "king" if name == "commoner" and letter in ("k", *variant.royal) else name
        shape = _USUAL[letter] if name and name == _USUAL.get(letter) else "letter"
        full_name = f"{self.family.colours[side]} {name or letter.upper()}"
        return PieceView(side, shape, letter.upper(), full_name)

    def position(self, state: Array) -> PositionView:
        s = layout.state_of(state)
        cells = (self.symbols.get(code, EMPTY) for code in s.board[: self.variant.squares].tolist())
        held = (self.symbols[code] * count for code, count in enumerate(s.hand.tolist()) if count)
        return PositionView("".join(cells), "".join(held))

    def move(self, position: Position, code: int) -> MoveView:
        origin, target = int(layout.origin_of(code)), int(layout.target_of(code))
        sort, new = layout.sort_of(code), int(layout.new_piece_of(code))
        if sort == layout.PASS:
            return MoveView("pass", [])
        (name,) = self.family.spell_san_line(position.state, [code])
        if sort == layout.CASTLE:
            # The code leads to the rook; the spelling, to where the king lands if that is clear.
            names = self.board.names
            written = self.game.spell_move(code).removeprefix(names[origin])
            end = names.index(written) if written in names else target
            return MoveView(name, [origin, end], also=[target])
        symbol = self.symbols[new | self.family.colour(position.state)] if new else None
        if sort == layout.DROP:
            return MoveView(name, [target], held=symbol)
        return MoveView(name, [origin, target], becomes=symbol)

    def tally(self, position: Position) -> str:
        s = layout.state_of(position.state)
        facts = ["Check."] if s.check and position.result is None else []
        if self.variant.settings.checks_to_win:
            facts.append(f"Checks still to give: {self._by_colour(s.checks_left.tolist())}.")
        return " ".join(facts)


class _Stones(Sketch):
    def __init__(self, game: Game, family: StoneFamily) -> None:
        self.game, self.family = game, family
        board, kind = family.board, game.rules.family
        shapes = ("cross", "ring") if kind == "mnk" else ("stone", "stone")
        pieces = {
            STONES[1 + side]: PieceView(side, shapes[side], "", family.colours[side])
            for side in (0, 1)
        }
        names, labels = board.names, _labels(board)
        if kind == "connect-four":
            names = [f"{x + 1}, row {board.height - y}" for x, y in board.points]
            labels = [(x, board.height - 1 + MARGIN, str(x + 1)) for x in range(board.width)]
        style = _STYLES.get(kind, _plain_style(board))
        self.board = BoardView(
            style, family.colours, _centres(board), names, labels, pieces, goals=kind == "hex"
        )
        self._cells: defaultdict[int, list[int]] = defaultdict(list)
        for cell, code in enumerate(family.codes):
            self._cells[code].append(cell)

    def position(self, state: Array) -> PositionView:
        return PositionView("".join(STONES[c] for c in self.family.contents(state).tolist()), "")

    def move(self, position: Position, code: int) -> MoveView:
        """Where the cells of a column share a move, the stone lands in the lowest empty one."""
        name, cells = self.game.spell_move(code), self._cells.get(code, [])
        if len(cells) < 2:
            return MoveView(name, list(cells))
        contents = self.family.contents(position.state)
        target = max(cell for cell in cells if not contents[cell])
        return MoveView(name, [target], also=[cell for cell in cells if cell != target])

    def tally(self, position: Position) -> str:
        if isinstance(self.family, Go) and position.result is not None:
            lead = self.family.score(position.state)
            words = f"{self.board.colours[lead < 0]} has {abs(lead):g} more" if lead else "level"
            return f"By area, with komi: {words}."
        if self.board.style == "felt":
            contents = self.family.contents(position.state).tolist()
            return f"Discs: {self._by_colour([contents.count(1), contents.count(2)])}."
        return ""


class _Designed(Sketch):
    def __init__(self, game: Game, family: Custom, board: Board) -> None:
        self.game, self.machine, self.cells = game, family.machine, board.cells
        notation = self.machine.notation
        self.symbols = dict(zip(notation.values, notation.symbols))
        letters, pieces = notation.symbols[2:], {"#": PieceView(None, "block", "", "neutral")}
        for index, letter in enumerate(letters):
            name = family.colours[index % 2]
            if len(letters) == 2:
                pieces[letter] = PieceView(index, "stone", "", name)
            else:
                pieces[letter] = PieceView(index % 2, "letter", letter, f"{name} {letter}")
        self.board = BoardView(
            _plain_style(board),
            family.colours,
            _centres(board),
            board.names,
            _labels(board),
            pieces,
        )

    def position(self, state: Array) -> PositionView:
        array = self.machine.array(state).tolist()
        counters = " ".join(map(str, array[self.cells :]))
        cells = "".join(self.symbols[value] for value in array[: self.cells])
        return PositionView(cells, counters and f"Counters: {counters}")

    def move(self, position: Position, code: int) -> MoveView:
        ends = ends_of(self.machine.layout, code)
        return MoveView(self.game.spell_move(code), [int(cell) for cell in ends if cell >= 0])


@functools.lru_cache(16)
def sketch_of(game: Game) -> Sketch:
    family = game.family
    if isinstance(family, Chess):
        return _Chess(game, family)
    if isinstance(family, StoneFamily):
        return _Stones(game, family)
    # A designer who draws the board knows better what its cells stand for.
    if isinstance(family, Custom) and family.board and not family.design.defines("draw"):
        return _Designed(game, family, family.board)
    return Sketch(game)


def _plain_style(board: Board) -> Style:
    return "grid" if board.shape == "square" else "hexagons"


def _centres(board: Board) -> list[tuple[float, float]]:
    return [(x, y) for x, y in board.centres.round(3).tolist()]


def _labels(board: Board) -> list[Label]:
    """Each name stands just beyond the first cell of its column or row."""
    reach = MARGIN if board.shape == "square" else 1.15
    up = -board.slant * reach, -math.sqrt(1 - board.slant**2) * reach
    tops = {column: cell for cell, (column, _) in reversed(list(enumerate(board.points)))}

    def beside(cell: int, step: Sequence[float], name: str) -> Label:
        x, y = (board.centres[cell] + step).round(3).tolist()
        return x, y, name

    columns = [beside(tops[column], up, name) for column, name in enumerate(board.column_names)]
    rows = [beside(row[0], (-reach, 0), name) for row, name in zip(board.rows, board.row_names)]
    return columns + rows

"""What board.js is given. A cell is an index into `BoardView.cells`."""

from dataclasses import dataclass, field
from typing import Literal

Style = Literal["chequered", "grid", "points", "hexagons", "holes", "felt", "text"]
EMPTY = "."
Heat = tuple[int, float]
"""A cell, and its share from 0 to 1."""
Step = tuple[str, list[int], list[int], str, str | None]
"""A move's name, the cells it touches, those it changes, their new symbols, and any new `extra`."""


@dataclass(frozen=True)
class PieceView:
    side: int | None
    """The colour that owns it, if any."""
    shape: str
    """stone, cross, ring, block, letter, or one of the six chess pieces by name."""
    letter: str
    name: str


@dataclass(frozen=True)
class BoardView:
    style: Style
    colours: tuple[str, str]
    cells: list[tuple[float, float]]
    """The centres: neighbours are 1 apart, and y grows downwards."""
    names: list[str]
    labels: list[tuple[float, float, str]]
    """The coordinates round the board."""
    pieces: dict[str, PieceView]
    """By symbol, which is one character."""
    hands: bool = False
    goals: bool = False
    """Whether the first colour joins the top and bottom, and the second the sides."""


@dataclass(frozen=True)
class PositionView:
    cells: str
    """A symbol for each cell, or EMPTY."""
    extra: str
    """The symbols in hand if the board has hands; else text, which may be the whole picture."""


@dataclass(frozen=True)
class MoveView:
    """What a page needs in order to offer a move."""

    name: str
    cells: list[int]
    """Those that it touches, the target last. Some moves have none."""
    also: list[int] = field(default_factory=list)
    """Other cells that stand for its target: a castling rook, or the rest of a column."""
    held: str | None = None
    """The symbol that it takes from the hand."""
    becomes: str | None = None
    """The symbol that it promotes to."""


@dataclass(frozen=True)
class GameView:
    start: PositionView
    steps: list[Step]
    marked: list[int]
    """The steps to draw attention to."""
    end: str
    """How the game stands after the last step, in words."""

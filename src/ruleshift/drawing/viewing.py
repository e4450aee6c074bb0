"""Views of a game's board, its positions and its moves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ruleshift.drawing.sketches import sketch_of
from ruleshift.drawing.views import BoardView, GameView, Heat, PositionView, Step
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SWAP, SWAPPED


def board_view(game: Game) -> BoardView:
    return sketch_of(game).board


def position_view(position: Position) -> PositionView:
    return sketch_of(position.game).position(position.state)


def move_cells(position: Position, move: str) -> list[int]:
    """The cells that a legal move touches, the target last. Raises IllegalMove."""
    return _touched(position, position.code(move))


def game_view(start: Position, codes: Sequence[int], marked: Iterable[int] = ()) -> GameView:
    """A game to step through. marked: the plies, from 0, of moves to draw attention to."""
    sketch, position = sketch_of(start.game), start
    first = before = position_view(start)
    steps: list[Step] = []
    for code in codes:
        name = "swap" if code == SWAP else sketch.move_name(position, code)
        touched = _touched(position, code)
        position = position.play_code(code)
        after = position_view(position)
        changed = [cell for cell, (a, b) in enumerate(zip(before.cells, after.cells)) if a != b]
        symbols = "".join(after.cells[cell] for cell in changed)
        extra = None if after.extra == before.extra else after.extra
        steps.append((name, touched, changed, symbols, extra))
        before = after
    return GameView(first, steps, sorted(map(int, marked)), _standing(position))


def heat_view(position: Position, shares: Mapping[str, float]) -> list[Heat]:
    """The shares of moves, added up on their target cells.

    Left out are moves with no cell, and those that only another start of the game allows.
    """
    totals: defaultdict[int, float] = defaultdict(float)
    for move, code in zip(position.moves(), position.codes):
        for cell in _touched(position, code)[-1:] if move in shares else ():
            totals[cell] += shares[move]
    return [(cell, round(share, 4)) for cell, share in sorted(totals.items())]


def _touched(position: Position, code: int) -> list[int]:
    return [] if code == SWAP else sketch_of(position.game).touched(position.state, code)


def _standing(position: Position) -> str:
    if position.result is None:
        return ""
    if position.result == 0:
        verdict = "Draw"
    else:
        colour = int(position.result < 0) ^ int(position.state[SWAPPED])
        verdict = f"{position.game.family.colours[colour]} wins"
    ending = position.ending()
    return f"{verdict}." if ending in ("win", "draw") else f"{verdict}: {ending}."

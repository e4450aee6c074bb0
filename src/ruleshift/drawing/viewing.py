"""Views of a game's board, its positions and its moves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ruleshift.drawing.sketches import sketch_of
from ruleshift.drawing.views import BoardView, GameView, Heat, MoveView, PositionView, Step
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SWAP, SWAPPED


def board_view(game: Game) -> BoardView:
    return sketch_of(game).board


def position_view(position: Position) -> PositionView:
    return sketch_of(position.game).position(position.state)


def move_view(position: Position, code: int) -> MoveView:
    return MoveView("swap", []) if code == SWAP else sketch_of(position.game).move(position, code)


def game_view(start: Position, codes: Sequence[int], marked: Iterable[int] = ()) -> GameView:
    """A game to step through. marked: the plies, from 0, of moves to draw attention to."""
    position = start
    first = before = position_view(start)
    steps: list[Step] = []
    for code in codes:
        move = move_view(position, code)
        position = position.play_code(code)
        after = position_view(position)
        changed = [cell for cell, (a, b) in enumerate(zip(before.cells, after.cells)) if a != b]
        symbols = "".join(after.cells[cell] for cell in changed)
        extra = None if after.extra == before.extra else after.extra
        steps.append((move.name, move.cells, changed, symbols, extra))
        before = after
    return GameView(first, steps, sorted(map(int, marked)), result_words(position))


def heat_view(position: Position, shares: Mapping[str, float]) -> list[Heat]:
    """The shares of moves, added up on their target cells.

    Left out are moves with no cell, and those that only another start of the game allows.
    """
    totals: defaultdict[int, float] = defaultdict(float)
    for move, code in zip(position.moves(), position.codes):
        for cell in move_view(position, code).cells[-1:] if move in shares else ():
            totals[cell] += shares[move]
    return [(cell, round(share, 4)) for cell, share in sorted(totals.items())]


def seat_colours(position: Position) -> tuple[str, str]:
    """The colour that each seat plays, which a swap changes."""
    first, second = position.game.family.colours
    return (second, first) if position.state[SWAPPED] else (first, second)


def tally_words(position: Position) -> str:
    """What the board does not show, such as a check or the score; often nothing."""
    return sketch_of(position.game).tally(position)


def result_words(position: Position) -> str:
    """Who won and why; nothing while the game goes on."""
    if position.result is None:
        return ""
    verdict = f"{seat_colours(position)[position.result < 0]} wins" if position.result else "Draw"
    ending = position.ending()
    return f"{verdict}." if ending in ("win", "draw") else f"{verdict}: {ending}."

"""Positions as an outside controller keeps them, which may go where the rules alone would not."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn, cast

from ruleshift.errors import IllegalMove, InputError, RecordError
from ruleshift.games.boards.board import Point
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.game import Game, Position, load
from ruleshift.games.referee import SETTLED, STAGE
from ruleshift.records import read_games
from ruleshift.records.line import Line
from ruleshift.rules import Rules

BLACK, WHITE = 0, 1


def play_on(position: Position) -> Position:
    """The position with play going on, if it ended only by repetition, move count or material."""
    codes = [] if position.result is None else Line(position, 0).legal()
    if not codes:
        return position
    unclaimed = Position(position.game, position.state, position.history)
    unclaimed.result, unclaimed.codes = None, codes
    unclaimed.previous, unclaimed.last_code = position.previous, position.last_code
    return unclaimed


class Goban:
    """A board of Go or Hex on which either colour may move at any time. 0 is Black, 1 White."""

    def __init__(self, rules: str | Path | Rules | Game) -> None:
        self.game = self._given = load(rules)
        if self.game.rules.family not in ("go", "hex"):
            raise InputError(f"{self.game.name} is neither Go nor Hex.")
        self._positions = [self.game.start()]

    @property
    def position(self) -> Position:
        last = self._positions[-1]
        if last.game is not self.game:
            last = self._positions[-1] = Position(self.game, last.state, last.history)
        return last

    @property
    def _family(self) -> StoneFamily:
        return cast(StoneFamily, self.game.family)

    def resize(self, width: int, height: int) -> None:
        """Take an empty board of this size. Raises RulesError."""
        self.game = self._game_with(width, height, _komi(self.game))
        self.clear()

    def set_komi(self, komi: float) -> None:
        """Keep the stones, and count them with this komi. Hex has none. Raises RulesError."""
        if _komi(self.game) is not None:
            self.game = self._game_with(self._family.width, self._family.height, komi)

    def clear(self) -> None:
        self._positions = [self._set_up([], [], BLACK)]

    def stones(self) -> list[str]:
        """The points that have a stone, Black's first."""
        black, white = self._family.stones(self.position.state)
        return [self.game.spell_move(self._family.code(*point)) for point in (*black, *white)]

    def turn_of(self, colour: int) -> Position:
        """The present position with `colour` to move. Go goes on after two passes."""
        now, family = self.position, self._family
        in_turn = family.colour(now.state) == colour
        if in_turn and (now.result is None or self.game.rules.family == "hex"):
            return now
        own, state = family.setup_state(*family.stones(now.state), colour), now.state.copy()
        family.read_details(own, ["passes=1"] if in_turn else [])
        state[: len(own)], state[STAGE] = own, SETTLED
        return Position(self.game, state, now.history)

    def play(self, colour: int, move: str) -> None:
        """Raises IllegalMove. The pie rule is swap-sides, or swap-pieces to mirror the stone."""
        before, family, word = self.turn_of(colour), self._family, move.lower()
        after = before.play("swap" if word in ("swap-sides", "swap-pieces") else move)
        if word == "swap-pieces":
            if family.width != family.height:
                raise IllegalMove("swap-pieces needs a board with equal sides.")
            black, white = ([at[::-1] for at in own] for own in family.stones(before.state))
            after = self._set_up(white, black, 1 - colour)
        self._positions.append(after)

    def undo(self) -> bool:
        """Take back a move, if there is one. Handicap stones are not moves."""
        return len(self._positions) > 1 and bool(self._positions.pop())

    def handicap_points(self, count: int) -> list[str]:
        """The customary points for so many stones. Raises RulesError if there are none."""
        return sorted(Goban(load(self.game, start=None, handicap=count)).stones())

    def set_handicap(self, points: Sequence[str]) -> None:
        """Start from these black stones, with White to move. Raises InputError."""
        board = self._family.board
        cells = set(map(board.cell, points))
        if NO_CELL in cells or len(cells) < max(2, len(points)):
            raise InputError("a handicap takes two or more different points of the board.")
        self._positions = [self._set_up([board.points[cell] for cell in cells], [], WHITE)]

    def score(self) -> float | None:
        """Black's lead. In Go, by area with every stone alive; in Hex, 1 or -1 once it is over."""
        now = self.position
        if self.game.rules.family == "go":
            return cast(Any, self._family).score(now.state)
        if now.result is None:
            return None
        return now.result if now.mover == self._family.colour(now.state) else -now.result

    def load(self, path: str | Path, moves: int | None = None) -> None:
        """Take the size, the komi and the first `moves` moves of a file's first game."""
        record = next(read_games(path, on_broken=_fail), None)
        if record is None or record.game.rules.family != self.game.rules.family:
            raise RecordError(f"{path}: this file holds no game of {self.game.rules.family}.")
        board = cast(StoneFamily, record.game.family)
        self.game = self._game_with(board.width, board.height, _komi(record.game))
        self._positions = list(islice(record.positions(), None if moves is None else moves + 1))

    def _game_with(self, width: int, height: int, komi: float | None) -> Game:
        """Size and komi are separate changes, so that a model for this size is an ancestor's."""
        if (width, height, komi) == (self._family.width, self._family.height, _komi(self.game)):
            return self.game
        game, given = self._given, cast(StoneFamily, self._given.family)
        if (width, height) != (given.width, given.height):
            reset = {"height": None, "start": None, "handicap": 0}
            changes = {key: value for key, value in reset.items() if key in game.rules.settings}
            changes |= {"width": width} | ({"height": height} if height != width else {})
            game = load(game, **changes)
        return game if komi in (None, _komi(game)) else load(game, komi=komi)

    def _set_up(self, black: list[Point], white: list[Point], colour: int) -> Position:
        family = self._family
        return self.game.position(family.spell_state(family.setup_state(black, white, colour)))


def _komi(game: Game) -> float | None:
    return getattr(game.family.settings, "komi", None)


def _fail(error: RecordError) -> NoReturn:
    raise error

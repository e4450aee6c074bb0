"""One rule set in play: lines of moves to the scenes that a page shows."""

import random
from typing import TYPE_CHECKING, NamedTuple, cast

from ruleshift import drawing
from ruleshift.api.playroom.forms import Legal, Line, Played, Scene, Setup
from ruleshift.api.rules import differences, playable_parent
from ruleshift.games.game import Game, Position
from ruleshift.measures import forbidden_moves
from ruleshift.records import suffix_for

if TYPE_CHECKING:
    from ruleshift.games.chess.family import Chess


class _Step(NamedTuple):
    """A position, and the move that led to it."""

    position: Position
    played: Played | None
    cells: list[int]
    round: int


class Table:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.parent = playable_parent(game.rules)
        # The last line that was asked for, since the next one is most often a move longer.
        self._known: tuple[str, list[_Step]] = ("", [])

    def setup(self, dice: random.Random) -> Setup:
        start = self.game.start(dice.randrange(len(self.game.starts)))
        return Setup(
            name=self.game.name,
            parent=self.parent.name if self.parent else None,
            board=drawing.board_view(self.game),
            start=start.fen(),
            position=drawing.position_view(start),
            topics=self.game.describe(),
            differences=differences(self.game, self.parent),
            format=suffix_for(self.game).removeprefix(".").upper(),
        )

    def position(self, line: Line) -> Position:
        """Raises PositionError or IllegalMove."""
        return self._walk(line)[_ply(line)].position

    def scene(self, line: Line) -> Scene:
        steps = self._walk(line)
        position, _, last, _ = steps[_ply(line)]
        added = set(forbidden_moves(position, self.parent) if self.parent else ())
        return Scene(
            played=[step.played for step in steps if step.played],
            ply=_ply(line),
            position=drawing.position_view(position),
            last=last,
            fen=position.fen(),
            mover=position.mover,
            colours=drawing.seat_colours(position),
            result=position.result,
            end=drawing.result_words(position),
            tally=drawing.tally_words(position),
            legal=[
                Legal(move=move, view=drawing.move_view(position, code), added=move in added)
                for move, code in zip(position.moves(), position.codes)
            ],
        )

    def _walk(self, line: Line) -> list[_Step]:
        start, known = self._known
        if start != line.start or not known:
            known = [self._first_step(line.start)]
        steps = known[:1]
        for move, step in zip(line.moves, known[1:]):
            if not step.played or step.played.move != move:
                break
            steps.append(step)
        for move in line.moves[len(steps) - 1 :]:
            steps.append(self._step(steps[-1], move))
        if len(steps) > len(known) or steps[-1] is not known[len(steps) - 1]:
            known = steps
        self._known = line.start, known
        return steps

    def _first_step(self, text: str) -> _Step:
        position, number = self.game.position(text), 1
        if self.game.rules.family == "chess":
            number = cast("Chess", self.game.family).move_number(position.state)
        return _Step(position, None, [], number)

    def _step(self, before: _Step, move: str) -> _Step:
        """A round begins whenever the first colour takes over the turn."""
        position = before.position
        code, number, opens = position.code(move), before.round, _first_colour_moves(position)
        label = ""
        if position.previous is None:
            label = f"{number}." if opens else f"{number}..."
        elif opens and not _first_colour_moves(position.previous):
            number += 1
            label = f"{number}."
        view, spelt = drawing.move_view(position, code), self.game.spell_move(code)
        played = Played(move=spelt, name=view.name, number=label, seat=position.mover)
        return _Step(position.play_code(code), played, view.cells, number)


def _ply(line: Line) -> int:
    return len(line.moves) if line.ply is None else min(line.ply, len(line.moves))


def _first_colour_moves(position: Position) -> bool:
    return drawing.seat_colours(position)[position.mover] == position.game.family.colours[0]

"""One game as it was played."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SWAP, SWAPPED
from ruleshift.kernel import Array

NULL_MOVE = SWAP - 1
"""An annotator's way to hand over the turn. No rules allow it, so a jump always follows it."""
NULL_SPELLING = "0000"
_SHOWN_MOVES = 12


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """A start, the moves from it, and how the game came out."""

    start: Position
    codes: Sequence[int]
    """The moves as kernels know them."""
    result: int | None
    """1, 0 or -1 for the first seat; None if the game is unfinished."""
    tags: Mapping[str, str] = field(default_factory=dict)
    jumps: Mapping[int, Array] = field(default_factory=dict)
    """The state after so many moves, where the record sets it by means other than the rules.

    People's records have null moves, moves out of turn, added stones and other ko rules.
    The game goes on from a jump with no history.
    """

    @property
    def game(self) -> Game:
        return self.start.game

    @property
    def moves(self) -> list[str]:
        """The moves in the game's own spelling."""
        return [_spell(self.game, code) for code in self.codes]

    def row(self) -> dict[str, Any]:
        """The game and its tags as plain values, for a data frame or a spreadsheet."""
        own = {
            "game": self.game.name,
            "result": self.result,
            "length": len(self.codes),
            "moves": self.moves,
            "start": self.start.fen(),
        }
        return own | {name: text for name, text in self.tags.items() if name not in own}

    def __repr__(self) -> str:
        moves = [_spell(self.game, code) for code in self.codes[:_SHOWN_MOVES]]
        line = " ".join(moves + ["..."] * (len(self.codes) > _SHOWN_MOVES)) or "no moves"
        return f"<Record of {self.game.name}: {line}, result {self.result}>"

    def positions(self) -> Iterator[Position]:
        """The start, then the position after each move."""
        position = start_on_record(self)
        yield position
        for code in self.codes:
            position = position.play_code(code)
            yield position


def exchange_sides(result: int | None, start: Position, codes: Sequence[int]) -> int | None:
    """Restate a result for the first seat as one for the first colour, or the other way round."""
    return -result if result and (start.state[SWAPPED] or SWAP in codes) else result


def _spell(game: Game, code: int) -> str:
    return NULL_SPELLING if code == NULL_MOVE else game.spell_move(code)


class OnRecord(Position):
    """A position of a record, which also accepts the move that the record makes next.

    People play on where these rules stop, as after a repetition that nobody claimed. With this as
    its start, a record's moves can always be played one after another.
    """

    def __init__(self, position: Position, record: Record, ply: int) -> None:
        """Take the place of `position`, which must be new and is not to be used again."""
        vars(self).update(vars(position))
        self._record, self._ply = record, ply
        self._next = record.codes[ply] if ply < len(record.codes) else None

    def code(self, move: str) -> int:
        if self._next is not None and move == _spell(self.game, self._next):
            return self._next
        return super().code(move)

    def play_code(self, code: int) -> Position:
        if code != self._next:
            return super().play_code(code)
        jump = self._record.jumps.get(self._ply + 1)
        after = super().play_code(code) if jump is None else Position(self.game, jump.copy())
        return OnRecord(after, self._record, self._ply + 1)


def start_on_record(record: Record) -> Position:
    start = record.start
    return OnRecord(Position(start.game, start.state.copy(), start.history), record, 0)

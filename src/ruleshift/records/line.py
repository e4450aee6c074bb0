"""Playing through the moves of a record, many to one call of compiled code."""

from collections.abc import Sequence

import numpy as np

from ruleshift.errors import RecordError
from ruleshift.games import referee
from ruleshift.games.game import Position
from ruleshift.games.hooks import NO_MOVE
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, entry

MAX_PLIES = 100_000


def check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise RecordError(f"a game may have at most {MAX_PLIES:,} moves.")


@entry
def _play_while_legal(
    game: Referee, state: Array, history: Array, earlier: int, codes: Array, moves: Array
) -> int:
    """Play codes: int32[N] on `state` up to the first illegal one, and return how many.

    history: `earlier` hashes, then room for N more. moves: scratch.
    """
    for ply in range(len(codes)):
        legal = False
        for index in range(referee.legal_moves(game, state, history[: earlier + ply], moves)):
            legal |= moves[index] == codes[ply]
        if not legal:
            return ply
        history[earlier + ply] = referee.position_hash(game, state)
        referee.play(game, state, codes[ply])
    return len(codes)


class Line:
    """A game being played through. Like perft, it ignores the draws that players must claim."""

    def __init__(self, start: Position, plies: int) -> None:
        """plies: the most moves that will be played."""
        self.game = start.game
        self.start = start
        self.state = start.state.copy()
        self.codes: list[int] = []
        self.jumps: dict[int, Array] = {}
        self._hashes = np.concatenate([start.history, np.zeros(plies, np.uint64)])
        self._earlier = len(start.history)
        self._moves = np.empty(self.game.max_moves, np.int32)

    @property
    def history(self) -> Array:
        return self._hashes[: self._earlier]

    def play(self, codes: Sequence[int] | Array) -> int:
        """Play moves up to the first illegal one, and return how many."""
        line = np.asarray(codes, np.int32)
        played = _play_while_legal(
            self.game.referee, self.state, self._hashes, self._earlier, line, self._moves
        )
        self._earlier += played
        self.codes += line[:played].tolist()
        return played

    def jump(self, state: Array) -> None:
        """Go on from a whole state, or from a family's part of one, with no history."""
        self.state[: len(state)] = state
        self._earlier = 0
        if self.codes:
            self.jumps[len(self.codes)] = self.state.copy()
        else:
            self.start = Position(self.game, self.state.copy())

    def legal(self) -> list[int]:
        rules, moves = self.game.referee, self._moves
        count, *_ = referee.advance(rules, self.state, self.history, NO_MOVE, moves)
        return moves[:count].tolist()

    def position(self) -> Position:
        return Position(self.game, self.state.copy(), self.history.copy())

"""Games kept as their moves, and positions drawn from them by playing the moves again."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry


class Played(NamedTuple):
    """G games, with P plies in all."""

    starts: Array
    """int64[G]: indices into a table of states."""
    plies: Array
    """int64[G]"""
    moves: Array
    """int32[P]"""
    results: Array
    """float32[G], for the first seat."""


NO_GAMES = Played(*(np.zeros(0, kind) for kind in (np.int64, np.int64, np.int32, np.float32)))


def joined(parts: list[Played]) -> Played:
    return Played(*map(np.concatenate, zip(NO_GAMES, *parts)))


class Rows(NamedTuple):
    """B positions, with what followed each."""

    states: Array
    moves: Array
    """int32[B]: the move that was played."""
    values: Array
    """float32[B]: the game's result for the mover."""
    movers: Array
    games: Array
    """The game that each comes from."""

    def take(self, which: Array | slice) -> "Rows":
        return Rows(*(column[which] for column in self))

    def batches(self, size: int) -> Iterator["Rows"]:
        for first in range(0, len(self.moves), size):
            yield self.take(slice(first, first + size))


@entry
def _unroll(
    game: Referee,
    starts: Array,
    played: Played,
    first: Array,
    plies: Array,
    order: Array,
    out: Rows,
) -> None:
    """Write the state and the mover before each of `plies`, which `order` sorts."""
    previous, at = -1, 0
    for row in order:
        owner, state = out.games[row], out.states[row]
        if previous >= 0 and out.games[previous] == owner:
            referee.copy_state(out.states[previous], state)
        else:
            referee.copy_state(starts[played.starts[owner]], state)
            at = first[owner]
        for ply in range(at, plies[row]):
            referee.play(game, state, as_int(played.moves[ply]))
        out.movers[row] = referee.mover(game, state)
        previous, at = row, plies[row]


@dataclass(frozen=True)
class Games:
    """Their plies are numbered end to end: game g has those from first[g] to first[g + 1]."""

    game: Game
    starts: Array
    """The table of states."""
    played: Played

    @functools.cached_property
    def first(self) -> Array:
        return np.concatenate([[0], np.cumsum(self.played.plies)])

    def rows(self, plies: Array) -> Rows:
        owners, played = np.searchsorted(self.first, plies, "right") - 1, self.played
        states = np.empty((len(plies), self.starts.shape[1]), self.starts.dtype)
        out = Rows(states, played.moves[plies], played.results[owners], owners.copy(), owners)
        _unroll(self.game.referee, self.starts, played, self.first, plies, np.argsort(plies), out)
        out.values[out.movers == 1] *= -1
        return out


class Collector:
    """Makes `Games` of lines of play that may begin anywhere."""

    def __init__(self) -> None:
        self._states: dict[bytes, int] = {}
        self._starts, self._results = list[int](), list[float]()
        self.lines: list[Array] = []

    def add(self, start: Array, moves: Sequence[int], result: float = 0.0) -> None:
        self._starts.append(self._states.setdefault(start.tobytes(), len(self._states)))
        self.lines.append(np.array(moves, np.int32))
        self._results.append(result)

    def games(self, game: Game) -> Games:
        starts, results = np.array(self._starts), np.array(self._results, np.float32)
        plies, moves = np.array([len(line) for line in self.lines]), np.concatenate(self.lines)
        table = np.stack([np.frombuffer(state, game.starts.dtype) for state in self._states])
        return Games(game, table, Played(starts, plies, moves, results))

"""The replay window: recent positions with their targets, and batches drawn from them."""

from typing import NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.features import NO_FEATURE
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry, inline
from ruleshift.kernel.dice import random_below
from ruleshift.learning.selfplay import SAMPLES, Experience


class Ring(NamedTuple):
    """Position number n of a run lies in row n % capacity."""

    states: Array
    samples: Array
    values: Array


class Examples(NamedTuple):
    """B positions as the network sees them, with M legal moves in all."""

    features: Array
    """int32[B, slots]: the active ones first."""
    values: Array
    """float32[B]"""
    first_move: Array
    """int64[B + 1]: position b has the moves from first_move[b] to first_move[b + 1]."""
    move_features: Array
    """int32[M, move slots]"""
    shares: Array
    """float32[M]: the policy target."""


def new_examples(game: Game, size: int) -> Examples:
    return Examples(
        np.zeros((size, game.features.slots), np.int32),
        np.zeros(size, np.float32),
        np.zeros(size + 1, np.int64),
        np.zeros((size * game.max_moves, game.move_features.slots), np.int32),
        np.zeros(size * game.max_moves, np.float32),
    )


@inline
def unroll_game(
    game: Referee,
    played: Experience,
    index: int,
    first: int,
    ring: Ring,
    count: int,
    oldest: int,
    state: Array,
) -> int:
    """Replay a game from its start `state` into a ring that has had `count` positions.

    first: the number of its first ply. Positions before `oldest` are left out.
    Returns the new count.
    """
    for at in range(first, first + played.plies[index]):
        if played.samples[at, 0] != NO_MOVE:
            if count >= oldest:
                row = count % len(ring.values)
                referee.copy_state(state, ring.states[row])
                referee.copy_state(played.samples[at], ring.samples[row])
                ring.values[row] = played.values[at]
            count += 1
        referee.play(game, state, as_int(played.moves[at]))
    return count


@entry
def _unroll(
    game: Referee, starts: Array, played: Experience, ring: Ring, count: int, state: Array
) -> int:
    first = 0
    for index in range(len(played.plies)):
        referee.copy_state(starts[played.starts[index]], state)
        count = unroll_game(game, played, index, first, ring, count, 0, state)
        first += played.plies[index]
    return count


@inline
def _spread_samples(
    game: Referee, samples: Array, symmetry: int, moves: Array, shares: Array
) -> None:
    """Write each move's share of the samples, which lie in runs."""
    for i in range(len(shares)):
        shares[i] = 0.0
    run = 0
    for sample in range(SAMPLES):
        run += 1
        if sample == SAMPLES - 1 or samples[sample + 1] != samples[sample]:
            move = np.int32(referee.reflect_move(game, as_int(samples[sample]), symmetry))
            for i in range(len(shares)):
                shares[i] += np.float32(run / SAMPLES) if moves[i] == move else np.float32(0)
            run = 0


@inline
def _close_gaps(features: Array) -> None:
    """Move the active features to the front, so that the learner need not visit empty slots."""
    count = 0
    for slot in range(len(features)):
        feature = features[slot]
        features[slot] = NO_FEATURE
        features[np.uint64(count)] = feature
        count += feature != NO_FEATURE


@inline
def describe(
    game: Referee,
    ring: Ring,
    row: int,
    symmetry: int,
    no_history: Array,
    state: Array,
    moves: Array,
    features: Array,
    move_features: Array,
    shares: Array,
) -> int:
    """Write a row of the ring as the network sees it, and return the number of its moves."""
    if not referee.reflect(game, ring.states[row], symmetry, state):
        symmetry = 0
        referee.copy_state(ring.states[row], state)
    referee.features(game, state, features)
    _close_gaps(features)
    # With no history, a move that only superko forbids is listed, and has no share.
    count = referee.legal_moves(game, state, no_history, moves)
    count = referee.prune_moves(game, state, moves, count)
    referee.move_features(game, state, moves, count, move_features)
    _spread_samples(game, ring.samples[row], symmetry, moves, shares[:count])
    return count


@entry
def encode(
    game: Referee,
    ring: Ring,
    rows: Array,
    symmetries: int,
    dice: Array,
    state: Array,
    moves: Array,
    out: Examples,
) -> None:
    """Describe some rows of the ring, each under a random symmetry."""
    for b in range(len(rows)):
        symmetry, first = random_below(dice, symmetries), out.first_move[b]
        out.values[b] = ring.values[rows[b]]
        out.first_move[b + 1] = first + describe(
            game, ring, rows[b], symmetry, dice[:0], state, moves,
            out.features[b], out.move_features[first:], out.shares[first:],
        )  # fmt: skip


def drawn_rows(count: int, kept: int, window: int, size: int, random: np.random.Generator) -> Array:
    """Rows of a ring of `kept` rows that hold some of the last `window` of `count` positions."""
    return random.integers(max(0, count - min(window, kept)), count, size) % kept


class Replay:
    """The last `capacity` positions. `count` is the number of the next one."""

    def __init__(self, game: Game, capacity: int, count: int = 0) -> None:
        self.game, self.capacity, self.count = game, capacity, count
        self._state = game.starts[0].copy()
        self._moves = np.empty(game.max_moves, np.int32)
        self._ring = Ring(
            np.empty((capacity, len(self._state)), self._state.dtype),
            np.empty((capacity, SAMPLES), np.int32),
            np.empty(capacity, np.float32),
        )

    def add(self, played: Experience) -> None:
        game = self.game
        self.count = _unroll(game.referee, game.starts, played, self._ring, self.count, self._state)

    def draw(self, window: int, random: np.random.Generator, out: Examples) -> None:
        """Fill `out` with positions drawn from the last `window`."""
        rows = drawn_rows(self.count, self.capacity, window, len(out.values), random)
        dice = random.bit_generator.random_raw(1)
        game, symmetries = self.game.referee, self.game.family.symmetries
        encode(game, self._ring, rows, symmetries, dice, self._state, self._moves, out)

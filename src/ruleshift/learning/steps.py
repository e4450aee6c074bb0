"""Self-play and the replay window as kernels for one game, or one position, of a batch."""

from typing import NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array
from ruleshift.kernel.launch import per_game
from ruleshift.learning.replay import Ring, describe, unroll_game
from ruleshift.learning.selfplay import Desk, Experience, Style, desk_of, open_game, play_on
from ruleshift.nets.deferred import DONE, NEW, WAITING, Deferred, row_of


class Fixtures(NamedTuple):
    """The games at D desks."""

    starts: Array
    first_seed: Array
    """uint64[1]: that of game 0."""
    result_weight: Array
    """float64[1]: in place of the style's, which a captured graph would freeze."""
    numbers: Array
    """int64[D]: the index of the game at each desk."""
    evaluations: Array
    """int64[D]: of that game, once it is DONE."""


@per_game
def play_step(
    i: int,
    game: Referee,
    leaves: Deferred,
    style: Style,
    desks: Desk,
    fixtures: Fixtures,
    out: Experience,
    stages: Array,
    stop: Array,
) -> None:
    """out: has a game of `style.max_plies` for each desk."""
    desk, weight = desk_of(desks, i), fixtures.result_weight[0]
    now = Style(style.nodes, style.max_plies, style.random_plies, weight, style.random_share)
    if stages[i] == NEW:
        seed = fixtures.first_seed[0] + np.uint64(fixtures.numbers[i])
        open_game(now, desk, fixtures.starts, seed, out, i, i * style.max_plies)
        stages[i] = WAITING
    if stages[i] == WAITING and not play_on(game, row_of(leaves, i), now, desk, out, stop):
        stages[i], fixtures.evaluations[i] = DONE, desk.plan[0].evaluations


@per_game
def unroll(
    i: int,
    game: Referee,
    starts: Array,
    played: Experience,
    firsts: Array,
    counts: Array,
    oldest: int,
    ring: Ring,
    states: Array,
) -> None:
    """firsts, counts: the numbers of each game's first ply, and of its first position."""
    referee.copy_state(starts[played.starts[i]], states[i])
    unroll_game(game, played, i, firsts[i], ring, counts[i], oldest, states[i])


class Padded(NamedTuple):
    """B positions as the network sees them, with room for the most moves, M."""

    states: Array
    features: Array
    """int32[B, slots]"""
    values: Array
    counts: Array
    """int64[B]: of moves. What lies beyond them is left over from other positions."""
    moves: Array
    move_features: Array
    """int32[B, M, move slots]"""
    shares: Array
    """float32[B, M]"""


@per_game
def describe_row(
    i: int, game: Referee, ring: Ring, drawn: Array, hashes: Array, out: Padded
) -> None:
    """drawn: int64[B, 2], a row of the ring and a symmetry. hashes: any uint64 array."""
    out.values[i] = ring.values[drawn[i, 0]]
    out.counts[i] = describe(
        game, ring, drawn[i, 0], drawn[i, 1], hashes[:0], out.states[i], out.moves[i],
        out.features[i], out.move_features[i], out.shares[i],
    )  # fmt: skip

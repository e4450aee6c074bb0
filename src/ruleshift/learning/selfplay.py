"""Self-play: batches of whole games, played without returning to Python."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import new_dice, random_below, random_fraction, scramble
from ruleshift.nets.sparse import Weights, new_sparse
from ruleshift.search import gumbel, tree
from ruleshift.search.tree import ROOT, Tree

SAMPLES = 16
"""A policy target is stored as this many draws from it: unbiased, and of one size in any game."""


class Experience(NamedTuple):
    """G games of P plies in all, end to end. Positions follow from the moves."""

    starts: Array
    """int32[G], for `Game.start`."""
    plies: Array
    """int32[G]"""
    results: Array
    """int8[G], for the first seat; ONGOING at the move cap."""
    moves: Array
    """int32[P]"""
    samples: Array
    """int32[P, SAMPLES]: the policy target; NO_MOVE first where the move was a random one."""
    values: Array
    """float32[P]: the value target, for the mover."""

    @property
    def positions(self) -> int:
        """How many plies were searched."""
        return int(np.count_nonzero(self.samples[:, 0] != NO_MOVE))


def new_experience(games: int, plies: int) -> Experience:
    return Experience(
        np.empty(games, np.int32),
        np.empty(games, np.int32),
        np.empty(games, np.int8),
        np.empty(plies, np.int32),
        np.empty((plies, SAMPLES), np.int32),
        np.empty(plies, np.float32),
    )


def joined(parts: Sequence[Experience]) -> Experience:
    return Experience(*map(np.concatenate, zip(new_experience(0, 0), *parts)))


class Style(NamedTuple):
    """How self-play games are played."""

    nodes: int
    max_plies: int
    random_plies: int
    """Some of the games open with up to this many random moves, for variety."""
    result_weight: float
    """The lambda of TD(lambda): 1 learns values from results alone, 0 from searches alone."""
    random_share: float = 0.5
    """Which share of the games does."""


class _Desk(NamedTuple):
    """One thread's working memory."""

    tree: Tree
    state: Array
    history: Array
    moves: Array
    policy: Array
    movers: Array
    dice: Array


@inline
def _draw_samples(moves: Array, policy: Array, count: int, dice: Array, samples: Array) -> None:
    """Systematic sampling: a move with a share p gets p * SAMPLES places, rounded at random."""
    edge, reached, offset = 0, float(policy[0]), random_fraction(dice)
    for i in range(SAMPLES):
        while reached < (i + offset) / SAMPLES and edge < count - 1:
            edge += 1
            reached += policy[edge]
        samples[i] = moves[edge]


@kernel
def _search(
    game: Referee, net: Any, nodes: int, desk: _Desk, ply: int, samples: Array
) -> tuple[int, float, int]:
    """Search desk.state and write its policy target. Returns a move, a value, and evaluations."""
    found = desk.tree
    tree.plant(found, game, net, desk.state, desk.history, ply)
    root = found.nodes[ROOT]
    network_value = root.value_sum
    edge, evaluations = gumbel.search(found, game, net, desk.history, nodes, desk.policy, desk.dice)
    value = gumbel.improved_policy(found, network_value, desk.policy)
    _draw_samples(found.moves, desk.policy, as_int(root.edge_count), desk.dice, samples)
    return as_int(found.moves[edge]), value, evaluations + 1


@inline
def _look_back(values: Array, movers: Array, target: float, result_weight: float) -> None:
    """Turn a game's search values into TD(lambda) targets, from the first seat's final one."""
    for ply in range(len(values) - 1, -1, -1):
        own = value_for(0, values[ply], movers[ply])
        target = (1 - result_weight) * own + result_weight * target
        values[ply] = value_for(movers[ply], target, 0)


@kernel
def _play_one(
    game: Referee,
    net: Any,
    style: Style,
    desk: _Desk,
    out: Experience,
    first: int,
    stop: Array,
) -> tuple[int, int, int]:
    """Play from desk.state into `out`, from ply `first`. Returns plies, result and nodes."""
    state, dice, nodes, ply, value = desk.state, desk.dice, 0, 0, 0.0
    varied = random_fraction(dice) < style.random_share
    random_plies = random_below(dice, style.random_plies + 1) if varied else 0
    while True:
        count = referee.legal_moves(game, state, desk.history[:ply], desk.moves)
        result = referee.result(game, state, desk.history[:ply], count)
        if result != ONGOING or ply == style.max_plies or stop[0]:
            break
        at = first + ply
        if ply < random_plies:
            move, value = as_int(desk.moves[random_below(dice, count)]), 0.0
            out.samples[at] = NO_MOVE
        else:
            move, value, searched = _search(game, net, style.nodes, desk, ply, out.samples[at])
            nodes += searched
        out.moves[at], out.values[at], desk.movers[ply] = move, value, referee.mover(game, state)
        desk.history[ply] = referee.position_hash(game, state)
        referee.play(game, state, move)
        ply += 1
    if result != ONGOING:
        target = referee.graded_result(game, state, result)
    else:  # A capped game is no draw: it ends on the last search's opinion.
        target = value_for(0, value, desk.movers[max(ply - 1, 0)])
    _look_back(out.values[first : first + ply], desk.movers, target, style.result_weight)
    return ply, result, nodes


@entry
def _play_many(
    game: Referee,
    net: Any,
    style: Style,
    desk: _Desk,
    starts: Array,
    seeds: Array,
    out: Experience,
    stop: Array,
) -> tuple[int, int, int]:
    """Play a game for each seed, until stopped. Returns the games finished, plies and nodes."""
    plies, nodes = 0, 0
    for index in range(len(seeds)):
        desk.dice[0] = scramble(seeds[index])
        start = random_below(desk.dice, len(starts))
        referee.copy_state(starts[start], desk.state)
        length, result, searched = _play_one(game, net, style, desk, out, plies, stop)
        if stop[0]:
            return index, plies, nodes
        out.starts[index], out.plies[index], out.results[index] = start, length, result
        plies += length
        nodes += searched
    return len(seeds), plies, nodes


class Batch(NamedTuple):
    experience: Experience
    nodes: int
    """Evaluations by the network."""
    cpu_seconds: float


def self_play(
    game: Game, weights: Weights, style: Style, seed: int, indices: range, stop: Array
) -> Batch:
    """Play the games with these indices; each depends on nothing but the arguments."""
    began = time.thread_time()
    desk = _Desk(
        # Sequential halving rounds its visits up, so it can pass its budget by a round or two.
        tree.new_tree(game, style.nodes + 4 * gumbel.MAX_CONSIDERED),
        game.starts[0].copy(),
        np.empty(style.max_plies + tree.MAX_DEPTH, np.uint64),
        np.empty(game.max_moves, np.int32),
        np.empty(game.max_moves, np.float32),
        np.empty(style.max_plies, np.int8),
        new_dice(0),
    )
    seeds = new_dice(seed) + np.arange(indices.start, indices.stop, dtype=np.uint64)
    out = new_experience(len(seeds), len(seeds) * style.max_plies)
    net = new_sparse(game, weights)
    games, plies, nodes = _play_many(game.referee, net, style, desk, game.starts, seeds, out, stop)
    kept = [*(part[:games].copy() for part in out[:3]), *(part[:plies].copy() for part in out[3:])]
    return Batch(Experience(*kept), nodes, time.thread_time() - began)

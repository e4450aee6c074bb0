"""Self-play: batches of whole games, played without returning to Python.

A game keeps all that it knows on its desk, so it can pause wherever its evaluator defers. The
sparse network on a CPU never does; `batchplay` runs many paused games side by side.
"""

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
from ruleshift.nets import evaluator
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


BETWEEN_MOVES, _AT_ROOT, _SEARCHING = range(3)
_PLAN_FIELDS = [
    *gumbel.HALVING,
    ("stage", np.int64),
    # The game's number in its Experience, and that of its first ply.
    ("index", np.int64),
    ("first", np.int64),
    ("ply", np.int64),
    ("random_plies", np.int64),
    ("network_value", np.float64),
    ("search_value", np.float64),
]
# A GPU reads the fields of an unaligned record a byte at a time.
_PLAN = np.dtype((np.record, np.dtype(_PLAN_FIELDS, align=True)))


class Desk(NamedTuple):
    """One game's working memory."""

    tree: Tree
    plan: Array
    """_PLAN[1]"""
    state: Array
    history: Array
    moves: Array
    policy: Array
    movers: Array
    dice: Array


def new_desk(game: Game, style: Style, note: int = evaluator.NOTE) -> Desk:
    return Desk(
        # Sequential halving rounds its visits up, so it can pass its budget by a round or two.
        tree.new_tree(game, style.nodes + 4 * gumbel.MAX_CONSIDERED, note=note),
        np.zeros(1, _PLAN),
        game.starts[0].copy(),
        np.empty(style.max_plies + tree.MAX_DEPTH, np.uint64),
        np.empty(game.max_moves, np.int32),
        np.empty(game.max_moves, np.float32),
        np.empty(style.max_plies, np.int8),
        new_dice(0),
    )


@inline
def desk_of(desks: Desk, i: int) -> Desk:
    """One of many desks whose arrays are stacked."""
    return Desk(
        tree.tree_of(desks.tree, i), desks.plan[i], desks.state[i], desks.history[i],
        desks.moves[i], desks.policy[i], desks.movers[i], desks.dice[i],
    )  # fmt: skip


def seeds_for(seed: int, indices: range) -> Array:
    return new_dice(seed) + np.arange(indices.start, indices.stop, dtype=np.uint64)


@inline
def _draw_samples(moves: Array, policy: Array, count: int, dice: Array, samples: Array) -> None:
    """Systematic sampling: a move with a share p gets p * SAMPLES places, rounded at random."""
    edge, reached, offset = 0, float(policy[0]), random_fraction(dice)
    for i in range(SAMPLES):
        while reached < (i + offset) / SAMPLES and edge < count - 1:
            edge += 1
            reached += policy[edge]
        samples[i] = moves[edge]


@inline
def _look_back(values: Array, movers: Array, target: float, result_weight: float) -> None:
    """Turn a game's search values into TD(lambda) targets, from the first seat's final one."""
    for ply in range(len(values) - 1, -1, -1):
        own = value_for(0, values[ply], movers[ply])
        target = (1 - result_weight) * own + result_weight * target
        values[ply] = value_for(movers[ply], target, 0)


@inline
def open_game(
    style: Style, desk: Desk, starts: Array, seed: Any, out: Experience, index: int, first: int
) -> None:
    """Set up game number `index` of `out`, whose plies go there from number `first` on."""
    plan, dice = desk.plan[0], desk.dice
    dice[0] = scramble(seed)
    out.starts[index] = random_below(dice, len(starts))
    referee.copy_state(starts[out.starts[index]], desk.state)
    varied = random_fraction(dice) < style.random_share
    plan.random_plies = random_below(dice, style.random_plies + 1) if varied else 0
    plan.stage, plan.index, plan.first, plan.ply = BETWEEN_MOVES, index, first, 0
    plan.search_value, plan.evaluations = 0.0, 0


@kernel
def _make_move(game: Referee, desk: Desk, move: int, out: Experience) -> None:
    plan = desk.plan[0]
    out.moves[plan.first + plan.ply], out.values[plan.first + plan.ply] = move, plan.search_value
    desk.movers[plan.ply] = referee.mover(game, desk.state)
    desk.history[plan.ply] = referee.position_hash(game, desk.state)
    referee.play(game, desk.state, move)
    plan.ply += 1


@inline
def _close_game(game: Referee, style: Style, desk: Desk, result: int, out: Experience) -> None:
    plan = desk.plan[0]
    if result != ONGOING:
        target = referee.graded_result(game, desk.state, result)
    else:  # A capped game is no draw: it ends on the last search's opinion.
        target = value_for(0, plan.search_value, desk.movers[max(plan.ply - 1, 0)])
    values = out.values[plan.first : plan.first + plan.ply]
    _look_back(values, desk.movers, target, style.result_weight)
    out.plies[plan.index], out.results[plan.index] = plan.ply, result


@inline
def _needs_search(game: Referee, style: Style, desk: Desk, out: Experience, stop: Array) -> bool:
    """Play any random moves that are due. False if the game ends, and then it is closed."""
    plan = desk.plan[0]
    while True:
        history = desk.history[: plan.ply]
        count = referee.legal_moves(game, desk.state, history, desk.moves)
        result = referee.result(game, desk.state, history, count)
        if result != ONGOING or plan.ply == style.max_plies or stop[0]:
            _close_game(game, style, desk, result, out)
            return False
        if plan.ply >= plan.random_plies:
            return True
        for sample in range(SAMPLES):
            out.samples[plan.first + plan.ply, sample] = NO_MOVE
        _make_move(game, desk, as_int(desk.moves[random_below(desk.dice, count)]), out)


@inline
def _follow_search(game: Referee, desk: Desk, out: Experience) -> None:
    """Write the policy target of a search that has ended, and play its move."""
    found, plan = desk.tree, desk.plan[0]
    edge = gumbel.chosen_edge(found, plan, desk.policy)
    plan.search_value = gumbel.improved_policy(found, plan.network_value, desk.policy)
    count, samples = as_int(found.nodes[ROOT].edge_count), out.samples[plan.first + plan.ply]
    _draw_samples(found.moves, desk.policy, count, desk.dice, samples)
    _make_move(game, desk, as_int(found.moves[edge]), out)


@inline
def play_on(
    game: Referee, net: Any, style: Style, desk: Desk, out: Experience, stop: Array
) -> bool:
    """Play the desk's game into `out`. True if `net` deferred; then call this again."""
    found, plan, history = desk.tree, desk.plan[0], desk.history
    while True:
        if plan.stage == BETWEEN_MOVES:
            if not _needs_search(game, style, desk, out, stop):
                return False
            plan.stage = _AT_ROOT
            if evaluator.defer(net, game, desk.state, history[: plan.ply]):
                return True
        if plan.stage == _AT_ROOT:
            tree.plant(found, game, net, desk.state, history, plan.ply)
            plan.stage, plan.network_value = _SEARCHING, found.nodes[ROOT].value_sum
            plan.evaluations += 1
            gumbel.begin(found, plan, style.nodes, desk.policy, desk.dice)
        if gumbel.go_on(found, game, net, history, plan, desk.policy):
            return True
        _follow_search(game, desk, out)
        plan.stage = BETWEEN_MOVES


@entry
def _play_many(
    game: Referee,
    net: Any,
    style: Style,
    desk: Desk,
    starts: Array,
    seeds: Array,
    out: Experience,
    stop: Array,
) -> tuple[int, int, int]:
    """Play a game for each seed, until stopped. Returns the games finished, plies and nodes."""
    plies, nodes = 0, 0
    for index in range(len(seeds)):
        open_game(style, desk, starts, seeds[index], out, index, plies)
        play_on(game, net, style, desk, out, stop)
        if stop[0]:
            return index, plies, nodes
        plies += out.plies[index]
        nodes += desk.plan[0].evaluations
    return len(seeds), plies, nodes


class Batch(NamedTuple):
    experience: Experience
    nodes: int
    """Evaluations by the network."""
    cpu_seconds: float

    def as_arrays(self) -> dict[str, Array]:
        return self.experience._asdict() | {"work": np.array([self.nodes, self.cpu_seconds])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "Batch":
        nodes, cpu_seconds = arrays["work"].tolist()
        return cls(
            Experience(*(arrays[name] for name in Experience._fields)), int(nodes), cpu_seconds
        )


def self_play(
    game: Game, weights: Weights, style: Style, seed: int, indices: range, stop: Array
) -> Batch:
    """Play the games with these indices; each depends on nothing but the arguments."""
    began = time.thread_time()
    desk, seeds = new_desk(game, style), seeds_for(seed, indices)
    out = new_experience(len(seeds), len(seeds) * style.max_plies)
    net = new_sparse(game, weights)
    games, plies, nodes = _play_many(game.referee, net, style, desk, game.starts, seeds, out, stop)
    kept = [*(part[:games].copy() for part in out[:3]), *(part[:plies].copy() for part in out[3:])]
    return Batch(Experience(*kept), nodes, time.thread_time() - began)

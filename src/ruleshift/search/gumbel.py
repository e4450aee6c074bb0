"""The root of a self-play search: Gumbel sampling and sequential halving.

From "Policy improvement by planning with Gumbel" (Danihelka et al., 2022). Below the root the
tree uses PUCT, which looks only at tried moves where the paper's rule needs a softmax over all.
"""

import math
from typing import Any

import numpy as np

from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import random_fraction
from ruleshift.search.tree import (
    LEAF,
    ROOT,
    UNPROVEN,
    Tree,
    conclude,
    edge_value,
    reach,
    softmax,
    swap_edges,
)

MAX_CONSIDERED = 16
VISIT_OFFSET = 50
VALUE_SCALE = 1.2
"""sigma(q) = (VISIT_OFFSET + most visits) * VALUE_SCALE * q, for q in [-1, 1].

At equal time, 0.1 learned chess and Go far more slowly than 0.5, and 3 no faster than this."""
_DROPPED = np.float32(-1e30)

HALVING = [
    (name, np.int64)
    for name in (
        *("simulations", "considered", "rounds"),
        # Where the search stands: in a round, each pass visits every edge still in the running.
        *("rounds_done", "running", "passes_left", "edge"),
        "evaluations",  # The search only adds to it.
    )
]
"""The fields of a `plan`: a record that holds what a paused search must remember."""


@inline
def _sigma_scale(tree: Tree) -> float:
    most = 0
    for edge in range(as_int(tree.nodes[ROOT].tried)):
        most = max(most, as_int(tree.nodes[tree.children[edge]].visits))
    return (VISIT_OFFSET + most) * VALUE_SCALE


@inline
def _sample_considered(tree: Tree, keys: Array, considered: int, dice: Array) -> None:
    """Put first the root edges with the highest Gumbel + logit, and write those sums to keys."""
    count = as_int(tree.nodes[ROOT].edge_count)
    for edge in range(count):
        # The logarithm of this is Gumbel + logit; only the chosen few need it taken.
        keys[edge] = tree.priors[edge] / -math.log(np.float32(random_fraction(dice) * 0.9999))
    for place in range(considered):
        best, highest = place, keys[place]
        for edge in range(place + 1, count):
            if keys[edge] > highest:
                best, highest = edge, keys[edge]
        swap_edges(tree, place, best)
        keys[best] = keys[place]
        keys[place] = math.log(highest)


@inline
def _extreme(tree: Tree, keys: Array, sign: float) -> int:
    """The best (sign 1) or worst (-1) of the tried root edges that are still in the running."""
    root, scale = tree.nodes[ROOT], _sigma_scale(tree)
    found, highest = 0, -1e30
    for edge in range(as_int(root.tried)):
        if keys[edge] != _DROPPED:
            score = sign * (keys[edge] + scale * edge_value(tree, root, edge))
            if score > highest:
                found, highest = edge, score
    return found


@inline
def _begin_round(plan: Any) -> None:
    passes = plan.simulations // (plan.rounds * plan.running)
    plan.passes_left = max(1, passes) if plan.considered > 1 else 1


@inline
def begin(tree: Tree, plan: Any, simulations: int, keys: Array, dice: Array) -> None:
    """Plan the search of a planted tree. keys: float32[max_moves], its own until it ends."""
    running = min(as_int(tree.nodes[ROOT].edge_count), MAX_CONSIDERED, max(2, simulations // 4))
    _sample_considered(tree, keys, running, dice)
    plan.simulations, plan.considered, plan.running = simulations, running, running
    plan.rounds, plan.rounds_done, plan.edge = max(1, math.ceil(math.log2(running))), 0, -1
    _begin_round(plan)


@inline
def _next_edge(tree: Tree, plan: Any, keys: Array) -> bool:
    """Step to the edge that is visited next; False after the last."""
    while True:
        plan.edge += 1
        if plan.edge == plan.considered:
            plan.edge = 0
            plan.passes_left -= 1
        if plan.passes_left == 0:
            for _ in range(plan.running - max(2, (plan.running + 1) // 2)):
                keys[_extreme(tree, keys, -1.0)] = _DROPPED
                plan.running -= 1
            plan.rounds_done += 1
            if plan.rounds_done == plan.rounds:
                return False
            _begin_round(plan)
        if keys[plan.edge] != _DROPPED:
            return True


@inline
def go_on(tree: Tree, game: Referee, net: Any, history: Array, plan: Any, keys: Array) -> bool:
    """Follow the plan. True if `net` deferred; then call this again."""
    while True:
        if tree.counts[LEAF] == ROOT:
            if tree.nodes[ROOT].proven == 1 or not _next_edge(tree, plan, keys):
                return False
            if reach(tree, game, net, history, plan.edge):
                return True
        plan.evaluations += conclude(tree, game, net, history)


@inline
def chosen_edge(tree: Tree, plan: Any, keys: Array) -> int:
    """The edge to play, once the search has ended."""
    return as_int(plan.edge) if tree.nodes[ROOT].proven == 1 else _extreme(tree, keys, 1.0)


@kernel
def improved_policy(tree: Tree, network_value: float, policy: Array) -> float:
    """Write softmax(logit + sigma(completed Q)) over the root's edges; return its value."""
    root = tree.nodes[ROOT]
    tried, count = as_int(root.tried), as_int(root.edge_count)
    mass, weighed = 0.0, 0.0
    for edge in range(tried):
        mass += tree.priors[edge]
        weighed += tree.priors[edge] * edge_value(tree, root, edge)
    mixed = (network_value + (root.visits - 1) * weighed / mass) / root.visits
    scale = _sigma_scale(tree)
    for edge in range(count):
        policy[edge] = scale * (edge_value(tree, root, edge) if edge < tried else mixed)
    softmax(policy[:count])
    mass, weighed = 0.0, 0.0
    for edge in range(count):
        policy[edge] *= tree.priors[edge]
        mass += policy[edge]
        weighed += policy[edge] * (edge_value(tree, root, edge) if edge < tried else mixed)
    for edge in range(count):
        policy[edge] /= mass
    return weighed / mass if root.proven == UNPROVEN else float(root.proven)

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
    ROOT,
    UNPROVEN,
    Tree,
    edge_value,
    simulate,
    softmax,
    swap_edges,
)

MAX_CONSIDERED = 16
VISIT_OFFSET = 50
VALUE_SCALE = 1.2
"""sigma(q) = (VISIT_OFFSET + most visits) * VALUE_SCALE * q, for q in [-1, 1].

At equal time, 0.1 learned chess and Go far more slowly than 0.5, and 3 no faster than this."""
_DROPPED = np.float32(-1e30)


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


@kernel
def search(
    tree: Tree, game: Referee, net: Any, history: Array, simulations: int, keys: Array, dice: Array
) -> tuple[int, int]:
    """Search a planted tree. Returns the edge to play and the evaluations made.

    keys: float32[max_moves], scratch.
    """
    root = tree.nodes[ROOT]
    running = min(as_int(root.edge_count), MAX_CONSIDERED, max(2, simulations // 4))
    _sample_considered(tree, keys, running, dice)
    considered, evaluations = running, 0
    rounds = max(1, math.ceil(math.log2(running)))
    for _ in range(rounds):
        for _ in range(max(1, simulations // (rounds * running)) if considered > 1 else 1):
            for edge in range(considered):
                if keys[edge] != _DROPPED:
                    evaluations += simulate(tree, game, net, history, edge)
                if root.proven == 1:
                    return edge, evaluations
        for _ in range(running - max(2, (running + 1) // 2)):
            keys[_extreme(tree, keys, -1.0)] = _DROPPED
            running -= 1
    return _extreme(tree, keys, 1.0), evaluations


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

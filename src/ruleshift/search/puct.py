"""The root of a search that plays to win: PUCT throughout, and the most visited move."""

from typing import Any

from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, entry, inline
from ruleshift.kernel.dice import random_fraction
from ruleshift.search.tree import (
    LEAF,
    ROOT,
    UNPROVEN,
    Tree,
    conclude,
    edge_value,
    line_up_next,
    plant,
    reach,
    select,
    swap_edges,
)

PRIOR_VARIETY = 8.0
"""With no search there are no values, so a move's bonus b multiplies its prior by 1 + this * b."""


@inline
def best_edge(tree: Tree, index: int) -> int:
    """The edge to play from an expanded node: a proven win, else the most visited not lost."""
    node = tree.nodes[index]
    best, highest = as_int(node.first_edge), -1e30
    for edge in range(as_int(node.first_edge), as_int(node.first_edge + node.tried)):
        child, value = tree.nodes[tree.children[edge]], edge_value(tree, node, edge)
        score = child.visits + value / 2
        if child.proven != UNPROVEN and value != 0:
            score = value * (1e12 - child.proof_plies)
        if score > highest:
            best, highest = edge, score
    if highest < -1e9 and node.tried < node.edge_count:
        return as_int(node.first_edge + node.tried)
    return best


@inline
def vary(tree: Tree, nodes: int, variety: float, dice: Array) -> None:
    """Give the moves of a new root their bonuses."""
    root = tree.nodes[ROOT]
    for edge in range(as_int(root.edge_count)):
        tree.bonus[edge] = variety * random_fraction(dice)
    if nodes == 1:
        best, highest = 0, 0.0
        for edge in range(as_int(root.edge_count)):
            score = tree.priors[edge] * (1 + PRIOR_VARIETY * tree.bonus[edge])
            if score > highest:
                best, highest = edge, score
        swap_edges(tree, 0, best)
    else:  # A bonus is no use to a move that is never tried, so the priors are evened out too.
        evenness = min(1.0, 2 * variety)
        for edge in range(as_int(root.edge_count)):
            tree.priors[edge] += evenness * (1 / root.edge_count - tree.priors[edge])


@inline
def go_on(tree: Tree, game: Referee, net: Any, history: Array, nodes: int, stop: Array) -> bool:
    """Search a planted tree. True if `net` deferred; then call this again."""
    root = tree.nodes[ROOT]
    while True:
        if tree.counts[LEAF] == ROOT:
            if root.visits >= nodes or root.proven != UNPROVEN or stop[0]:
                return False
            edge = select(tree, ROOT)
            is_new = edge == root.tried
            deferred = reach(tree, game, net, history, edge)
            if is_new:
                line_up_next(tree, root)
            if deferred:
                return True
        conclude(tree, game, net, history)


@entry
def search(
    tree: Tree,
    game: Referee,
    net: Any,
    state: Array,
    history: Array,
    ply: int,
    nodes: int,
    variety: float,
    dice: Array,
    stop: Array,
) -> int:
    """Search an unfinished position. Returns the root edge to play.

    state: empty to go on with the last search, until its root has `nodes` visits.
    history: `ply` earlier hashes, then room for MAX_DEPTH more.
    variety: each root move's value gets a random bonus of up to this much.
    """
    if len(state):
        plant(tree, game, net, state, history, ply)
        vary(tree, nodes, variety, dice)
    go_on(tree, game, net, history, nodes, stop)
    return best_edge(tree, ROOT)

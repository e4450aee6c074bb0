"""The search tree: descend, evaluate, back up, with proven results carried towards the root.

N nodes, E edges, S elements of a state. Node 0 is the root. Every value is for the mover at its
own node. A leaf is only valued; its moves and priors are found on its second visit, which most
leaves never get.

A simulation is `reach` and then `conclude`. Between them a search can pause, so that the leaves of
many games are evaluated together.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks, referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING, UNCOUNTED
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.nets import evaluator

ROOT = 0
UNPROVEN = ONGOING
MAX_DEPTH = 512
MAX_EDGES = 40_000_000
EXPLORATION = 1.5
"""PUCT's constant, for values in [-1, 1]."""
UCB_EXPLORATION = math.sqrt(2)
UNTRIED_PENALTY = 0.2
"""An untried move is taken to be this much worse than its node's mean."""

NODE = np.dtype(
    (
        np.record,
        np.dtype(
            [
                ("hash", np.uint64),
                ("value_sum", np.float64),
                ("visits", np.uint32),
                ("parent", np.uint32),
                # Its edges are first_edge .. first_edge + edge_count; none until it is expanded.
                # The first `tried` have a child. The one after them is the next to try.
                ("first_edge", np.uint32),
                ("edge_count", np.uint32),
                ("tried", np.uint32),
                ("mover", np.int8),
                ("proven", np.int8),
                ("proof_plies", np.int16),
            ],
            align=True,
        ),
    )
)
NODES_USED, EDGES_USED, ROOT_PLY, LEAF, LEAF_PLY = range(5)


class Tree(NamedTuple):
    nodes: Array
    """NODE[N]"""
    states: Array
    """[N, S]"""
    notes: Array
    """float32[N, NOTE]: the evaluator's, from when it valued the node."""
    moves: Array
    """int32[E]"""
    priors: Array
    """float32[E]"""
    children: Array
    """uint32[E]"""
    bonus: Array
    """float32[max_moves]: added to the values of the root's moves, to vary openings."""
    counts: Array
    """int64[5]: NODES_USED, EDGES_USED, the LEAF that awaits its value (ROOT if none does), and
    the lengths of the histories of the root and of that leaf."""
    uct: bool
    """Select by UCB1, which has no use for priors, in place of PUCT."""


def new_tree(game: Game, simulations: int, uct: bool = False, note: int = evaluator.NOTE) -> Tree:
    """Room for a search. Pages that it never reaches cost no memory."""
    nodes = simulations + 2
    edges = min(nodes * game.max_moves, MAX_EDGES)
    return Tree(
        np.empty(nodes, NODE),
        np.empty((nodes, game.starts.shape[1]), game.starts.dtype),
        np.empty((nodes, note), np.float32),
        np.empty(edges, np.int32),
        np.empty(edges, np.float32),
        np.empty(edges, np.uint32),
        np.zeros(game.max_moves, np.float32),
        np.zeros(5, np.int64),
        uct,
    )


@inline
def tree_of(forest: Tree, i: int) -> Tree:
    """One of many trees whose arrays are stacked."""
    return Tree(
        forest.nodes[i], forest.states[i], forest.notes[i], forest.moves[i], forest.priors[i],
        forest.children[i], forest.bonus[i], forest.counts[i], forest.uct,
    )  # fmt: skip


@inline
def rough_exp(x: Any) -> Any:
    """exp(x) for a float32 x <= 0, as (1 + x/1024)**1024, which vectorises. Never quite 0."""
    y = np.float32(1) + max(x, np.float32(-40)) * np.float32(1 / 1024)
    for _ in range(10):
        y *= y
    return y


@kernel
def softmax(logits: Array) -> None:
    """Turn float32 logits into probabilities, in place."""
    highest, mass = logits[0], np.float32(0)
    for i in range(len(logits)):
        highest = logits[i] if logits[i] > highest else highest
    for i in range(len(logits)):
        logits[i] = rough_exp(logits[i] - highest)
        mass += logits[i]
    scale = np.float32(1) / mass
    for i in range(len(logits)):
        logits[i] *= scale


@inline
def mean_value(node: Any) -> float:
    return float(node.proven) if node.proven != UNPROVEN else node.value_sum / node.visits


@inline
def edge_value(tree: Tree, node: Any, edge: int) -> float:
    """The value of a tried edge for the mover at `node`."""
    child = tree.nodes[tree.children[edge]]
    return value_for(node.mover, mean_value(child), child.mover)


@inline
def swap_edges(tree: Tree, a: int, b: int) -> None:
    """Exchange two untried edges."""
    tree.moves[a], tree.moves[b] = tree.moves[b], tree.moves[a]
    tree.priors[a], tree.priors[b] = tree.priors[b], tree.priors[a]


@inline
def line_up_next(tree: Tree, node: Any) -> None:
    """Bring the untried edge with the highest prior to the front of the untried ones."""
    front = as_int(node.first_edge + node.tried)
    untried = tree.priors[front : node.first_edge + node.edge_count]
    best, highest = 0, np.float32(0)
    for i in range(len(untried)):
        if untried[i] > highest:
            best, highest = i, untried[i]
    if best:
        swap_edges(tree, front, front + best)


@inline
def _new_node(tree: Tree, game: Referee, parent: int) -> int:
    """Add a node for the state that lies ready at the end of tree.states."""
    index = tree.counts[NODES_USED]
    tree.counts[NODES_USED] += 1
    node, state = tree.nodes[index], tree.states[index]
    node.hash, node.mover = referee.position_hash(game, state), referee.mover(game, state)
    node.parent, node.proven, node.proof_plies = parent, UNPROVEN, 0
    node.value_sum, node.visits, node.edge_count, node.tried = 0.0, 0, 0, 0
    return index


@kernel
def expand(tree: Tree, game: Referee, net: Any, index: int, history: Array) -> None:
    """Give a node its edges, or its result if the game is over. A full tree leaves it a leaf."""
    node, state, first = tree.nodes[index], tree.states[index], tree.counts[EDGES_USED]
    room = len(tree.bonus)
    if first + room > len(tree.moves):
        return
    moves = tree.moves[first : first + room]
    count = referee.legal_moves(game, state, history, moves)
    result = referee.result(game, state, history, count)
    if result != ONGOING:
        node.proven = value_for(node.mover, result, 0)
        return
    count = referee.prune_moves(game, state, moves, count)
    priors = tree.priors[first : first + count]
    if count > 1:
        if node.visits:
            evaluator.noted_logits(net, game, state, moves, count, tree.notes[index], priors)
        else:
            evaluator.move_logits(net, game, state, moves, count, priors)
        softmax(priors)
    else:
        priors[0] = 1.0
    node.first_edge, node.edge_count = first, count
    tree.counts[EDGES_USED] += count
    line_up_next(tree, node)


@kernel
def plant(tree: Tree, game: Referee, net: Any, state: Array, history: Array, ply: int) -> None:
    """Start a new tree at `state`. history: `ply` earlier hashes, then room for MAX_DEPTH more."""
    tree.counts[NODES_USED], tree.counts[EDGES_USED], tree.counts[ROOT_PLY] = 0, 0, ply
    tree.counts[LEAF] = ROOT
    referee.copy_state(state, tree.states[ROOT])
    root = tree.nodes[_new_node(tree, game, ROOT)]
    history[ply] = root.hash
    expand(tree, game, net, ROOT, history[:ply])
    root.visits = 1
    if root.proven == UNPROVEN:
        root.value_sum = math.tanh(evaluator.advantage(net, game, state, history[:ply]))


@inline
def select(tree: Tree, index: int) -> int:
    """The edge to follow from an expanded node. Proven losses are passed over."""
    node = tree.nodes[index]
    first, tried = as_int(node.first_edge), as_int(node.tried)
    if not tree.uct:
        weight = EXPLORATION * math.sqrt(node.visits)
    elif tried < node.edge_count:
        return first + tried
    else:
        weight = UCB_EXPLORATION * math.sqrt(math.log(node.visits))
    best, highest = first, -1e9
    for edge in range(first, first + tried):
        child = tree.nodes[tree.children[edge]]
        score = edge_value(tree, node, edge)
        if child.proven != UNPROVEN and score < 0:
            continue
        if tree.uct:
            score += weight / math.sqrt(child.visits)
        else:
            score += weight * tree.priors[edge] / (1 + child.visits)
        if index == ROOT:
            score += tree.bonus[edge]
        if score > highest:
            best, highest = edge, score
    if tried < node.edge_count:
        score = mean_value(node) - UNTRIED_PENALTY + weight * tree.priors[first + tried]
        if score + (tree.bonus[tried] if index == ROOT else 0.0) > highest:
            best = first + tried
    return best


@kernel
def descend(tree: Tree, game: Referee, net: Any, history: Array, edge: int) -> tuple[int, int]:
    """Follow a root edge and then PUCT to a leaf, adding it if it is new.

    Returns the leaf and the length of its history, which is written to `history`.
    """
    index, ply = ROOT, tree.counts[ROOT_PLY]
    while True:
        node = tree.nodes[index]
        history[ply] = node.hash
        ply += 1
        if edge == node.first_edge + node.tried:
            state = tree.states[tree.counts[NODES_USED]]
            referee.copy_state(tree.states[index], state)
            referee.play(game, state, as_int(tree.moves[edge]))
            leaf = _new_node(tree, game, index)
            tree.children[edge] = leaf
            node.tried += 1
            if index != ROOT:
                line_up_next(tree, node)
            return leaf, ply
        index = as_int(tree.children[edge])
        node = tree.nodes[index]
        if ply >= len(history):
            return index, ply
        if node.edge_count == 0 and node.proven == UNPROVEN:
            expand(tree, game, net, index, history[:ply])
        if node.edge_count == 0 or node.proven != UNPROVEN:
            return index, ply
        edge = select(tree, index)


@kernel
def evaluate(tree: Tree, game: Referee, net: Any, leaf: int, history: Array) -> float:
    """A leaf's value for its mover, from the rules if they give one and else from `net`."""
    node, state = tree.nodes[leaf], tree.states[leaf]
    if node.visits == 0:
        result = referee.result(game, state, history, UNCOUNTED)
        if result != ONGOING:
            node.proven = value_for(node.mover, result, 0)
        elif hooks.in_check(game.tables, state):
            expand(tree, game, net, leaf, history)  # It may be mate.
    if node.proven != UNPROVEN:
        return float(node.proven)
    advantage = evaluator.advantage(net, game, state, history)
    evaluator.take_note(net, tree.notes[leaf])
    return 1 - 2 / (1 + math.exp(2 * advantage))


@inline
def _try_to_prove(tree: Tree, node: Any) -> None:
    """A node is proven by one winning move, or once all its moves are."""
    best, plies, open_moves = -2, 0, node.tried < node.edge_count
    for edge in range(as_int(node.first_edge), as_int(node.first_edge + node.tried)):
        child = tree.nodes[tree.children[edge]]
        if child.proven == UNPROVEN:
            open_moves = True
            continue
        value = as_int(value_for(node.mover, child.proven, child.mover))
        # The winner hurries and the loser delays.
        if value > best or (value == best and (child.proof_plies < plies) == (value > 0)):
            best, plies = value, as_int(child.proof_plies)
    if best == 1 or not open_moves:
        node.proven, node.proof_plies = best, plies + 1


@kernel
def back_up(tree: Tree, leaf: int, value: float) -> None:
    """Add a leaf's value to each node from `leaf` to the root, and carry proofs up."""
    index, node = leaf, tree.nodes[leaf]
    while True:
        node.visits += 1
        node.value_sum += value
        if index == ROOT:
            return
        child, index = node, as_int(node.parent)
        node = tree.nodes[index]
        value = value_for(node.mover, value, child.mover)
        if child.proven != UNPROVEN:
            _try_to_prove(tree, node)
            if node.proven != UNPROVEN:
                value = float(node.proven)


@inline
def reach(tree: Tree, game: Referee, net: Any, history: Array, edge: int) -> bool:
    """Begin a simulation through a root edge that is tried or next. True if `net` defers."""
    leaf, ply = descend(tree, game, net, history, edge)
    tree.counts[LEAF], tree.counts[LEAF_PLY] = leaf, ply
    is_open = tree.nodes[leaf].proven == UNPROVEN
    return is_open and evaluator.defer(net, game, tree.states[leaf], history[:ply])


@inline
def conclude(tree: Tree, game: Referee, net: Any, history: Array) -> int:
    """End the simulation that `reach` began. Returns the evaluations made."""
    leaf, ply = tree.counts[LEAF], tree.counts[LEAF_PLY]
    tree.counts[LEAF] = ROOT
    back_up(tree, leaf, evaluate(tree, game, net, leaf, history[:ply]))
    return 1 if tree.nodes[leaf].proven == UNPROVEN else 0

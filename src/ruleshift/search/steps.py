"""A step of each of a batch's searches that play to win."""

from typing import NamedTuple

from ruleshift.games.hooks import NO_MOVE
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array
from ruleshift.kernel.launch import per_game
from ruleshift.nets import evaluator
from ruleshift.nets.deferred import DONE, NEW, WAITING, Deferred, row_of
from ruleshift.search import puct, tree
from ruleshift.search.tree import MAX_DEPTH, ROOT, Tree


class Roots(NamedTuple):
    """What G searches are asked, as `puct.search` has it, and their answers."""

    states: Array
    histories: Array
    plies: Array
    nodes: Array
    varieties: Array
    dice: Array
    planted: Array
    """Whether the search goes on in the tree that it has."""
    moves: Array
    values: Array


@per_game
def search_step(
    i: int, game: Referee, leaves: Deferred, forest: Tree, roots: Roots, stages: Array, stop: Array
) -> None:
    stage = stages[i]
    if stage != NEW and stage != WAITING:
        return
    net, found, ply = row_of(leaves, i), tree.tree_of(forest, i), roots.plies[i]
    state, history = roots.states[i], roots.histories[i][: ply + MAX_DEPTH + 1]
    stages[i] = WAITING
    if not roots.planted[i]:
        if stage == NEW and evaluator.defer(net, game, state, history[:ply]):
            return
        tree.plant(found, game, net, state, history, ply)
        puct.vary(found, roots.nodes[i], roots.varieties[i], roots.dice[i])
        roots.planted[i] = 1
    if not puct.go_on(found, game, net, history, roots.nodes[i], stop):
        # A position that the rules hold to be over has no edges.
        is_open = found.nodes[ROOT].edge_count > 0
        roots.moves[i] = found.moves[puct.best_edge(found, ROOT)] if is_open else NO_MOVE
        roots.values[i], stages[i] = tree.mean_value(found.nodes[ROOT]), DONE

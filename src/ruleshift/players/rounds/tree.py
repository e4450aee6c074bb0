"""Tree search, with twice the simulations each round.

Each thread grows a tree of its own, and their roots are added up (root parallelisation).
"""

import functools
import time
from collections import defaultdict
from collections.abc import Generator
from dataclasses import replace
from typing import cast

import numpy as np

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.nets.evaluator import NOTE
from ruleshift.players.player import Candidate, Thought
from ruleshift.players.rounds.task import (
    FIRST_ROUND,
    Rounds,
    Task,
    alongside,
    depth_of,
    limits_of,
    searchers_of,
)
from ruleshift.players.searchers import TreeSearcher, most_tree_nodes, tree_rank
from ruleshift.players.searching import SearchPlayer
from ruleshift.search.tree import EDGES_USED, NODE, ROOT, UNPROVEN, Tree

ROUND_SECONDS = 0.25
"""Rounds stop doubling at this length, so that reports keep coming."""
HELPER_VARIETY = 0.1
"""Without root bonuses of its own, a network would grow the same tree on every thread."""
LEAST_PRIOR = 1e-3
IRRESISTIBLE = 1000.0
EDGE_BYTES = 12
USUAL_BYTES = 1 << 29
WON = 1


class TreeRounds(Rounds):
    def __init__(self, player: SearchPlayer, threads: int, size: int | None) -> None:
        nodes = (size or USUAL_BYTES) // _node_bytes(player.game)
        if size is None:
            nodes = max(nodes, min(player.nodes, most_tree_nodes(player.game)))
        searchers = searchers_of(player, threads, max(2, nodes // threads))
        self._searchers = cast(list[TreeSearcher], searchers)
        self.limits = limits_of(player)

    def run(self, task: Task) -> Generator[Thought, None, None]:
        searchers = self._searchers[: max(1, task.simulations // FIRST_ROUND)]
        for index, searcher in enumerate(searchers):
            _plant(searcher, task, HELPER_VARIETY if index else 0.0)
        if task.lines > 1:  # A move has no value until it is tried.
            _try_moves(searchers[0], task, task.lines, task.simulations)
        wanted, began = FIRST_ROUND * len(searchers), time.perf_counter()
        stop = new_stop_flag()  # The first round is always finished.
        while True:
            most = min(task.simulations, searchers[0].nodes * len(searchers))
            thought = _grow(searchers, task, min(wanted, most), stop)
            yield replace(thought, depth=depth_of(thought.nodes))
            proven = any(each.tree.nodes[ROOT]["proven"] != UNPROVEN for each in searchers)
            if proven or task.stop[0] or thought.nodes >= most:
                return
            growth = min(1.0, ROUND_SECONDS / (time.perf_counter() - began))
            wanted, stop = thought.nodes + max(FIRST_ROUND, int(growth * thought.nodes)), task.stop


def _node_bytes(game: Game) -> int:
    """Roughly: about half of the nodes are given edges."""
    edges = len(game.start().codes) * EDGE_BYTES // 2
    return int(game.starts[0].nbytes) + NODE.itemsize + 4 * NOTE + edges


def _plant(searcher: TreeSearcher, task: Task, variety: float) -> None:
    searcher.grow(task.position, 1, variety, task.stop, anew=True)
    if task.is_restricted or searcher.tree.nodes[ROOT]["edge_count"] < task.lines:
        _set_root_moves(searcher.tree, task.codes)


def _set_root_moves(tree: Tree, codes: list[int]) -> None:
    """Give a new root these edges, even those that the family would leave out."""
    root = tree.nodes[ROOT]
    known = dict(zip(tree.moves[: root["edge_count"]].tolist(), tree.priors))
    priors = np.array([known.get(code, LEAST_PRIOR) for code in codes])
    order = np.argsort(-priors, kind="stable")
    tree.moves[: len(codes)] = np.array(codes)[order]
    tree.priors[: len(codes)] = priors[order] / priors.sum()
    root["first_edge"], root["edge_count"], root["proven"] = 0, len(codes), UNPROVEN
    tree.counts[EDGES_USED] = len(codes)


def _try_moves(searcher: TreeSearcher, task: Task, count: int, nodes: int) -> None:
    """Try untried root moves once each, until `count` are tried or the tree has `nodes`."""
    tree, root = searcher.tree, searcher.tree.nodes[ROOT]
    for edge in range(root["tried"], min(count, root["edge_count"])):
        visits, was_won = int(root["visits"]), root["proven"] == WON
        if visits >= min(nodes, searcher.nodes):
            return
        root["proven"], tree.bonus[edge] = UNPROVEN, IRRESISTIBLE
        searcher.grow(task.position, visits + 1, 0.0, new_stop_flag(), anew=False)
        tree.bonus[edge] = 0.0
        if was_won:
            root["proven"] = WON


def _grow(searchers: list[TreeSearcher], task: Task, nodes: int, stop: Array) -> Thought:
    """Grow the trees to `nodes` in all."""
    thoughts: dict[int, Thought] = {}

    def grow(index: int) -> None:
        searcher, share = searchers[index], len(range(index, nodes, len(searchers)))
        choice = searcher.grow(task.position, share, 0.0, stop, anew=False)
        root = searcher.tree.nodes[ROOT]
        if root["proven"] == WON and root["proof_plies"] > 1:  # Another move may win at once.
            _try_moves(searcher, task, len(task.codes), task.simulations // len(searchers))
            choice = searcher.grow(task.position, share, 0.0, stop, anew=False)
        thoughts[index] = searcher.read(choice, task.lines)

    with alongside(functools.partial(grow, index) for index in range(1, len(searchers))):
        grow(0)
    return thoughts[0] if len(thoughts) == 1 else _merged(list(thoughts.values()))


def _merged(thoughts: list[Thought]) -> Thought:
    views: defaultdict[int, list[Candidate]] = defaultdict(list)
    for thought in thoughts:
        for candidate in thought.candidates:
            views[candidate.code].append(candidate)
    best, *others = sorted(map(_merged_move, views.values()), key=tree_rank, reverse=True)
    nodes = sum(thought.nodes for thought in thoughts)
    value = sum((thought.value or 0) * thought.nodes for thought in thoughts) / nodes
    value = best.value or value if best.proof_plies else value
    return Thought([best, *others], list(best.line) or [best.code], nodes, value)


def _merged_move(views: list[Candidate]) -> Candidate:
    """One tree's proof settles the move. Otherwise each tree counts by its visits."""
    lead = max(views, key=lambda view: (bool(view.proof_plies), bool(view.line), view.visits))
    visits = sum(view.visits or 0 for view in views)
    if lead.proof_plies or not visits:
        return replace(lead, visits=visits)
    value = sum((view.value or 0) * (view.visits or 0) for view in views) / visits
    return replace(lead, visits=visits, value=value)

"""The same searches on a GPU and by the CPU's own kernels, and their comparison.

As a program, it pickles what `Gpu()` finds. Numba's simulator needs a process of its own.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import torch
from networks import random_model

import ruleshift
from benchmarks import probes
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.gpu import Gpu
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.batchplay import batch_play
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.selfplay import self_play
from ruleshift.nets.playing import Answerer
from ruleshift.nets.sparse import new_sparse
from ruleshift.search import puct
from ruleshift.search.forest import Forest, Question
from ruleshift.search.tree import MAX_DEPTH, NODES_USED, new_tree

NODES, VARIETY, SEED = 40, 0.05, 5


class Trial:
    """`count` searches from along a random game, and `count` games of up to `plies` plies."""

    def __init__(self, rules, count, plies):
        self.game = game = ruleshift.load(rules)
        self.weights, self.count = random_model(game).weights_for(game), count
        self.style = recipe_for(game).style._replace(nodes=12, max_plies=plies, random_plies=2)

    def questions(self):
        """The last is a move from the end, so that proofs are carried up."""
        line = probes.random_game(self.game, SEED)[0][:-1]
        plies = np.linspace(0, len(line) - 1, self.count).astype(int)
        return [Question(line[ply], NODES, VARIETY, new_dice(i)) for i, ply in enumerate(plies)]

    def on_gpu(self, gpu):
        """In float32, since half precision would give other trees."""
        forest = Forest(Answerer(self.game, self.weights, gpu, torch.float32), NODES, self.count)
        moves = forest.search(self.questions(), new_stop_flag())
        trees = [outline(forest.tree(row), move) for row, move in enumerate(moves)]
        return trees, self._games(batch_play, device=gpu, precision=torch.float32)

    def on_cpu(self):
        return [self._search(*each[:4]) for each in self.questions()], self._games(self_play)

    def _search(self, position, nodes, variety, dice):
        game, tree = self.game, new_tree(self.game, nodes)
        history = np.append(position.history, np.zeros(MAX_DEPTH + 1, np.uint64))
        root = position.state, history, len(position.history)
        net, stop = new_sparse(game, self.weights), new_stop_flag()
        edge = puct.search(tree, game.referee, net, *root, nodes, variety, dice, stop)
        return outline(tree, tree.moves[edge])

    def _games(self, play, **options):
        games = self.game, self.weights, self.style, SEED, range(self.count)
        played = play(*games, new_stop_flag(), **options).experience
        ends = np.cumsum(played.plies)[:-1]
        parts = (np.split(part, ends) for part in (played.moves, played.samples, played.values))
        return [
            ((result, moves.tolist(), samples.tolist()), values)
            for result, moves, samples, values in zip(played.results, *parts, strict=True)
        ]


def outline(tree, move):
    """All that is whole numbers in a tree, and then its values and priors."""
    nodes = tree.nodes[: tree.counts[NODES_USED]]
    edges = [e for node in nodes for e in range(node.first_edge, node.first_edge + node.tried)]
    fields = ["hash", "visits", "parent", "edge_count", "tried", "mover", "proven", "proof_plies"]
    shape = move, nodes[fields].tolist(), tree.moves[edges].tolist(), tree.children[edges].tolist()
    return shape, np.append(nodes["value_sum"] / nodes["visits"], tree.priors[edges])


def assert_same(found, expected, share=1.0, tolerance=1e-4):
    """share: of the trees, and of the games, that must have the same whole numbers."""
    for ours, theirs in zip(found, expected, strict=True):
        same = [(a[1], b[1]) for a, b in zip(ours, theirs, strict=True) if a[0] == b[0]]
        assert len(same) >= share * len(theirs) > 0
        for a, b in same:
            np.testing.assert_allclose(a, b, atol=tolerance)


if __name__ == "__main__":
    path, rules, *sizes = sys.argv[1:]
    Path(path).write_bytes(pickle.dumps(Trial(rules, *map(int, sizes)).on_gpu(Gpu())))

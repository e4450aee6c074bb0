"""The searches as Python calls them: each owns its memory, and can explain its last search."""

import math
from typing import Any

import numpy as np

from ruleshift.games.game import Game, Position
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import Array
from ruleshift.players.player import Candidate, Thought
from ruleshift.search import alphabeta, puct, table, tree

MAX_LINE = 20


def _with_room(position: Position, plies: int) -> Array:
    history = np.empty(len(position.history) + plies + 1, np.uint64)
    history[: len(position.history)] = position.history
    return history


class TreeSearcher:
    def __init__(self, game: Game, net: Any, nodes: int) -> None:
        self.game, self.net, self.nodes = game, net, nodes
        self.tree = tree.new_tree(game, nodes)

    def pick(self, position: Position, variety: float, dice: Array, stop: Array) -> int:
        history = _with_room(position, tree.MAX_DEPTH)
        edge = puct.search(
            self.tree, self.game.referee, self.net, position.state, history,
            len(position.history), self.nodes, variety, dice, stop,
        )  # fmt: skip
        return int(self.tree.moves[edge])

    def think(self, position: Position, dice: Array, stop: Array) -> Thought:
        choice = self.pick(position, 0.0, dice, stop)
        found, root = self.tree, self.tree.nodes[tree.ROOT]
        candidates = [
            Candidate(
                int(found.moves[edge]),
                float(tree.edge_value(found, root, edge)) if edge < root.tried else None,
                float(found.priors[edge]),
                int(found.nodes[found.children[edge]].visits) if edge < root.tried else 0,
            )
            for edge in range(root.edge_count)
        ]
        candidates.sort(key=lambda c: (c.code == choice, c.visits, c.prior), reverse=True)
        line: list[int] = []
        index = tree.ROOT
        while len(line) < MAX_LINE and (node := found.nodes[index]).tried:
            edge = puct.best_edge(found, index)
            line.append(int(found.moves[edge]))
            if edge >= node.first_edge + node.tried:
                break
            index = found.children[edge]
        value = float(tree.mean_value(root))
        return Thought(candidates, line or [choice], int(root.visits), value)


class AlphaBetaSearcher:
    def __init__(self, game: Game, net: Any, nodes: int, depth: int = alphabeta.MAX_DEPTH) -> None:
        self.game, self.net, self.nodes, self.depth = game, net, nodes, depth
        self.work = alphabeta.new_alphabeta(game, nodes)

    def pick(self, position: Position, variety: float, dice: Array, stop: Array) -> int:
        return self._search(position, self.nodes, variety, dice, stop)[0]

    def think(self, position: Position, dice: Array, stop: Array) -> Thought:
        """Alpha-beta only proves other moves worse, so it has a value for its choice alone."""
        move, score = self._search(position, self.nodes, 0.0, dice, stop)
        value = math.tanh(score / table.SCORE_UNIT)
        line: list[int] = []
        while len(line) < MAX_LINE and move in position.codes:
            line.append(move)
            position = position.play_code(move)
            key = np.uint64(position.hash)
            slot = table.entry_for(self.work.table, key)
            move = int(slot.move) if table.holds(slot, key) else NO_MOVE
        nodes = int(self.work.counts[alphabeta.NODES])
        return Thought([Candidate(line[0], value)], line, nodes, value)

    def _search(
        self, position: Position, nodes: int, variety: float, dice: Array, stop: Array
    ) -> tuple[int, int]:
        history = _with_room(position, alphabeta.MAX_PLY)
        return alphabeta.search(
            self.work, self.game.referee, self.net, position.state, history,
            len(position.history), nodes, self.depth, variety, dice, stop,
        )  # fmt: skip

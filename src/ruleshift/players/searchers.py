"""The searches as Python calls them: each owns its memory, and can explain its last search."""

import math
from typing import Any, Protocol

import numpy as np

from ruleshift.games.game import Game, Position
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import Array, as_int, entry
from ruleshift.nets.untrained import new_playout
from ruleshift.players.player import Candidate, Thought
from ruleshift.search import alphabeta, flat, frames, puct, table, tree
from ruleshift.search.puct import best_edge
from ruleshift.search.tree import ROOT, Tree, edge_value, mean_value

MAX_LINE = 20
MAX_TREE_BYTES = 1 << 29
"""For the states of one tree."""


def most_tree_nodes(game: Game) -> int:
    return MAX_TREE_BYTES // game.starts[0].nbytes


class Searcher(Protocol):
    def pick(self, position: Position, variety: float, stop: Array) -> int: ...

    def think(self, position: Position, stop: Array) -> Thought: ...


def _with_room(position: Position, plies: int) -> Array:
    history = np.empty(len(position.history) + plies + 1, np.uint64)
    history[: len(position.history)] = position.history
    return history


@entry
def _read_tree(
    found: Tree, values: Array, visits: Array, line: Array
) -> tuple[int, int, int, int, float]:
    """Write the values and visits of the root's tried edges, and the expected line.

    Returns the root's edges, those tried, the line's length, and the root's visits and value.
    """
    root = found.nodes[ROOT]
    for edge in range(as_int(root.tried)):
        values[edge] = edge_value(found, root, edge)
        visits[edge] = found.nodes[found.children[edge]].visits
    length, index = 0, ROOT
    while length < len(line) and found.nodes[index].tried:
        node, edge = found.nodes[index], best_edge(found, index)
        line[length] = found.moves[edge]
        length += 1
        if edge >= as_int(node.first_edge + node.tried):
            break
        index = as_int(found.children[edge])
    value = float(mean_value(root))
    return as_int(root.edge_count), as_int(root.tried), length, as_int(root.visits), value


class TreeSearcher:
    def __init__(self, game: Game, net: Any, nodes: int, dice: Array, uct: bool = False) -> None:
        self.game, self.net, self.dice = game, net, dice
        self.nodes = min(nodes, most_tree_nodes(game))
        self.tree = tree.new_tree(game, self.nodes, uct)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        history = _with_room(position, tree.MAX_DEPTH)
        edge = puct.search(
            self.tree, self.game.referee, self.net, position.state, history,
            len(position.history), self.nodes, variety, self.dice, stop,
        )  # fmt: skip
        return int(self.tree.moves[edge])

    def think(self, position: Position, stop: Array) -> Thought:
        choice = self.pick(position, 0.0, stop)
        found, count = self.tree, len(position.codes)
        values, visits = np.empty(count), np.zeros(count, np.int64)
        line = np.empty(MAX_LINE, np.int64)
        edges, tried, length, nodes, value = _read_tree(found, values, visits, line)
        priors = [None] * edges if found.uct else found.priors[:edges].tolist()
        known = [*values[:tried].tolist(), *[None] * (edges - tried)]
        codes = found.moves[:edges].tolist()
        candidates = list(map(Candidate, codes, known, priors, visits.tolist()))
        candidates.sort(key=lambda c: (c.code == choice, c.visits, c.prior or 0), reverse=True)
        return Thought(candidates, line[:length].tolist() or [choice], nodes, value)


class AlphaBetaSearcher:
    def __init__(
        self,
        game: Game,
        net: Any,
        nodes: int,
        dice: Array,
        depth: int = alphabeta.MAX_DEPTH,
        selective: bool = True,
    ) -> None:
        self.game, self.net, self.nodes, self.dice, self.depth = game, net, nodes, dice, depth
        self.work = frames.new_alphabeta(game, nodes, selective)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self._search(position, variety, stop)[0]

    def think(self, position: Position, stop: Array) -> Thought:
        """Alpha-beta only proves other moves worse, so it has a value for its choice alone."""
        move, score = self._search(position, 0.0, stop)
        value = math.tanh(score / table.SCORE_UNIT)
        line: list[int] = []
        while len(line) < MAX_LINE and move in position.codes:
            line.append(move)
            position = position.play_code(move)
            key = np.uint64(position.hash)
            slot = table.entry_for(self.work.table, key)
            move = int(slot.move) if table.holds(slot, key) else NO_MOVE
        nodes = int(self.work.counts[frames.NODES])
        return Thought([Candidate(line[0], value)], line, nodes, value)

    def ban(self, codes: list[int]) -> None:
        """Keep these moves, which must not be all, from being chosen."""
        self.work.banned[: len(codes)], self.work.counts[frames.BANNED] = codes, len(codes)

    def _search(self, position: Position, variety: float, stop: Array) -> tuple[int, int]:
        history = _with_room(position, frames.MAX_PLY)
        return alphabeta.search(
            self.work, self.game.referee, self.net, position.state, history,
            len(position.history), self.nodes, self.depth, variety, self.dice, stop,
        )  # fmt: skip


class FlatSearcher:
    def __init__(self, game: Game, nodes: int, dice: Array) -> None:
        self.game, self.nodes, self.playout = game, nodes, new_playout(game, dice)
        self.random = np.random.default_rng(dice)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self.think(position, stop).candidates[0].code

    def think(self, position: Position, stop: Array) -> Thought:
        moves = self.random.permutation(np.array(position.codes, np.int32))
        totals, history = (
            np.zeros(len(moves)),
            np.append(position.history, np.uint64(position.hash)),
        )
        nodes = flat.search(
            self.playout, self.game.referee, position.state, history, moves, self.nodes,
            position.state.copy(), totals, stop,
        )  # fmt: skip
        visits = [len(range(i, nodes, len(moves))) for i in range(len(moves))]
        tried = zip(moves.tolist(), totals.tolist(), visits)
        candidates = [Candidate(code, total / n, None, n) for code, total, n in tried if n]
        candidates.sort(key=lambda candidate: -(candidate.value or 0))
        return Thought(candidates, [candidates[0].code], nodes, candidates[0].value)

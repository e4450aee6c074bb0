"""The searches as Python calls them: each owns its memory, and can explain its last search."""

import math
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from ruleshift.games.game import Game, Position
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import Array, as_int, entry
from ruleshift.nets.evaluator import NOTE
from ruleshift.nets.untrained import new_playout
from ruleshift.players.player import Candidate, Thought
from ruleshift.search import alphabeta, flat, frames, puct, table, tree
from ruleshift.search.puct import best_edge
from ruleshift.search.tree import EDGES_USED, ROOT, Tree, edge_value, mean_value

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
def _read_root(found: Tree, values: Array, visits: Array, proofs: Array) -> tuple[int, int, float]:
    """Describe the root's tried edges. proofs: the plies to a proven win or loss, or else 0.

    Returns how many edges it has, how many of them are tried, and its value.
    """
    root = found.nodes[ROOT]
    for edge in range(as_int(root.tried)):
        child = found.nodes[found.children[edge]]
        values[edge], visits[edge] = edge_value(found, root, edge), child.visits
        proofs[edge] = child.proof_plies + 1 if abs(child.proven) == 1 else 0
    return as_int(root.edge_count), as_int(root.tried), float(mean_value(root))


@entry
def _read_line(found: Tree, edge: int, line: Array) -> int:
    """Write the play that is expected from a root edge on, and return its length."""
    node = found.nodes[ROOT]
    for ply in range(len(line)):
        line[ply] = found.moves[edge]
        if edge >= as_int(node.first_edge + node.tried):
            return ply + 1
        index = as_int(found.children[edge])
        node = found.nodes[index]
        if not node.tried:
            return ply + 1
        edge = best_edge(found, index)
    return len(line)


def tree_rank(candidate: Candidate) -> tuple[float, int, float, float]:
    """Higher for a better move: the quickest proven win first, and the quickest loss last."""
    value, plies = candidate.value or 0.0, candidate.proof_plies
    return value / plies if plies else 0.0, candidate.visits or 0, value, candidate.prior or 0.0


class TreeSearcher:
    def __init__(
        self, game: Game, net: Any, nodes: int, dice: Array, uct: bool = False, note: int = NOTE
    ) -> None:
        self.game, self.net, self.dice = game, net, dice
        self.nodes = min(nodes, most_tree_nodes(game))
        self.tree = tree.new_tree(game, self.nodes, uct, note)
        self._kernel = game.direct(puct.search, type(net))

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self.grow(position, self.nodes, variety, stop, anew=True)

    def think(self, position: Position, stop: Array) -> Thought:
        return self.read(self.pick(position, 0.0, stop))

    def grow(self, position: Position, nodes: int, variety: float, stop: Array, anew: bool) -> int:
        """Search until the root has `nodes` visits, and return the move to play."""
        state, history = position.state, _with_room(position, tree.MAX_DEPTH)
        edge = self._kernel.call(
            self.tree, self.game.referee, self.net, state if anew else state[:0], history,
            len(position.history), int(nodes), float(variety), self.dice, stop,
        )  # fmt: skip
        # A position that the rules hold to be over has no edges.
        return self.tree.moves.item(edge) if self.tree.counts.item(EDGES_USED) else NO_MOVE

    def read(self, choice: int, lines: int = 1) -> Thought:
        """What the tree holds, with the play expected after each of the best `lines` moves."""
        found, room = self.tree, self.game.max_moves
        values, (visits, proofs) = np.empty(room), np.zeros((2, room), np.int64)
        edges, tried, value = _read_root(found, values, visits, proofs)
        priors = [None] * edges if found.uct else found.priors[:edges].tolist()
        known = [*values[:tried].tolist(), *[None] * (edges - tried)]
        codes = found.moves[:edges].tolist()
        facts = zip(codes, known, priors, visits.tolist(), proofs.tolist())
        candidates = [
            Candidate(code, worth, prior, count, proof_plies=plies or None)
            for code, worth, prior, count, plies in facts
        ]
        candidates.sort(key=lambda each: (each.code == choice, tree_rank(each)), reverse=True)
        line = np.empty(MAX_LINE, np.int64)
        for place, candidate in enumerate(candidates[:lines]):
            length = _read_line(found, codes.index(candidate.code), line)
            candidates[place] = replace(candidate, line=line[:length].tolist())
        nodes = int(found.nodes[ROOT]["visits"])
        return Thought(candidates, list(candidates[0].line), nodes, value)


class Scored(NamedTuple):
    """What alpha-beta found."""

    score: int
    line: list[int]

    def candidate(self) -> Candidate:
        plies = table.WIN - abs(self.score) if abs(self.score) > table.DECIDED else None
        value = math.tanh(self.score / table.SCORE_UNIT)
        return Candidate(self.line[0], value, line=self.line, proof_plies=plies)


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
        self._kernel = game.direct(alphabeta.search, type(net))

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self._search(position, self.nodes, self.depth, variety, stop)[0]

    def think(self, position: Position, stop: Array) -> Thought:
        """Alpha-beta only proves other moves worse, so it has a value for its choice alone."""
        best = self.deepen(position, self.nodes, self.depth, stop).candidate()
        nodes, depth = self.work.counts[[frames.NODES, frames.REACHED]].tolist()
        return Thought([best], list(best.line), nodes, best.value, depth)

    def deepen(
        self, position: Position, nodes: int, depth: int, stop: Array, last: Scored | None = None
    ) -> Scored:
        """Search to `depth`. last: the result at one ply less, which leaves one round to do."""
        work, counts = self.work, self.work.counts
        if last:
            counts[frames.SKIPPED] = depth - 1
            counts[frames.LEADER], counts[frames.LEADER_SCORE] = last.line[0], last.score
        move, score = self._search(position, nodes, depth, 0.0, stop)
        counts[frames.SKIPPED] = 0
        line = work.lines[0, : work.frames[0]["line_length"]].tolist()
        # A round that was cut short may have no line for its move.
        lines = (line, last.line if last else [], [move])
        return Scored(score, next(each for each in lines if each[:1] == [move]))

    def ban(self, codes: list[int]) -> None:
        """Keep these moves, which must not be all, from being chosen."""
        self.work.banned[: len(codes)], self.work.counts[frames.BANNED] = codes, len(codes)

    def _search(
        self, position: Position, nodes: int, depth: int, variety: float, stop: Array
    ) -> tuple[int, int]:
        history = _with_room(position, frames.MAX_PLY)
        move, score = self._kernel.call(
            self.work, self.game.referee, self.net, position.state, history,
            len(position.history), int(nodes), int(depth), float(variety), self.dice, stop,
        )  # fmt: skip
        return int(move), int(score)  # Uncompiled, it returns NumPy's integers.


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

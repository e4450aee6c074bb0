"""Searches that play to win, many at once, with one network for all their leaves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ruleshift.games.game import Position
from ruleshift.kernel import Array
from ruleshift.kernel.launch import Records, map_arrays, on_host
from ruleshift.nets.deferred import IDLE, NEW
from ruleshift.nets.playing import Answerer
from ruleshift.search.batch import Batch, room_for, stacked
from ruleshift.search.steps import Roots, search_step
from ruleshift.search.tree import MAX_DEPTH, Tree, new_tree


class Question(NamedTuple):
    position: Position
    nodes: int
    variety: float
    dice: Array
    anew: bool = True
    """Otherwise the search goes on in the tree of the last question in its row."""


class Forest:
    """Trees of `nodes` nodes: as many as wanted, or as fit."""

    def __init__(self, answerer: Answerer, nodes: int, wanted: int) -> None:
        self.answerer, self.device, game = answerer, answerer.device, answerer.game
        tree = new_tree(game, nodes, note=answerer.network.note_width)
        self.count = room_for(wanted, tree, answerer)
        self._trees, self._nodes = stacked(tree, self.count, self.device), nodes
        self._trees.bonus.zero_()
        self._make_room(game.default_max_moves)

    def search(self, questions: Sequence[Question], stop: Array) -> list[int]:
        """The moves to play, for up to `count` questions."""
        size, longest = len(questions), max(len(each.position.history) for each in questions)
        if longest + MAX_DEPTH >= self._roots.histories.shape[1]:
            self._make_room(2 * longest)
        histories = np.zeros((size, longest), np.uint64)
        for row, each in zip(histories, questions):
            row[: len(each.position.history)] = each.position.history
        roots, stages = self._roots, self._batch.stages
        for target, rows in (
            (roots.states, [each.position.state for each in questions]),
            (roots.histories[:, :longest], histories),
            (roots.plies, [len(each.position.history) for each in questions]),
            (roots.nodes, [each.nodes for each in questions]),
            (roots.varieties, [each.variety for each in questions]),
            (roots.dice, [each.dice for each in questions]),
            (roots.planted, [not each.anew for each in questions]),
        ):
            target[:size].copy_(torch.from_numpy(np.array(rows)))
        stages[:size], stages[size:] = NEW, IDLE
        self._batch.run(stop)
        for each, dice in zip(questions, on_host(roots.dice[:size])):
            each.dice[0] = dice[0]
        return roots.moves[:size].tolist()

    def values(self) -> list[float]:
        """Of the positions that were last searched, by row."""
        return self._roots.values.tolist()

    def tree(self, row: int) -> Tree:
        """The tree itself on a CPU, and else a copy."""

        def one(rows: Any) -> Array:
            is_records = isinstance(rows, Records)
            return on_host(Records(rows.memory[row], rows.dtype) if is_records else rows[row])

        return map_arrays(one, self._trees)

    def _make_room(self, plies: int) -> None:
        game, (whole, real) = self.answerer.game, (np.empty((), np.int64), np.empty((), float))
        history, dice = np.empty(plies + MAX_DEPTH + 1, np.uint64), np.empty(1, np.uint64)
        roots = Roots(game.starts[0], history, whole, whole, real, dice, whole, whole, real)
        self._roots: Any = stacked(roots, self.count, self.device)
        memory = self._trees, self._roots
        self._batch = Batch(self.answerer, self.count, self._nodes, search_step, *memory)

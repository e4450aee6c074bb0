"""The player of a linear model or a table of Q values."""

from typing import Annotated, Any

import numpy as np

from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.nets.file import ModelFile
from ruleshift.nets.linear import new_linear, read_weights
from ruleshift.nets.model import SearchName
from ruleshift.nets.qtable import QTable, read_qtable
from ruleshift.players.player import Candidate, Player, Thought
from ruleshift.players.searchers import AlphaBetaSearcher, Searcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer
from ruleshift.players.syntax import LimitOptions, PlayerText, Word
from ruleshift.search import greedy


class _Options(LimitOptions):
    search: Annotated[SearchName, Word] | None = None


class GreedySearcher:
    """For an evaluator whose logits are the values of the moves."""

    def __init__(self, game: Game, net: Any, dice: Array) -> None:
        self.game, self.net, self.dice = game, net, dice

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return position.codes[self._search(position)[0]]

    def think(self, position: Position, stop: Array) -> Thought:
        best, values = self._search(position)
        order = sorted(range(len(values)), key=lambda i: (i != best, -values[i]))
        candidates = [Candidate(position.codes[i], float(values[i].clip(-1, 1))) for i in order]
        return Thought(candidates, [candidates[0].code], 1, candidates[0].value)

    def _search(self, position: Position) -> tuple[int, Array]:
        moves = np.array(position.codes, np.int32)
        values = np.empty(len(moves), np.float32)
        best = greedy.search(self.game.referee, self.net, position.state, moves, values, self.dice)
        return best, values


class ClassicPlayer(SearchPlayer):
    """Plays greedily, as it did in training, unless it is given a limit or a search."""

    def __init__(
        self, game: Game, name: str, model: Array | QTable, options: _Options, seed: int
    ) -> None:
        nodes = options.node_limit if options.model_fields_set else 1
        super().__init__(game, name, nodes, options.ms, seed)
        self._model = model
        self.search = None if nodes == 1 else options.search or "alphabeta"
        if self.search == "tree":
            self.check_tree_fits()

    @property
    def plies_per_move(self) -> float:
        """A linear model tries every move of a node."""
        return self.nodes * self.game.max_moves

    def new_searcher(self) -> Searcher:
        model = self._model
        if isinstance(model, QTable):
            net: Any = model._replace(moves=model.moves.copy())
        else:
            net = new_linear(self.game, model)
        if self.search is None:
            return GreedySearcher(self.game, net, self.dice)
        if self.search == "tree":
            return TreeSearcher(self.game, net, self.nodes, self.dice)
        return AlphaBetaSearcher(self.game, net, self.nodes, self.dice, selective=False)


def from_file(file: ModelFile, text: PlayerText, game: Game, seed: int) -> Player:
    options = text.options(_Options, target=True)
    model = read_qtable(file, game) if file.kind == "q" else read_weights(file, game)
    return ClassicPlayer(game, text.text, model, options, seed)

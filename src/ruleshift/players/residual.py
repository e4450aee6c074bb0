"""The player of a residual network, or of a user's own."""

import functools
import math
from typing import Annotated, Literal

from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.nets.devices import open_device
from ruleshift.nets.file import ModelFile
from ruleshift.nets.own import OwnNet, read_own_net
from ruleshift.nets.planes import board_shape
from ruleshift.nets.playing import Answerer
from ruleshift.nets.residual import ResidualModel, load_residual
from ruleshift.nets.single import new_single
from ruleshift.players.gathering import NetworkPlayer
from ruleshift.players.player import Player
from ruleshift.players.searchers import MAX_TREE_BYTES, Searcher, TreeSearcher
from ruleshift.players.syntax import LimitOptions, PlayerText, Word
from ruleshift.search.forest import Forest, Question

PRODUCTS_PER_NODE = 75_000
"""Of convolutions, in the time that a core takes for a node of a sparse network's search."""


class _Options(LimitOptions):
    search: Annotated[Literal["tree"], Word] = "tree"
    net: str | None = None


@functools.lru_cache(8)
def _answerer(game: Game, model: ResidualModel) -> Answerer:
    return Answerer(game, model, open_device("cpu"))


class LoneSearcher(TreeSearcher):
    """For a user's module: a batch of one, on the CPU."""

    grows_in_rounds = True

    def __init__(self, answerer: Answerer, nodes: int, dice: Array) -> None:
        self.game, self.nodes, self.dice = answerer.game, nodes, dice
        self._forest = Forest(answerer, nodes, 1)
        self.tree = self._forest.tree(0)

    def grow(self, position: Position, nodes: int, variety: float, stop: Array, anew: bool) -> int:
        return self._forest.search([Question(position, nodes, variety, self.dice, anew)], stop)[0]


class ResidualPlayer(NetworkPlayer):
    is_costly = True

    def __init__(
        self, game: Game, model: ResidualModel, nodes: int | None, ms: float | None, seed: int = 0
    ) -> None:
        super().__init__(game, model.digest, nodes, ms, seed)
        self.playable = self._model = model
        weights = sum(x.size for x in model.tensors.values() if x.ndim == 4)
        self.node_cost = max(1.0, weights * math.prod(board_shape(game)) / PRODUCTS_PER_NODE)
        node_bytes = game.starts[0].nbytes + 4 * _answerer(game, model).network.note_width
        self._most_nodes = MAX_TREE_BYTES // node_bytes
        if ms is None and self.nodes > self._most_nodes:
            raise InputError(
                f"a tree of this network has room for {self._most_nodes:,} nodes, not {nodes:,}."
            )

    def lone_searcher(self) -> Searcher:
        nodes, answerer = min(self.nodes, self._most_nodes), _answerer(self.game, self._model)
        if isinstance(self._model.shape, OwnNet):
            return LoneSearcher(answerer, nodes, self.dice)
        note = answerer.network.note_width
        return TreeSearcher(self.game, new_single(answerer), nodes, self.dice, note=note)


def from_file(file: ModelFile, text: PlayerText, game: Game, seed: int) -> Player:
    options = text.options(_Options, target=True)
    model = load_residual(file, read_own_net(options.net) if options.net else None)
    return ResidualPlayer(game, model, options.node_limit, options.ms, seed)

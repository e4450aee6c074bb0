"""Players that search, and the one among them that has a trained model."""

import time
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag
from ruleshift.nets.model import Model, SearchName
from ruleshift.nets.sparse import new_sparse
from ruleshift.players.player import Player, Thought
from ruleshift.players.searchers import AlphaBetaSearcher, TreeSearcher

Result = TypeVar("Result")
MAX_TREE_BYTES = 1 << 29
"""A search by the clock ends early if its tree's states reach this size."""
NODES_PER_MS = 10_000
"""More than any search reaches; sizes the memory of a search by the clock."""


class SearchPlayer(Player):
    """Thinks for `nodes` nodes or `ms` milliseconds, whichever ends first."""

    def __init__(
        self, game: Game, name: str, nodes: int | None, ms: float | None, seed: int
    ) -> None:
        super().__init__(game, name, seed)
        self.ms = ms
        self.nodes = nodes or max(2, int(NODES_PER_MS * (ms or 0)))
        self._searcher: TreeSearcher | AlphaBetaSearcher | None = None

    @abstractmethod
    def new_searcher(self) -> TreeSearcher | AlphaBetaSearcher: ...

    def tree_nodes(self) -> int:
        """The node limit, held to what a tree has room for."""
        return min(self.nodes, MAX_TREE_BYTES // self.game.starts[0].nbytes)

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin._searcher = None
        return twin

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        searcher = self._searcher = self._searcher or self.new_searcher()
        return self._timed(lambda flag: searcher.pick(position, variety, self.dice, flag), stop)

    def think(self, position: Position, stop: Array) -> Thought:
        searcher = self._searcher = self._searcher or self.new_searcher()
        return self._timed(lambda flag: searcher.think(position, self.dice, flag), stop)

    def _timed(self, search: Callable[[Array], Result], stop: Array) -> Result:
        if self.ms is None:
            return search(stop)
        time_is_up, end = new_stop_flag(), time.monotonic() + self.ms / 1000
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(search, time_is_up)
            while not (future.done() or stop[0]) and (left := end - time.monotonic()) > 0:
                wait([future], min(left, POLL_SECONDS))
            time_is_up[0] = 1
            return future.result()


class ModelPlayer(SearchPlayer):
    def __init__(
        self,
        game: Game,
        model: Model,
        *,
        nodes: int | None = None,
        ms: float | None = None,
        search: SearchName | None = None,
        seed: int = 0,
    ) -> None:
        # The bare network is a tree search that never leaves its root.
        self.search = "tree" if nodes == 1 else search or model.card.search
        limit = f"nodes={nodes}" if ms is None else f"ms={ms:g}"
        super().__init__(
            game, f"model {model.digest},{limit},search={self.search}", nodes, ms, seed
        )
        self._weights = model.weights_for(game)

    def new_searcher(self) -> TreeSearcher | AlphaBetaSearcher:
        net = new_sparse(self.game, self._weights)
        if self.search == "tree":
            return TreeSearcher(self.game, net, self.tree_nodes())
        return AlphaBetaSearcher(self.game, net, self.nodes)

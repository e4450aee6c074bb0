"""The player that searches with a trained model."""

from ruleshift.games.game import Game
from ruleshift.nets.model import Model, SearchName
from ruleshift.nets.sparse import new_sparse
from ruleshift.players.searchers import AlphaBetaSearcher, Searcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer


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
        if self.search == "tree":
            self.check_tree_fits()
        self._weights = model.weights_for(game)

    def new_searcher(self) -> Searcher:
        net = new_sparse(self.game, self._weights)
        if self.search == "tree":
            return TreeSearcher(self.game, net, self.nodes, self.dice)
        return AlphaBetaSearcher(self.game, net, self.nodes, self.dice)

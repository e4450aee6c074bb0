"""The player that searches with a trained model."""

from ruleshift.games.game import Game
from ruleshift.nets.model import Model, SearchName
from ruleshift.nets.sparse import new_sparse
from ruleshift.players.gathering import NetworkPlayer
from ruleshift.players.searchers import AlphaBetaSearcher, Searcher, TreeSearcher


class ModelPlayer(NetworkPlayer):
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
        super().__init__(game, model.digest, nodes, ms, seed)
        if self.search == "tree":
            self.check_tree_fits()
        self.playable = self._weights = model.weights_for(game)

    def lone_searcher(self) -> Searcher:
        net = new_sparse(self.game, self._weights)
        if self.search == "tree":
            return TreeSearcher(self.game, net, self.nodes, self.dice)
        return AlphaBetaSearcher(self.game, net, self.nodes, self.dice)

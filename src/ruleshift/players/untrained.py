"""Players that need no training."""

from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array, entry
from ruleshift.kernel.dice import random_below
from ruleshift.nets.untrained import Material, new_playout
from ruleshift.players.player import Player
from ruleshift.players.searchers import AlphaBetaSearcher, FlatSearcher, Searcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer


@entry
def _roll(dice: Array, sides: int) -> int:
    return random_below(dice, sides)


class RandomPlayer(Player):
    plies_per_move = 0

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return position.codes[_roll(self.dice, len(position.codes))]


class MonteCarloPlayer(SearchPlayer):
    plays_out = True

    def new_searcher(self) -> Searcher:
        return FlatSearcher(self.game, self.nodes, self.dice)


class UctPlayer(SearchPlayer):
    plays_out = True

    def __init__(
        self, game: Game, name: str, nodes: int | None, ms: float | None, seed: int
    ) -> None:
        super().__init__(game, name, nodes, ms, seed)
        self.check_tree_fits()

    def new_searcher(self) -> Searcher:
        playout = new_playout(self.game, self.dice)
        return TreeSearcher(self.game, playout, self.nodes, self.dice, uct=True)


class AlphaBetaPlayer(SearchPlayer):
    """Leaves out no move, so it plays perfectly wherever it can see to the end."""

    def __init__(
        self, game: Game, name: str, nodes: int | None, ms: float | None, seed: int, depth: int
    ) -> None:
        super().__init__(game, name, nodes, ms, seed)
        self.depth = depth

    def new_searcher(self) -> Searcher:
        return AlphaBetaSearcher(
            self.game, Material(), self.nodes, self.dice, self.depth, selective=False
        )

"""The player of an AlphaGo model: tree search that mixes a value network with rollouts."""

from typing import Annotated, Any, Literal

import pydantic

from ruleshift.games.game import Game
from ruleshift.nets.alphago import AlphaGo, alphago_model, policy_view, weights_or_blank
from ruleshift.nets.file import ModelFile
from ruleshift.nets.mixing import Mix
from ruleshift.nets.rollout import new_rollout
from ruleshift.nets.sparse import new_sparse
from ruleshift.players.player import Player
from ruleshift.players.searchers import Searcher, TreeSearcher
from ruleshift.players.searching import SearchPlayer
from ruleshift.players.syntax import LimitOptions, PlayerText, Word

DEFAULT_LAMBDA = 0.5
"""The paper's."""
# Python keeps the word lambda for itself, so no class statement can name its field.
_FIELDS: dict[str, Any] = {
    "lambda": (float | None, pydantic.Field(None, ge=0, le=1)),
    "search": (Annotated[Literal["tree"], Word], "tree"),
}
_Options = pydantic.create_model("_Options", __base__=LimitOptions, **_FIELDS)


class AlphaGoPlayer(SearchPlayer):
    plays_out = True

    def __init__(
        self,
        game: Game,
        name: str,
        model: AlphaGo,
        limits: LimitOptions,
        rollout_share: float,
        seed: int,
    ) -> None:
        super().__init__(game, name, limits.node_limit, limits.ms, seed)
        self.check_tree_fits()
        self.rollout_share, self._has_policy = rollout_share, model.policy is not None
        self._rollout = model.rollout
        self._value = weights_or_blank(model.value, game)
        self._policy = weights_or_blank(model.policy, policy_view(game))

    def new_searcher(self) -> Searcher:
        game, view = self.game, policy_view(self.game)
        mix = Mix(
            new_sparse(view, self._policy),
            view.referee,
            new_sparse(game, self._value),
            new_rollout(game, self._rollout, self.dice),
            self.rollout_share,
            self._has_policy,
        )
        return TreeSearcher(game, mix, self.nodes, self.dice)


def from_file(file: ModelFile, text: PlayerText, game: Game, seed: int) -> Player:
    options, model = text.options(_Options, target=True), alphago_model(file, game)
    share = getattr(options, "lambda")
    if model.value is None and share not in (None, 1):
        raise text.error("this stage has no value network, so 'lambda' can only be 1.")
    if share is None:
        share = DEFAULT_LAMBDA if model.value else 1.0
    return AlphaGoPlayer(game, text.text, model, options, share, seed)

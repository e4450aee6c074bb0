"""AlphaGo's evaluator (Silver et al., 2016): priors from the policy network, and at a leaf

value = (1 - lambda) * the value network's + lambda * the result of a rollout
"""

import math
from typing import NamedTuple

from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, inline
from ruleshift.nets import evaluator, sparse
from ruleshift.nets.rollout import Rollout, roll_out, weigh_moves
from ruleshift.nets.sparse import Sparse

ALMOST_ONE = 1 - 1e-6


class Mix(NamedTuple):
    policy: Sparse
    policy_game: Referee
    """The game with the policy's own features."""
    value: Sparse
    rollout: Rollout
    rollout_share: float
    """Lambda."""
    has_policy: bool
    """If not, the rollout policy gives the priors too."""


@evaluator.move_logits.register(Mix)
@inline
def _priors(mix: Mix, game: Referee, state: Array, moves: Array, count: int, logits: Array) -> None:
    if mix.has_policy:
        sparse.move_logits(mix.policy, mix.policy_game, state, moves, count, logits)
    else:
        weigh_moves(mix.rollout, game, state, moves, count, logits)


@evaluator.advantage.register(Mix)
@inline
def _leaf(mix: Mix, game: Referee, state: Array, history: Array) -> float:
    share, value = mix.rollout_share, 0.0
    if share < 1:
        value += (1 - share) * math.tanh(sparse.advantage(mix.value, game, state, history))
    if share > 0:
        value += share * roll_out(mix.rollout, game, state, history)
    return math.atanh(ALMOST_ONE * value)

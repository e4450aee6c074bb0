"""The two things that learn: a sparse network, and the rollout policy's linear weights."""

import math
from abc import ABC, abstractmethod

import numpy as np
import torch

from ruleshift.games.game import Game
from ruleshift.kernel import Array, entry
from ruleshift.kernel.vectors import LANES
from ruleshift.learning.learner import Learner, find_gradients
from ruleshift.learning.played import Rows
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.replay import Examples, Ring, encode, new_examples
from ruleshift.learning.selfplay import SAMPLES
from ruleshift.nets import embedding
from ruleshift.nets.model import TABLES, Model, card_for
from ruleshift.nets.sparse import score_move

Tensors = dict[str, Array]
BATCH = 256
WIDTHS = 128, 32, 32
NETWORK_RATE, LINEAR_RATE = 1.5e-3, 3e-3
LINEAR_RATE_STEPS = 200
"""After this many steps the linear weights' rate falls as one over their square root."""
AVERAGE_SHARE = 0.15
"""A network is judged and saved as the average of its weights over this share of its steps."""


class Pupil(ABC):
    def __init__(self, view: Game) -> None:
        self.view, self._room, self.steps = view, new_examples(view, BATCH), 0

    def examples(self, rows: Rows, dice: Array | None = None) -> Examples:
        """Describe up to BATCH positions; with dice, each under a random symmetry."""
        view, room, count = self.view, self._room, len(rows.moves)
        out = room._replace(
            features=room.features[:count],
            values=room.values[:count],
            first_move=room.first_move[: count + 1],
        )
        ring = Ring(rows.states, np.repeat(rows.moves[:, None], SAMPLES, axis=1), rows.values)
        symmetries = 1 if dice is None else view.family.symmetries
        dice = np.zeros(1, np.uint64) if dice is None else dice
        state, scratch = view.starts[0].copy(), np.empty(view.max_moves, np.int32)
        encode(view.referee, ring, np.arange(count), symmetries, dice, state, scratch, out)
        moves = out.first_move[-1]
        return out._replace(move_features=out.move_features[:moves], shares=out.shares[:moves])

    @abstractmethod
    def learn(self, examples: Examples, pace: float) -> None:
        """Take one step, at `pace` times the usual rate."""

    @abstractmethod
    def tensors(self) -> Tensors:
        """A copy of what it has learned."""

    @abstractmethod
    def outputs(self, tensors: Tensors, examples: Examples) -> tuple[Array, Array]:
        """The positions' values and the moves' logits, by these tensors."""

    @abstractmethod
    def state(self) -> Tensors:
        """Views of everything that `learn` changes, but for `steps`."""


class Linear(Pupil):
    """It is trained as a table of move features whose query is always (1, 0, 0, ...)."""

    def __init__(self, game: Game, start: Array | None = None) -> None:
        super().__init__(game)
        self._table = embedding.new_table(game.move_features, LANES, 0.0, np.random.default_rng(0))
        if start is not None:
            self._table.rows[: len(start), 0] = start

    def learn(self, examples: Examples, pace: float) -> None:
        table, queries = self._table, np.zeros((len(examples.values), LANES), np.float32)
        queries[:, 0] = 1
        embedding.take_up(table, examples.move_features)
        embedding.policy_loss(
            table, queries, examples.first_move, examples.move_features, examples.shares,
            np.empty(self.view.max_moves, np.float32), np.empty_like(queries),
        )  # fmt: skip
        self.steps += 1
        rate = pace * LINEAR_RATE / math.sqrt(1 + self.steps / LINEAR_RATE_STEPS)
        embedding.update(table, self.steps, rate, 0.0)

    def tensors(self) -> Tensors:
        return {"rollout": self._table.rows[self._table.parts, 0].sum(axis=1)}

    def outputs(self, tensors: Tensors, examples: Examples) -> tuple[Array, Array]:
        logits = sum(tensors["rollout"][slot] for slot in examples.move_features.T)
        return np.zeros_like(examples.values), np.asarray(logits)

    def state(self) -> Tensors:
        return {name: getattr(self._table, name) for name in ("rows", "moments", "updated")}


@entry
def _score_moves(rows: Array, queries: Array, first: Array, features: Array, out: Array) -> None:
    for b in range(len(queries)):
        for move in range(first[b], first[b + 1]):
            out[move] = score_move(rows, features[move], queries[b])


class Network(Pupil):
    def __init__(
        self, view: Game, seed: int, start: Model | None = None, averaged: bool = True
    ) -> None:
        super().__init__(view)
        torch.set_num_threads(1)  # One thread makes sums repeat exactly.
        widths = start.widths if start else WIDTHS
        settings = {"widths": widths, "rate": NETWORK_RATE, "average_share": AVERAGE_SHARE}
        recipe = recipe_for(view).model_copy(update={**settings, "batch": 1})
        self._learner, self._averaged = Learner(view, recipe, seed, start), averaged

    def learn(self, examples: Examples, pace: float) -> None:
        learner = self._learner
        learner.steps, self.steps = self.steps, self.steps + 1
        find_gradients(learner.network, examples)
        learner.update(pace * learner.recipe.learning_rate(learner.steps))

    def tensors(self) -> Tensors:
        return self._learner.tensors(self._averaged)

    def state(self) -> Tensors:
        return self._learner.state()

    def model(self, tensors: Tensors, **facts: int) -> Model:
        return Model(tensors, card_for(self.view, seed=self._learner.seed, **facts))

    @torch.no_grad()
    def outputs(self, tensors: Tensors, examples: Examples) -> tuple[Array, Array]:
        network = self._learner.network
        sums = np.empty((len(examples.values), tensors["rows"].shape[1]), np.float32)
        embedding.add_rows(tensors["rows"], examples.features, sums)
        dense = {name: torch.tensor(x) for name, x in tensors.items() if name not in TABLES}
        unscaled = torch.from_numpy(sums) / network.scale
        advantages, queries = torch.func.functional_call(network, dense, unscaled)
        logits = np.empty_like(examples.shares)
        moves = examples.first_move, examples.move_features
        _score_moves(tensors["move_rows"], queries.numpy(), *moves, logits)
        return advantages.tanh().numpy(), logits

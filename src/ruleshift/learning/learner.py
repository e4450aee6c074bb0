"""The learner: fits the network to the replay window."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adamw import adamw

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.learning.recipe import Recipe
from ruleshift.learning.replay import Examples, Replay, new_examples
from ruleshift.nets import embedding
from ruleshift.nets.model import Card, Model
from ruleshift.nets.sparse import Weights, pack
from ruleshift.nets.trainable import SparseNetwork

if TYPE_CHECKING:
    from ruleshift.nets.playing import Playable

AVERAGE_EVERY = 8
VALUE_WEIGHT = 4.0
"""The value's loss counts this many times the policy's."""
DENSE_RATE, MOVE_RATE = 0.7, 2.0
"""The dense layers' and the move table's learning rates, as multiples of the first layer's."""
WEIGHT_DECAY = 0.01


def value_loss(advantages: torch.Tensor, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The value's part of the loss, and the mean squared error that is reported for it."""
    # tanh(a) = 2 * sigmoid(2a) - 1. Unlike a squared error, this keeps won positions apart.
    loss = functional.binary_cross_entropy_with_logits(2 * advantages, (values + 1) / 2)
    return VALUE_WEIGHT * loss, functional.mse_loss(advantages.detach().tanh(), values)


def find_gradients(network: SparseNetwork, examples: Examples) -> tuple[float, float]:
    """Leave in the network the gradients of its loss. Returns the value and policy losses."""
    table, move_table = network.table, network.move_table
    move_features = examples.move_features[: examples.first_move[-1]]
    embedding.take_up(table, examples.features)
    embedding.take_up(move_table, move_features)
    sums = torch.empty(len(examples.values), table.rows.shape[1])
    embedding.add_rows(table.sums, examples.features, sums.numpy())
    advantages, queries = network(sums.requires_grad_())
    values, query_gradient = torch.from_numpy(examples.values), torch.empty_like(queries)
    value, error = value_loss(advantages, values)
    policy = embedding.policy_loss(
        move_table, queries.detach().numpy(), examples.first_move, move_features, examples.shares,
        np.empty(np.diff(examples.first_move).max(), np.float32), query_gradient.numpy(),
    )  # fmt: skip
    network.zero_grad()
    (value + (queries * query_gradient).sum()).backward()
    assert sums.grad is not None
    scratch = np.zeros(len(table.parts) + 1, np.uint32), np.empty(examples.features.size, np.uint32)
    embedding.spread_gradient(table, examples.features, sums.grad.numpy(), *scratch)
    return error.item(), policy


class Adam:
    """AdamW, with its state in plain sight."""

    def __init__(self, parameters: Mapping[str, torch.Tensor]) -> None:
        self._parameters = parameters
        # The fused step needs the moments to lie in memory as their parameters do.
        self.moments = {
            kind: {
                name: tensor.new_zeros(()) if kind == "count" else torch.zeros_like(tensor)
                for name, tensor in parameters.items()
            }
            for kind in ("mean", "square", "count")
        }

    def step(self, rate: float, names: Iterable[str] | None = None) -> None:
        """Move these parameters, or all, along their gradients."""
        found = {name: self._parameters[name].grad for name in names or self._parameters}
        gradients = {name: gradient for name, gradient in found.items() if gradient is not None}
        tensors, mean, square, count = (
            [group[name] for name in gradients]
            for group in (self._parameters, *self.moments.values())
        )
        # The optimiser class would import PyTorch's compiler, which takes seconds.
        adamw(
            tensors, list(gradients.values()), mean, square, [], count,
            fused=True, amsgrad=False, beta1=0.9, beta2=embedding.MEMORY, lr=rate,
            weight_decay=WEIGHT_DECAY, eps=1e-8, maximize=False,
        )  # fmt: skip


class AnyLearner(ABC):
    """A network, its optimiser, and the running average of its weights that self-play uses."""

    def __init__(self, game: Game, recipe: Recipe, seed: int) -> None:
        self.game, self.recipe, self.seed, self.steps = game, recipe, seed, 0

    @abstractmethod
    def new_replay(self, count: int) -> Any:
        """An empty window of the kind that it learns from."""

    @abstractmethod
    def playable(self) -> "Playable":
        """The average, for self-play."""

    @abstractmethod
    def save_model(self, path: Path, card: Card) -> None: ...

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """Everything that `learn` changes, but for `steps`. These may be views."""

    @abstractmethod
    def restore(self, state: dict[str, Array]) -> None: ...

    @abstractmethod
    def _find_gradients(self, replay: Any, window: int, random: np.random.Generator) -> Any:
        """Of one batch. Returns the value and policy losses."""

    @abstractmethod
    def _step(self, rate: float) -> None: ...

    @abstractmethod
    def _blend(self, share: float) -> None:
        """Move the average this much of the way to the weights."""

    def learn(
        self,
        replay: Any,
        steps: int,
        stop: Array,
        cooling: int = 0,
        before_step: Callable[[], None] = lambda: None,
    ) -> list[float]:
        """Take some steps, and return the two mean losses.

        cooling: the steps are the last of so many, over which the rate falls to 0.
        """
        # One thread makes sums repeat exactly, and leaves the other cores to self-play.
        torch.set_num_threads(1)
        losses = []
        for step in range(steps):
            if stop[0]:
                break
            before_step()
            random = np.random.default_rng([self.seed, self.steps])
            losses.append(self._find_gradients(replay, self.recipe.window(replay.count), random))
            heat = 1 - (cooling - steps + step) / cooling if cooling else 1
            self.update(self.recipe.learning_rate(self.steps) * heat)
        return np.mean([list(map(float, pair)) for pair in losses], 0).tolist() if losses else []

    @torch.no_grad()
    def update(self, rate: float) -> None:
        """Take one step along the gradients that were last found."""
        self.steps += 1
        self._step(rate)
        if self.steps % AVERAGE_EVERY == 0:
            self._blend(min(1.0, AVERAGE_EVERY * self.recipe.averaging(self.steps)))


class Learner(AnyLearner):
    """Of the sparse network on a CPU, where kernels train its tables."""

    def __init__(self, game: Game, recipe: Recipe, seed: int, start: Model | None = None) -> None:
        super().__init__(game, recipe, seed)
        self.network = SparseNetwork(game, recipe.widths, seed)
        if start:
            self.network.adopt(start, game)
        self._average = {name: array.copy() for name, array in self.network.weights().items()}
        self._examples = new_examples(game, recipe.batch)
        self._adam = Adam(dict(self.network.named_parameters()))

    def new_replay(self, count: int) -> Replay:
        return Replay(self.game, self.recipe.capacity, count)

    def playable(self) -> Weights:
        return pack(self.tensors(averaged=True))

    def save_model(self, path: Path, card: Card) -> None:
        Model(self.tensors(averaged=False), card).save(path)

    def tensors(self, averaged: bool) -> dict[str, Array]:
        """The tensors of a model file."""
        return self.network.model_tensors(self._average if averaged else self.network.weights())

    def state(self) -> dict[str, Array]:
        groups = {"weights": self.network.weights(), "average": self._average}
        for kind, tensors in self._adam.moments.items():
            groups[kind] = {name: tensor.numpy() for name, tensor in tensors.items()}
        for name, table in (("rows", self.network.table), ("move_rows", self.network.move_table)):
            groups["square"][name], groups["count"][name] = table.moments, table.updated
        return {f"{kind}.{name}": groups[kind][name] for kind in groups for name in groups[kind]}

    def restore(self, state: dict[str, Array]) -> None:
        for name, view in self.state().items():
            view[...] = state[name]

    def _find_gradients(self, replay: Replay, window: int, random: np.random.Generator) -> Any:
        replay.draw(window, random, self._examples)
        return find_gradients(self.network, self._examples)

    def _step(self, rate: float) -> None:
        self._adam.step(rate * DENSE_RATE)
        self.network.keep_in_range()
        embedding.update(self.network.table, self.steps, rate, WEIGHT_DECAY)
        embedding.update(self.network.move_table, self.steps, rate * MOVE_RATE, WEIGHT_DECAY)

    def _blend(self, share: float) -> None:
        for name, weights in self.network.weights().items():
            torch.from_numpy(self._average[name]).lerp_(torch.from_numpy(weights), share)

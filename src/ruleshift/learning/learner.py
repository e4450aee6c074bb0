"""The learner: fits the network to the replay window."""

import copy

import numpy as np
import torch
from torch.nn import functional
from torch.optim.adamw import adamw

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.learning.recipe import Recipe
from ruleshift.learning.replay import Replay, new_examples
from ruleshift.nets.gradients import policy_loss
from ruleshift.nets.sparse import MAX_WEIGHT
from ruleshift.nets.trainable import SparseNetwork

AVERAGE_EVERY = 4
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Learner:
    """A network, its optimiser, and the running average of its weights that self-play uses."""

    def __init__(self, game: Game, recipe: Recipe, seed: int) -> None:
        self.recipe, self.seed, self.steps = recipe, seed, 0
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.network = SparseNetwork(game, recipe.hidden, recipe.value, recipe.policy)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self._examples = new_examples(game, recipe.batch)
        self._parameters = list(self.network.parameters())
        self._moments = {
            name: [torch.zeros(() if name == "step" else p.shape) for p in self._parameters]
            for name in _MOMENTS
        }

    def learn(self, replay: Replay, steps: int, stop: Array, cool: bool = False) -> list[float]:
        """Take some steps; `cool` lowers the rate to 0 over them. Returns the two mean losses."""
        # One thread makes sums repeat exactly, and leaves the other cores to self-play.
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        losses = []
        try:
            for step in range(steps):
                if stop[0]:
                    break
                rate = self.recipe.learning_rate(self.steps) * (1 - step / steps if cool else 1)
                losses.append(self._step(replay, rate))
        finally:
            torch.set_flush_denormal(False)
        return np.mean(losses, axis=0).tolist() if losses else []

    def state(self) -> dict[str, Array]:
        """Views of everything that `learn` changes, but for `steps`."""
        groups = {"weights": self._parameters, "average": self.average.parameters()} | self._moments
        names = [name for name, _ in self.network.named_parameters()]
        return {
            f"{group}.{name}": tensor.detach().numpy()
            for group, tensors in groups.items()
            for name, tensor in zip(names, tensors)
        }

    def _step(self, replay: Replay, rate: float) -> tuple[float, float]:
        recipe, examples = self.recipe, self._examples
        random = np.random.default_rng([self.seed, self.steps])
        replay.draw(recipe.window(replay.count), random, examples)
        advantages, queries = self.network(examples.features)
        values = torch.from_numpy(examples.values)
        # tanh(a) = 2 * sigmoid(2a) - 1. Unlike a squared error, this keeps won positions apart.
        value = functional.binary_cross_entropy_with_logits(2 * advantages, (values + 1) / 2)
        policy = policy_loss(self.network.move_rows(), queries, *examples[2:])
        gradients = torch.autograd.grad(value + recipe.policy_weight * policy, self._parameters)
        with torch.no_grad():
            self._update(list(gradients), rate)
            return functional.mse_loss(advantages.tanh(), values).item(), policy.item()

    def _update(self, gradients: list[torch.Tensor], rate: float) -> None:
        moments = self._moments
        # The optimiser class would import PyTorch's compiler, which takes seconds.
        adamw(
            self._parameters, gradients, moments["exp_avg"], moments["exp_avg_sq"], [],
            moments["step"], fused=True, amsgrad=False, beta1=0.9, beta2=0.995, lr=rate,
            weight_decay=self.recipe.weight_decay, eps=1e-8, maximize=False,
        )  # fmt: skip
        for layer in (self.network.value_layer, self.network.policy_layer):
            layer.weight.clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        self.steps += 1
        if self.steps % AVERAGE_EVERY == 0:
            share = min(1.0, AVERAGE_EVERY * self.recipe.averaging(self.steps))
            for average, weights in zip(self.average.parameters(), self._parameters):
                average.lerp_(weights, share)

"""The learner of a network that PyTorch trains by itself, on any device."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.gpu import within_memory
from ruleshift.kernel.launch import Device, on_host
from ruleshift.learning.blueprint import Blueprint
from ruleshift.learning.devicereplay import DeviceReplay
from ruleshift.learning.learner import DENSE_RATE, MOVE_RATE, Adam, AnyLearner, value_loss
from ruleshift.learning.recipe import Recipe
from ruleshift.nets.convolutional import Convolutional
from ruleshift.nets.model import Card, Model, card_for
from ruleshift.nets.network import Network
from ruleshift.nets.playing import Playable
from ruleshift.nets.residual import ResidualCard, ResidualModel
from ruleshift.nets.sparse import pack
from ruleshift.nets.sparse_batches import LearningSparse
from ruleshift.nets.trainable import SparseNetwork

TABLE_RATES = {"table.rows": 1.0, "move_table.rows": MOVE_RATE}


def losses_of(network: Network, examples: Any, half: bool = False) -> list[torch.Tensor]:
    """The loss on a `Padded` batch, then the value's squared error and the policy's loss."""
    most, place = int(examples.counts.max()), examples.counts.device
    with torch.autocast(place.type, torch.bfloat16, enabled=half):
        advantages, notes = network(examples.features)
    logits = network.move_logits(notes.float(), examples.move_features[:, :most])
    is_spare = torch.arange(most, device=place) >= examples.counts[:, None]
    surprises = -logits.masked_fill(is_spare, -1e9).log_softmax(dim=1)
    policy = (examples.shares[:, :most].masked_fill(is_spare, 0) * surprises).sum(dim=1).mean()
    value, error = value_loss(advantages.float(), examples.values)
    return [value + policy, error, policy.detach()]


class TensorLearner(AnyLearner):
    """start: a Blueprint for a network of planes; anything else for the sparse one."""

    def __init__(
        self, game: Game, recipe: Recipe, seed: int, start: Model | Blueprint | None, device: Device
    ) -> None:
        super().__init__(game, recipe, seed)
        self.device, self._start = device, start
        self.network: Convolutional | LearningSparse
        if isinstance(start, Blueprint):
            self.network = start.network(game, seed)
        else:
            dense = SparseNetwork(game, recipe.widths, seed)
            if start:
                dense.adopt(start, game)
            self.network = LearningSparse(dense)
        self.network.to(device.torch)
        self._half = device.torch.type == "cuda" and torch.cuda.is_bf16_supported(False)
        self._average = {name: x.clone() for name, x in self.network.state_dict().items()}
        parameters = dict(self.network.named_parameters())
        self._adam, self._dense = Adam(parameters), [x for x in parameters if x not in TABLE_RATES]

    def new_replay(self, count: int) -> DeviceReplay:
        return DeviceReplay(self.game, self.recipe.capacity, self.device, count)

    def playable(self) -> Playable:
        model = self._model(self._average, card_for(self.game))
        return pack(model.tensors) if isinstance(model, Model) else model

    def save_model(self, path: Path, card: Card) -> None:
        self._model(self.network.state_dict(), card).save(path)

    def state(self) -> dict[str, Array]:
        return {name: on_host(tensor) for name, tensor in self._state().items()}

    def restore(self, state: dict[str, Array]) -> None:
        for name, tensor in self._state().items():
            tensor.copy_(torch.tensor(state[name]))

    @within_memory()
    def learn(self, replay: Any, steps: int, stop: Array, *others: Any) -> list[float]:
        losses = super().learn(replay, steps, stop, *others)
        self.device.check()
        if not math.isfinite(sum(losses)):
            raise InputError(
                "training has diverged: the network's outputs are no longer numbers. "
                "If it is your own, normalise its layers, and start again with another --out."
            )
        return losses

    def _state(self) -> dict[str, torch.Tensor]:
        groups = {"weights": self.network.state_dict(), "average": self._average}
        groups |= self._adam.moments
        return {f"{kind}.{name}": groups[kind][name] for kind in groups for name in groups[kind]}

    def _model(self, state: dict[str, torch.Tensor], card: Card) -> Model | ResidualModel:
        tensors = {name: on_host(tensor).copy() for name, tensor in state.items()}
        if isinstance(self.network, LearningSparse):
            return Model(self.network.model_tensors(tensors), card)
        assert isinstance(self._start, Blueprint)
        own = self.network.own
        facts = card.model_dump(exclude={"kind"}) | {"own_class": own and own.name}
        return ResidualModel(tensors, ResidualCard.model_validate(facts), self._start.shape)

    def _find_gradients(self, replay: Any, window: int, random: np.random.Generator) -> Any:
        examples = replay.draw(window, random, self.recipe.batch)
        loss, *reported = losses_of(self.network, examples, self._half)
        self.network.zero_grad()
        loss.backward()
        return reported

    def _step(self, rate: float) -> None:
        self._adam.step(rate * DENSE_RATE, self._dense)
        for name in TABLE_RATES.keys() & self._average.keys():
            self._adam.step(rate * TABLE_RATES[name], [name])
        if isinstance(self.network, LearningSparse):
            self.network.dense.keep_in_range()

    def _blend(self, share: float) -> None:
        for name, tensor in self.network.state_dict().items():
            average = self._average[name]
            average.lerp_(tensor, share) if tensor.is_floating_point() else average.copy_(tensor)

"""A model's network, made ready to answer searches on a device."""

from typing import TypeAlias

import torch

from ruleshift.games.game import Game
from ruleshift.kernel.launch import Device
from ruleshift.nets.network import Network
from ruleshift.nets.residual import ResidualModel
from ruleshift.nets.sparse import Weights
from ruleshift.nets.sparse_batches import PackedSparse
from ruleshift.nets.trunk import folded

Playable: TypeAlias = Weights | ResidualModel
"""Plain arrays, which can travel."""


class Answerer:
    """precision: by default float16 on a GPU, and float32 on the CPU."""

    def __init__(
        self, game: Game, model: Playable, device: Device, precision: torch.dtype | None = None
    ) -> None:
        self.game, self.device = game, device
        on_gpu = device.torch.type == "cuda"
        self._precision = precision or (torch.float16 if on_gpu else torch.float32)
        self.network, self.move_rows = self._ready(model)

    def adopt(self, model: Playable) -> None:
        """Take other weights into the same memory, which leaves captured graphs valid."""
        network, move_rows = self._ready(model)
        self.network.load_state_dict(network.state_dict())
        self.move_rows.copy_(move_rows)

    def _ready(self, model: Playable) -> tuple[Network, torch.Tensor]:
        network = PackedSparse(model) if isinstance(model, Weights) else model.network(self.game)
        place = self.device.torch
        ready = folded(network).to(place, self._precision)
        for layer in ready.modules():
            if isinstance(layer, torch.nn.Conv2d):
                layer.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return ready, network.move_rows().detach().to(place)

    @torch.no_grad()
    def __call__(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """As the network, but always finite float32."""
        if self._precision == torch.float32:
            advantages, notes = self.network(features)
        else:  # A user's module may make tensors of its own. A graph can keep no cache of casts.
            with torch.autocast(self.device.torch.type, self._precision, cache_enabled=False):
                advantages, notes = self.network(features)
        return _finite(advantages), _finite(notes)


def _finite(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.float().nan_to_num(0.0, 1e4, -1e4)

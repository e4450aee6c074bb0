"""Networks that read planes: the residual one, or a user's own module in its place."""

import copy
import threading
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import nn

from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.nets.deferred import NO_PLACE
from ruleshift.nets.embedding import new_table
from ruleshift.nets.network import Network, SharedRows
from ruleshift.nets.own import OwnNet
from ruleshift.nets.planes import Planes, move_places
from ruleshift.nets.trainable import MOVE_ROW_SPREAD
from ruleshift.nets.trunk import Trunk

QUERY = 32
VALUE_PLANES, VALUE_WIDTH = 8, 64
CELL_BYTES = 8192
"""A few layers of a wide network."""
_seeding = threading.Lock()
"""PyTorch's random numbers are shared between threads."""


class Residual(nn.Module):
    """AlphaZero's shape: a trunk, a policy for each cell, and a value from the whole board."""

    def __init__(self, trunk: Trunk, cells: int, outputs: int) -> None:
        super().__init__()
        self.trunk = trunk
        self.heads = nn.Conv2d(trunk.width, VALUE_PLANES + outputs, 1)
        self.value_layer = nn.Linear(VALUE_PLANES * cells, VALUE_WIDTH)
        self.value_output = nn.Linear(VALUE_WIDTH, 1)
        with torch.no_grad():  # It starts with no opinions.
            self.heads.weight[VALUE_PLANES:] *= 0.1
            self.value_output.weight *= 0.1

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        heads = self.heads(self.trunk(planes))
        value = self.value_layer(heads[:, :VALUE_PLANES].flatten(1).relu()).relu_()
        return heads[:, VALUE_PLANES:], self.value_output(value)


class Convolutional(Network):
    """Puts a `body` between a game's planes and its moves. docs/networks.md has the contract.

    shape: the width and depth of the residual network, or the module to use in its place.
    """

    fullest_batch = 4096

    def __init__(self, game: Game, shape: tuple[int, int] | OwnNet, seed: int = 0) -> None:
        super().__init__()
        self.planes = planes = Planes(game)
        names, places = move_places(game)
        cells, self._maps = planes.height * planes.width, len(names)
        self.note_width, self.position_bytes = QUERY + self._maps * cells, CELL_BYTES * cells
        places = np.where(places < 0, NO_PLACE, QUERY + places)
        self.register_buffer("places", torch.tensor(places, dtype=torch.int32), persistent=False)
        random = np.random.default_rng(seed)
        self.move_table = SharedRows(new_table(game.move_features, QUERY, MOVE_ROW_SPREAD, random))
        self.own = shape if isinstance(shape, OwnNet) else None
        outputs = self._maps + QUERY - 1
        with _seeding, torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            self.body: nn.Module = (
                _own_body(shape, len(planes.names), planes.height, planes.width, outputs)
                if isinstance(shape, OwnNet)
                else Residual(Trunk(len(planes.names), *shape), cells, outputs)
            )

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        planes = self.planes(features)
        blame: AbstractContextManager[None] = self.own.blamed() if self.own else nullcontext()
        with blame:
            policy, advantages = self.body(planes)
        query, maps = policy[:, self._maps :].mean(dim=(2, 3)), policy[:, : self._maps].flatten(1)
        notes = torch.cat([query.new_ones(len(query), 1), query, maps], dim=1)
        return advantages.reshape(-1), notes

    def move_rows(self) -> torch.Tensor:
        return self.move_table()


def _own_body(own: OwnNet, planes: int, height: int, width: int, outputs: int) -> nn.Module:
    """The user's module, once it has answered a trial batch in the right shapes."""
    kind = own.definition()
    if not issubclass(kind, nn.Module):
        raise InputError(f"{own.path}: {own.name} must be a subclass of torch.nn.Module.")
    with own.blamed(), torch.no_grad():
        body = kind(planes, height, width, outputs).float()
        answer = body.eval()(torch.zeros(2, planes, height, width))
    parts = answer if isinstance(answer, tuple | list) else [answer]
    shapes = [list(getattr(part, "shape", ())) for part in parts]
    policy = [2, outputs, height, width]
    if shapes not in ([policy, [2]], [policy, [2, 1]]):
        raise InputError(
            f"{own.path}: for 2 positions, {own.name} must return a policy {policy} and "
            f"a value [2], not {' and '.join(map(str, shapes))}."
        )
    with own.blamed():
        logits, value = copy.deepcopy(body.train())(torch.rand(2, planes, height, width))
        (logits.sum() + value.sum()).backward()
    return body

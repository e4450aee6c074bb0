"""The model of a network that reads planes, and how a file keeps it."""

import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from ruleshift.errors import ModelError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets.convolutional import Convolutional
from ruleshift.nets.file import ModelFile, damaged, write_model_file
from ruleshift.nets.model import Card
from ruleshift.nets.own import OwnNet
from ruleshift.nets.trunk import MAX_WIDTH

KIND = "resnet"


class ResidualCard(Card):
    kind: str = KIND
    own_class: str | None = None
    """The name of the user's module, if one stands in for the residual network."""


@dataclass(frozen=True, eq=False)
class ResidualModel:
    tensors: dict[str, Array]
    card: ResidualCard
    shape: tuple[int, int] | OwnNet
    source: str = "model"

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the weights, and of a user's module, since another could read them too."""
        weights = b"".join(self.tensors[name].tobytes() for name in sorted(self.tensors))
        own = f"{self.shape.name} {self.shape.digest}" if isinstance(self.shape, OwnNet) else ""
        return hashlib.sha256(weights + own.encode()).hexdigest()[:12]

    def network(self, game: Game) -> Convolutional:
        """A new copy. Raises ModelError unless the model fits the game."""
        self.card.check_fits(game, self.source)
        network = Convolutional(game, self.shape)
        if not load_tensors(network, self.tensors):
            if not network.own:
                raise damaged(self.source)
            raise ModelError(
                f"{self.source}: its weights do not fit {network.own.name} as {network.own.path} "
                "defines it now. Name the file that trained it."
            )
        return network

    def save(self, path: Path) -> None:
        write_model_file(path, self.card, self.tensors)


def load_tensors(module: nn.Module, tensors: Mapping[str, Array]) -> bool:
    """Fill the module, if these are its tensors by name and shape."""
    state = module.state_dict()
    shapes = {name: tuple(tensor.shape) or (1,) for name, tensor in state.items()}
    if shapes != {name: tensor.shape or (1,) for name, tensor in tensors.items()}:
        return False
    for name, tensor in state.items():
        tensor.copy_(torch.tensor(tensors[name]).view(tensor.shape))
    return True


def trunk_tensors(file: ModelFile) -> dict[str, Array]:
    """Those of the `Trunk` in a file of any kind; none if it has no trunk."""
    named = ((name.removeprefix("body.").partition("."), x) for name, x in file.tensors.items())
    return {rest: tensor for (head, _, rest), tensor in named if head == "trunk"}


def trunk_shape(file: ModelFile) -> tuple[int, int]:
    """Width and depth. They come from the tensors, so a small file cannot ask for a huge trunk."""
    shapes = {name: tensor.shape for name, tensor in trunk_tensors(file).items()}
    stem, depth = shapes.get("stem.convolution.weight", ()), 0
    if len(stem) != 4 or not all(stem) or stem[0] > MAX_WIDTH:
        raise damaged(file.source)
    while shapes.get(f"blocks.{depth}.first.convolution.weight") == (stem[0], stem[0], 3, 3):
        depth += 1
    if not depth:
        raise damaged(file.source)
    return stem[0], depth


def load_residual(
    file: ModelFile, own: OwnNet | None = None, option: str = "net="
) -> ResidualModel:
    """option: how the command at hand names a module, for messages. Raises ModelError."""
    card = file.card(ResidualCard)
    if card.own_class and not own:
        raise ModelError(
            f"{file.source}: this model is of a network of your own, and a model never runs code "
            f"by itself. Name its file with {option}FILE.py:{card.own_class:.60}."
        )
    if own and not card.own_class:
        raise ModelError(f"{file.source}: this is the built-in residual network, not {own.name}.")
    return ResidualModel(file.tensors, card, own or trunk_shape(file), file.source)

"""The network that a run begins with, from `--net`, `--width`, `--depth` and `--start`."""

from dataclasses import dataclass, field
from pathlib import Path

from ruleshift.errors import InputError, ModelError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets.convolutional import Convolutional
from ruleshift.nets.file import FileCard, ModelFile, read_model_file
from ruleshift.nets.model import Card, Model, card_for, sparse_model
from ruleshift.nets.own import OwnNet
from ruleshift.nets.residual import KIND, load_residual, load_tensors, trunk_shape, trunk_tensors
from ruleshift.nets.trunk import MAX_DEPTH, MAX_WIDTH

WIDTH, DEPTH = 32, 3
"""About the largest that learns a small game in minutes on a CPU."""
MAX_WEIGHTS = 100_000_000
"""In the blocks. A run holds about ten copies of them."""


@dataclass(frozen=True)
class Blueprint:
    """A network of planes."""

    shape: tuple[int, int] | OwnNet
    card: Card | None = None
    """Of the model that gives the first weights."""
    tensors: dict[str, Array] = field(default_factory=dict)
    """Those weights. The others are random."""

    def network(self, game: Game, seed: int) -> Convolutional:
        network = Convolutional(game, self.shape, seed)
        state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        if not load_tensors(network, state | self.tensors):
            raise ModelError(
                f"--start: this trunk does not fit the {len(network.planes.names)} planes of "
                f"{game.name}. Pretrain one on games of these rules."
            )
        return network


def check_size(width: int, depth: int) -> None:
    if width > MAX_WIDTH or depth > MAX_DEPTH:
        raise InputError(f"--width can be up to {MAX_WIDTH:,}, and --depth up to {MAX_DEPTH}.")
    if 18 * width**2 * depth > MAX_WEIGHTS:
        raise InputError(
            f"that network would have over {MAX_WEIGHTS:,} weights. Lower --width or --depth."
        )


def first_network(
    game: Game, net: str | OwnNet | None, width: int | None, depth: int | None, start: Path | None
) -> Model | Blueprint | None:
    """None for a sparse network with no `start`. Raises InputError."""
    file = read_model_file(start) if start else None
    net = net or ("resnet" if file and (file.kind == KIND or trunk_tensors(file)) else "sparse")
    if net != "resnet" and (width or depth):
        raise InputError("--width and --depth size the residual network. Use --net resnet.")
    if net == "sparse":
        return _sparse_start(game, file) if file else None
    own = net if isinstance(net, OwnNet) else None
    check_size(width or WIDTH, depth or DEPTH)
    blueprint = Blueprint(own or (width or WIDTH, depth or DEPTH))
    if file:
        blueprint = _from_file(game, file, own)
        size = blueprint.shape
        if isinstance(size, tuple) and size != (width or size[0], depth or size[1]):
            raise InputError(
                f"{file.source} has width {size[0]} and depth {size[1]}, and a run that starts "
                "from it keeps them. Leave out --width and --depth."
            )
    blueprint.network(game, 0)
    return blueprint


def _sparse_start(game: Game, file: ModelFile) -> Model:
    model = sparse_model(file)
    model.check_shapes()
    if not (model.card.rules.get("family") == game.rules.family and model.covers(game)):
        model.card.check_fits(game, file.source)
    return model


def _from_file(game: Game, file: ModelFile, own: OwnNet | None) -> Blueprint:
    if file.kind == KIND:
        model = load_residual(file, own, "--net ")
        model.network(game)
        return Blueprint(model.shape, model.card, model.tensors)
    if own or not trunk_tensors(file):
        name = own.name if own else "a residual network"
        raise ModelError(f"{file.source}: {name} cannot start from a {file.kind} model.")
    card = card_for(game).model_copy(update={"rules": file.card(FileCard).rules})
    tensors = {f"body.trunk.{name}": tensor for name, tensor in trunk_tensors(file).items()}
    return Blueprint(trunk_shape(file), card, tensors)

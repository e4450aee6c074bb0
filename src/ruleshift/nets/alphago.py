"""An AlphaGo model: a rollout policy, and the policy and value networks once they are trained."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ruleshift.errors import ModelError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.vectors import LANES
from ruleshift.nets.file import FileCard, ModelFile, damaged, write_model_file
from ruleshift.nets.model import TABLES, Card, Layout, Model, layout, sparse_model, tensor_shapes
from ruleshift.nets.sparse import Weights, pack

KIND = "alphago"
NETWORKS = ("policy", "value")


class AlphaGoCard(FileCard):
    kind: str = KIND
    move_features: Layout
    """Those of the rollout policy."""
    networks: dict[str, Card]


@functools.lru_cache(maxsize=8)
def policy_view(game: Game) -> Game:
    """The game with the features of its policy network. Only Go has others than the usual."""
    if game.rules.family != "go":
        return game
    from ruleshift.games.go.local import LocalGo  # No other family pays for loading it.

    return Game(game.rules, LocalGo(game.rules))


@dataclass(frozen=True)
class AlphaGo:
    rollout: Array
    """float32[move features]"""
    policy: Model | None = None
    """It reads the features of `policy_view`."""
    value: Model | None = None

    def save(self, game: Game, path: Path) -> None:
        networks = {name: model for name in NETWORKS if (model := getattr(self, name))}
        tensors = {
            f"{name}.{key}": tensor.astype(np.float16 if key in TABLES else np.float32)
            for name, model in networks.items()
            for key, tensor in model.tensors.items()
        }
        card = AlphaGoCard(
            rules=game.rules.as_json(),
            move_features=layout(game.move_features),
            networks={name: model.card for name, model in networks.items()},
        )
        write_model_file(path, card, {"rollout": self.rollout, **tensors})


def alphago_model(file: ModelFile, game: Game) -> AlphaGo:
    """Raises ModelError unless the rollout policy fits the game."""
    card, rollout = file.card(AlphaGoCard), file.tensors.get("rollout")
    same_family = card.rules.get("family") == game.rules.family
    if not same_family or card.move_features != layout(game.move_features):
        raise ModelError(
            f"{file.source}: this model learned {card.rules.get('name')}, which has "
            f"another board or other pieces than {game.name}. Train one for these rules."
        )
    # Kernels do not check bounds, so a file's shapes are not taken on trust.
    if rollout is None or rollout.shape != (game.move_features.size,):
        raise damaged(file.source)
    networks = {
        name: _network(file, name, card.networks[name])
        for name in NETWORKS
        if name in card.networks
    }
    return AlphaGo(rollout.astype(np.float32), **networks)


def _network(file: ModelFile, name: str, card: Card) -> Model:
    tensors = {key.removeprefix(f"{name}."): tensor for key, tensor in file.tensors.items()}
    return sparse_model(ModelFile(file.source, "sparse", tensors, card.model_dump_json()))


def weights_or_blank(model: Model | None, game: Game) -> Weights:
    """Zeros stand in for a network that a stage lacks, so that all stages share one kernel."""
    if model:
        return model.weights_for(game)
    shapes = tensor_shapes(game.features.size, game.move_features.size, 2 * LANES, LANES, LANES)
    return pack({name: np.zeros(shape, np.float32) for name, shape in shapes.items()})

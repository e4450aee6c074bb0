"""A sparse network's tensors, with the rules that it learned, and how a file keeps them."""

import functools
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import safetensors.numpy

from ruleshift.errors import ModelError
from ruleshift.games.features import Block, Features
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.vectors import LANES
from ruleshift.nets.evaluator import NOTE
from ruleshift.nets.file import FileCard, ModelFile, damaged, read_model_file, write_model_file
from ruleshift.nets.sparse import Weights, pack

TABLES = ("rows", "move_rows")
OTHER_RULES_DISCOUNT = 4
SearchName: TypeAlias = Literal["tree", "alphabeta"]
Layout: TypeAlias = list[tuple[str, dict[str, int]]]


class Card(FileCard):
    """What a network's file says of itself."""

    features: Layout
    move_features: Layout
    search: SearchName = "tree"
    """The search that plays unless the user names another."""
    seed: int = 0
    games: int = 0
    positions: int = 0
    """With what the model that it started from was worth."""
    started_from: str | None = None
    """The name of the rules of that model."""

    def fits(self, game: Game) -> bool:
        """Whether the game has the same features, whatever its other rules."""
        return (
            self.rules.get("family") == game.rules.family
            and self.features == layout(game.features)
            and self.move_features == layout(game.move_features)
        )

    def check_fits(self, game: Game, source: str) -> None:
        if not self.fits(game):
            raise ModelError(
                f"{source}: this model learned {self.rules.get('name')}, which has "
                f"another board or other pieces than {game.name}. Train one for these rules."
            )

    def positions_for(self, game: Game) -> int:
        """What its training is worth in this game, where other rules count for less."""
        same = self.rules.get("digest") == game.rules.digest
        return self.positions // (1 if same else OTHER_RULES_DISCOUNT)


def layout(features: Features) -> Layout:
    return [(block.name, block.axes) for block in features.blocks]


def _features(stored: Layout) -> Features:
    return Features([Block(name, axes) for name, axes in stored], 0)


def common_rows(stored: Layout, features: Features, borrow: bool = False) -> tuple[Array, Array]:
    """The indices, in a model's table and in a game's, of the blocks that both have.

    borrow: a block that the model lacks is matched with one of its stand-ins.
    """
    old = _features(stored)
    old_rows: list[int] = []
    new_rows: list[int] = []
    for block in features.blocks:
        names = [block.name, *(block.stand_ins if borrow else ())]
        if name := next((name for name in names if (name, block.axes) in stored), None):
            old_rows += range(old.offsets[name], old.offsets[name] + block.size)
            first = features.offsets[block.name]
            new_rows += range(first, first + block.size)
    return np.array(old_rows, np.int64), np.array(new_rows, np.int64)


def card_for(game: Game, **facts: Any) -> Card:
    return Card(
        rules=game.rules.as_json(),
        features=layout(game.features),
        move_features=layout(game.move_features),
        **facts,
    )


def tensor_shapes(
    features: int, move_features: int, hidden: int, value: int, policy: int
) -> dict[str, tuple[int, ...]]:
    """The tensors of a sparse network, from its sizes."""
    return {
        "rows": (features, hidden),
        "hidden_bias": (hidden,),
        "value_layer": (value, hidden),
        "value_layer_bias": (value,),
        "value_output": (value,),
        "value_skip": (hidden,),
        "value_bias": (1,),
        "policy_layer": (policy, hidden),
        "policy_layer_bias": (policy,),
        "move_rows": (move_features, policy),
    }


@dataclass(frozen=True)
class Model:
    tensors: dict[str, Array]
    card: Card
    source: str = "model"

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the weights."""
        return hashlib.sha256(safetensors.numpy.save(_restored(self._stored()))).hexdigest()[:12]

    @functools.cached_property
    def _weights(self) -> Weights:
        return pack(self.tensors)

    @property
    def widths(self) -> tuple[int, int, int]:
        """Of the hidden, value and policy layers."""
        return (
            len(self.tensors["hidden_bias"]),
            len(self.tensors["value_layer_bias"]),
            len(self.tensors["policy_layer_bias"]),
        )

    def fits(self, game: Game) -> bool:
        return self.card.fits(game)

    def covers(self, game: Game) -> bool:
        """Whether the model has weights for most of the game's features."""
        return 2 * len(common_rows(self.card.features, game.features)[0]) > game.features.size

    def positions_for(self, game: Game) -> int:
        return self.card.positions_for(game)

    def weights_for(self, game: Game) -> Weights:
        """The weights as kernels read them. Raises ModelError unless they fit the game."""
        self.card.check_fits(game, self.source)
        self.check_shapes()
        return self._weights

    def check_shapes(self) -> None:
        """Kernels do not check bounds, so a file's shapes are not taken on trust."""
        hidden, value, policy = self.widths
        sizes = (_features(stored).size for stored in (self.card.features, self.card.move_features))
        shapes = tensor_shapes(next(sizes), next(sizes), hidden, value, policy)
        whole = min(self.widths) and not (hidden % (2 * LANES) or value % LANES or policy % LANES)
        whole = whole and policy <= NOTE
        if not whole or any(self.tensors[name].shape != shapes[name] for name in shapes):
            raise ModelError(f"{self.source}: the model is damaged: a tensor has the wrong shape.")

    def with_search(self, search: SearchName) -> "Model":
        return replace(self, card=self.card.model_copy(update={"search": search}))

    def save(self, path: Path) -> None:
        write_model_file(path, self.card, self._stored())

    def _stored(self) -> dict[str, Array]:
        """A table's row is bytes times a step: a power of two, so saving again changes nothing."""
        stored = {name: np.ascontiguousarray(x, np.float32) for name, x in self.tensors.items()}
        for name in TABLES:
            largest = np.abs(stored[name]).max(axis=1, keepdims=True)
            steps = stored[f"{name}_steps"] = np.ldexp(np.float32(1), np.frexp(largest / 127.5)[1])
            stored[name] = np.rint(stored[name] / steps).astype(np.int8)
        return stored


def _restored(stored: dict[str, Array]) -> dict[str, Array]:
    tensors = {name: stored[name] for name in tensor_shapes(0, 0, 0, 0, 0)}
    for name in TABLES:
        tensors[name] = stored[name].astype(np.float32) * stored.get(f"{name}_steps", 1)
    return tensors


def sparse_model(file: ModelFile) -> Model:
    if file.kind != "sparse":
        raise ModelError(f"{file.source}: this needs a sparse network, not a {file.kind} model.")
    try:
        tensors = _restored(file.tensors)
    except (KeyError, ValueError):
        raise damaged(file.source) from None
    if not all(tensor.ndim and np.isfinite(tensor).all() for tensor in tensors.values()):
        raise damaged(file.source)
    return Model(tensors, file.card(Card), file.source)


def load_model(path: str | Path) -> Model:
    """Read a sparse network from a model file or a run folder. Raises ModelError."""
    return sparse_model(read_model_file(path))

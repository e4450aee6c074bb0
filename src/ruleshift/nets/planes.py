"""Positions as stacks of planes, for convolutional networks.

Planes are the family's own features laid out on its board, so every game has them and they are
seen from the mover's side. A block of features gives planes in one of three ways:

    it names a cell     one plane for each value of each other axis, 1 on that cell
    it is a FACT        the same, but 1 on every cell
    it is a COUNT       one plane for each owner or counter, with an eighth of the count everywhere

Value 0 has a plane only on a block's first axis. A game with no board has one cell.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn

from ruleshift.games.features import Block, Features
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets.inputs import features_of

FACTS = (
    *("pie rule", "turn", "colour", "go: standing"),
    *("castling", "moves until castling", "en passant", "move count"),
)
COUNTS = ("hand ", "checks left", "counter")
"""The names of blocks, or how they start."""
COUNT_UNIT = 1 / 8
_PLACES = (("row", "column"), ("rank", "file"), ("cell",))


def board_shape(game: Game) -> tuple[int, int]:
    """Rows and columns."""
    if board := getattr(game.family, "board", None):
        return board.height, board.width
    return getattr(game.family, "height", 1), getattr(game.family, "width", 1)


def _blocks(
    game: Game, features: Features
) -> Iterator[tuple[Block, Array, dict[str, Array], Array | None]]:
    """Each block, its features, their values on the axes that are no place, and their cells."""
    width = board_shape(game)[1]
    for block in features.blocks:
        axes = dict(zip(block.axes, np.indices(tuple(block.axes.values())).reshape(-1, block.size)))
        place = next((place for place in _PLACES if axes.keys() >= {*place}), ())
        where = [axes.pop(axis) for axis in place]
        if place == ("cell",):
            where = list(np.array(game.family.board.points)[where[0]].T[::-1])  # type: ignore[attr-defined]
        cells = where[0] * width + where[1] if where else None
        yield block, features.offsets[block.name] + np.arange(block.size), axes, cells


def _marks(block: Block, axes: dict[str, Array]) -> Iterator[tuple[str, int, Array]]:
    """A block's planes: the name, the axis's number, and what each feature writes there."""
    if block.name.startswith(COUNTS):
        axis = "owner" if "owner" in axes else "counter"
        later = list(axes)[list(axes).index(axis) + 1 :]
        count = np.ravel_multi_index([axes[x] for x in later], [block.axes[x] for x in later]) + 1
        for value in range(block.axes[axis]):
            yield f"{block.name}: {axis} {value}", 0, (axes[axis] == value) * count * COUNT_UNIT
        return
    for number, axis in enumerate(axes):
        for value in range(number > 0, block.axes[axis]):
            yield f"{block.name}: {axis} {value}", number, axes[axis] == value


class Planes(nn.Module):
    """Turns features, int32[B, slots], into planes, float[B, len(names), height, width]."""

    places: torch.Tensor
    """int64[features, axes]: in a row of [cells, local planes], then wide planes, then a bin."""
    amounts: torch.Tensor

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.height, self.width = board_shape(game)
        local, wide = [], []
        for block, features, axes, cells in _blocks(game, game.features):
            if cells is not None:
                local += [(*mark, features, cells) for mark in _marks(block, axes)]
            elif block.name in FACTS or block.name.startswith(COUNTS):
                wide += [(*mark, features, 0 * features) for mark in _marks(block, axes)]
        self.names: list[str] = [name for name, *_ in local + wide]
        self.local, self._wide = len(local), len(wide)
        area = self.height * self.width * len(local)
        shape = game.features.size, 1 + max(axis for _, axis, *_ in local + wide)
        places, amounts = np.full(shape, area + len(wide)), np.zeros(shape, np.float32)
        for plane, (_, axis, written, features, cells) in enumerate(local + wide):
            at = cells * len(local) + (plane if plane < len(local) else area + plane - len(local))
            chosen = written > 0
            places[features[chosen], axis] = at[chosen]
            amounts[features[chosen], axis] = written[chosen]
        self.register_buffer("places", torch.from_numpy(places), persistent=False)
        self.register_buffer("amounts", torch.from_numpy(amounts), persistent=False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        size, board = len(features), (self.height, self.width)
        area, active = self.height * self.width * self.local, features.flatten()
        flat = self.amounts.new_zeros(size, area + self._wide + 1)
        places, amounts = (x.index_select(0, active) for x in (self.places, self.amounts))
        flat.scatter_(1, places.view(size, -1), amounts.view(size, -1))
        local = flat[:, :area].view(size, *board, self.local)
        wide = flat[:, None, None, area:-1].expand(size, *board, self._wide)
        # The planes of a cell lie side by side, which is how convolutions are fastest.
        return torch.cat([local, wide], dim=3).permute(0, 3, 1, 2)


def planes_of(game: Game, states: Array | Sequence[Array]) -> torch.Tensor:
    """float32[N, planes, height, width] for the `Position.state` of N unfinished positions."""
    return Planes(game)(torch.from_numpy(features_of(game, states)))


def move_places(game: Game) -> tuple[list[str], Array]:
    """The blocks of move features that name a cell, and for each feature its place, or -1.

    A place counts through an array [those blocks, height, width].
    """
    names, places = list[str](), np.full(game.move_features.size, -1, np.int32)
    height, width = board_shape(game)
    for block, features, _, cells in _blocks(game, game.move_features):
        if cells is not None:
            places[features] = len(names) * height * width + cells
            names.append(block.name)
    return names, places

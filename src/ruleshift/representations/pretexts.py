"""The four tasks that need no labels. Each sets its own questions, and has a head to answer them.

They follow "Revisiting Self-Supervised Visual Representation Learning" (Kolesnikov, Zhai and Beyer,
2019). Exemplar uses a softmax over the batch where that has a triplet loss.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ruleshift.kernel import Array
from ruleshift.representations.samples import Samples
from ruleshift.representations.trunks import GRID, pooled

Look: TypeAlias = Callable[[torch.Tensor], torch.Tensor]
"""Pictures to the trunk's last layer."""
Quiz: TypeAlias = tuple[torch.Tensor, Array]
"""Logits [Q, choices], and the right choices. Question q is about the q-th row."""

HEAD_WIDTH, EMBEDDING, TEMPERATURE = 128, 64, 0.2
PERMUTATIONS = 100
DIRECTIONS = np.array([step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)])


class Pretext(nn.Module, ABC):
    least_side = 2
    """Of the board."""

    @abstractmethod
    def __init__(self, samples: Samples, width: int) -> None:
        super().__init__()

    @classmethod
    def obstacle(cls, samples: Samples) -> str | None:
        """Why the task cannot work on these samples, if it cannot."""
        if min(samples.shape) >= cls.least_side:
            return None
        side, (height, width) = cls.least_side, samples.shape
        board = f"a {width}x{height} board" if height * width > 1 else "no board"
        return f"it needs a board of at least {side}x{side}, and {samples.name} has {board}"

    @abstractmethod
    def forward(
        self, look: Look, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz: ...


def _head(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, outputs))


class Rotation(Pretext):
    """Which of four quarter turns? An oblong board has only the half turn."""

    def __init__(self, samples: Samples, width: int) -> None:
        super().__init__(samples, width)
        self.turns = 4 if samples.shape[0] == samples.shape[1] else 2
        self.head = _head(width, self.turns)

    @classmethod
    def obstacle(cls, samples: Samples) -> str | None:
        if samples.looks_the_same_turned():
            return f"{samples.name} looks the same turned, so nothing tells which way is up"
        return super().obstacle(samples)

    def forward(
        self, look: Look, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz:
        pictures, turns = samples.pictures(rows), random.integers(self.turns, size=len(rows))
        for turn in range(1, self.turns):
            chosen = torch.from_numpy(turns == turn)
            pictures[chosen] = pictures[chosen].rot90(turn * 4 // self.turns, (2, 3))
        return self.head(look(pictures).mean(dim=(2, 3))), turns


class Exemplar(Pretext):
    """Which of a batch of altered copies comes from the same sample as this one?"""

    def __init__(self, samples: Samples, width: int) -> None:
        super().__init__(samples, width)
        self.head = _head(width * GRID**2, EMBEDDING)

    def forward(
        self, look: Look, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz:
        rows = rows[: max(2, len(rows) // 2)]  # Two copies of each cost what other tasks do.
        points = self.head(pooled(look(samples.altered(np.tile(rows, 2), random))))
        ones, others = functional.normalize(points.float()).chunk(2)
        return ones @ others.T / TEMPERATURE, np.arange(len(rows))


def _tiles(look: Look, pictures: torch.Tensor, corners: Array, size: Array) -> torch.Tensor:
    """[B, T * width]: what the trunk sees in each tile alone. corners: [B, T, 2]."""
    windows = pictures.unfold(2, int(size[0]), 1).unfold(3, int(size[1]), 1)
    owners = np.arange(len(pictures)).repeat(corners.shape[1])
    tiles = windows[owners, :, corners[..., 0].ravel(), corners[..., 1].ravel()]
    return look(tiles).mean(dim=(2, 3)).reshape(len(pictures), -1)


class PatchLocation(Pretext):
    """In which of eight directions does the second patch lie from the first?"""

    least_side = 4

    def __init__(self, samples: Samples, width: int) -> None:
        super().__init__(samples, width)
        self.head = _head(2 * width, len(DIRECTIONS))

    def forward(
        self, look: Look, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz:
        shape, cell = np.array(samples.shape), samples.cell
        size = np.minimum(-(-shape // (3 * cell)), shape // (2 * cell)) * cell
        answers = random.integers(len(DIRECTIONS), size=len(rows))
        # In an image, a gap keeps lines that run on from giving the answer away.
        gaps = random.integers(np.minimum(cell, shape - 2 * size + 1), size=(len(rows), 2))
        steps = DIRECTIONS[answers] * (size + gaps)
        first = random.integers(np.maximum(0, -steps), shape - size - np.maximum(0, steps) + 1)
        corners = np.stack([first, first + steps], axis=1)
        return self.head(_tiles(look, samples.pictures(rows), corners, size)), answers


class Jigsaw(Pretext):
    """Which permutation shuffled the tiles? There are nine, or four on a board under 9x9."""

    least_side = 4

    def __init__(self, samples: Samples, width: int) -> None:
        super().__init__(samples, width)
        self.side = 3 if min(samples.shape) >= 9 else 2
        if self.side == 2:
            self.orders = np.array(list(itertools.permutations(range(4))))
        else:
            unshuffled = np.tile(np.arange(9), (PERMUTATIONS, 1))
            self.orders = np.random.default_rng(0).permuted(unshuffled, axis=1)
        self.head = _head(self.side**2 * width, len(self.orders))

    def forward(
        self, look: Look, samples: Samples, rows: Array, random: np.random.Generator
    ) -> Quiz:
        slot = np.array(samples.shape) // self.side
        size = slot // samples.cell * samples.cell
        answers = random.integers(len(self.orders), size=len(rows))
        places = np.stack(np.divmod(self.orders[answers], self.side), axis=2)
        margin = random.integers(samples.shape - self.side * slot + 1, size=(len(rows), 1, 2))
        corners = margin + places * slot + random.integers(slot - size + 1, size=places.shape)
        return self.head(_tiles(look, samples.pictures(rows), corners, size)), answers


PRETEXTS: dict[str, type[Pretext]] = {
    "rotation": Rotation,
    "exemplar": Exemplar,
    "patch": PatchLocation,
    "jigsaw": Jigsaw,
}

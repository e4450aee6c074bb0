"""What pretraining and probes learn from: images or positions, in three parts."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch

from ruleshift.errors import InputError
from ruleshift.kernel import Array
from ruleshift.representations.results import Census
from ruleshift.rules import Rules

TRAINING, VALIDATION, TEST = range(3)
PART_BY_DIGIT = np.array([TEST] * 2 + [VALIDATION] + [TRAINING] * 7)
"""By the last digit of a hash of the content, so that no seed moves a sample to another part."""
FEWEST = 2


class Target(NamedTuple):
    """Something for a probe to tell."""

    classes: list[str]
    rows: Array
    answers: Array
    """For each of `rows`, an index into `classes`."""


class Samples(ABC):
    """Rows, numbered from 0. Those of one group (a game, an image) are all in one part."""

    name: str
    rules: Rules
    """The game's; for images, their size and channels."""
    digest: str
    census: Census
    planes: list[str]
    """What each input of a trunk means."""
    local_planes: int
    """The channels of `pictures` after so many are the same all over."""
    shape: tuple[int, int]
    """The height and width of `pictures`."""
    cell: int
    """So many of their points, each way, make one cell of a trunk."""
    target_names: tuple[str, ...]
    most_tested: int
    """Rows, by one probe."""

    def divide(self, parts: Array, sizes: Array) -> None:
        """Take each group's part and its number of rows. Raises InputError if a part is short."""
        self.part_of = np.repeat(parts.astype(np.uint8), sizes)
        self.parts = [np.flatnonzero(self.part_of == part) for part in range(3)]
        self._ends = np.cumsum(sizes)
        census, counts = self.census, np.bincount(parts, minlength=3).tolist()
        census.training, census.validation, census.test = counts
        if min(counts) < FEWEST:
            raise InputError(
                f"too few {census.unit}s: {counts[TRAINING]} for training, {counts[VALIDATION]} "
                f"for validation and {counts[TEST]} for the test. Each part needs {FEWEST}, "
                f"which takes about 50 different {census.unit}s in all."
            )

    def groups(self, rows: Array) -> Array:
        return np.searchsorted(self._ends, rows, "right")

    @abstractmethod
    def pictures(self, rows: Array) -> torch.Tensor:
        """float32[B, channels, *shape]"""

    @abstractmethod
    def altered(self, rows: Array, random: np.random.Generator) -> torch.Tensor:
        """As `pictures`, with random changes that leave each recognisable."""

    @abstractmethod
    def target(self, name: str) -> Target:
        """One of `target_names`."""

    def looks_the_same_turned(self) -> bool:
        return False

    def in_cells(self, pictures: torch.Tensor) -> torch.Tensor:
        """Pictures, or parts of them, as a trunk reads them."""
        if self.cell > 1:
            pictures = torch.pixel_unshuffle(pictures, self.cell)
        return pictures.contiguous(memory_format=torch.channels_last)

    def inputs(self, rows: Array) -> torch.Tensor:
        return self.in_cells(self.pictures(rows))


def drawn(rows: Array, most: int, random: np.random.Generator) -> Array:
    """Up to `most` different ones, in random order."""
    return random.choice(rows, min(most, len(rows)), replace=False)


def in_batches(rows: Array, size: int) -> list[Array]:
    """Of nearly equal sizes, up to `size`."""
    return np.array_split(rows, -(-len(rows) // size))

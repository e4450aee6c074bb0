"""How a family lays out the inputs of the sparse network."""

import math
from dataclasses import dataclass, field

NO_FEATURE = 0


@dataclass(frozen=True)
class Block:
    """A grid of features, numbered in C order from the block's offset.

        Block("piece N", {"owner": 2, "square": 64, "threat": 4},
              shared=[("owner",), ("owner", "square"), ("owner", "threat")])

    Each tuple in `shared` names axes: features that agree on them also share one row of weights
    in training, so what is learned about one knight counts for all. Sharing costs nothing in play.
    A model fits a game when their blocks have the same names and axes, so put in the name whatever
    gives the block its meaning.
    """

    name: str
    axes: dict[str, int]
    shared: list[tuple[str, ...]] | tuple[()] = ()
    stand_ins: tuple[str, ...] = field(default=(), compare=False)
    """Training from a model that lacks this block starts it as the first of these that it has."""

    @property
    def size(self) -> int:
        return math.prod(self.axes.values())


class Features:
    """Blocks laid end to end after NO_FEATURE, and the slots that hold one index each."""

    def __init__(self, blocks: list[Block], slots: int) -> None:
        self.blocks = blocks
        self.slots = slots
        self.offsets: dict[str, int] = {}
        self.size = NO_FEATURE + 1
        for block in blocks:
            self.offsets[block.name] = self.size
            self.size += block.size

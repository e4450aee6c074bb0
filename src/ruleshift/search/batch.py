"""The batched loop: many searches take a step each, and one network answers all their leaves.

The same loop runs a few dozen games on a CPU core and tens of thousands on a GPU. There a round of
steps is one CUDA graph, and Python looks at the games only between rounds.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from ruleshift.errors import InputError
from ruleshift.kernel import Array
from ruleshift.kernel.gpu import Gpu, within_memory
from ruleshift.kernel.launch import Device, Memory, PerGame, Records, map_arrays
from ruleshift.nets.deferred import NEW, WAITING, Deferred
from ruleshift.nets.playing import Answerer

MEMORY_SHARE = 0.7
"""Of a GPU's free memory."""


class Pace(NamedTuple):
    steps: int
    """In a round."""
    shrink: float
    """As games end, the network's batch shrinks by this factor at a time."""
    least: int


CPU_PACE, GPU_PACE = Pace(1, 0.85, 1), Pace(32, 0.5, 256)
"""A GPU captures a graph for each size, and does a small batch no sooner than a tiny one."""


@within_memory()
def stacked(value: Any, count: int, device: Device) -> Any:
    """`value` with `count` unwritten rows of each array. On a CPU, unused pages cost nothing."""

    def rows(array: Array) -> Memory:
        shape, kind = (count, *array.shape), array.dtype
        if kind.names:
            return Records(rows(np.empty((*array.shape, kind.itemsize), np.uint8)), kind)  # type: ignore[arg-type]
        return torch.empty(shape, dtype=device.zeros((0,), kind).dtype, device=device.torch)

    return map_arrays(rows, value)


def _leaf(answerer: Answerer) -> tuple[Array, ...]:
    game = answerer.game
    return (
        np.empty(game.features.slots, np.int32),
        np.empty(1, np.float32),
        np.empty(answerer.network.note_width, np.float32),
        np.empty((game.max_moves, game.move_features.slots), np.int32),
    )


def room_for(wanted: int, memory: Any, answerer: Answerer) -> int:
    """How many to run side by side, where each needs the arrays in `memory`."""
    count, device = min(wanted, answerer.network.fullest_batch), answerer.device
    if not isinstance(device, Gpu):
        return count
    sizes = [answerer.network.position_bytes]
    map_arrays(lambda array: sizes.append(array.nbytes), (memory, _leaf(answerer)))
    free = device.free_bytes()
    if MEMORY_SHARE * free < sum(sizes):
        raise InputError(
            f"{device.name} has {free >> 20:,} MB free, too little for one search of "
            f"{sum(sizes) >> 20:,} MB. Free some, or use --device cpu."
        )
    return min(count, int(MEMORY_SHARE * free) // sum(sizes))


class Batch:
    """`count` searches, and a kernel that takes each from one leaf to the next:

        step(i, game, leaves, *memory, stages, stop)

    It finds the answer to the last leaf in `leaves`, and stays WAITING while it has more.
    """

    def __init__(
        self, answerer: Answerer, count: int, nodes: int, step: PerGame, *memory: Any
    ) -> None:
        """nodes: of one search, which a round need not outlast."""
        device = self._device = answerer.device
        rows = [row.zero_() for row in stacked(_leaf(answerer), count, device)]
        leaves = Deferred._make([*rows, answerer.move_rows, answerer.network.places])
        self.stages, self._stop = device.zeros((count,), np.uint8), device.zeros((1,), np.uint8)
        arguments = device.put(answerer.game.referee), leaves, *memory, self.stages, self._stop
        self._step = device.bind(step, count, *arguments)
        self._answer = functools.partial(_answer, answerer, leaves)
        pace = GPU_PACE if isinstance(device, Gpu) else CPU_PACE
        self._pace = pace._replace(steps=min(pace.steps, nodes))
        self._rows = torch.arange(count, device=device.torch)
        """Those that still need answers come first."""
        self._rounds: dict[int, Callable[[], None]] = {}
        torch.set_num_threads(1)  # Each core has a batch of its own.

    @within_memory()
    def run(
        self,
        stop: Array,
        refill: Callable[[], bool] = lambda: True,
        after_round: Callable[[], None] = lambda: None,
    ) -> None:
        """Go on until all have ended.

        refill: is called when some have, and may make them NEW. False pauses the others.
        """
        going = 0
        self._stop.zero_()
        while True:
            if stop[0]:
                self._stop.fill_(1)
            self._step()
            self._device.check()  # A search that has failed would wait for ever.
            if not going or int((self.stages == WAITING).sum()) < going:
                is_wanted = refill()
                is_going = (self.stages == WAITING) | (self.stages == NEW)
                if not (going := int(is_going.sum())):
                    return
                self._rows.copy_(torch.argsort(is_going.byte(), descending=True, stable=True))
                work = self._round_for(going)
            work()
            after_round()
            if not is_wanted:
                return

    def _round_for(self, going: int) -> Callable[[], None]:
        size = count = len(self._rows)
        while size > self._pace.least and int(size * self._pace.shrink) >= going:
            size = int(size * self._pace.shrink)
        if size not in self._rounds:
            rows = self._rows[:size] if size < count else slice(None)
            # It must not refer to the batch: a cycle would hold the GPU's memory for too long.
            answer = functools.partial(self._answer, rows)
            work = functools.partial(_round, self._step, answer, self._pace.steps)
            self._rounds[size] = self._device.graph(work)
        return self._rounds[size]


def _round(step: Callable[[], None], answer: Callable[[], None], steps: int) -> None:
    answer()
    for _ in range(steps - 1):
        step()
        answer()


def _answer(answerer: Answerer, leaves: Any, rows: torch.Tensor | slice) -> None:
    advantages, notes = answerer(leaves.features[rows])
    leaves.advantage[rows], leaves.note[rows] = advantages[:, None], notes

"""The replay window in a device's own memory, and batches drawn from it there."""

from typing import Any

import numpy as np

from ruleshift.games.game import Game
from ruleshift.games.hooks import NO_MOVE
from ruleshift.kernel import Array
from ruleshift.kernel.launch import Device, map_arrays
from ruleshift.learning.replay import Ring, drawn_rows
from ruleshift.learning.selfplay import SAMPLES, Experience
from ruleshift.learning.steps import Padded, describe_row, unroll
from ruleshift.search.batch import stacked


class DeviceReplay:
    """As `Replay`. Games arrive as moves, so no position ever leaves the device."""

    def __init__(self, game: Game, capacity: int, device: Device, count: int = 0) -> None:
        self.game, self.capacity, self.device, self.count = game, capacity, device, count
        self._referee, self._starts = device.put((game.referee, game.starts))
        row = Ring(game.starts[0], np.empty(SAMPLES, np.int32), np.empty((), np.float32))
        self._ring = stacked(row, capacity, device)
        self._hashes = device.zeros((1,), np.uint64)
        self._examples: Any = None

    def add(self, played: Experience) -> None:
        if not len(played.moves):
            return
        device, games = self.device, len(played.plies)
        firsts = np.cumsum(played.plies, dtype=np.int64) - played.plies
        counts = self.count + np.append(0, np.cumsum(played.samples[:, 0] != NO_MOVE))
        self.count = int(counts[-1])
        # Games are unrolled in any order, so none may write a row that a later one does.
        oldest = self.count - self.capacity
        given = device.put((played, firsts, counts[firsts]))
        states = stacked(self.game.starts[0], games, device)
        device.launch(
            unroll, games, self._referee, self._starts, *given, oldest, self._ring, states
        )
        device.check()

    def draw(self, window: int, random: np.random.Generator, size: int) -> Any:
        """Positions from the last `window`, each under a random symmetry."""
        rows = drawn_rows(self.count, self.capacity, window, size, random)
        return self.describe(rows, random.integers(self.game.family.symmetries, size=size))

    def describe(self, rows: Array, symmetries: Array) -> Any:
        """A `Padded` of tensors, which the next call overwrites."""
        if self._examples is None or len(self._examples.values) != len(rows):
            self._examples = self._new_examples(len(rows))
        drawn = self.device.put(np.stack([rows, symmetries], axis=1).astype(np.int64))
        self.device.launch(
            describe_row, len(rows), self._referee, self._ring, drawn, self._hashes, self._examples
        )
        return self._examples

    def _new_examples(self, size: int) -> Any:
        game = self.game
        one = Padded(
            game.starts[0],
            np.empty(game.features.slots, np.int32),
            np.empty((), np.float32),
            np.empty((), np.int64),
            np.empty(game.max_moves, np.int32),
            np.empty((game.max_moves, game.move_features.slots), np.int32),
            np.empty(game.max_moves, np.float32),
        )
        return map_arrays(lambda array: self.device.zeros((size, *array.shape), array.dtype), one)

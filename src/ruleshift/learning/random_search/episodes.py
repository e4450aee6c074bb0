"""What the optimiser asks of an objective, and the job that a worker does for it.

A direction is named by a few integers. Whoever needs its noise draws it again, so none travels.
"""

import math
import time
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from ruleshift.kernel import Array


class Point(NamedTuple):
    """Where the search stands. X is the number of inputs."""

    weights: Array
    """float64[..., X]"""
    mean: Array
    """float64[X]: what is taken from each input."""
    scale: Array
    """float64[X]: what it is then multiplied by."""


class Episode(NamedTuple):
    total: float
    """The return."""
    score: float
    """What training makes of it."""
    steps: int
    seen: int = 0
    """How many inputs `sums` covers."""
    sums: Array | None = None
    """float64[2, X]: of the inputs less the point's mean, and of the squares of those."""
    nodes: int = 0
    cpu_seconds: float = 0.0
    failure: str | None = None


class Objective(Protocol):
    """It must survive pickling."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the weights."""

    @property
    def trains_as_tested(self) -> bool:
        """Whether a better test shows better weights, and so may choose the model."""

    def episode(self, point: Point, nudge: Array | None, seed: int, stop: Array) -> Episode:
        """Train with `nudge` added to the weights; without one, test the point itself."""

    def save(self, path: Path, point: Point) -> None:
        """Write the model file."""


class Batch(NamedTuple):
    """Episodes 2n and 2n + 1 go both ways along direction n, from the same start."""

    objective: Objective
    point: Point
    key: tuple[int, ...]
    noise: float = 0.0
    """At 0, each episode tests the point from a start of its own."""
    observe: bool = False


def direction(key: tuple[int, ...], number: int, shape: tuple[int, ...]) -> tuple[int, Array]:
    """The seed of its episodes, and its Gaussian noise."""
    dice = np.random.default_rng((*key, number))
    return int(dice.integers(2**32)), dice.standard_normal(shape)


def run_episodes(batch: Batch, indices: range, stop: Array) -> list[Episode]:
    """Fewer than asked for if it is stopped."""
    episodes = []
    for index in indices:
        began = time.thread_time()
        episode = _attempt(batch, index, stop)
        if stop[0]:
            break
        sums = episode.sums if batch.observe else None
        episodes.append(episode._replace(sums=sums, cpu_seconds=time.thread_time() - began))
    return episodes


def _attempt(batch: Batch, index: int, stop: Array) -> Episode:
    if batch.noise:
        seed, noise = direction(batch.key, index // 2, batch.point.weights.shape)
        nudge = noise * (-batch.noise if index % 2 else batch.noise)
    else:
        seed, nudge = direction(batch.key, index, ())[0], None
    try:
        with np.errstate(all="ignore"):
            episode = batch.objective.episode(batch.point, nudge, seed, stop)
    except Exception as error:  # An environment is other people's code.
        return Episode(math.nan, math.nan, 0, failure=f"{type(error).__name__}: {error!s:.200}")
    if not math.isfinite(episode.total):
        return episode._replace(failure=f"the return was {episode.total}")
    if episode.sums is not None and not np.isfinite(episode.sums).all():
        return episode._replace(failure="an observation was not a finite number")
    return episode

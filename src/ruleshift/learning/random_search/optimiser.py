"""One update of the weights, from the returns of mirrored episodes.

ARS: Mania, Guy and Recht, "Simple random search provides a competitive approach to reinforcement
learning" (2018). ES: Salimans et al., "Evolution Strategies as a Scalable Alternative to
Reinforcement Learning" (2017).
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
import pydantic

from ruleshift.kernel import Array
from ruleshift.learning.random_search.episodes import Episode, Point, direction

LEAST_VARIANCE = 1e-8
"""An input that varies less is left out, as in the paper."""
MOMENTUM, SMOOTHING = 0.9, 0.999


class Settings(pydantic.BaseModel):
    rule: Literal["ars", "es"]
    step: float
    noise: float
    directions: int
    top: int
    """How many of the best directions an update uses."""
    standardise: bool


class State(NamedTuple):
    """Never changed in place, so an interrupted update leaves no trace."""

    weights: Array
    mean: Array
    squares: Array
    """The sum of each input's squared distances from its mean."""
    moments: Array
    """float64[2, ...]: for Adam, the running mean of the gradient and of its square."""
    counts: Array
    """int64[2]: the inputs seen, and Adam's steps."""

    @classmethod
    def first(cls, shape: tuple[int, ...]) -> Self:
        inputs, moments = np.zeros(shape[-1]), np.zeros((2, *shape))
        return cls(np.zeros(shape), inputs, inputs, moments, np.zeros(2, np.int64))

    def point(self) -> Point:
        if not self.counts[0]:
            return Point(self.weights, self.mean, np.ones_like(self.mean))
        variance = self.squares / self.counts[0]
        variance[variance < LEAST_VARIANCE] = np.inf
        return Point(self.weights, self.mean, variance**-0.5)


def ars_pulls(scores: Array, top: int) -> Array:
    """How far to go along each direction. scores: [N, 2], of going with it and against it."""
    best = np.argsort(-scores.max(1), kind="stable")[:top]
    pulls = np.zeros(len(scores))
    if (gains := scores[best, 0] - scores[best, 1]).any():
        pulls[best] = gains / (len(best) * scores[best].std())
    return pulls


def es_pulls(scores: Array) -> Array:
    """As `ars_pulls`, by ranks spread over [-0.5, 0.5]. Equal scores share a rank."""
    ordered = np.sort(scores, None)
    ranks = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / 2
    return (ranks[:, 0] - ranks[:, 1]) / ((scores.size - 1) * scores.size)


def moved(
    state: State, settings: Settings, key: tuple[int, ...], episodes: Sequence[Episode]
) -> State | None:
    """None if the returns favour no direction. One with a failed episode has no say."""
    scores = np.array([np.nan if each.failure else each.score for each in episodes]).reshape(-1, 2)
    usable = np.flatnonzero(np.isfinite(scores).all(1))
    if not len(usable):
        return None
    scores = scores[usable]
    # Exact, and both rules ignore the unit; but now no square can overflow or vanish.
    scores = np.ldexp(scores, -np.frexp(np.abs(scores).max())[1])
    pulls = ars_pulls(scores, settings.top) if settings.rule == "ars" else es_pulls(scores)
    if not (pulls.any() and np.isfinite(pulls).all()):
        return None
    gradient = np.zeros_like(state.weights)
    for number, pull in zip(usable[pulls != 0].tolist(), pulls[pulls != 0]):
        gradient += pull * direction(key, number, gradient.shape)[1]
    if settings.rule == "ars":
        return state._replace(weights=state.weights + settings.step * gradient)
    return _adam(state, gradient, settings.step)


def _adam(state: State, gradient: Array, step: float) -> State:
    seen, steps = state.counts[0], state.counts[1] + 1
    mean = MOMENTUM * state.moments[0] + (1 - MOMENTUM) * gradient
    square = SMOOTHING * state.moments[1] + (1 - SMOOTHING) * gradient**2
    push = mean / (1 - MOMENTUM**steps) / (np.sqrt(square / (1 - SMOOTHING**steps)) + 1e-8)
    return state._replace(
        weights=state.weights + step * push,
        moments=np.stack([mean, square]),
        counts=np.array([seen, steps]),
    )


def observed(state: State, episodes: Sequence[Episode]) -> State:
    """With the inputs of the episodes that did not fail added to the running statistics."""
    sound = [(each.seen, each.sums) for each in episodes if not each.failure]
    seen = state.counts[0] + sum(count for count, _ in sound)
    with np.errstate(all="ignore"):
        sums = sum((each for _, each in sound if each is not None), np.zeros((2, len(state.mean))))
        shift = sums[0] / seen
        squares = state.squares + sums[1] - shift * sums[0]
    if not np.isfinite(squares).all():
        return state
    counts = np.array([seen, state.counts[1]])
    return state._replace(mean=state.mean + shift, squares=squares.clip(0), counts=counts)

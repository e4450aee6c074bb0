"""Random numbers for kernels. The state is a uint64[1] that belongs to one game."""

import numpy as np

from ruleshift.kernel import Array, as_int, inline

_STEP = np.uint64(0x9E3779B97F4A7C15)


def new_dice(*keys: int) -> Array:
    """The stream named by non-negative integers, such as a run's seed and a game's index."""
    return np.random.SeedSequence(keys).generate_state(1, np.uint64)


@inline
def scramble(word: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: a one-to-one mix, also good for hashing."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def random_word(dice: Array) -> np.uint64:
    dice[0] += _STEP
    return scramble(dice[0])


@inline
def random_below(dice: Array, limit: int) -> int:
    """An integer in [0, limit), for a limit under 2**32."""
    high = random_word(dice) >> np.uint64(32)
    return as_int((high * np.uint64(limit)) >> np.uint64(32))


@inline
def random_fraction(dice: Array) -> float:
    """A float strictly between 0 and 1."""
    return (float(as_int(random_word(dice) >> np.uint64(12))) + 0.5) / 2.0**52

"""95% intervals, and the verdicts that follow from them."""

import math
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array

Verdict = Literal["higher", "lower", "same", "unsure"]


def length_bounds(plies: Array, longest: float) -> tuple[float, float]:
    """Bounds on the mean of lengths in [0, longest], by Student's t."""
    count = len(plies)
    if count < 2:
        return 0.0, longest
    mean = float(plies.mean())
    # One imagined game half as long, so that a few equal lengths do not pass for certainty.
    variance = (np.square(plies - mean).sum() + (mean / 2) ** 2) / (count - 1)
    reach = float(stdtrit(count - 1, 0.975)) * math.sqrt(variance / count)
    return max(0.0, mean - reach), min(longest, mean + reach)


def difference(one: Estimate, other: Estimate) -> Estimate:
    """`one` minus `other`, for independent samples, by Newcombe's rule for lopsided intervals."""
    value = one.value - other.value
    return Estimate(
        value=value,
        low=value - math.hypot(one.value - one.low, other.high - other.value),
        high=value + math.hypot(one.high - one.value, other.value - other.low),
    )


def verdict(change: Estimate, margin: float) -> Verdict:
    """What an interval says of a difference, where one within `margin` does not matter."""
    if -margin <= change.low and change.high <= margin:
        return "same"
    if change.low > 0:
        return "higher"
    return "lower" if change.high < 0 else "unsure"

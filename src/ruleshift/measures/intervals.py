"""95% intervals for the measures."""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array

TAIL = 0.025
Z = float(ndtri(1 - TAIL))


def share_bounds(values: Array) -> tuple[float, float]:
    """Bounds on the mean of values in [0, 1].

    This is Agresti and Coull's interval, with the variance of the values themselves, so that draws
    narrow it. The imagined zeros and ones keep it honest when every game ended alike.
    """
    imagined = Z**2 / 2
    count = len(values) + 2 * imagined
    mean = (values.sum() + imagined) / count
    variance = (np.square(values).sum() + imagined) / count - mean**2
    reach = Z * math.sqrt(variance / count) if len(values) else 1.0
    return max(0.0, float(mean - reach)), min(1.0, float(mean + reach))


def share(values: Array) -> Estimate:
    """The mean of one or more values in [0, 1]."""
    values = np.asarray(values, float)
    value, (low, high) = float(values.mean()), share_bounds(values)
    return Estimate(value=value, low=min(value, low), high=max(value, high))


def mean(values: Array, least: float = -math.inf) -> Estimate:
    """The mean of two or more independent values, known to be at least `least`."""
    return _around(float(values.mean()), values.var(ddof=1) / len(values), len(values), least)


def gap(one: Array, other: Array) -> Estimate:
    """The difference of the means of two independent samples."""
    variance = one.var(ddof=1) / len(one) + other.var(ddof=1) / len(other)
    return _around(float(one.mean() - other.mean()), variance, min(len(one), len(other)))


def rate(counts: Array, chances: Array, least: float = 0.0, most: float = math.inf) -> Estimate:
    """The sum of `counts` over the sum of `chances`, where only whole rows are independent.

    One imagined extra count keeps a few equal rows from passing for certainty.
    """
    rows, total = len(counts), max(1, chances.sum())
    value = float(counts.sum() / total)
    squares = np.square(counts - value * chances).sum() * rows / max(1, rows - 1) + 1
    return _around(value, squares / total**2, rows, least, most)


def _around(
    value: float, variance: float, count: int, least: float = -math.inf, most: float = math.inf
) -> Estimate:
    reach = float(stdtrit(max(1, count - 1), 1 - TAIL)) * math.sqrt(variance)
    value = max(value, least)
    return Estimate(value=value, low=max(least, value - reach), high=min(most, value + reach))

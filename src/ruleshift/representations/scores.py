"""Accuracies with 95% intervals, where only whole games or images are independent."""

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array
from ruleshift.measures.intervals import rate


def class_weights(answers: Array) -> Array:
    """For each example, such that every class weighs the same. The rarest class has 1."""
    sizes = np.bincount(answers)[answers]
    return sizes.min() / sizes


def accuracy(
    hits: Array, groups: Array, weights: Array | None = None, least: float = 0.0
) -> Estimate:
    """The weighted mean of `hits`. With `least` -1, they may be differences between two probes."""
    weights = np.ones(len(hits)) if weights is None else weights
    owners = np.unique(groups, return_inverse=True)[1]
    return rate(np.bincount(owners, hits * weights), np.bincount(owners, weights), least, 1.0)

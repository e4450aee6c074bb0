"""The luck of training: how far apart two models of one game come out.

Each model has its own true figure, scattered about the game's with a standard deviation tau.
Three models say little about tau. Student's t on their means ignores how much of their scatter is
known to be the luck of the games, and taking the measured tau on trust raises false alarms. So tau
gets a posterior, from the models of the games that are compared, and an interval averages over it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array
from ruleshift.measures.intervals import Z

PRIOR_SCALE = 0.01
"""In standard deviations of one game's result. Tau's prior is flat below this and 1/tau above,
which gives Student's interval when the models plainly differ. Chosen by simulation."""
_GRID = np.geomspace(0.01, 1000, 100)
"""Values of tau, in units of the prior's scale."""
_BISECTIONS = 24


@dataclass(frozen=True)
class Groups:
    """One value for each game, summed up by the model that played it."""

    means: Array
    counts: Array
    within: float
    """The variance among the games of one model."""
    total: float
    """The variance among all the games."""

    @classmethod
    def of(cls, values: Array, models: Array, imagined: float) -> "Groups":
        """imagined: a squared deviation to add, so that equal games do not pass for certainty."""
        _, groups, counts = np.unique(models, return_inverse=True, return_counts=True)
        means = np.bincount(groups, values) / counts
        freedom = len(values) - len(means) + 1
        within = (np.square(values - means[groups]).sum() + imagined) / freedom
        total = (np.square(values - values.mean()).sum() + imagined) / len(values)
        return cls(means, counts, float(within), float(total))

    @property
    def concentration(self) -> float:
        """The share of tau squared that stays in the pooled mean: 1/3 for three equal models."""
        return float(np.square(self.counts / self.counts.sum()).sum())

    def log_likelihood(self, taus: Array) -> Array:
        """With the game's true figure integrated out."""
        weights = 1 / (self.within / self.counts + np.square(taus)[:, None])
        total = weights.sum(1)
        misfit = np.square(self.means - (weights @ self.means / total)[:, None])
        return (np.log(weights).sum(1) - np.log(total) - (weights * misfit).sum(1)) / 2


@dataclass(frozen=True)
class Spread:
    """The variance that training may add to a mean or a difference, as a distribution."""

    variances: Array
    chances: Array

    @classmethod
    def of(cls, games: Sequence[Groups]) -> "Spread":
        """For one game's mean, or for the difference of two. The two share one tau."""
        deviation = np.sqrt(np.mean([each.total for each in games])) if games else 0.0
        if not deviation:
            return cls(np.zeros(1), np.ones(1))
        taus = PRIOR_SCALE * deviation * _GRID
        fit = np.log(_GRID / (1 + _GRID)) + sum(each.log_likelihood(taus) for each in games)
        chances = np.exp(fit - fit.max())
        return cls(taus**2 * sum(each.concentration for each in games), chances / chances.sum())

    def tail(self, reach: float, error: float) -> float:
        """The chance that the truth lies more than `reach` above the measured value.

        error: the standard error from the luck of the games alone.
        """
        return float(self.chances @ ndtr(-reach / np.sqrt(error**2 + self.variances + 1e-18)))

    def widen(self, estimate: Estimate) -> Estimate:
        """An interval for the luck of the games, made to cover the luck of training too."""
        value = estimate.value
        below, above = self._arm(value - estimate.low), self._arm(estimate.high - value)
        return Estimate(value=value, low=value - below, high=value + above)

    def median(self) -> "Spread":
        """As if tau were known, which it nearly is once there are many models."""
        middle = int(np.searchsorted(self.chances.cumsum(), 0.5))
        return Spread(self.variances[middle : middle + 1], np.ones(1))

    def _arm(self, reach: float) -> float:
        if reach <= 0 or not self.variances[-1]:
            return reach
        low, high = reach, float(np.hypot(reach, Z * np.sqrt(self.variances[-1])))
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.tail(middle, reach / Z) > 0.025 else (low, middle)
        return low


def across_models(estimates: Sequence[Estimate], count: int) -> Estimate:
    """The mean of one figure from each model, where each is itself a mean of `count` values."""
    means = np.array([each.value for each in estimates])
    error = float(np.sqrt(np.mean([(each.high - each.low) ** 2 for each in estimates]))) / (2 * Z)
    value, reach = float(means.mean()), Z * max(error, 1e-9) / len(means) ** 0.5
    within = count * max(error, 1e-9) ** 2
    groups = Groups(means, np.full(len(means), count), within, within + float(means.var()))
    spread = Spread.of([groups] if len(means) > 1 else [])
    return spread.widen(Estimate(value=value, low=value - reach, high=value + reach))

"""The sequential probability ratio test, on the pentanomial counts of a match.

This is the generalised test: each hypothesis is the distribution of pair scores that fits the
counts best among those with its mean.
"""

import math
from collections.abc import Sequence
from typing import Literal

import pydantic

from ruleshift.errors import InputError

ERROR_RATE = 0.05
"""The chance of accepting either hypothesis when the other is true."""
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
MAX_ELO = 1000
EMPTY_CELL = 0.001
"""Stands for a count of none, so that every mean between 0 and 1 can be fitted."""
_SCORES = (0, 0.25, 0.5, 0.75, 1)
_BISECTIONS = 60


class Sprt(pydantic.BaseModel):
    """H0: the first player is `elo0` stronger than the second. H1: it is `elo1` stronger."""

    elo0: float
    elo1: float
    llr: float
    """The log-likelihood ratio; the test ends when it passes `bound` or minus `bound`."""
    bound: float = BOUND
    accepted: Literal["H0", "H1"] | None


def read_hypotheses(given: str | Sequence[float]) -> tuple[float, float]:
    """ELO0,ELO1 as text or as two numbers."""
    try:
        elo0, elo1 = map(
            float, given.replace(",", " ").split() if isinstance(given, str) else given
        )
    except (TypeError, ValueError):
        elo0 = elo1 = math.nan
    if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
        raise InputError(
            f"--sprt takes two Elo differences within {MAX_ELO} of zero, the lower first, "
            f"as in 0,10; not {given!r:.40}."
        )
    return elo0, elo1


def _log_likelihood(counts: Sequence[float], elo: float) -> float:
    """Of the best fit with this Elo, less that of the best fit of all.

    The fit is counts / (1 + theta * gaps), for the one theta that gives it the right mean.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    cells = [(count, score - mean) for count, score in zip(counts, _SCORES)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(_BISECTIONS):
        theta, slope = (low + high) / 2, 0.0
        for count, gap in cells:  # It runs after every pair, and NumPy would take far longer.
            slope += count * gap / (1 + theta * gap)
        low, high = (theta, high) if slope > 0 else (low, theta)
    return -sum(count * math.log1p(theta * gap) for count, gap in cells)


def log_likelihood_ratio(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """counts: how many pairs gave the first player 0, 1/2, 1, 3/2 and 2 points."""
    filled = [max(count, EMPTY_CELL) for count in counts]
    return _log_likelihood(filled, elo1) - _log_likelihood(filled, elo0)


def sprt(worst: Sequence[float], best: Sequence[float], elo0: float, elo1: float) -> Sprt:
    """The counts take unfinished games as lost, and as won. A verdict must hold either way."""
    low = log_likelihood_ratio(worst, elo0, elo1)
    high = low if best == worst else log_likelihood_ratio(best, elo0, elo1)
    llr = max(low, min(high, 0.0))
    accepted: Literal["H0", "H1"] | None = "H1" if llr >= BOUND else "H0" if llr <= -BOUND else None
    return Sprt(elo0=elo0, elo1=elo1, llr=llr, accepted=accepted)

"""Bradley-Terry ratings: player i is expected to score 1 / (1 + 10 ** ((Rj - Ri) / 400)) against j.

N players, P pairings, B fits at once.
"""

import math
from collections.abc import Mapping

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.arena.score import MOST_LOPSIDED, Tally
from ruleshift.kernel import Array

ELO_PER_NAT = 400 / math.log(10)
PRIOR_PAIRS = 0.5
"""Each player is given so many won pairs and so many lost, spread over its opponents (Jeffreys)."""
RESAMPLES = 2000
PAIR_SCORES = np.linspace(0, 1, 5)


def rate(players: int, tallies: Mapping[tuple[int, int], Tally], seed: int) -> list[Estimate]:
    """Each player's Elo above the mean of all. tallies[i, j] is i's against j, for every i < j.

    The intervals come from fitting again with a random weight on each pair of games (a Bayesian
    bootstrap). Unlike the likelihood's curvature, that allows for draws and for shared openings,
    and it stays lopsided after a clean sweep.
    """
    first, second = np.array(list(tallies)).T
    prior = PRIOR_PAIRS / (players - 1) * np.array([1, 0, 0, 0, 1])
    won = np.array([[tally.points / 2 for tally in tallies.values()]]) + prior @ PAIR_SCORES
    played = np.array([[tally.finished / 2 for tally in tallies.values()]]) + prior.sum()
    values = _fit(players, first, second, won, played)[0]

    # Unfinished games may go either way: each fit gives them to the luckier of the two players.
    random = np.random.default_rng(seed)
    luck = random.random((RESAMPLES, players, 1))
    worst, best = ([tally.samples(points) for tally in tallies.values()] for points in (0.0, 1.0))
    weights = random.gamma(np.where(luck[:, first] > luck[:, second], best, worst) + prior)
    fits = _fit(players, first, second, weights @ PAIR_SCORES, weights.sum(axis=2))
    return [
        Estimate(value=value, low=min(low, value), high=max(high, value))
        for value, low, high in zip(values, *np.quantile(fits, [0.025, 0.975], axis=0))
    ]


def _fit(players: int, first: Array, second: Array, won: Array, played: Array) -> Array:
    """The likeliest ratings, [B, N], by Newton's method. won, played: [B, P], for `first`."""
    scores, counts = np.zeros((2, len(won), players, players))
    scores[:, first, second] = np.clip(won / played, MOST_LOPSIDED, 1 - MOST_LOPSIDED)
    scores[:, second, first] = 1 - scores[:, first, second]
    counts[:, first, second] = counts[:, second, first] = played
    nats = np.zeros((len(won), players, 1))
    for _ in range(100):
        expected = 1 / (1 + np.exp(nats.mT - nats))
        slope = (counts * (scores - expected)).sum(axis=2, keepdims=True)
        bend = counts * expected * (1 - expected)
        # Adding 1 throughout holds the mean at 0, which the games alone leave open.
        step = np.linalg.solve(np.eye(players) * bend.sum(axis=2, keepdims=True) - bend + 1, slope)
        longest = np.abs(step).max(axis=1, keepdims=True)
        nats += step / np.maximum(longest, 1)
        if longest.max() < 1e-4:
            break
    return ELO_PER_NAT * nats[:, :, 0]

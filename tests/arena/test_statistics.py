import math

import numpy as np
import pytest
from scipy import optimize

from ruleshift import InputError
from ruleshift.arena.games import Played
from ruleshift.arena.score import elo, interval, score_match
from ruleshift.arena.sprt import BOUND, log_likelihood_ratio, read_hypotheses, sprt

COUNTS = [100, 400, 1000, 450, 110]
SCORES = np.linspace(0, 1, 5)


def games_of(pairs, distinct=True):
    """pairs: the first player's results, 1, 0, -1 or None."""
    results = [result for pair in pairs for result in pair]
    return [
        Played(i, 0, [i if distinct else i % 2], result and result * (-1) ** i, "", 0.0)
        for i, result in enumerate(results)
    ]


def test_a_worked_pentanomial():
    kinds = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
    result = score_match(games_of([k for k, count in zip(kinds, COUNTS) for _ in range(count)]))
    assert result.pairs == COUNTS
    assert result.elo.value == pytest.approx(5.90, abs=0.005)
    # 9.22 is the normalised Elo of these counts, which fixes their variance.
    deviation = 800 / math.log(10) * (result.score.value - 0.5) / 9.22 / math.sqrt(2)
    error = 1.96 * deviation / math.sqrt(sum(COUNTS))
    assert result.elo.high == pytest.approx(elo(result.score.value + error), abs=0.05)


def test_openings_that_decide_their_games_leave_little_doubt():
    paired = score_match(games_of([(1, -1)] * 100)).score
    unpaired = score_match(games_of([(1, 1), (1, -1), (-1, 1), (-1, -1)] * 25)).score
    assert paired.value == unpaired.value == 0.5
    assert 0 < paired.high - paired.low < (unpaired.high - unpaired.low) / 3


def test_a_perfect_score_has_an_interval():
    result = score_match(games_of([(1, 1)] * 50))
    assert result.score.high == 1
    assert result.score.low == pytest.approx(0.025 ** (1 / 50), abs=0.02)
    assert 300 < result.elo.low < result.elo.value < math.inf


def test_replays_are_one_sample():
    replays = score_match(games_of([(1, 1)] * 100, distinct=False))
    assert (replays.wins, replays.distinct) == (200, 2)
    assert replays.score == score_match(games_of([(1, 1)])).score


def test_unfinished_games_widen_the_interval():
    finished = [(1, 0), (0, -1)] * 20
    result = score_match(games_of(finished + [(None, None)] * 40))
    assert (result.unfinished, result.score.value, sum(result.pairs)) == (80, 0.5, 40)
    assert result.score.low < 0.25 and result.score.high > 0.75


@pytest.mark.parametrize("pairs", [10, 50, 500])
@pytest.mark.parametrize(
    "shares", [(0.1, 0.2, 0.4, 0.2, 0.1), (0, 0, 0.06, 0, 0.94), (0, 0.02, 0.9, 0.08, 0)]
)
def test_intervals_cover_the_true_score(pairs, shares):
    draws = np.random.default_rng(0).multinomial(pairs, shares, 1000)
    covered = [low <= SCORES @ shares <= high for low, high in map(interval, draws)]
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("counts", [COUNTS, [3, 1, 8, 2, 11]])
def test_the_likelihood_ratio_agrees_with_a_general_optimiser(counts):
    def best(elo):
        mean = 1 / (1 + 10 ** (-elo / 400))
        fit = optimize.minimize(
            lambda p: -np.log(p) @ counts / sum(counts),
            np.full(5, 0.2),
            bounds=[(1e-9, 1)] * 5,
            constraints={"type": "eq", "fun": lambda p: [sum(p) - 1, p @ SCORES - mean]},
            tol=1e-13,
        )
        return -fit.fun * sum(counts)

    assert log_likelihood_ratio(counts, -2, 8) == pytest.approx(best(8) - best(-2), abs=1e-3)


@pytest.mark.parametrize(("true_elo", "right"), [(0, "H0"), (100, "H1")])
def test_the_sequential_test_errs_about_as_often_as_it_promises(true_elo, right):
    random, verdicts = np.random.default_rng(1), []
    score = 1 / (1 + 10 ** (-true_elo / 400))
    for _ in range(200):
        counts, accepted = [0] * 5, None
        while not accepted:
            counts[random.binomial(4, score)] += 1
            accepted = sprt(counts, counts, 0, 100).accepted
        verdicts.append(accepted)
    assert 0.92 <= verdicts.count(right) / len(verdicts) < 1


def test_a_verdict_must_hold_however_unfinished_games_would_end():
    assert pytest.approx(2.94, abs=0.005) == BOUND
    assert sprt([90, 0, 0, 0, 90], [0, 0, 0, 0, 180], 10, 50).accepted is None


@pytest.mark.parametrize("given", ["0,10", " 0 , 10 ", "0 10", (0, 10), ["0", "1e1"]])
def test_hypotheses_are_read(given):
    assert read_hypotheses(given) == (0, 10)


@pytest.mark.parametrize("given", ["", "5", "10,0", "3,3", "a,b", "0,nan", "0,inf", "0,1,2", 5])
def test_bad_hypotheses_are_refused(given):
    with pytest.raises(InputError, match="--sprt"):
        read_hypotheses(given)

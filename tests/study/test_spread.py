"""The luck of training, and the verdicts that rest on intervals, against invented models."""

import numpy as np
import pytest
from scipy import stats

from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals, verdicts
from ruleshift.balance.measures import MEASURES, Sample
from ruleshift.balance.spread import across_models

SCORE, DRAWS, LENGTH, _ = MEASURES.values()
TRIALS = 300


def studied(dice, tau, score=0.5, games=900, models=3):
    """Each model has its own true score, scattered by tau. A fifth of the games are drawn."""
    owners = np.arange(games) % models
    wins = (score + dice.normal(0, tau, models) - 0.1)[owners]
    luck = dice.random(games)
    results = np.where(luck < wins, 1.0, np.where(luck < wins + 0.2, 0.0, -1.0))
    return Sample(results, np.ones(games), np.ones(games), owners, 100, games, {})


def counted(wins, draws, losses):
    results = np.repeat([1.0, 0.0, -1.0], [wins, draws, losses])
    return Sample(results, results**2, results**2, None, 100, len(results), {})


def found(variant, baseline):
    return intervals.verdict(SCORE.difference(variant, baseline), 0.03)


@pytest.mark.parametrize("tau", [0.0, 0.03, 0.12])
def test_identical_games_seldom_raise_an_alarm_however_much_their_models_differ(tau):
    dice = np.random.default_rng(1)
    alarms = [
        found(studied(dice, tau), studied(dice, tau)) in ("higher", "lower") for _ in range(TRIALS)
    ]
    assert np.mean(alarms) <= 0.09


@pytest.mark.parametrize(("tau", "models"), [(0.015, 3), (0.03, 6)])
def test_ten_points_are_found_four_times_in_five(tau, models):
    dice = np.random.default_rng(2)
    pairs = (
        [studied(dice, tau, score, models=models) for score in (0.6, 0.5)] for _ in range(TRIALS)
    )
    assert np.mean([found(*pair) == "higher" for pair in pairs]) >= 0.8


def test_one_games_interval_holds_the_truth_when_its_models_differ():
    dice = np.random.default_rng(3)
    estimates = [SCORE.estimate(studied(dice, 0.08)) for _ in range(TRIALS)]
    assert np.mean([each.low <= 0.5 <= each.high for each in estimates]) >= 0.91


def test_models_that_plainly_differ_get_students_interval():
    means = [10.0, 11.0, 13.0]
    mean = across_models([Estimate(value=m, low=m - 0.02, high=m + 0.02) for m in means], 10**4)
    expected = stats.t.interval(0.95, 2, np.mean(means), stats.sem(means))
    assert (mean.low, mean.high) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(
    ("counts", "more_decisive", "better_for_white"),
    [((871, 8783, 346), 0.79, 1.0), ((709, 8891, 400), 0.05, 0.13)],
)
def test_probabilities_match_the_papers_posteriors(counts, more_decisive, better_for_white):
    chess, variant = counted(772, 8820, 409), counted(*counts)
    assert DRAWS.chance_higher(chess, variant) == pytest.approx(more_decisive, abs=0.01)
    assert SCORE.chance_higher(variant, chess) == pytest.approx(better_for_white, abs=0.01)


def around(value, arm=0.03):
    return Estimate(value=value, low=value - arm, high=value + arm)


@pytest.mark.parametrize(
    ("ladder", "expected"),
    [
        ([around(0.1), around(0.09), around(0.02, 0.15)], "holds"),
        ([around(-0.05), around(-0.2)], "holds"),
        ([around(0, 0.02), around(0, 0.02)], "holds"),
        ([around(0.15), around(0.1), around(0.01)], "fades"),
        ([around(-0.3), around(-0.05)], "fades"),
        ([around(0.1), around(0.0), around(-0.1)], "flips"),
        ([around(0.1), around(0.03, 0.2)], "unsure"),
        ([around(0.1)], "unsure"),
    ],
)
def test_a_trend_says_only_what_the_intervals_show(ladder, expected):
    assert verdicts.trend(ladder, 0.03) == expected


@pytest.mark.parametrize(
    ("score", "expected"), [(0.51, "fair"), (0.6, "first"), (0.4, "second"), (0.525, "unsure")]
)
def test_fairness_is_judged_against_a_half(score, expected):
    assert verdicts.fairness(verdicts.edge(around(score))) == expected


def test_the_minutes_that_are_promised_usually_settle_it():
    dice, settled = np.random.default_rng(4), []
    while len(settled) < 40:
        pair = [studied(dice, 0.01, score, games=300) for score in (0.56, 0.5)]
        if found(*pair) == "unsure":
            minutes = verdicts.minutes_to_settle(SCORE.outlook(*pair), 0.03, 100, {100: 300}, 60)
            more = {"games": round(300 * minutes), "models": min(24, round(3 * minutes))}
            settled.append(
                found(*(studied(dice, 0.01, s, **more) for s in (0.56, 0.5))) == "higher"
            )
            assert 2 <= minutes < 100
    assert np.mean(settled) >= 0.8

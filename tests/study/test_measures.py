"""Measures and intervals, against games whose true odds are known."""

import numpy as np
import pytest
from scipy import stats

from ruleshift.arena.estimate import Estimate
from ruleshift.balance import intervals
from ruleshift.balance.ledger import Entry
from ruleshift.balance.measures import MEASURES, Sample

SCORE, DRAWS, LENGTH, TURNS = MEASURES.values()
CAP = 500
TRIALS = 600


def drawn(dice, count, odds, mean_plies=100):
    """Distinct games with these odds of a loss, a draw and a win, and skewed lengths."""
    results = dice.choice([-1.0, 0.0, 1.0], count, p=odds)
    plies = dice.gamma(5, mean_plies / 5, count).round()
    return Sample(results, plies, plies, None, CAP, count, {})


def played(start, codes, result, ending):
    return Entry(start, codes, result, ending, len(codes), 0)


def counted(wins=0, draws=0, losses=0, unfinished=0, plies=20, cap=CAP):
    results = [1] * wins + [0] * draws + [-1] * losses + [None] * unfinished
    games = [
        played(0, [number] * (cap if result is None else plies), result, "end")
        for number, result in enumerate(results)
    ]
    return Sample.of(games, cap)


def verdict(measure, variant, baseline):
    return intervals.verdict(measure.difference(variant, baseline), measure.margin(baseline))


def holds(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


@pytest.mark.parametrize("count", [12, 60, 400])
@pytest.mark.parametrize("odds", [(0.4, 0.15, 0.45), (0.04, 0.88, 0.08), (0.01, 0.0, 0.99)])
def test_intervals_hold_the_truth_95_times_in_100(count, odds):
    dice = np.random.default_rng(1)
    truths = {SCORE: odds[2] + odds[1] / 2, DRAWS: odds[1], LENGTH: 100}
    samples = [drawn(dice, count, odds) for _ in range(TRIALS)]
    for measure, truth in truths.items():
        assert np.mean([holds(measure.estimate(each), truth) for each in samples]) >= 0.925


@pytest.mark.parametrize("counts", [(30, 30), (400, 400), (40, 900)])
def test_intervals_of_differences_hold_the_truth_and_are_no_wider_than_needed(counts):
    dice = np.random.default_rng(2)
    pairs = [
        (drawn(dice, counts[0], (0.3, 0.1, 0.6), 80), drawn(dice, counts[1], (0.35, 0.25, 0.4)))
        for _ in range(TRIALS)
    ]
    for measure, truth in {SCORE: 0.125, DRAWS: -0.15, LENGTH: -20}.items():
        assert (
            0.925 <= np.mean([holds(measure.difference(*pair), truth) for pair in pairs]) <= 0.985
        )


def test_equal_games_seldom_raise_an_alarm_and_ten_points_are_found():
    dice = np.random.default_rng(3)
    even, better = (0.4, 0.2, 0.4), (0.3, 0.2, 0.5)

    def share(odds, verdicts):
        pairs = ((drawn(dice, 400, odds), drawn(dice, 400, even)) for _ in range(TRIALS))
        return np.mean([verdict(SCORE, *pair) in verdicts for pair in pairs])

    assert share(even, ("higher", "lower")) < 0.07
    assert share(better, ("higher",)) > 0.85


def test_a_large_sample_gives_the_textbook_intervals():
    sample = counted(wins=2086, draws=7191, losses=723)
    wilson = stats.binomtest(7191, 10_000).proportion_ci(method="wilson")
    draws, score = DRAWS.estimate(sample), SCORE.estimate(sample)
    assert (draws.low, draws.high) == pytest.approx(wilson, abs=1e-5)
    paper = stats.dirichlet([2087, 7192, 724]).rvs(20_000, random_state=0) @ [1, 0.5, 0]
    assert (score.low, score.high) == pytest.approx(np.quantile(paper, [0.025, 0.975]), abs=2e-4)


def test_a_draw_is_half_a_point_for_each_side():
    sample = counted(draws=100)
    assert SCORE.estimate(sample).value == 0.5
    assert (sample.count(1), sample.count(0), sample.count(-1)) == (0, 100, 0)


def test_replays_of_one_game_are_one_sample():
    replays = Sample.of([played(0, [3, 1, 4], 1, "end")] * 200, CAP)
    assert (replays.games, replays.distinct) == (200, 1)
    for measure in MEASURES.values():
        assert measure.estimate(replays) == measure.estimate(counted(wins=1, plies=3))
        assert verdict(measure, replays, counted(100, 0, 100)) == "unsure"


def test_sampled_games_that_coincide_all_count():
    sample = Sample.of([played(0, [1], 1, "end"), played(0, [2], -1, "end")] * 100, CAP)
    assert sample.distinct == 2
    assert SCORE.estimate(sample) == SCORE.estimate(counted(wins=100, losses=100))


def test_the_same_moves_from_another_start_are_another_game():
    assert Sample.of([played(start, [1], 1, "end") for start in range(3)], CAP).distinct == 3


def test_capped_games_are_not_draws_and_settle_nothing():
    capped = counted(unfinished=100, cap=3)
    assert (capped.count(0), capped.capped.sum(), capped.endings) == (0, 100, {})
    assert DRAWS.estimate(capped) == Estimate(value=0, low=0, high=1)
    assert SCORE.estimate(capped) == Estimate(value=0.5, low=0, high=1)
    assert {verdict(measure, capped, capped) for measure in MEASURES.values()} == {"unsure"}


@pytest.mark.parametrize(
    ("unfinished", "expected"), [(0, "higher"), (20, "higher"), (300, "unsure")]
)
def test_a_verdict_stands_only_if_unfinished_games_cannot_reverse_it(unfinished, expected):
    variant = counted(wins=650, losses=350, unfinished=unfinished)
    assert verdict(SCORE, variant, counted(wins=500, losses=500)) == expected
    assert SCORE.estimate(variant).value == 0.65


@pytest.mark.parametrize("sample", [counted(), counted(wins=1), counted(1, 1), counted(draws=3)])
def test_a_handful_of_games_settles_nothing(sample):
    for measure in MEASURES.values():
        estimate = measure.estimate(sample)
        assert estimate.low <= estimate.value <= estimate.high
        assert verdict(measure, sample, counted(150, 300, 50, plies=21)) == "unsure"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.01, 0.09, "higher"),
        (-0.09, -0.01, "lower"),
        (-0.02, 0.03, "same"),
        (0.01, 0.02, "same"),
        (-0.01, 0.04, "unsure"),
    ],
)
def test_verdicts(low, high, expected):
    assert intervals.verdict(Estimate(value=(low + high) / 2, low=low, high=high), 0.03) == expected

"""The optimiser against formulas worked by hand or by other libraries, and board games."""

import numpy as np
import pytest
import scipy.stats

import ruleshift
from ruleshift.learning.random_search.episodes import Episode, direction
from ruleshift.learning.random_search.optimiser import Settings, State, moved, observed
from ruleshift.learning.random_search.settings import PAPER, ArsOptions
from ruleshift.nets.file import read_model_file

KEY, SHAPE = (7, 0, 0), (2, 3)


def update(scores, rule="ars", top=None, state=None):
    count = len(scores) // 2
    settings = Settings(
        rule=rule, step=0.1, noise=1, directions=count, top=top or count, standardise=False
    )
    episodes = [Episode(x, x, 1, failure="no" if np.isnan(x) else None) for x in scores]
    return moved(state or State.first(SHAPE), settings, KEY, episodes)


def noise(number):
    return direction(KEY, number, SHAPE)[1]


def test_ars_moves_along_the_best_directions_by_their_spread():
    found = update([1, 2, 9, 3, 4, 8], top=2).weights
    assert np.allclose(found, 0.1 / (2 * np.std([9, 3, 4, 8])) * (6 * noise(1) - 4 * noise(2)))


def test_es_is_adam_on_the_ranks():
    import torch

    weights, state = torch.zeros(SHAPE, dtype=torch.float64), None
    adam = torch.optim.Adam([weights], lr=0.1, maximize=True)
    for scores in ([1, 200, 9, 3, 4, 4], [5, 1, 1, 2, -70, 8], [0, 1, 3, 2, 4, 5]):
        ranks = ((scipy.stats.rankdata(scores) - 1) / 5 - 0.5).reshape(3, 2)
        gradient = sum((a - b) * noise(i) for i, (a, b) in enumerate(ranks)) / 6
        weights.grad = torch.from_numpy(gradient)
        adam.step()
        state = update(scores, "es", state=state)
        assert np.allclose(state.weights, weights.numpy())


@pytest.mark.parametrize("rule", ["ars", "es"])
def test_equal_returns_and_failures_give_no_update(rule):
    for scores in ([0.1] * 6, [1, 1, 2, 2], [np.nan, 5, 3, 3], [np.nan, np.nan]):
        assert update(scores, rule) is None
    with_failure, without = update([1, 2, np.nan, 1e9], rule), update([1, 2], rule)
    assert np.allclose(with_failure.weights, without.weights)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_of_the_returns_does_not_matter(unit):
    scores = np.array([1.0, 2, 9, 3])
    assert np.allclose(update(unit * scores).weights, update(scores).weights)


def test_running_statistics_are_those_of_all_the_inputs():
    inputs = np.random.default_rng(0).normal([1e4, -3, 7], [0.5, 20, 0], (4, 50, 3))
    state = State.first(SHAPE)
    for batch in inputs:
        centred = batch - state.mean
        sound = Episode(0, 0, 50, 50, np.stack([centred.sum(0), np.square(centred).sum(0)]))
        state = observed(state, [sound, sound._replace(sums=sound.sums * 9, failure="no")])
    point, every = state.point(), inputs.reshape(-1, 3)
    assert np.allclose(point.mean, every.mean(0))
    assert np.allclose(point.scale, [*1 / every.std(0)[:2], 0])


def test_variants_and_the_papers_defaults():
    def chosen(**options):
        found = ArsOptions(**options).settings(PAPER["Hopper"])
        return found.step, found.noise, found.directions, found.top, found.standardise

    assert chosen() == chosen(variant="V2-t") == (0.01, 0.025, 8, 4, True)
    assert [chosen(variant=each)[3:] for each in ("v1", "v1-t", "v2")] == [
        (8, False),
        (4, False),
        (8, True),
    ]
    assert chosen(directions=2)[2:4] == (2, 1)


def learn(out, rules="connect-four", **options):
    return ruleshift.train(rules, **{"method": "ars", "threads": 1, "out": out, **options})


@pytest.mark.parametrize(
    "options", [{}, {"method": "es"}, {"variant": "v2"}, {"opponent": "self"}], ids=str
)
def test_connect_four_is_learned(options):
    run = learn("run", games=30_000, **options)
    match = ruleshift.match("connect-four", "model:run", "random", games=200, threads=1)
    assert match.wins >= 180
    assert run.mean_return == pytest.approx(match.score.value, abs=0.05)
    assert run.games >= 30_000 and run.positions > 7 * run.games < run.self_play.nodes


def test_threads_and_stops_change_nothing():
    learn("whole", games=4000, variant="v2-t")
    learn("parts", games=2000, variant="v2-t", threads=3)
    learn("parts", games=4000, variant="v2-t", threads=2)
    whole, parts = (read_model_file(out).tensors["weights"] for out in ("whole", "parts"))
    assert whole.any() and (whole == parts).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"top": 17}, "more than --directions"),
        ({"variant": "v1", "top": 2}, "--variant v1-t"),
        ({"variant": "v3"}, "--variant should be"),
        ({"method": "es", "top": 2}, "takes no --top"),
        ({"noise": 0}, "--noise should be greater than 0"),
        ({"target": float("nan")}, "--target"),
        ({"survival_bonus": 1}, "for Gymnasium tasks"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ruleshift.InputError, match=words):
        learn("run", games=1, **options)


@pytest.mark.filterwarnings("error")
def test_a_target_that_is_met_at_once_is_no_failure():
    run = learn("run", games=10**6, target=0.1)
    assert run.reached and run.updates == 0

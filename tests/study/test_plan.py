"""Who is compared with whom, and how the time is shared out."""

from pathlib import Path

import pytest

import ruleshift
from ruleshift.balance import plan
from ruleshift.balance.schedule import Row, Schedule, scaled_ladder
from ruleshift.balance.subjects import subjects_of

SIDE_WORK = 0.5


def pairs(*games, baseline="parent"):
    subjects = subjects_of([ruleshift.load(game) for game in games], baseline)
    assert len({subject.folder for subject in subjects}) == len(subjects)
    return [(each.name, each.baseline and each.baseline.name) for each in subjects]


def four(name, **changes):
    return ruleshift.load("connect-four", name=name, **changes)


def test_variants_share_their_parent():
    narrow, wide = four("narrow", width=6), four("wide", width=8)
    assert pairs(narrow, wide, "connect-four", narrow) == [
        ("connect-four", None),
        ("narrow", "connect-four"),
        ("wide", "connect-four"),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_parent_is_compared_with_its_own_only_if_it_is_asked_for(order):
    child = four("child", width=6)
    grandchild = ruleshift.load(child, name="grandchild", height=5)
    assert pairs(grandchild) == [("child", None), ("grandchild", "child")]
    assert pairs(*[child, grandchild][::order]) == [
        ("connect-four", None),
        ("child", "connect-four"),
        ("grandchild", "child"),
    ]


@pytest.mark.parametrize("name", ["connect-four", "tic-tac-toe", "gomoku", "go-9x9"])
def test_a_root_game_or_a_bundled_size_of_one_is_studied_alone(name):
    assert pairs(name) == [(name, None)]


def test_a_users_unchanged_copy_is_compared_and_has_its_own_luck():
    Path("copy.toml").write_text('parent = "connect-four"')
    parent, copy = subjects_of([ruleshift.load("copy.toml")], "parent")
    assert copy.baseline is parent
    assert copy.seed(0, "games") != parent.seed(0, "games")


def test_a_chosen_baseline_replaces_the_parent():
    other = ruleshift.load("tic-tac-toe")
    assert pairs(four("x", width=5), baseline=None) == [("x", None)]
    assert pairs(four("x", width=5), other, baseline=other) == [
        ("tic-tac-toe", None),
        ("x", "tic-tac-toe"),
    ]


def test_different_games_with_one_name_are_told_apart():
    assert pairs(four("connect-four", width=5), four("connect-four", width=6)) == [
        ("connect-four", None),
        ("connect-four (2)", "connect-four"),
        ("connect-four (3)", "connect-four"),
    ]


@pytest.mark.parametrize("name", ["../up", "C:\\x", "nul", "象棋", "a" * 400])
def test_any_name_gives_a_plain_folder(name):
    folder = subjects_of([four(name)], None)[0].folder
    assert folder[0] == "1" and len(folder) < 50 and folder.replace("-", "").isalnum()


def played_out(ladder, seconds, games=None):
    """The games of each rung, if a game costs its nodes, with one more series beside them."""
    rungs = [Row(nodes, None, 0, nodes) for nodes in ladder]
    aims = ladder[:1] if games else ladder
    plans = [Schedule([*rungs, Row(aim, SIDE_WORK, 0, aim)], aim, games) for aim in aims]
    affordable = [each for each in plans if each.price(400) <= seconds] or plans[:1]
    targets = affordable[-1].targets(seconds)
    assert sum(row.cost * count for row, count in zip(affordable[-1].rows, targets)) <= seconds
    return targets[:-1]


def scaled(affordable, games=None):
    return scaled_ladder(affordable, games, SIDE_WORK)


@pytest.mark.parametrize("affordable", [int(6e4 * 1.2**step) for step in range(45)])
def test_the_middle_rung_gets_a_headline_sample_at_any_budget(affordable):
    low, middle, top = played_out(scaled(affordable), affordable)
    assert low == middle >= 590
    assert 50 <= top < 400


def test_the_headline_survives_a_machine_that_slows_by_a_third():
    assert played_out(scaled(1e6), 0.6e6)[1] >= 400


def test_a_tight_budget_goes_to_the_shallowest_rung():
    low, middle, top = played_out((10, 40, 160), 7000)
    assert low > 4 * middle > 4 * top > 0


def test_more_time_moves_the_headline_to_the_deepest_rung():
    assert min(played_out((10, 40, 160), 120_000)) >= 400


def test_fixed_games_fit_the_ladder_chosen_for_them():
    assert played_out(scaled(1e6, 250), 1e6, games=250) == [250] * 3


@pytest.mark.parametrize("name", ["tic-tac-toe", "connect-four", "chess", "go-9x9"])
@pytest.mark.parametrize("seconds", [10, 600, 36_000])
def test_learning_takes_its_share_in_three_models_or_more(name, seconds):
    request = plan.Request(seconds, None, None, None, seed=0, threads=2)
    course = plan.course([ruleshift.load(name)] * 2, request)
    assert course.models >= 3
    assert 2 * course.models * course.effort.seconds == pytest.approx(plan.LEARNING_SHARE * seconds)
    assert course.effort_on(4).seconds == course.effort.seconds / 2

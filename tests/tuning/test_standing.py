import random

import pytest

from ruleshift.arena.games import Played
from ruleshift.cli.tune import read_vary
from ruleshift.errors import InputError
from ruleshift.tuning.standing import Standing
from ruleshift.tuning.state import Request, State
from ruleshift.tuning.tally import tally


def games(wins=0, draws=0, losses=0, unfinished=0, plies=10):
    results = [1] * wins + [0] * draws + [-1] * losses + [None] * unfinished
    played = [Played(i, 0, [i] * plies, result, "", 0.0) for i, result in enumerate(results)]
    return tally(played, 100, 50)


def on_a_scale(*tallies, target="fair"):
    return Standing(tallies, target, [range(len(tallies))])


def test_the_nearest_to_even_leads_and_only_close_ones_tie():
    standing = on_a_scale(games(300, 0, 100), games(208, 0, 192), games(196, 0, 204))
    assert standing.order == [2, 1, 0]
    assert [standing.ties(index) for index in range(3)] == [False, True, True]


def test_on_a_plateau_the_setting_at_the_turn_wins_whatever_the_luck():
    dice = random.Random(0)
    right = 0
    for _ in range(100):
        wins = [sum(dice.random() < 0.9 for _ in range(100)) for _ in range(5)]
        plateau = [games(won, 0, 100 - won) for won in wins]
        right += on_a_scale(*plateau, games(losses=100), games(losses=100)).leader == 4
    assert right == 100


def test_a_setting_that_clearly_differs_from_the_leader_does_not_tie_with_it():
    standing = on_a_scale(games(340, 0, 60), games(400), games(losses=400))
    assert (standing.leader, standing.ties_with_leader()) == (1, [])


def test_a_setting_near_even_beats_a_lopsided_one_at_the_turn():
    assert on_a_scale(games(240, 0, 160), games(360, 0, 40), games(20, 0, 380)).leader == 0


def test_an_advantage_that_changes_sides_twice_has_no_turn():
    assert not on_a_scale(games(90, 0, 10), games(10, 0, 90), games(90, 0, 10)).turns


def test_unfinished_games_are_not_an_even_score():
    standing = Standing([games(unfinished=50), games(40, 0, 10)], "fair", [])
    assert standing.leader == 1
    half = games(50, unfinished=50).first_player_score
    assert half.low < 0.5 < half.high == half.value == 1


@pytest.mark.parametrize(
    ("target", "leader"), [("fewest-draws", 0), ("shortest", 1), ("longest", 2)]
)
def test_other_aims(target, leader):
    tallies = games(90, 10), games(50, 50, plies=5), games(0, 100, plies=20)
    assert on_a_scale(*tallies, target=target).close(0) == [leader]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        ([" komi = 5.5, 6 ,-1,"], {"komi": [5.5, 6, -1]}),
        (["komi=5..6:0.5", "komi=9", "swap=True,false"], {"komi": [5, 5.5, 6, 9], "swap": [1, 0]}),
        (["width=4..6"], {"width": [4, 5, 6]}),
        (['pieces.a=BN,"a,b",["x", "y"]'], {"pieces.a": ["BN", "a,b", ["x", "y"]]}),
    ],
)
def test_values_as_people_type_them(texts, values):
    assert read_vary(texts) == values


def asking(seconds=None, games=None):
    return Request("fair", seconds, games, None, None, 0, False)


def test_good_figures_are_not_replaced_by_those_of_a_starved_round():
    state = State(seconds=590, budget=600, done=5, confirmation=games(200, 0, 200))
    for request in (asking(600), asking(300), asking(games=50), asking(600, 50)):
        assert not state.take_on(request)
    for request in (asking(606), asking(600, 1000)):
        with pytest.raises(InputError, match=r"used 9\.8.*Give at least 11\.8"):
            state.take_on(request)
    assert (state.budget, state.games) == (600, 0)
    assert state.take_on(asking(720))


def test_an_interrupted_search_is_not_finished_off_with_no_time():
    state = State(seconds=1200, budget=3600, done=2, to_do=["final", "confirm"])
    with pytest.raises(InputError, match="Give at least 24"):
        state.take_on(asking(600))
    assert state.take_on(asking(1800))
    state.seconds, state.to_do = 1790, ["confirm"]
    assert state.take_on(asking(1800))
    state.to_do = []
    assert state.take_on(asking(3600))

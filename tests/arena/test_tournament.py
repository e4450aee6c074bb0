import itertools
import json
import threading
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.optimize

import ruleshift
from ruleshift.arena.games import Played
from ruleshift.arena.tournament import CrossTable
from ruleshift.cli import run

PLAYERS = ["uct,nodes=12", "random", "uct,nodes=300"]


def table_of(players, results):
    """results(i, j): those of the games between two players, for i; None if unfinished."""
    table, serial = CrossTable(players), itertools.count()
    for pairing in table.tallies:
        games = [
            Played(index, 0, [next(serial)], result and result * (-1) ** index, "", 0.0)
            for index, result in enumerate(results(*pairing))
        ]
        for first in range(0, len(games), 2):
            table.add(pairing, games[first : first + 2])
    return table.result(list(map(str, range(players))), 0)


def ratings_of(result):
    return [each.rating for each in sorted(result.standings, key=lambda each: each.player)]


def planted(elos, games, draws, random, repeat=1):
    def results(i, j):
        score = 1 / (1 + 10 ** ((elos[j] - elos[i]) / 400))
        drawn = 2 * draws * min(score, 1 - score)
        chances = [score - drawn / 2, drawn, 1 - score - drawn / 2]
        return random.choice([1, 0, -1], games // repeat, p=chances).repeat(repeat).tolist()

    return table_of(len(elos), results)


def test_ratings_are_the_likeliest_ones():
    result = planted([250, 50, 0, -300], 2000, 0.3, np.random.default_rng(0))

    def surprise(elos):
        total = sum(elos) ** 2
        for each in result.pairings:
            score = 1 / (1 + 10 ** ((elos[each.players[1]] - elos[each.players[0]]) / 400))
            total -= (each.wins + each.draws / 2) * np.log(score)
            total -= (each.losses + each.draws / 2) * np.log(1 - score)
        return total

    likeliest = scipy.optimize.minimize(surprise, np.zeros(4)).x
    assert [each.value for each in ratings_of(result)] == pytest.approx(likeliest, abs=1)


@pytest.mark.parametrize(
    ("elos", "games", "draws", "repeat"),
    [
        ([150, 0, -150], 40, 0.0, 1),
        ([40, 0, -40], 40, 0.9, 1),
        ([700, 50, -50, -700], 20, 0.2, 1),
        ([200, 100, 0, -100, -200], 2, 0.3, 1),
        ([150, 0, -150], 40, 0.0, 2),
    ],
    ids=["plain", "drawish", "sweeps", "one pair each", "both games of a pair alike"],
)
def test_intervals_cover_planted_ratings(elos, games, draws, repeat, monkeypatch):
    monkeypatch.setattr("ruleshift.arena.ratings.RESAMPLES", 400)
    random = np.random.default_rng(1)
    covered = [
        rating.low <= elo <= rating.high
        for _ in range(80)
        for rating, elo in zip(ratings_of(planted(elos, games, draws, random, repeat)), elos)
    ]
    assert 0.9 <= np.mean(covered) < 1


def test_clean_sweeps_give_finite_ratings_and_are_marked():
    result = table_of(3, lambda i, j: [1] * 100)
    top, middle, bottom = ratings_of(result)
    assert top.low > 400 and top.high - top.value > top.value - top.low
    assert middle.value == pytest.approx(0, abs=1) and bottom.value == pytest.approx(-top.value)
    assert [each.swept for each in result.standings] == [True, True, False]


def test_nothing_but_draws_leaves_some_doubt():
    for rating in ratings_of(table_of(3, lambda i, j: [0] * 100)):
        assert rating.value == pytest.approx(0) and -20 < rating.low < -2 < 2 < rating.high < 20


def test_unfinished_games_give_no_points_and_may_go_either_way():
    result = table_of(3, lambda i, j: [0] * 50 + [None] * 50)
    assert [(each.points, each.games) for each in result.standings] == [(50, 100)] * 3
    assert all(rating.low < -127 and rating.high > 127 for rating in ratings_of(result))


def test_the_cross_table_counts_the_saved_games():
    result = ruleshift.match("connect-four", *PLAYERS, games=21, save="games.jsonl")
    assert [each.name for each in result.standings] == [PLAYERS[2], PLAYERS[0], PLAYERS[1]]
    points = Counter()
    for record in ruleshift.read_games("games.jsonl"):
        red, yellow = record.tags["Red"], record.tags["Yellow"]
        points[red, yellow] += (1 + record.result) / 2
        points[yellow, red] += (1 - record.result) / 2
    for one in result.standings:
        row = [points[one.name, other.name] for other in result.standings]
        assert (one.points, one.games) == (sum(row), 42)
        assert [21 * (score or 0) for score in one.scores] == pytest.approx(row)
    assert result.wins + result.draws / 2 == result.standings[1].points
    assert ruleshift.match("connect-four", *PLAYERS, games=21, threads=3) == result


def test_like_players_do_not_replay_each_others_games():
    ruleshift.match("connect-four", *["random"] * 3, games=4, save="games.jsonl")
    assert len({tuple(each.moves) for each in ruleshift.read_games("games.jsonl")}) == 12


def test_a_deadline_leaves_every_pairing_a_pair():
    result = ruleshift.match("connect-four", *PLAYERS, games=1000, minutes=1e-9)
    assert [sum(each.pairs) for each in result.pairings] == [1, 1, 1]


def test_the_command_prints_a_cross_table_or_json(capsys):
    command = ["match", "connect-four", *PLAYERS, "--games", "10"]
    assert run([*command, "--plot", "plots/elo.svg", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert {"wins", "draws", "losses", "unfinished", "distinct", "elo"} < set(result)
    assert Path(result["plot"]).samefile("plots/elo.svg")
    assert run(command) == 0
    lines = capsys.readouterr().out.splitlines()
    best = result["standings"][0]
    assert lines[1].split()[:3] == ["1", best["name"], f"{best['rating']['value']:+.0f}"]
    assert Path(lines[-1].removeprefix("Plot: ")).read_text() == Path("plots/elo.svg").read_text()


@pytest.mark.parametrize(
    ("players", "options", "words"),
    [
        (3, {"sprt": "0,10"}, "two players"),
        (2, {"plot": "a.svg"}, "three players"),
        (3, {"plot": "a.png"}, ".svg"),
        (65, {}, "up to 64"),
    ],
)
def test_options_that_do_not_fit_the_players_are_refused(players, options, words):
    with pytest.raises(ruleshift.InputError, match=words):
        ruleshift.match("tic-tac-toe", *["random"] * players, **options)


class Leftmost:
    def __init__(self):
        self.busy, self.seen = threading.Lock(), []

    def choose(self, position):
        assert self.busy.acquire(blocking=False)
        time.sleep(0.001)
        self.seen.append(position.fen())
        self.busy.release()
        return position.moves()[0]


def test_an_object_is_asked_for_its_own_moves_only_and_one_game_at_a_time():
    guest = Leftmost()
    ruleshift.match("tic-tac-toe", guest, "random", games=12, threads=4, save="games.jsonl")
    assert guest.seen == [
        position.fen()
        for index, record in enumerate(ruleshift.read_games("games.jsonl"))
        for position in record.positions()
        if position.mover == index % 2 and position.result is None
    ]


def test_an_object_can_meet_itself_and_its_name_stays_text():
    guest = Leftmost()
    guest.name = "<script>&\x07"
    result = ruleshift.match("tic-tac-toe", guest, guest, "alphabeta", games=8, threads=4)
    assert result.standings[0].name == "alphabeta"
    assert [each.text for each in ElementTree.parse(result.plot).iter()].count("<script>&") == 2


def test_analyse_takes_an_object():
    assert ruleshift.analyse("connect-four", player=Leftmost()).best == "1"


@pytest.mark.parametrize("move", ["z9", None, "resign"])
def test_an_objects_illegal_move_is_an_error_and_no_result(move):
    cheat = type("Cheat", (), {"choose": lambda self, position: move})()
    with pytest.raises(ruleshift.IllegalMove, match=f"player 'Cheat': '{move}' is not a legal"):
        ruleshift.match("tic-tac-toe", "random", cheat, save="games.jsonl")
    assert not Path("games.jsonl").exists()


@pytest.mark.parametrize("given", [None, Leftmost, print, ["random"]])
def test_what_cannot_choose_is_refused(given):
    with pytest.raises(ruleshift.InputError, match="is not a player"):
        ruleshift.match("tic-tac-toe", given, "random")

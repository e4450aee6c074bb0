"""Studies with other players and other protocols."""

import collections
import shutil

import pytest
from toy_games import graph_game

import ruleshift
from ruleshift.arena.games import play_game
from ruleshift.balance.casting.pie import Opener
from ruleshift.balance.casting.variety import LEVELS, PaperPlayer, StudyPlayer
from ruleshift.balance.starts import with_turn_reversed
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.player import Candidate, Player, Thought

STOCKFISH = shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")


class Opinionated(Player):
    """Has fixed values for first moves, and fixed visits for any three moves."""

    def __init__(self, game, values=()):
        super().__init__(game, "opinionated")
        self.values = {game.start().play(move).draw(): value for move, value in values}

    def pick(self, position, variety, stop):
        return position.codes[-1]

    def think(self, position, stop):
        candidates = [Candidate(code, visits=n) for code, n in zip(position.codes, (6, 3, 1))]
        return Thought(candidates)

    def value(self, position, stop):
        assert "swap" not in position.moves()
        return -self.values.get(position.draw(), 0.9)


def picks(player, position, count):
    codes = (player.fresh(new_dice(n)).pick(position, 0, new_stop_flag()) for n in range(count))
    return collections.Counter(map(position.game.spell_move, codes))


def test_the_pie_rules_opener_plays_even_moves_and_only_good_ones_are_swapped():
    game = ruleshift.load("tic-tac-toe", swap=True)
    judge = Opinionated(game, {"a1": 0.05, "a2": -0.1, "a3": -0.4}.items())
    player = StudyPlayer(judge, LEVELS[2], 2, Opener(judge))
    assert picks(player, game.start(), 30).keys() == {"a1", "a2"}
    swapped = {move: "swap" in picks(player, game.start().play(move), 3) for move in ("a1", "a2")}
    assert swapped == {"a1": True, "a2": False}


def test_a_turn_is_all_of_a_seats_moves_in_a_row():
    line = {"start": (0, "again"), "again": (0, "reply"), "reply": (1, "end"), "end": 0}
    player = ruleshift.player("random", game := graph_game(line))
    played = play_game(game, (player, player), 0, new_stop_flag(), seed=0, max_moves=None)
    assert (len(played.codes), played.turns) == (3, 2)


def test_the_papers_player_samples_by_visits_and_then_plays_its_best():
    game = ruleshift.load("tic-tac-toe")
    player, start = PaperPlayer(Opinionated(game), LEVELS[0], 1), game.start()
    seen = picks(player, start, 1000)
    assert [seen[move] / 1000 for move in start.moves()[:3]] == pytest.approx(
        [0.6, 0.3, 0.1], abs=0.04
    )
    assert len(picks(player, start.play("b2"), 20)) == 1


def test_the_papers_protocol_starts_from_nothing_and_searches_a_tree():
    game = ruleshift.load("connect-four", width=4, height=4)
    report = ruleshift.study(game, baseline="none", protocol="paper", nodes=10, games=12)
    assert (report.protocol, report.search.name, report.games[0].opening_plies) == (
        "paper",
        "tree",
        20,
    )
    assert {model.started_from for model in report.games[0].models} == {None}
    assert report.games[
        0
    ].second_setting.games and "sampled in proportion" in report.page.read_text("utf-8")


def test_plain_uct_gives_the_same_report_without_training():
    game = ruleshift.load("hex", width=3, height=3, swap=True, name="pie")
    plain = ruleshift.load("hex", width=3, height=3)
    report = ruleshift.study(game, baseline=plain, player="uct", nodes=[50, 1500], games=30)
    assert not list(report.page.parent.rglob("*.safetensors"))
    assert [g.rung(1500).first_player_score.value for g in report.games] == [1, 0]
    pie = report.game("pie")
    assert (pie.models, pie.diversity.network) == ([], None) and pie.diversity.search
    assert report.comparisons[0].ladder[-1].verdict == "lower"


def test_a_player_with_no_nodes_has_one_rung():
    report = ruleshift.study("tic-tac-toe", player="random", games=1500)
    [rung] = report.games[0].rungs
    # Random play wins 737/1260 of games for the first player, and draws 160/1260.
    assert (
        rung.nodes == 0 and rung.first_player_score.low < 817 / 1260 < rung.first_player_score.high
    )
    assert rung.draw_rate.low < 160 / 1260 < rung.draw_rate.high


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_an_outside_engine_plays_varied_games_and_unequal_armies_both_ways_round():
    game = ruleshift.load("chess", start="4k3/pppp4/8/8/8/8/PPPP4/3QK3 w - - 0 1")
    report = ruleshift.study(
        game, baseline="none", player=f"uci:{STOCKFISH},nodes=300", games=6, threads=1
    )
    [found] = report.games
    assert [(rung.nodes, rung.distinct) for rung in found.rungs] == [(300, 6)]
    assert found.fairness.armies.army.value > 0.3


@pytest.mark.parametrize(
    ("name", "unequal"),
    [
        ("chess", False),
        ("racingkings", False),
        ("makruk", False),
        ("horde", True),
        ("chigorin", True),
    ],
)
def test_the_turn_is_reversed_only_for_unequal_armies(name, unequal):
    game = ruleshift.load(name)
    other = with_turn_reversed(game)
    assert bool(other) == unequal
    if other:
        assert other.start().mover == 1
        assert other.start().draw() == game.start().draw() and game.start().mover == 0

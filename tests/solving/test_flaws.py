import functools

import pytest
from toy_games import graph_game

import ruleshift
from ruleshift.arena.games import play_games
from ruleshift.solving import find_flaws, unused_rule
from ruleshift.solving.flaws import short_win
from ruleshift.solving.mirroring import copiers, worst_result
from ruleshift.solving.symptoms import endless, unused_piece


def self_play(game, name, games=40, max_moves=None):
    player = ruleshift.player(name, game)
    played = play_games(
        game, (player, player), range(games), seed=0, threads=1, max_moves=max_moves
    )
    return [one.record(game, {}) for one in played], player


def flaws_of(game, name="uct,nodes=300"):
    found = find_flaws(game, *self_play(game, name))
    for flaw in found:
        end = functools.reduce(ruleshift.Position.play, flaw.moves, game.position(flaw.start))
        assert end.result == flaw.result
    return {flaw.kind: flaw for flaw in found}


@pytest.mark.parametrize(
    ("rules", "name"),
    [("tic-tac-toe", "uct,nodes=300"), ("connect-four", "uct,nodes=100"), ("chess", "random")],
)
def test_a_sound_game_raises_no_alarm(rules, name):
    assert flaws_of(ruleshift.load(rules), name) == {}


def test_a_short_win_is_the_shortest_against_the_best_defence():
    flaw = flaws_of(ruleshift.load("mnk", width=4, height=4))["short_win"]
    assert (flaw.proven, flaw.result, len(flaw.moves)) == (True, 1, 5)
    assert "first player can force a win within 5 moves" in flaw.summary


def test_a_short_win_is_found_among_hundreds_of_moves():
    assert len(short_win(ruleshift.load("gomoku", line=3)).moves) == 5


def test_a_short_win_can_be_the_second_players():
    flaw = short_win(graph_game({"start": (0, "b"), "b": (1, "won", "lost"), "won": 1, "lost": -1}))
    assert (flaw.moves, flaw.result) == (["b", "lost"], -1)


@pytest.mark.parametrize(("other", "found"), [(-1, True), (1, False)])
def test_an_opening_is_dominant_only_if_no_other_is_as_good(other, found):
    nodes = {"start": (0, "a", "b", "c"), "a": 1, "b": -1, "c": other}
    game = graph_game(nodes)
    records = [ruleshift.Record(game.start(), [game.start().code("a")], 1)] * 40
    kinds = {f.kind: f for f in find_flaws(game, records, ruleshift.player("random", game))}
    assert ("dominant_opening" in kinds) == found
    assert not found or kinds["dominant_opening"].moves == ["a"]


def test_the_centre_and_then_copying_saves_misere_tic_tac_toe():
    flaw = flaws_of(ruleshift.load("tic-tac-toe", misere=True))["mirroring"]
    assert flaw.proven
    assert flaw.moves[0] == "b2"
    assert "through the centre cannot lose" in flaw.summary


@pytest.mark.parametrize("rules", ["chess", "go-9x9", "hex-7x7", "othello", "connect-four"])
def test_copying_is_refuted_in_the_classic_games(rules):
    results = [worst_result(copier)[0] for copier in copiers(ruleshift.load(rules))]
    assert set(results) == {-1}


def test_circling_is_a_flaw_but_a_low_move_cap_is_not():
    kings = "4k3/8/8/8/8/8/8/4K3 w - - 0 1"
    game = ruleshift.load("chess", start=kings, repetitions=0, move_rule=0, material_draw=False)
    assert endless(self_play(game, "random", 4)[0]).result is None
    circle = graph_game({"a": (0, "b"), "b": (1, "a")})
    assert "circles" in endless(self_play(circle, "random", 4, max_moves=20)[0]).summary
    assert endless(self_play(ruleshift.load("chess"), "random", max_moves=30)[0]) is None


def test_a_walled_in_piece_is_never_used():
    game = ruleshift.load("chess", start="r3k3/8/8/8/8/1*6/2*5/N3K2R w - - 0 1")
    assert "piece N never moved" in unused_piece(self_play(game, "random")[0]).summary


def test_an_unused_rule_needs_enough_games_and_no_use():
    records, _ = self_play(ruleshift.load("tic-tac-toe"), "random")
    assert unused_rule(records, 0).moves == records[0].moves
    assert unused_rule(records, 1) is None
    assert unused_rule(records[:5], 0) is None

"""Designers' games through search and training."""

import pytest

import ruleshift


@pytest.mark.parametrize(("stones", "winner"), [(1, 1), (2, -1)])
def test_a_match_credits_the_seat_that_wins(write_game, stones, winner):
    path = write_game(
        top="PARAMETERS = {'stones': 1}", start="return [game.stones]", moves="yield 1"
    )
    ruleshift.match(
        ruleshift.load(path, stones=stones), "random", "random", games=2, save="g.jsonl"
    )
    games = ruleshift.read_games("g.jsonl", rules=ruleshift.load(path, stones=stones))
    assert [record.result for record in games] == [winner, winner]


def test_a_game_with_extra_turns_is_learned():
    ruleshift.train("mancala", games=2500, out="run", threads=1)
    match = ruleshift.match("mancala", "model:run,nodes=1", "random", games=100, threads=1)
    assert match.wins >= 85

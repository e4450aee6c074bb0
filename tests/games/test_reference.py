"""The board games against stored games and move counts from OpenSpiel."""

import pytest
from oracles import oracle_lines

from ruleshift.games.game import load

GAMES = ["tic-tac-toe", "mnk-5-5-4", "gomoku", "connect-four", "othello", "hex-7x7", "go-9x9"]


def lines_for(file, name):
    found = [line for line in oracle_lines(file) if line["game"] == name]
    assert found
    return found


@pytest.mark.parametrize("name", GAMES)
def test_stored_games_have_the_same_legal_counts_and_results(name):
    game = load(name)
    for line in lines_for("games/games.jsonl", name):
        position = game.start()
        for move, count in zip(line["moves"], line["legal_counts"], strict=True):
            assert len(position.moves()) == count, (position, move)
            assert move in position.moves()
            position = position.play(move)
        assert position.result == line["result"], position
        assert position.moves() == []


@pytest.mark.parametrize("name", GAMES)
def test_perft(name):
    game = load(name)
    for line in lines_for("games/perft.jsonl", name):
        position = game.start()
        for move in line.get("moves", []):
            position = position.play(move)
        assert position.perft(line["depth"]) == line["nodes"], line

import functools
import random

import pytest

from ruleshift.games.game import Position
from ruleshift.records import Record


@pytest.fixture
def record_of():
    """The record of some moves, with the result that they lead to."""

    def record(start, moves):
        line = [start]
        for move in moves.split():
            line.append(line[-1].play(move))
        return Record(start, [position.last_code for position in line[1:]], line[-1].result)

    return record


@pytest.fixture
def random_games():
    def play(game, count, plies=400, seed=0):
        dice, records = random.Random(seed), []
        for _ in range(count):
            position = start = game.start(dice.randrange(len(game.starts)))
            codes = []
            while position.result is None and len(codes) < plies:
                codes.append(dice.choice(position.codes))
                position = position.play_code(codes[-1])
            records.append(Record(start, codes, position.result))
        return records

    return play


@pytest.fixture
def after():
    return lambda start, moves: functools.reduce(Position.play, moves.split(), start)

import random
from pathlib import Path

import pytest

from ruleshift.records import Record, read_games


@pytest.fixture
def random_record():
    """Play a seeded random game, cut off at `plies`; a swap on offer is taken half the time."""

    def play(game, seed, plies=400, start=None, tags=None):
        dice = random.Random(seed)
        position = start = start or game.start(dice.randrange(len(game.starts)))
        codes = []
        while position.result is None and len(codes) < plies:
            swap = game.swap and "swap" in position.moves() and dice.random() < 0.5
            codes.append(position.code("swap") if swap else dice.choice(position.codes))
            position = position.play_code(codes[-1])
        return Record(start, codes, position.result, tags or {})

    return play


@pytest.fixture
def read():
    """Save text under a name; return the records in it and the messages about broken games."""

    def save_and_read(name, text, rules=None):
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
        broken = []
        records = list(read_games(name, rules, on_broken=broken.append))
        return records, [str(error) for error in broken]

    return save_and_read


@pytest.fixture
def final():
    """The last position of a record, reached as a user would: by playing its moves."""

    def replay(record):
        position = record.start
        for move in record.moves:
            position = position.play(move)
        return position

    return replay

"""What is written reads back as the same game, without the rules being named again."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ruleshift
from ruleshift.records import Record, read_games, suffix_for, write_games
from ruleshift.rules import bundled_names, read_rules

CHESS_VARIANTS = [name for name in bundled_names() if read_rules(name).family == "chess"]
OTHERS = [
    ("chess", {"swap": True}),
    ("chess", {"swap": True, "misere": True, "start": "4k3/8/8/8/8/8/4P3/R3K3 b Q - 0 7"}),
    ("chess960", {"swap": True}),
    ("torpedo", {"name": "chess"}),
    ("go-9x9", {}),
    ("go", {"width": 5, "height": 3, "komi": -2, "suicide": True}),
    ("go", {"width": 4, "height": 4, "swap": True, "misere": True}),
    ("go", {"width": 3, "height": 3, "start": "x2/1x1/3 o"}),
    ("hex-7x7", {}),
    ("hex", {"width": 3, "height": 5, "swap": True}),
    ("connect-four", {"width": 5, "swap": True}),
    ("tic-tac-toe", {"name": 'a "quoted" ] \\ name\né'}),
    ("mancala", {}),
]


def essence(record):
    game = record.game
    return game.name, game.rules.digest, record.start.fen(), record.moves, record.result


def check_round_trip(records, suffix):
    write_games(f"games{suffix}", iter(records))
    assert list(map(essence, read_games(f"games{suffix}"))) == list(map(essence, records))


@pytest.mark.filterwarnings("error::ruleshift.records.BrokenGame")
@pytest.mark.parametrize(("rules", "changes"), [(name, {}) for name in CHESS_VARIANTS] + OTHERS)
def test_random_games_read_back(rules, changes, random_record):
    game = ruleshift.load(rules, **changes)
    records = [
        random_record(game, seed, plies) for seed, plies in enumerate([0, 1, 2, 5, 300, 300])
    ]
    for ply in (1, 2, 3):
        start = game.position(list(records[-1].positions())[ply].fen())
        records.append(random_record(game, ply, 30, start))
    for suffix in {suffix_for(game), ".jsonl"}:
        check_round_trip(records, suffix)


def test_a_users_files_are_not_needed_to_read_their_games(random_record):
    Path("base.toml").write_text('parent = "gardner"\nswap = true')
    Path("mine.toml").write_text('parent = "base.toml"\nmisere = true')
    Path("v.ini").write_text("[leaper:chess]\ncustomPiece1 = n:NW\ndoubleStep = false\n")
    games = [ruleshift.load("mine.toml"), ruleshift.load("v.ini:leaper"), ruleshift.load("chess")]
    records = [random_record(game, 1, 60) for game in games]
    for name in ("base.toml", "mine.toml", "v.ini"):
        Path(name).unlink()
    check_round_trip(records, ".pgn")


def test_compressed_files_repeat_byte_for_byte(random_record):
    records = [random_record(ruleshift.load("tic-tac-toe"), seed) for seed in range(5)]
    check_round_trip(records, ".JSONL.GZ")
    write_games("again.jsonl.gz", records)
    assert Path("again.jsonl.gz").read_bytes() == Path("games.JSONL.GZ").read_bytes()
    first = json.loads(gzip.decompress(Path("again.jsonl.gz").read_bytes()).splitlines()[0])
    assert first == {
        "format": 1, "game": "tic-tac-toe", "moves": records[0].moves, "result": records[0].result
    }  # fmt: skip


AWKWARD = st.text(st.sampled_from('"\\[]{}();%: é漢1-0B'), max_size=12)


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(white=AWKWARD, own=AWKWARD)
@pytest.mark.parametrize("rules", ["chess", "go-9x9", "tic-tac-toe"])
def test_tags_stay_text(rules, white, own, random_record):
    game = ruleshift.load(rules)
    record = random_record(game, 0, 4, tags={"White": white, "Nodes": own})
    write_games(f"g{suffix_for(game)}", [record])
    (back,) = read_games(f"g{suffix_for(game)}")
    assert (back.tags["White"], back.tags["Nodes"], back.moves) == (white, own, record.moves)


def test_a_tag_cannot_add_a_line_or_change_the_rules():
    tags = {"Event": 'x"]\n\n1. e4 1-0\n[Event "y', "Variant": "atomic", "fen": "8", "a b]": "c"}
    write_games("g.pgn", [Record(ruleshift.load("chess").start(), [], None, tags)])
    (back,) = read_games("g.pgn")
    assert (back.game.name, back.moves, back.result) == ("chess", [], None)
    assert back.tags["Event"] == 'x"]  1. e4 1-0 [Event "y'

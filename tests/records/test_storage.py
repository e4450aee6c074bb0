import gzip
import io
import json
import re
import tarfile
import tracemalloc
from pathlib import Path

import pytest
from oracles import oracle_lines

import ruleshift
from ruleshift import RecordError
from ruleshift.records import check_format, read_games, scanning, write_games
from ruleshift.rules.reader import BUNDLED

GAME = '{"game": "tic-tac-toe", "moves": ["b2", "a1"]}\n'


def test_reference_games_are_json_lines_as_they_stand():
    expected = oracle_lines("games/games.jsonl")
    wanted = [line for line in expected if line["game"] in ("connect-four", "go-9x9", "mancala")]
    Path("g.jsonl").write_text("\n".join(map(json.dumps, wanted)))
    found = [(record.moves, record.result) for record in read_games("g.jsonl")]
    assert found == [(line["moves"], line["result"]) for line in wanted]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"game": "tic-tac-toe", "moves": ["b2", "b2"]}', "move 2: 'b2' is not a legal move"),
        ('{"game": "tic-tac-toe", "moves": ["b2"', "JSON"),
        ("[" * 100_000, "JSON"),
        ("[]", "not an object"),
        ('{"game": "tic-tac-toe"}', "'moves'"),
        ('{"game": "tic-tac-toe", "moves": [], "result": 3}', "'result'"),
        ('{"game": "tic-tac-toe", "moves": [], "jumps": {"3": ""}}', "'jumps'"),
        ('{"moves": []}', "which game"),
        ('{"format": 2, "moves": "anything"}', "Upgrade"),
        ('{"game": {"name": "x", "parent": "mnk", "changes": {"widht": 4}}, "moves": []}', "width"),
        (json.dumps({"game": "tic-tac-toe", "moves": ["a1"] * 100_001}), "at most 100,000"),
    ],
    ids=lambda text: text[:40],
)
def test_a_broken_line_is_named_and_the_rest_load(line, reason, read):
    records, (message,) = read("g.jsonl", f"\ufeff{GAME}\r\n{line}\n{GAME}")
    assert [record.moves for record in records] == [["b2", "a1"]] * 2
    assert message.startswith("g.jsonl, game 2: ")
    assert reason in message


@pytest.mark.parametrize(
    "game",
    [
        "mine.py",
        "mine.toml",
        {"name": "x", "parent": "mine.py", "changes": {}},
        {"name": "x", "parent": "mancala", "changes": {"parent": "mine.py"}},
        {"name": "mine.py", "family": "python", "changes": {}},
    ],
)
def test_a_record_cannot_name_a_file(game, read):
    Path("mine.py").write_text("open('ran', 'w').close()")
    Path("mine.toml").write_text('parent = "tic-tac-toe"')
    records, broken = read("g.jsonl", json.dumps({"game": game, "moves": []}))
    assert (records, len(broken), Path("ran").exists()) == ([], 1, False)


def test_whole_numbers_may_have_a_decimal_point(read):
    line = '{"format": 1.0, "game": "tic-tac-toe", "moves": [], "result": -1.0}'
    (record,), _ = read("g.jsonl", line)
    assert record.result == -1


def test_a_users_python_game_has_to_be_named_again(random_record, read):
    Path("mine.py").write_text((BUNDLED / "mancala.py").read_text() + "\n# My own copy.\n")
    record = random_record(ruleshift.load("mine.py"), 0)
    write_games("g.jsonl", [record])
    records, (message,) = read("g.jsonl", Path("g.jsonl").read_bytes())
    assert not records
    assert "rules=" in message
    assert [each.moves for each in read_games("g.jsonl", "mine.py")] == [record.moves]
    variant = random_record(ruleshift.load("mine.py", pits=3), 0)
    write_games("g.jsonl", [variant])
    (again,) = read_games("g.jsonl", "mine.py")
    assert (again.game.rules.digest, again.moves) == (variant.game.rules.digest, variant.moves)


def test_an_archive_names_its_broken_member():
    members = {
        "a/one.jsonl": GAME.encode(),
        "a/._one.jsonl": b"\0\5",
        "a/README": b"Some games.",
        "a/bad.jsonl": GAME.encode() + b"{",
        "a/two.jsonl.gz": gzip.compress(GAME.encode()),
    }
    with tarfile.open("all.tar.gz", "w:gz") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    broken = []
    assert len(list(read_games("all.tar.gz", on_broken=broken.append))) == 3
    assert [str(error).split(": ")[0] for error in broken] == ["all.tar.gz:a/bad.jsonl, game 2"]


def test_a_cut_file_gives_the_games_before_the_cut(read):
    whole = gzip.compress("".join(f'[Round "{n}"]\n1. e4 *\n' for n in range(3000)).encode())
    records, (message,) = read("g.pgn.gz", whole[:-100])
    assert 2000 < len(records) < 3000
    assert f"game {len(records)}: the file cannot be read past this game" in message


@pytest.mark.parametrize("name", ["missing.pgn", "notes.txt", "plain.pgn.gz", "plain.tar.gz"])
def test_a_file_that_cannot_be_read_is_one_error(name):
    if name != "missing.pgn":
        Path(name).write_text("1. e4 *")
    with pytest.raises(RecordError, match=f"^{name}: .*$"):
        list(read_games(name))


def test_the_handler_may_make_a_broken_game_fatal():
    def refuse(error):
        raise error

    Path("g.jsonl").write_text(GAME + "{")
    with pytest.raises(RecordError, match="game 2"):
        list(read_games("g.jsonl", on_broken=refuse))


def test_the_wrong_format_is_refused_and_the_old_file_kept(random_record):
    game = ruleshift.load("tic-tac-toe")
    for name in ("g.pgn", "g.sgf", "g.txt", "g.tar.gz"):
        with pytest.raises(RecordError, match=r"saved as \.jsonl"):
            check_format(name, game)
    Path("g.pgn").write_text("old")
    with pytest.raises(RecordError):
        write_games("g.pgn", [random_record(game, 0)])
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("g.pgn", "old")]


def test_tokens_are_the_same_wherever_the_stream_is_cut(monkeypatch):
    text = "".join(f"{'x' * (n % 90)} {{a comment\nof {n}}}\n\n" for n in range(5000))
    token = re.compile(r"x+|\{[^}]*\}|\n\n")
    monkeypatch.setattr(scanning, "MAX_TOKEN", 8192)
    assert [match[0] for match in scanning.scan(io.StringIO(text), token)] == token.findall(text)


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("g.pgn", "1. e4 {%s} e5 * "),
        ("g.sgf", "(;SZ[9];B[aa]C[%s])"),
        ("g.jsonl", '{"game": "tic-tac-toe", "moves": ["a1"], "note": "%s"}\n'),
    ],
)
def test_memory_does_not_grow_with_the_file(name, game):
    def peak(games):
        Path(name).write_text(game % ("x" * 20_000) * games)
        tracemalloc.start()
        assert sum(1 for _ in read_games(name)) == games
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    Path(name).write_text(game)
    list(read_games(name))
    assert peak(2000) < 1.2 * peak(200) + 100_000


def test_a_record_shows_its_moves_as_players_write_them():
    Path("g.jsonl").write_text(GAME.replace("}", ', "tags": {"Round": "3", "moves": "x"}}'))
    [record] = read_games("g.jsonl")
    assert repr(record) == "<Record of tic-tac-toe: b2 a1, result None>"
    assert record.row() == {
        "game": "tic-tac-toe",
        "result": None,
        "length": 2,
        "moves": ["b2", "a1"],
        "start": ruleshift.load("tic-tac-toe").start().fen(),
        "Round": "3",
    }

import io
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import chess.pgn
import pytest
from oracles import oracle_lines, oracle_path

import ruleshift
from ruleshift.records import BrokenGame, Record, read_games, write_games

pytestmark = pytest.mark.filterwarnings("error::ruleshift.records.BrokenGame")
GOOD = '[Event "good"]\n\n1. d4 {fine} d5 1/2-1/2\n\n'


def record_of(game, moves, start=None, result=None):
    position = first = game.position(start) if start else game.start()
    codes = []
    for move in moves.split():
        codes.append(position.code(move))
        position = position.play_code(codes[-1])
    return Record(first, codes, result)


def written(*records):
    write_games("out.pgn", records)
    return Path("out.pgn").read_text("utf-8")


def test_reference_files_agree(final):
    for expected in oracle_lines("pgn/expected.jsonl"):
        records = list(read_games(oracle_path(f"pgn/{expected['file']}")))
        assert [len(record.moves) for record in records] == expected["plies"], expected["file"]
        assert [final(record).fen() for record in records] == expected["final_fen"]


def test_the_collection_agrees():
    (expected,) = oracle_lines("collections/chess-expected.jsonl")
    records = list(read_games(oracle_path("collections/Carlsen.pgn.gz")))
    assert [len(record.codes) for record in records] == expected["plies"]
    assert [list(record.positions())[-1].fen() for record in records] == expected["final_fen"]
    names = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}
    assert Counter(names[record.result] for record in records) == expected["results"]


@pytest.mark.parametrize(
    "rules",
    ["chess", "chess960", "atomic", "crazyhouse", "3check", "kingofthehill", "antichess", "horde",
     "racingkings"],
)  # fmt: skip
def test_python_chess_and_we_read_each_other(rules, random_record, read):
    game = ruleshift.load(rules)
    for seed in range(3):
        record = random_record(game, seed, 120)
        theirs = chess.pgn.read_game(io.StringIO(written(record)))
        assert not theirs.errors
        assert [move.uci() for move in theirs.mainline_moves()] == record.moves
        (back,), broken = read("theirs.pgn", str(theirs))
        assert (back.game.name, back.moves, broken) == (rules, record.moves, [])


def test_pgn_extract_reads_what_we_write(random_record):
    program = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")
    if not program:
        pytest.skip("needs pgn-extract")
    tags = {"White": 'a "b" \\ é]', "Nodes": "800"}
    games = [ruleshift.load(name) for name in ("chess", "no-castling", "chess960")]
    games.append(ruleshift.load("chess", swap=True, start="r3k3/1p6/8/8/8/8/6P1/4K2R b Kq - 3 7"))
    records = [random_record(game, seed, 150, tags=tags) for game in games for seed in range(4)]
    written(*records)
    run = subprocess.run([program, "-s", "out.pgn"], capture_output=True, timeout=60)
    assert run.stderr == b""
    Path("back.pgn").write_bytes(run.stdout)
    assert [(r.moves, r.result) for r in read_games("back.pgn")] == [
        (record.moves, record.result) for record in records
    ]


def test_a_start_with_black_to_move_is_kept():
    fen = "r1bqkbnr/pppp1ppp/2n5/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 7"
    text = written(record_of(ruleshift.load("chess"), "g8f6 d2d3 f8c5", fen))
    assert f'[SetUp "1"]\n[FEN "{fen}"]\n' in text
    assert text.endswith("\n\n7... Nf6 8. d3 Bc5 *\n\n")


def test_a_move_that_two_pieces_could_make_names_its_piece():
    fen = "4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1"
    assert "1. Nbd2 " in written(record_of(ruleshift.load("chess"), "b1d2", fen))
    Path("v.ini").write_text("[camels:chess]\ncustomPiece1 = l:C\n")
    fen = "4k3/p7/8/8/8/8/8/1L1LK3 w - - 0 1"
    assert "1. Lbc4 " in written(record_of(ruleshift.load("v.ini:camels"), "b1c4", fen))


def test_the_result_tag_is_whites_and_the_records_is_the_first_seats():
    game = ruleshift.load("chess", swap=True)
    record = record_of(game, "f2f3 swap e7e5 g2g4 d8h4", result=1)
    assert list(record.positions())[-1].result == 1
    assert "1. f3 {[%swap]} 1... e5 2. g4 Qh4# 0-1" in written(record)
    assert next(read_games("out.pgn")).result == 1


def test_play_goes_on_past_a_repetition_that_nobody_claimed(read, final):
    (record,), _ = read("g.pgn", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4 e5 0-1")
    assert list(record.positions())[8].result == 0
    assert final(record).fen() == "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 6"
    with pytest.raises(ruleshift.IllegalMove):
        list(record.positions())[8].play("d2d4")


@pytest.mark.parametrize("suffix", [".pgn", ".jsonl"])
def test_null_moves_are_kept(suffix, read, final):
    (record,), _ = read("g.pgn", "1. e4 -- 2. d4 e6 3. Z0 d5 *")
    write_games(f"again{suffix}", [record])
    for each in (record, *read_games(f"again{suffix}")):
        assert each.moves == ["e2e4", "0000", "d2d4", "e7e6", "0000", "d7d5"]
        assert final(each).fen() == "rnbqkbnr/ppp2ppp/4p3/3p4/3PP3/8/PPP2PPP/RNBQKBNR w KQkq - 0 4"


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff[Event "é"]\r\n\r\n1. e4 e5\r\n2. Nf3 1-0\r\n',
        '[Event "x"]\r\r1. e4 e5\r2. Nf3 1-0',
        b'[White "J\xe9r\xf4me \xff"]\n\n1. e4 {caf\xe9} e5 2. Nf3 1-0',
        '[ Event  "a "quoted" name" ][Site "C:\\"]\n[Date 2020]\n1.e4 e5 2.Nf3 1-0',
        '[result "1-0"]\n\n1 e4 1. ... e5!? +- 2\nNf3!! $14 =',
        "% skipped e3\n1. e4 ; d4 {\n e5 (1... c5 {)} (1... d5 0-1)) 2. Nf3 1-0 {after the end}",
        '1. e4 {one { brace\n\n[not a tag]} e5 {quoting\n\n[Event "x"]\n} 2. Nf3 1-0\n\x1a',
        '[Variant "From Position"]\n1. e2e4 e7e5 2. Ng1f3 1-0',
    ],
)
def test_files_as_people_save_them(text, read):
    (record,), broken = read("g.pgn", text)
    assert (record.moves, record.result, broken) == (["e2e4", "e7e5", "g1f3"], 1, [])


@pytest.mark.parametrize(
    ("text", "plies"),
    [
        ("1. e4 e5\n\n1. d4 d5 2. c4", [2, 3]),
        ("1. e4 * 1. d4 d5 *", [1, 2]),
        ('[Event "a"]\n1. e4\n[Event "b"]\n\n[Event "c"]\n1. d4 d5', [1, 0, 2]),
        (GOOD + "\ufeff" + GOOD, [2, 2]),
        ("", []),
    ],
)
def test_games_are_told_apart_without_results_or_blank_lines(text, plies, read):
    records, broken = read("g.pgn", text)
    assert ([len(record.moves) for record in records], broken) == (plies, [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1. e4 e5 2. Ke3 1-0", "Ke3"),
        ("1. e4 { never closed\n2. d4 1-0", "no closing '}'"),
        ("1. e4 (1. d4 1-0", "no closing ')'"),
        ("1. e4 ) e5 1-0", "closes no variation"),
        ('[FEN "8/8 w"]\n\n*', "rank"),
        ('[FEN "8/8/8\n\n*', "FEN tag"),
        ('[Variant "Seirawan"]\n\n1. e4 *', "'Seirawan' is not a bundled game"),
        ('[Variant "gomoku"]\n\n1. e4 *', "gomoku is not one"),
        ('[RuleshiftRules "{\\"format\\": 2}"]\n\n1. e4 *', "Upgrade"),
        ("1. e4 {[%swap]} e5 *", "cannot be swapped"),
    ],
)
def test_a_broken_game_is_named_and_the_rest_load(text, reason, read):
    records, (message,) = read("g.pgn", f'{GOOD}[Event "bad"]\n{text}\n\n{GOOD}')
    assert [record.moves for record in records] == [["d2d4", "d7d5"]] * 2
    assert message.startswith("g.pgn, game 2: ")
    assert reason in message


def test_a_broken_game_is_a_warning_by_default():
    Path("g.pgn").write_text("1. e5 *\n\n" + GOOD)
    with pytest.warns(BrokenGame, match=r"g\.pgn, game 1"):
        assert len(list(read_games("g.pgn"))) == 1


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig"])
def test_names_are_the_same_in_latin_1_and_in_utf_8(read, encoding):
    text = '[White "Hübner"]\n[Black "Réti"]\n\n1. e4 {très} ½-½'
    (record,), _ = read("g.pgn", text.encode(encoding))
    assert (record.tags, record.result) == ({"White": "Hübner", "Black": "Réti"}, 0)


def test_utf16_is_named_as_the_cause(read):
    records, broken = read("g.pgn", GOOD.encode("utf-16"))
    assert not records
    assert "UTF-8" in broken[0]


@pytest.mark.parametrize(
    ("tag", "name"),
    [("Standard", "chess"), ("fischerandom", "chess960"), ("Chess 960", "chess960"),
     ("Three-check", "3check"), ("King of the Hill", "kingofthehill"), ("Atomic chess", "atomic"),
     ("nocastling", "no-castling")],
)  # fmt: skip
def test_usual_variant_tags(tag, name, read):
    (record,), _ = read("g.pgn", f'[Variant "{tag}"]\n\n1. e4 *')
    assert (record.game.name, record.moves) == (name, ["e2e4"])


def test_named_rules_outrank_the_file(read):
    (record,), _ = read("g.pgn", '[Variant "mine"]\n\n1. e4 a6 2. e6 *', "torpedo")
    assert record.moves == ["e2e4", "a7a6", "e4e6"]

import shutil
import subprocess
from pathlib import Path

import pytest
from oracles import oracle_lines, oracle_path
from sgfmill import sgf, sgf_moves

import ruleshift
from ruleshift.records import Record, read_games, write_games

pytestmark = pytest.mark.filterwarnings("error::ruleshift.records.BrokenGame")
GOOD = "(;GM[1]FF[4]SZ[9];B[aa];W[bb])\n"
COLUMNS = "ABCDEFGHJKLMNOPQRST"


def stones(position):
    """Black's and White's, as GTP names them."""
    board = position.game.family
    return [
        {f"{COLUMNS[column]}{board.height - row}" for column, row in points}
        for points in board.stones(position.state)
    ]


def stones_by_sgfmill(data):
    board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(data))
    for colour, point in moves:
        if point:
            board.play(*point, colour)
    occupied = board.list_occupied_points()
    return [{f"{COLUMNS[x]}{y + 1}" for c, (y, x) in occupied if c == colour} for colour in "bw"]


def test_reference_files_agree(final):
    for expected in oracle_lines("sgf/expected.jsonl"):
        path = oracle_path(f"sgf/{expected['file']}")
        records = list(read_games(path))
        go = records[0].game.family
        assert expected == {
            "file": path.name,
            "games": len(records),
            "size": go.width,
            "moves": len(records[0].moves),
            "komi": go.settings.komi,
            "total_moves": sum(len(record.moves) for record in records),
        }
        assert stones(final(records[0])) == stones_by_sgfmill(path.read_bytes())


def test_the_collections_agree():
    for expected in oracle_lines("collections/go-expected.jsonl"):
        records = list(read_games(oracle_path(f"collections/{expected['file']}")))
        assert len(records) == expected["games"]
        assert {record.game.family.width for record in records} == {expected["size"]}
        assert sum(len(record.moves) for record in records) == expected["moves"]
        assert sum(record.result == 1 for record in records) == expected["black_wins"]
        assert not any(record.jumps for record in records)


@pytest.mark.parametrize("changes", [{}, {"swap": True}, {"start": "9/9/6x2/9/9/9/2x6/9/9 o"}])
def test_gnugo_reads_what_we_write(changes, random_record, final):
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")
    if not program:
        pytest.skip("needs gnugo")
    game = ruleshift.load("go-9x9", **changes)
    for seed in range(3):
        record = random_record(game, seed, 90, tags={"Black": "a]b\\ é", "Nodes": "(;B[aa])"})
        write_games("g.sgf", [record])
        commands = "loadsgf g.sgf\nlist_stones black\nlist_stones white\nget_komi\nquit\n"
        run = subprocess.run(
            [program, "--mode", "gtp"], input=commands, capture_output=True, text=True, timeout=60
        )
        _, black, white, komi = [reply.split()[1:] for reply in run.stdout.split("\n\n")[:4]]
        assert ([set(black), set(white)], komi, run.stderr) == (stones(final(record)), ["7.5"], "")


def test_a_finished_game_of_go_states_its_margin(read):
    start = ruleshift.load("go", width=3, height=3, komi=2.5).start()
    middle, passes = start.code("B2"), [start.code("pass")] * 2
    write_games("g.sgf", [Record(start, [middle, *passes], 1), Record(start, [middle], -1)])
    assert [record.tags["Result"] for record in read_games("g.sgf")] == ["B+6.5", "W+"]


def test_a_rectangle_of_points_is_all_its_stones(read):
    (record,), _ = read("g.sgf", "(;SZ[9]AB[aa:bc])")
    assert stones(record.start) == [{"A9", "A8", "A7", "B9", "B8", "B7"}, set()]


def test_escapes_in_text(read):
    (record,), _ = read("g.sgf", "(;SZ[9]C[x\\]y\\\\]GC[soft\\\nbreak];B[aa]C[of the move])")
    assert record.tags == {"Comment": "x]y\\", "GameComment": "softbreak"}


def test_both_ways_to_pass(read):
    (record,), _ = read("g.sgf", "(;SZ[9];B[aa];W[];B[ii];W[tt])")
    assert record.moves == ["A9", "pass", "J1", "pass"]


def test_names_are_read_in_the_games_own_character_set(read):
    text = "(;CA[Shift_JIS]PB[井山])".encode("shift_jis") + "(;PB[é])".encode()
    records, _ = read("g.sgf", text + b"(;CA[nonsense]PB[a])(;PB[b\xff])")
    assert [record.tags["Black"] for record in records] == ["井山", "é", "a", "bÿ"]


def test_handicap_stones_are_the_start(read):
    (record,), _ = read("g.sgf", "(;SZ[9]HA[2]KM[0,5]RE[W+R];AB[cg][gc];W[ee])")
    assert (stones(record.start), record.start.mover) == ([{"C3", "G7"}, set()], 1)
    assert (record.moves, record.result, record.game.family.settings.komi) == (["E5"], -1, 0.5)


KO = "AB[ba][ab][bc]AW[ca][bb][db][cc]"


@pytest.mark.parametrize(
    ("play", "moves", "black", "white"),
    [
        (";B[aa];B[bb];W[cc];W[dd]", "A5 B4 C3 D2", "A5 B4", "C3 D2"),
        (";B[aa];W[];B[];W[bb];B[];W[];B[]", "A5 pass pass B4 pass pass pass", "A5", "B4"),
        (";B[aa];AW[ab][ba]AE[aa];B[dd]", "A5 D2", "D2", "A4 B5"),
        (f"{KO};B[cb];W[bb]", "C4 B4", "B5 A4 B3", "C5 B4 D4 C3"),
        ("AW[ca][ab][bb];B[aa];W[ee];B[ba]", "A5 E1 B5", "", "C5 A4 B4 E1"),
    ],
    ids=["out of turn", "after two passes", "stones added", "another ko rule", "suicide"],
)
def test_records_that_go_beyond_our_rules(play, moves, black, white, read, final):
    (record,), _ = read("g.sgf", f"(;SZ[5]{play})")
    write_games("again.sgf", [record])
    write_games("again.jsonl", [record])
    for each in (record, next(read_games("again.sgf")), next(read_games("again.jsonl"))):
        assert each.moves == moves.split()
        assert stones(final(each)) == [set(black.split()), set(white.split())]


def test_hex_swaps_of_both_kinds_are_the_same_game(read, final):
    sides = "(;GM[11]SZ[3]RE[W+];B[b1];W[swap-sides];W[a2];B[c1];W[b2];B[a1];W[c2])"
    pieces = "(;GM[11]SZ[3];B[b1];W[swap-pieces];B[b1];W[a3];B[b2];W[a1];B[b3];W[resign])"
    for record in read("g.sgf", sides + pieces)[0]:
        assert record.moves == ["b1", "swap", "a2", "c1", "b2", "a1", "c2"]
        assert record.result == final(record).result == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("(;SZ[9];B[aa];W[aa])", "move 2, W[aa], is not legal"),
        ("(;SZ[9];B[zz])", "move 1, B[zz], is not a point"),
        ("(;SZ[9]AB[aa:zz])", "[zz] is not a point"),
        ("(;SZ[9];B[aa];W[bb]", "cut short"),
        ("(;SZ[9];B[aa];W[b", "cut short"),
        ("(;SZ[9];B[aa] 12 ;W[bb])", "not a property"),
        ("(;SZ[25])", "25"),
        ("(;SZ[nine])", "SZ[nine]"),
        ("(;KM[lots])", "KM[lots]"),
        ("(;GM[3])", "neither Go"),
    ],
)
def test_a_broken_game_is_named_and_the_rest_load(text, reason, read):
    records, (message,) = read("g.sgf", f"{GOOD}{text}\n{GOOD}")
    assert [record.moves for record in records] == [["A9", "B8"]] * 2
    assert message.startswith("g.sgf, game 2: ")
    assert reason in message


def test_a_file_with_no_game_says_so(read):
    assert "no '(;'" in read("g.sgf", GOOD.encode("utf-16"))[1][0]
    assert read("g.sgf", "\n") == ([], [])


def test_a_plain_file_of_a_bundled_game_has_its_rules(read):
    records, _ = read("g.sgf", "(;SZ[9]KM[7.5])(;GM[11]SZ[7])")
    digests = [ruleshift.load(name).rules.digest for name in ("go-9x9", "hex-7x7")]
    assert [record.game.rules.digest for record in records] == digests


def test_named_rules_need_the_same_board(read):
    records, (message,) = read("g.sgf", GOOD + "(;B[aa])", "go-9x9")
    assert [record.game.name for record in records] == ["go-9x9"]
    assert "19x19" in message


def test_variations_may_nest_very_deep():
    Path("g.sgf").write_text("(;SZ[9];B[aa]" + "(;C[x]" * 50_000 + ")" * 50_000 + ")")
    assert next(read_games("g.sgf")).moves == ["A9"]


def test_a_null_move_is_not_written_as_a_pass(read):
    game = '{"game": "go-9x9", "moves": ["0000"], "jumps": {"1": "9/9/9/9/9/9/9/9/9 o"}}'
    records, _ = read("g.jsonl", game)
    with pytest.raises(ruleshift.RecordError, match="SGF has no null move"):
        ruleshift.write_games("g.sgf", records)

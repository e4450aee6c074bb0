"""The UCI engine, through its standard input and output."""

import random
import sys
import time

import pytest

from ruleshift.runs.models import BUNDLED

chess = pytest.importorskip("chess")
pytest.importorskip("chess.engine")
pytest.importorskip("chess.variant")

MATE_IN_ONE = "k7/8/1K6/8/8/8/8/7R w - - 0 1"
MATE_IN_TWO = "k7/8/2K5/8/8/8/8/1R6 w - - 0 1"
CASTLING = "4k3/8/8/8/8/8/8/4K2R w K - 0 1"
ARGUMENTS = ["chess", "--player", "model,search=alphabeta"]
USUAL = {"UCI_Variant": "chess", "UCI_Chess960": "false", "MultiPV": 1, "Threads": 1, "Hash": 2}


def set_options(engine, **options):
    engine.send(*(f"setoption name {name} value {value}" for name, value in options.items()))


def ready(engine, *commands):
    """What the engine says before it has caught up."""
    engine.send(*commands, "isready")
    return engine.until("readyok")[:-1]


def best(engine, *commands):
    engine.send(*commands)
    return engine.until("bestmove")[-1].split()[1]


def moves_in(lines):
    return [line.split()[1] for line in lines if line.startswith("bestmove")]


def errors_in(lines):
    return [line for line in lines if line.startswith("info string error")]


@pytest.fixture(scope="module")
def process(launch):
    return launch(*ARGUMENTS)


@pytest.fixture
def engine(process):
    set_options(process, **USUAL)
    best(process, "position startpos", "go nodes 1")
    assert not ready(process, "ucinewgame")
    yield process
    assert "Traceback" not in process.errors()


@pytest.fixture(scope="module")
def client():
    command = [sys.executable, "-m", "ruleshift", "engine", *ARGUMENTS]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=600) as client:
        client.configure({"Hash": 2})
        yield client


@pytest.mark.parametrize("position", ["startpos", f"fen {MATE_IN_ONE}"])
def test_an_infinite_search_hears_isready_and_moves_once_after_stop(engine, position):
    engine.send(f"position {position}", "go infinite")
    engine.until("info depth")
    assert not moves_in(ready(engine))
    # Depth 12 itself may have come before that answer.
    while position == "startpos" and int(engine.until("info depth")[-1].split()[2]) < 12:
        pass
    time.sleep(0.1)
    assert not moves_in(ready(engine))
    assert len(moves_in(ready(engine, "stop", "stop"))) == 1


@pytest.mark.parametrize("end", ["ponderhit", "stop"])
def test_pondering_outlasts_its_time_until_it_is_ended(engine, end):
    engine.send("position startpos moves e2e4", "go ponder movetime 20")
    engine.until("info depth")
    time.sleep(0.2)
    assert not moves_in(ready(engine))
    assert best(engine, end)[1] in "78"
    assert not moves_in(ready(engine, "ponderhit", "stop"))


@pytest.mark.parametrize(
    ("position", "clocks"),
    [
        ("startpos moves e2e4", "wtime 6000000000 btime 200"),
        ("fen r3k3/pp6/8/8/8/8/PP6/R3K3 b - - 0 1", "wtime 6000000000 winc 60000000 btime 200"),
        ("startpos", "wtime 200 btime 6000000000 binc 60000000 movestogo 1"),
        ("startpos", "wtime -5 btime 6000000000"),
    ],
)
def test_the_movers_own_clock_ends_the_search(engine, position, clocks):
    """The other side's would allow more than a day."""
    assert best(engine, f"position {position}", f"go {clocks}") != "(none)"


def test_a_bad_move_is_named_and_the_moves_before_it_stand(engine):
    (error,) = errors_in(ready(engine, "position startpos moves e2e4 e2e4 e7e5"))
    assert "move 2: 'e2e4'" in error
    assert best(engine, "go depth 1")[1] in "78"


@pytest.mark.parametrize(("chess960", "spelt"), [("false", "e1g1"), ("true", "e1h1")])
@pytest.mark.parametrize("fen", [CASTLING, "r3k2r/8/8/8/8/8/8/R3K2R w HAha - 0 1"])
def test_castling_is_spelt_as_the_option_says(engine, fen, chess960, spelt):
    engine.send(f"position fen {fen}")
    set_options(engine, UCI_Chess960=chess960)
    assert best(engine, f"go depth 2 searchmoves {spelt}") == spelt
    assert not errors_in(ready(engine, f"position fen {fen} moves {spelt} e8e7 f1f2"))


def test_a_new_variant_brings_its_own_board(engine):
    engine.send("position startpos moves e2e4")
    set_options(engine, UCI_Variant="gardner")
    moves = {"a2a3", "b2b3", "c2c3", "d2d3", "e2e3", "b1a3", "b1c3"}
    assert best(engine, "go depth 2") in moves


def test_a_variant_with_many_starts_has_the_usual_one_as_startpos(engine):
    set_options(engine, UCI_Variant="chess960")
    assert not errors_in(ready(engine, "position startpos moves g1f3 g8f6 e2e3 e7e6 f1e2"))


@pytest.mark.parametrize(
    ("fen", "score"),
    [("k6R/8/1K6/8/8/8/8/8 b - - 0 1", "mate 0"), ("k7/8/1Q6/8/8/8/8/K7 b - - 0 1", "cp 0")],
)
def test_a_finished_game_has_no_move(engine, fen, score):
    engine.send(f"position fen {fen}", "go depth 3")
    assert engine.until("bestmove") == [f"info depth 0 score {score}", "bestmove (none)"]


def test_play_goes_on_after_a_repetition_that_was_not_claimed(engine):
    assert not ready(engine, "position startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 3)
    assert best(engine, "go depth 2")[1] in "12"


def test_go_mate_ends_with_or_without_one(engine):
    engine.send(f"position fen {MATE_IN_TWO}", "go mate 2")
    assert " score mate 2 " in engine.until("bestmove")[-2]
    assert best(engine, "position startpos", "go mate 1") != "(none)"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("setoption name Hsah value 1", "'Hash'"),
        ("setoption name Threads value 0", "from 1 to"),
        ("setoption name UCI_Variant value go", "no choice 'go'"),
        ("setoption", "name NAME"),
        ("position fen 8/8 w", "position: "),
        ("position", "startpos"),
        ("hello", "unknown command 'hello'"),
    ],
)
def test_a_bad_command_gets_one_remark_and_changes_nothing(engine, command, words):
    (error,) = ready(engine, f"position fen {MATE_IN_ONE}", command)
    assert error.startswith("info string error: ") and words in error
    assert best(engine, "go depth 3") == "h1h8"


def test_case_spaces_line_ends_and_unknown_first_words_are_passed_over(engine):
    assert not ready(engine, "", " \t", "SetOption  NAME multipv\tVALUE 2\r", "joho debug on")
    engine.send("joho go depth 1 movetime")
    lines = engine.until("bestmove")
    assert "movetime" in lines[0] and " multipv 2 " in lines[-2]


PLAIN = """
uci setoption ucinewgame position go stop ponderhit debug name value startpos fen moves searchmoves
ponder infinite wtime btime winc movestogo depth nodes mate movetime Hash Threads MultiPV true false
UCI_Chess960 UCI_Variant gardner chess 0 1 2 3 -1 1.5 1e9 nan e2e4 e7e5 a7a8q e1h1 0000 Q@e4 w - / ²
"""
ODD = ["\0", "\x1b", "\u2028", "%s", "{}", "9" * 15, "9" * 5000, "8/8/8/8/8/8/8/8 w - - 0 1"]
WORDS = [*PLAIN.split(), *ODD, MATE_IN_ONE, CASTLING]
FORMS = [
    "position startpos moves e2e4 e7e5",
    f"position fen {CASTLING} moves e1g1",
    "go wtime 100 btime 100 winc 1 binc 1 movestogo 3",
    "go ponder depth 2 nodes 50 searchmoves e2e4",
    "setoption name MultiPV value 3",
    "setoption name Threads value 2",
    "setoption name UCI_Chess960 value true",
]


def test_no_command_ends_the_engine_or_costs_a_go_its_move(engine):
    dice = random.Random(0)
    for _ in range(400):
        words = dice.choice(FORMS).split() if dice.random() < 0.7 else [""] * dice.randint(1, 6)
        words = [w if w and dice.random() < 0.8 else dice.choice(WORDS) for w in words]
        line = " ".join(words)
        lines = ready(engine, line.encode() + dice.choice([b"", b"", b"\r", b"\xff\xfe"]), "stop")
        kinds = {"info", "bestmove", "id", "option", "uciok"}
        assert {each.split(" ")[0] for each in lines} <= kinds
        if line.startswith("go "):
            assert len(moves_in(lines)) == 1
    set_options(engine, **USUAL)
    assert best(engine, f"position fen {MATE_IN_ONE}", "go depth 3") == "h1h8"


def test_a_client_reads_lines_scores_and_limits(client):
    board = chess.Board()
    lines = client.analyse(board, chess.engine.Limit(depth=5), multipv=3)
    assert len({each["pv"][0] for each in lines}) == 3
    assert [each["depth"] for each in lines] == [5, 5, 5]
    scores = [each["score"].white() for each in lines]
    assert scores == sorted(scores, reverse=True)
    assert client.analyse(board, chess.engine.Limit(nodes=777))["nodes"] == 777
    board = chess.Board(MATE_IN_TWO)
    found = client.analyse(board, chess.engine.Limit(time=60), options={"Threads": 2})
    assert found["score"].white().mate() == 2
    board.push(found["pv"][0])
    assert client.analyse(board, chess.engine.Limit(time=60))["score"].white().mate() == 1
    ahead = chess.Board("rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 0 1")
    assert client.analyse(ahead, chess.engine.Limit(depth=4))["score"].white().score() > 100


@pytest.mark.parametrize(
    "variant",
    ["chess", "chess960", "3check", "antichess", "atomic", "crazyhouse", "horde", "racingkings"],
)
def test_a_client_plays_a_whole_game_of_each_variant_that_it_knows(client, variant, caplog):
    """The client refuses an illegal move, and logs an illegal line or ponder move."""
    is_960, dice = variant == "chess960", random.Random(1)
    board = chess.Board.from_chess960_pos(99) if is_960 else chess.variant.find_variant(variant)()
    while not board.is_game_over() and board.ply() < 120:
        if board.turn:
            limit, info = chess.engine.Limit(nodes=300), chess.engine.INFO_ALL
            board.push(client.play(board, limit, info=info, ponder=True, game=variant).move)
        else:
            board.push(dice.choice(list(board.legal_moves)))
    assert board.ply() > 5
    assert not [record for record in caplog.records if record.levelname != "DEBUG"]


def test_a_level_outlasts_a_named_model_that_no_longer_fits(launch):
    engine = launch("chess", "--player", f"model:{BUNDLED / 'chess.safetensors'},nodes=50")
    set_options(engine, Hash=2, UCI_Variant="gardner")
    engine.send("go movetime 3000")
    lines = engine.until("bestmove")
    assert any("alphabeta plays" in line for line in lines)
    assert " nodes 50 " in lines[-2]


def test_the_last_search_of_a_script_is_finished(launch):
    engine = launch("chess", "--player", "model,search=tree")
    engine.send("\ufeffsetoption name Hash value 8", f"position fen {MATE_IN_ONE}", "go nodes 3000")
    status, lines = engine.end()
    assert (status, moves_in(lines), errors_in(lines)) == (0, ["h1h8"], [])
    assert " score mate 1 " in lines[-2]

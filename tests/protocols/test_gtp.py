"""The GTP engine, through its standard input and output."""

import random

import pytest

import ruleshift
from ruleshift.players.engines.process import find_command
from ruleshift.protocols.gtp_clock import Clock

GNU_GO = "--mode gtp --chinese-rules --capture-all-dead --positional-superko --level 0 --seed 1"
KO = "b B1,w C1,b A2,w D2,b B3,w C3,b C2,w B2"
"""White's last stone takes C2."""


def play(engine, moves):
    engine.order(*(f"play {move}" for move in moves.split(",")))


def stones(engine):
    return set(engine.order("final_status_list alive").split())


@pytest.fixture(scope="module")
def process(launch):
    return launch("go-9x9", "--player", "uct,nodes=60")


@pytest.fixture
def go(process):
    process.order("boardsize 9", "komi 7.5", "time_settings 0 1 0", "clear_board")
    yield process
    assert "Traceback" not in process.errors()


@pytest.fixture(scope="module")
def hex_(launch):
    return launch("hex-7x7", "--set", "swap=true", "--player", "uct")


@pytest.fixture(scope="module")
def gnu_go(launch):
    command = find_command("gnugo") or pytest.skip("gnugo is not installed")
    return launch(*GNU_GO.split(), command=command)


def test_answers_are_framed_and_comments_get_none(go):
    go.send("", " \t", "# hi", "7 protocol_version\r", "play BLACK d4 # hi", "8\tnosuch", "name")
    expected = ["=7 2", "", "= ", "", "?8 unknown command", "", "= ruleshift", ""]
    assert [go.line() for _ in expected] == expected
    assert len(go.order("showboard").splitlines()) == 11
    assert stones(go) == {"D4"}


def test_every_listed_command_is_known(go):
    listed = go.order("list_commands").split("\n")
    required = "protocol_version name version known_command list_commands quit boardsize"
    assert {*required.split(), "clear_board", "komi", "play", "genmove"} <= set(listed)
    assert {go.order(f"known_command {name}") for name in listed} == {"true"}
    assert go.order("known_command nosuch") == "false"


def test_columns_leave_out_the_letter_i(go):
    assert go.order("play b J9", "showboard").splitlines()[2] == "9 . . . . . . . . x"
    assert go.ask("play b I5") == "? illegal move"


def test_undo_restores_captured_stones_and_the_ko(go):
    assert go.ask("undo") == "? cannot undo"
    play(go, KO)
    taken = stones(go)
    assert "C2" not in taken
    assert go.ask("play b C2") == "? illegal move"
    play(go, "b J9,w J1,b C2")
    go.order("undo", "undo", "undo")
    assert stones(go) == taken
    assert go.ask("play b C2") == "? illegal move"
    go.order("undo")
    assert stones(go) == taken - {"B2"} | {"C2"}


def test_a_fixed_handicap_is_not_a_move(go):
    assert go.order("fixed_handicap 2") == "C3 G7"
    assert go.ask("undo") == "? cannot undo"
    assert go.ask("fixed_handicap 2") == "? board not empty"
    assert go.order("genmove w") in stones(go) - {"C3", "G7"}
    go.order("undo")
    play(go, "b A1,b A2")
    assert stones(go) == {"C3", "G7", "A1", "A2"}


def test_free_handicaps(go):
    points = go.order("place_free_handicap 11").split()
    assert len(set(points)) == 11 and stones(go) == set(points)
    go.order("clear_board", "set_free_handicap a1 j9 E5")
    assert stones(go) == {"A1", "J9", "E5"}


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("boardsize 99", "unacceptable size"),
        ("boardsize nine", "syntax error"),
        ("komi nan", "syntax error"),
        ("play red A1", "syntax error"),
        ("play b", "syntax error"),
        ("fixed_handicap 0", "invalid number of stones"),
        ("fixed_handicap 10", "invalid number of stones"),
        ("place_free_handicap 81", "invalid number of stones"),
        ("set_free_handicap A1 A1", "bad vertex list"),
        ("set_free_handicap A1 pass", "bad vertex list"),
        ("loadsgf nosuch.sgf", "cannot load file"),
    ],
)
def test_a_failure_has_the_protocols_words_and_changes_nothing(go, command, reason):
    board = go.order("showboard")
    assert go.ask(command) == f"? {reason}"
    assert go.order("showboard") == board


def test_the_score_is_by_area_with_the_latest_komi(go):
    go.order("boardsize 5", *(f"play {c}{row}" for row in range(1, 6) for c in ("b C", "w D")))
    scores = [go.order(f"komi {komi}", "final_score") for komi in (0.5, 5, 7.5, -1)]
    assert scores == ["B+4.5", "0", "W+2.5", "B+6"]


def test_play_goes_on_after_two_passes(go):
    play(go, "b pass,w PASS,b E5")
    assert go.order("reg_genmove w") != "resign"
    assert stones(go) == {"E5"}


def test_loadsgf_takes_size_komi_stones_and_the_moves_before_the_one_named(go, tmp_path):
    file = tmp_path / "game.sgf"
    file.write_text("\ufeff(;GM[1]SZ[5]KM[1.5]AB[aa]\r\n;W[bb];B[cc];B[dd])", "utf-8")
    go.order(f"loadsgf {file}")
    assert stones(go) == {"A5", "B4", "C3", "D2"}
    assert go.order("final_score") == "B+0.5"
    go.order("undo")
    assert stones(go) == {"A5", "B4", "C3"}
    go.order(f"loadsgf {file} 2")
    assert stones(go) == {"A5", "B4"}


def test_a_model_trained_with_a_whole_komi_is_found_when_the_controller_sets_it():
    goban = ruleshift.Goban("go-9x9")
    goban.resize(5, 5)
    goban.set_komi(7.0)
    assert goban.game.rules.digest == ruleshift.load("go", width=5, komi=7).rules.digest


def test_hex_is_played_to_its_end_on_the_movers_own_clock(hex_):
    """The main time would allow each move a year."""
    hex_.order("boardsize 5", "time_settings 2000000000 0 0", "play b a1", "play w e1")
    assert hex_.ask("final_score") == "? cannot score"
    position = ruleshift.load("hex", width=5).start().play("a1").play("e1")
    while position.result is None:
        colour = "bw"[position.mover]
        position = position.play(hex_.order(f"time_left {colour} 0 0", f"genmove {colour}"))
    assert hex_.order("final_score") == {1: "B+", -1: "W+"}[position.result]
    assert hex_.order("genmove b") == hex_.order("genmove w") == "resign"
    assert hex_.ask("fixed_handicap 2") == "? unknown command"


@pytest.mark.parametrize(
    ("swap", "rest", "winner"),
    [("swap-sides", "w a1,b b2", "B+"), ("swap-pieces", "b a1,w b2", "W+")],
)
def test_hex_has_both_forms_of_the_pie_rule(hex_, swap, rest, winner):
    hex_.order("boardsize 2")
    play(hex_, f"b b1,w {swap},{rest}")
    assert hex_.order("final_score") == winner


@pytest.mark.parametrize("settings", [(60, 0, 0), (0, 5, 1), (10, 30, 5), (1, 1, 25)])
def test_a_clock_that_is_never_corrected_does_not_run_out(settings):
    position, clock = ruleshift.load("go-9x9").start(), Clock(*settings)
    left, period, stones = settings
    to_play = 0
    for _ in range(80):
        seconds = clock.limits(position).seconds
        clock.spend(seconds)
        left -= seconds
        if left <= 0 and not to_play:
            left, to_play = left + period, stones
        assert left > 0
        if to_play:
            left, to_play = (period, stones) if to_play == 1 else (left, to_play - 1)


def test_no_command_ends_the_engine_or_goes_unanswered(go):
    dice, commands = random.Random(0), go.order("list_commands").split()
    commands = [name for name in commands if name != "quit"] + ["play", "genmove"] * 4 + ["x"]
    plain = "b w b w white 0 1 2 3 5 9 -1 .5 1e9 nan a1 B2 c3 Z99 pass swap alive ٣ ²"
    words = [*plain.split(), "9" * 10, "9" * 5000, "\0", "\x1b", "\u2028", "\x85", "#", "%s", "{}"]
    for number in range(1500):
        line = " ".join([dice.choice(commands), *dice.choices(words, k=dice.randint(0, 3))])
        ending = dice.choice([b"", b"", b"", b"\r", b"\xff\xfe"])
        answer = go.ask(f"{number} {line}".encode() + ending)
        assert answer.split()[0] in (f"={number}", f"?{number}")
    assert go.order("name") == "ruleshift"


@pytest.mark.parametrize("size", [7, 8, 9, 13, 19])
def test_fixed_handicaps_are_gnu_gos(go, gnu_go, size):
    for count in range(11):
        answers = []
        for engine in (go, gnu_go):
            engine.order(f"boardsize {size}", "clear_board")
            answer = engine.ask(f"fixed_handicap {count}")
            answers.append(sorted(answer.split()) if answer[0] == "=" else None)
        assert answers[0] == answers[1], count


def gnu_stones(gnu_go):
    return {point for colour in "bw" for point in gnu_go.order(f"list_stones {colour}").split()}


@pytest.mark.parametrize("ours", "bw")
def test_a_whole_game_against_gnu_go(go, gnu_go, ours):
    gnu_go.order("boardsize 9", "komi 7.5", "clear_board")
    moves = []
    while moves[-2:] != ["pass", "pass"]:
        colour = "bw"[len(moves) % 2]
        mover, other = (go, gnu_go) if colour == ours else (gnu_go, go)
        moves.append(mover.order(f"genmove {colour}").lower())
        moves[-1] = moves[-1].replace("resign", "pass")
        other.order(f"play {colour} {moves[-1]}")
        assert stones(go) == gnu_stones(gnu_go)
    assert len(moves) > 20


def test_gnu_go_takes_and_refuses_the_same_moves_in_any_order(go, gnu_go):
    dice, refused = random.Random(0), 0
    for _ in range(10):
        for engine in (go, gnu_go):
            engine.order("boardsize 3", "clear_board")
        for _ in range(150):
            point, before = dice.choice("ABC") + dice.choice("123"), stones(go)
            command = "undo" if dice.random() < 0.05 else f"play {dice.choice('bw')} {point}"
            answer = go.ask(command)
            assert answer == gnu_go.ask(command)
            assert stones(go) == gnu_stones(gnu_go)
            refused += answer == "? illegal move" and point not in before
    assert refused > 50

"""What the page is told, against python-chess, sgfmill and known positions."""

import io
import json
import random
import shutil
import time
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pytest
from sgfmill import sgf

import ruleshift
from ruleshift.api.playroom.forms import Line, Scoresheet, Source, Stop, StudyOrder, Turn, Upload
from ruleshift.nets.file import FileCard, write_model_file
from ruleshift.nets.model import Model, card_for, tensor_shapes
from ruleshift.records.carried import carry
from ruleshift.rules.reader import BUNDLED

MATE_IN_ONE = {0: "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1: "r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1"}


@pytest.fixture
def room():
    return ruleshift.Playroom(seed=0)


def line_of(room, rules, moves="", start=None, kind=Line, **more):
    rules = Source(key=rules) if isinstance(rules, str) else rules
    return kind(rules=rules, start=start or room.setup(rules).start, moves=moves.split(), **more)


def scene_of(room, *line, **more):
    return room.scene(line_of(room, *line, **more))


def loaded(room, rules, text, index=0):
    return room.load(Upload(rules=Source(key=rules), text=text, index=index))


def test_scenes_follow_python_chess_through_moves_and_takebacks(room):
    dice, board = random.Random(1), chess.Board()
    for _ in range(150):
        if board.is_game_over(claim_draw=True) or (board.move_stack and dice.random() < 0.3):
            board.pop()
        else:
            board.push(dice.choice(list(board.legal_moves)))
        scene = scene_of(room, "chess", " ".join(move.uci() for move in board.move_stack))
        assert scene.fen.split()[:3] == board.fen().split()[:3]
        if scene.result is None:
            names = {each.move: each.view.name for each in scene.legal}
            assert names == {move.uci(): board.san(move) for move in board.legal_moves}


def test_a_variant_marks_the_moves_that_its_parent_forbids(room):
    scene = scene_of(room, "torpedo", "e3 a6 h4 a5")
    assert {each.move for each in scene.legal if each.added} == {"e3e5", "h4h6"}
    assert not any(each.added for each in scene_of(room, "chess", "e3 a6").legal)


def test_an_illegal_move_is_named_and_never_cut_off(room):
    with pytest.raises(ruleshift.IllegalMove, match="'e2e4' is not a legal move"):
        scene_of(room, "chess", "e2e4 e2e4")


def test_castling_is_offered_on_the_kings_square_and_on_the_rook(room):
    scene = scene_of(room, "chess", start="4k3/8/8/8/8/8/8/4K2R w H - 0 1")
    castling = next(each for each in scene.legal if each.view.name == "O-O")
    assert (castling.move, castling.view.cells) == ("e1g1", [chess.E1, chess.G1])
    assert castling.view.also == [chess.H1]


def test_go_has_no_column_i(room):
    board = room.setup(Source(key="go-9x9")).board
    assert board.cells[scene_of(room, "go-9x9", "J9").last[0]] == (8, 0)
    with pytest.raises(ruleshift.IllegalMove):
        scene_of(room, "go-9x9", "I5")


def test_undoing_a_capture_restores_the_stones_and_the_ko(room):
    moves = "B1 C1 A2 D2 B3 C3 C2 B2"
    ko = scene_of(room, "go-9x9", moves)
    assert "C2" not in [each.move for each in ko.legal]
    retaken = scene_of(room, "go-9x9", f"{moves} J9 J8 C2")
    assert retaken.position.cells.count(".") == ko.position.cells.count(".") - 2
    assert scene_of(room, "go-9x9", moves) == ko
    assert scene_of(room, "go-9x9", f"{moves} J9 J8 C2", ply=8).legal == ko.legal


def test_a_swap_exchanges_the_seats_colours(room):
    rules = Source(toml='parent = "hex-7x7"\nswap = true')
    before, after = scene_of(room, rules, "d4"), scene_of(room, rules, "d4 swap")
    assert after.colours == before.colours[::-1]
    assert (before.mover, after.mover) == (1, 0)


def test_moves_are_numbered_from_the_start_position(room):
    scene = scene_of(room, "chess", "Kd8 Kd1 Ke8", start="4k3/p7/8/8/8/8/P7/4K3 b - - 0 7")
    assert [each.number for each in scene.played] == ["7...", "8.", ""]


@pytest.mark.parametrize(
    ("toml", "first"),
    [
        ('parent = "chess"', "The trained model"),
        ('parent = "torpedo"\nself_capture = true', "The model of chess"),
        ('parent = "knightmate"', "The model of chess"),
        ('parent = "hex"\nwidth = 4', "UCT, untrained"),
    ],
)
def test_new_rules_are_played_at_once_by_the_best_player_there_is(room, toml, first):
    rules = Source(toml=toml)
    best = room.opponents(rules)[0]
    assert best.name == first
    turn = line_of(room, rules, kind=Turn, player=best.key, level=3)
    assert room.reply(turn, Stop()).move in [each.move for each in room.scene(turn).legal]


@pytest.mark.parametrize(("seat", "mate"), [(0, "Ra8#"), (1, "Ra1#")])
def test_analysis_gives_its_values_for_the_first_seat(room, seat, mate):
    *_, last = room.analyse(line_of(room, "chess", start=MATE_IN_ONE[seat]), Stop())
    assert last.lines[0].names == [mate]
    assert last.lines[0].value == pytest.approx(1 - 2 * seat, abs=0.01)
    assert last.value == pytest.approx(1 - 2 * seat, abs=0.01)
    assert last.search.leaders[0][0] == mate
    assert sum(share for _, share in last.instinct.heat) == pytest.approx(1, abs=0.1)


def test_saved_games_are_read_by_other_programs_and_load_again(room):
    sheet = line_of(room, "chess", "f3 e5 g4 Qh4", kind=Scoresheet, players=('A "b"', "C"))
    text = room.save(sheet).text
    game = chess.pgn.read_game(io.StringIO(text))
    assert game.end().board().is_checkmate()
    assert (game.headers["Result"], game.headers["Black"]) == ("0-1", "C")
    assert loaded(room, "hex", text).line == line_of(room, "chess", "f2f3 e7e5 g2g4 d8h4")

    text = room.save(line_of(room, "go-9x9", "C3 J9 pass", kind=Scoresheet)).text
    moves = [node.get_move() for node in sgf.Sgf_game.from_string(text).get_main_sequence()[1:]]
    assert moves == [("b", (2, 2)), ("w", (8, 8)), ("b", None)]
    assert loaded(room, "chess", text).line == line_of(room, "go-9x9", "C3 J9 pass")


def test_a_saved_game_brings_edited_rules_back(room):
    rules = Source(toml='name = "wide"\nparent = "connect-four"\nwidth = 9')
    text = room.save(line_of(room, rules, "9 9", kind=Scoresheet)).text
    line = loaded(room, "chess", text).line
    assert (room.setup(line.rules).name, line.moves) == ("wide", ["9", "9"])
    assert len(room.scene(line).legal) == 9


@pytest.mark.parametrize(
    ("rules", "text", "moves"),
    [
        ("chess", "1. e4 e5 2. Nf3", "e2e4 e7e5 g1f3"),
        ("chess", '\ufeff\r\n[Event "x"]\r\n\r\n1. e4 {best} e5 *\r\n', "e2e4 e7e5"),
        ("torpedo", '[Event "x"]\n\n1. e3 a6 2. e5 *', "e2e3 a7a6 e3e5"),
        ("connect-four", "1. 4 4 2. 3", "4 4 3"),
        ("chess", f"  {MATE_IN_ONE[1]}\n", ""),
    ],
)
def test_text_loads_as_people_paste_it(room, rules, text, moves):
    line = loaded(room, rules, text).line
    assert (line.rules.key, line.moves) == (rules, moves.split())
    assert line.start == (room.setup(line.rules).start if moves else text.strip())


def test_a_handicap_game_starts_with_its_stones_and_white(room):
    line = loaded(room, "chess", "(;GM[1]SZ[9]HA[2]KM[0.5]AB[cg][gc];W[ee];B[dd])").line
    start = room.scene(line.model_copy(update={"ply": 0}))
    assert (line.moves, start.colours[start.mover]) == (["E5", "D6"], "White")
    assert start.position.cells.count(".") == 79


def test_a_file_of_several_games_is_read_one_by_one(room):
    text = '[Event "1"]\n\n1. e4 *\n\n[Event "2"]\n\n1. d4 *\n'
    games = [loaded(room, "chess", text, index) for index in (0, 1)]
    assert [(each.line.moves, each.more) for each in games] == [(["e2e4"], True), (["d2d4"], False)]


def test_a_broken_game_does_not_bar_the_way_to_the_next(room):
    text = '[Event "1"]\n\n1. e5 *\n\n[Event "2"]\n\n1. d4 *\n'
    broken = loaded(room, "chess", text)
    assert (broken.line, broken.more) == (None, True)
    assert broken.notes[0].startswith("game 1: ")
    assert loaded(room, "chess", text, 1).line.moves == ["d2d4"]


def test_a_record_that_is_read_by_other_rules_than_its_own_says_so(room):
    assert loaded(room, "chess", '[Event "x"]\n\n1. e4 *').notes == []
    found = loaded(room, "torpedo", '[Variant "Duck"]\n\n1. e4 *')
    assert (found.line.rules.key, found.line.moves) == ("torpedo", ["e2e4"])
    assert "read as torpedo" in found.notes[0]


def test_rules_with_a_key_that_python_unset_load_from_a_record():
    given = ruleshift.load("go-9x9", height=7)
    room, game = ruleshift.Playroom(given), ruleshift.load(given, height=None, komi=1)
    ruleshift.write_games("game.sgf", [ruleshift.Record(game.start(), [], None)])
    line = loaded(room, "go-9x9", Path("game.sgf").read_text()).line
    assert room.setup(line.rules).topics == game.describe()
    room = ruleshift.Playroom(game)
    draft = room.draft(Source(key=room.contents().first))
    assert room.setup(Source(toml=draft.toml)).topics == game.describe()


LONG_NAME = {"game": {"name": "x" * 60_000, "parent": "chess", "changes": {"swap": True}}}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ", "nothing to load"),
        pytest.param("e4" + "\n" * 1_000_000 + "e4", "e4", id="blank lines"),
        pytest.param(json.dumps(LONG_NAME | {"moves": []}), "at most 50,000", id="long name"),
        ('{"game": "duck", "moves": ["zz"]}', "Choose its rules"),
        ("8/8 w", "ranks"),
        ("1. e4 e4", "e4"),
        ("(;GM[1]SZ[9];B[zz])", "zz"),
    ],
)
def test_bad_text_is_refused_with_its_cause(room, text, reason):
    with pytest.raises(ruleshift.InputError, match=reason):
        loaded(room, "chess", text)


@pytest.mark.parametrize("key", ["chess", "torpedo", "go-9x9", "wild.toml"])
def test_the_editor_starts_from_the_same_game(key):
    Path("wild.toml").write_text('parent = "torpedo"\nself_capture = true')
    room = ruleshift.Playroom("wild.toml")
    draft = Source(toml=room.draft(Source(key=key)).toml)
    assert room.setup(draft).topics == ruleshift.load(key).describe()


def test_a_run_folder_offers_its_model_but_nothing_outside_it():
    ruleshift.train(ruleshift.load("tic-tac-toe", misere=True), games=64, out="run", threads=1)

    def reply(folder="run"):
        room = ruleshift.Playroom(folder)
        rules = Source(key=room.contents().first)
        best = room.opponents(rules)[0]
        assert best.name == "The run's model"
        return room.reply(line_of(room, rules, kind=Turn, player=best.key, level=2), Stop()).move

    assert reply() in ruleshift.load("tic-tac-toe").start().moves()
    # In PLAYER text, this name would stand for the folder "run" and a file to run.
    assert (
        reply(shutil.copytree("run", "run,net=x.py"))
        in ruleshift.load("tic-tac-toe").start().moves()
    )
    Path("secret.html").write_text("secret")
    Path("run/report.html").symlink_to(Path("secret.html").absolute())
    assert ruleshift.Playroom("run").report(0) is None
    Path("run/model.safetensors").rename("outside.safetensors")
    Path("run/model.safetensors").symlink_to(Path("outside.safetensors").absolute())
    with pytest.raises(ruleshift.InputError, match="leads out of"):
        reply()


def test_a_study_of_an_edited_game_in_python_opens_beside_its_file_alone():
    shutil.copy(BUNDLED / "mancala.py", "pits.py")
    game, file = ruleshift.load("pits.py", name="few", seeds=3), "few/training/model.safetensors"
    shapes = tensor_shapes(1, 1, 1, 1, 1)
    Model({name: np.ones(shapes[name]) for name in shapes}, card_for(game)).save(Path(file))
    model = {"model": file, "digest": "", "curve": []}
    model |= dict.fromkeys(["seconds", "games", "seed", "positions"], 0)
    roster = {"name": "few", "digest": game.rules.digest, "rules": carry(game.rules)}
    roster |= {"models": [model], "root": "few", "max_moves": 1, "opening_plies": 0}
    Path("players.json").write_text(json.dumps({"rosters": {"few": roster}}))
    Path("run.json").write_text(json.dumps({"format": 1, "kind": "study"}))
    room = ruleshift.Playroom(".", "pits.py")
    setup = room.setup(Source(key=room.contents().first))
    assert (setup.name, setup.parent, setup.start) == ("few", "pits", game.start().fen())


def test_a_run_that_needs_a_networks_code_is_refused_at_the_start():
    class Card(FileCard):
        own_class: str = "Net"

    rules = ruleshift.load("connect-four").rules.as_json()
    Path("run.json").write_text(json.dumps({"format": 1, "kind": "train", "rules": rules}))
    write_model_file(Path("model.safetensors"), Card(kind="resnet", rules=rules), {})
    with pytest.raises(ruleshift.InputError, match="which the page never runs"):
        ruleshift.Playroom(".")


def test_one_study_runs_at_a_time_and_says_how_it_ended(room):
    rules = Source(key="gomoku")
    assert room.start_study(StudyOrder(rules=rules, minutes=10)).status == "running"
    with pytest.raises(ruleshift.InputError, match="the study of gomoku is running"):
        room.start_study(StudyOrder(rules=rules, minutes=10))
    assert room.stop_study().status == "stopped"
    room.start_study(StudyOrder(rules=rules, minutes=0.001))
    while room.study().status == "running":
        time.sleep(0.05)
    assert room.study().status == "failed"
    assert "is too few" in room.study().messages[0]


TASK = {"name": "CartPole-v1", "family": "gym:CartPole-v1", "digest": "", "settings": {}}


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({}, "not a run folder"),
        ({"format": 99, "kind": "train"}, "newer"),
        ({"format": 1, "kind": "tune"}, "no board game"),
        ({"format": 1, "kind": "train", "rules": TASK}, "no board game"),
    ],
)
def test_other_folders_are_refused(facts, reason):
    Path("run.json").write_text(json.dumps(facts))
    with pytest.raises(ruleshift.InputError, match=reason):
        ruleshift.Playroom(".")

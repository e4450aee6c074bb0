"""Single rules in chosen positions, and rules that cannot be played."""

import functools
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

import ruleshift
from benchmarks.probes import answers
from ruleshift.games.chess.settings import ChessSettings
from ruleshift.rules import bundled_names, read_rules

MANUAL = Path(__file__).parents[2] / "docs" / "rules.md"


def after(moves, fen=None, rules="chess", **changes):
    game = ruleshift.load(rules, **changes)
    start = game.position(fen) if fen else game.start()
    return functools.reduce(ruleshift.Position.play, moves.split(), start)


def test_changes_combine_in_three_lines():
    Path("both.toml").write_text('parent = "torpedo"\nself_capture = true\n')
    assert {"e4e6", "d1d2"} <= set(after("e4 a6", rules="both.toml").moves())
    assert {"e4e6", "e4d4"} <= set(after("e4 a6", rules="pawn-sideways", double_step="*").moves())


def test_a_fen_says_which_of_several_kings_may_castle():
    fen = "4k3/8/8/8/8/8/4K3/RK5R w KQ"
    position = after("e2e1", fen, royal="", chess960=True)
    assert position.fen().split()[2] == "BKQ"
    assert position.game.position(position.fen()).hash == position.hash
    assert position.game.position("4k3/8/8/8/8/8/8/RK2K2R w KQ").fen().split()[2] == "EKQ"


def test_search_sees_that_a_winning_stalemate_outranks_the_move_rule():
    position = after("f1f7", "7k/8/6K1/8/8/8/8/5Q2 w - - 99 80", "stalemate-win")
    assert (position.ending(), position.result, answers(position).uncounted) == ("stalemate", 1, 1)


def test_a_king_is_not_captured_en_passant():
    fen, king = "4k3/8/8/8/3p4/8/4K3/8 w - - 0 1", {"pieces": {"k": "KifmnD"}}
    assert "d4e3" not in after("e2e4", fen, **king).moves()
    assert "d4e3" in after("e2e4", fen, **king, royal="").moves()


def test_the_move_number_stops_where_a_fen_can_still_hold_it():
    position = after("e8e7", "4k3/8/8/8/8/8/8/R3K3 b - - 0 1000000")
    assert position.game.position(position.fen()).fen().endswith(" 1 1000000")


def test_a_second_kind_of_pawn_captures_under_its_letter():
    position = after("Bxd5", "4k3/8/8/3p4/4B3/8/8/4K3 w - - 0 1", pawns="pb")
    assert position.fen().startswith("4k3/8/8/3B4/8/")


def test_more_moves_than_there_is_room_for_are_refused_and_never_dropped():
    keys = {"pieces": dict.fromkeys("pnbrqk", "fWfF"), "royal": "", "pawns": ""}
    game = ruleshift.load("chess", **keys, start="p7/8/8/8/8/8/8/P7 w")
    crowd = game.position("p7/8/8/PPPPPPPP/8/PPPPPPPP/8/PPPPPPPP b")  # White would have 66.
    assert game.family.max_moves == 50
    with pytest.raises(ruleshift.PositionError, match="more legal moves than these rules"):
        crowd.play("a8a7")


def test_repetition_counts_castling_rights():
    position = after("Nf3 Nf6 Rg1 Rg8 Rh1 Rh8 Rg1 Rg8 Rh1 Rh8")
    assert position.result is None
    assert position.play("Rg1").play("Rg8").ending() == "repetition"


@pytest.mark.parametrize(
    ("rules", "fen", "result"),
    [
        ("chess", "k7/8/8/8/8/8/8/KN6 w - - 0 1", 0),
        ("kingofthehill", "k7/8/8/8/8/8/8/K7 w - - 0 1", None),
        ("3check", "k7/8/8/8/8/8/8/KN6 w - - 3+3 0 1", None),
        ("3check", "k7/8/8/8/8/8/8/K7 w - - 3+3 0 1", 0),
        ("crazyhouse", "k7/8/8/8/8/8/8/KN6[] w - - 0 1", None),
        ("nightrider", "k7/8/8/8/8/8/8/KN6 w - - 0 1", None),
        ("newzealand", "k7/8/8/8/8/8/8/KN6 w - - 0 1", None),
    ],
)
def test_too_little_material_depends_on_the_ways_to_win(rules, fen, result):
    assert after("", fen, rules).result == result


def test_every_drawing_rule_can_be_switched_off():
    off = {"repetitions": 0, "move_rule": 0, "material_draw": False}
    assert after("Ka2 Ka7 Ka1 Ka8 " * 40, "k7/8/8/8/8/8/8/K7 w - - 0 1", **off).result is None


def test_perpetual_check_can_lose():
    fen, cycle = "7k/8/8/8/8/8/8/K5R1 w - - 0 1", "Rh1 Kg8 Rg1 Kh8 "
    assert after(cycle * 2, fen).result == 0
    assert after(cycle * 2, fen, perpetual_check_loses=True).result == -1
    assert after("Rg2 Kh7 Rg1 Kh8 " * 2, fen, perpetual_check_loses=True).result == 0


def test_mate_by_a_barred_drop_loses():
    fen = "k7/2K5/8/1N6/8/8/8/8[P] w - - 0 1"
    assert after("P@b7", fen, "crazyhouse").result == 1
    barred = after("P@b7", fen, "crazyhouse", drops={"no_mate": "p"})
    assert (barred.result, barred.ending()) == (-1, "mate by a drop")


def test_a_stuck_player_may_pass_and_two_passes_draw():
    position = after("", "8/8/8/p7/P7/8/8/8 w - - 0 1", "antichess", pass_when_stuck=True)
    assert position.moves() == ["a4a4"]
    assert position.play("--").play("a5a5").ending() == "both passed"
    only_black = after("", position.fen(), "antichess", pass_when_stuck="black")
    assert only_black.ending() == "stalemate"


def test_a_start_replaces_the_shuffles_and_wide_boards_keep_960():
    fen = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"
    game = ruleshift.load("chess960", start=fen)
    assert (len(game.starts), game.start().fen()) == (1, fen)
    wide = ruleshift.load("capablanca", shuffle=True, chess960=True)
    ranks = {wide.start(i).fen().split("/")[0] for i in range(len(wide.starts))}
    assert len(ranks) == 960
    assert all(re.search("r.*k.*r", rank) and re.search("b(..)*b", rank) for rank in ranks)


def test_the_record_position_of_218_moves_and_a_fuller_one_lose_no_move():
    assert len(after("", "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1").moves()) == 218
    crowded = "QQQQQQQQ/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/QQQQQQQq w - - 0 1"
    assert len(after("", crowded, "extinction", extinction={"pieces": ""}).moves()) > 270


def test_a_position_with_more_moves_than_the_buffers_is_refused():
    game = ruleshift.load("breakthrough", flag={"region": False})
    with pytest.raises(ruleshift.PositionError, match="legal moves; this game allows"):
        game.position("8/PPPPPPPP/8/PPPPPPPP/8/PPPPPPPP/8/PPPPPPPP w")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"castlng": False}, "Did you mean 'castling'"),
        ({"promotion": {"regoin": "*7"}}, "Did you mean 'region'"),
        ({"width": 13}, "'width' cannot be 13"),
        ({"height": 11}, "'height' cannot be 11"),
        ({"width": 9}, "has 8 pieces, but 'width' is 9"),
        ({"height": 3}, "no room for the armies"),
        ({"pieces": {"n": "X"}}, "'pieces.n' is not Betza notation: 'X' is not a move"),
        ({"pieces": {"n": "Nf"}}, "'f' is not part of a move"),
        ({"pieces": {"n": "jN"}}, "'j' in 'jN' is not a modifier"),
        ({"pieces": {"n": "N" * 200}}, "at most 100 characters"),
        ({"pieces": {"n": 3}}, "text in quotes, or false"),
        ({"pieces": {"knight": "N"}}, "one letter"),
        ({"pieces": {"q": False}}, "'back_rank' has 'q'"),
        ({"promotion": {"to": "qx"}}, "'promotion.to' names 'x'"),
        ({"promotion": {"to": "k"}}, "only one king"),
        ({"pawns": "pk"}, "'pawns' has a royal piece"),
        ({"promotion": {"upgrades": {"k": "q"}}}, "without a king"),
        ({"promotion": {"upgrades": {"q": "k"}}}, "a second king"),
        ({"promotion": {"upgrades": {"p": "q"}}}, "repeats a choice in 'promotion.to'"),
        ({"royal": "kq", "promotion": {"to": "r"}}, "more than one king"),
        ({"double_step": "rank2"}, "'double_step' has 'rank2'"),
        ({"double_step": 2}, "should be text in quotes"),
        ({"double_step": {"white": "*2"}}, "black' is missing"),
        ({"stalemate": "lose"}, "'win', 'draw' or 'loss'"),
        ({"repetitions": 1}, "2 or more"),
        ({"castling_kingside": "j"}, "leaves no room"),
        ({"start": "8/8 w"}, "'start': .* has 2 ranks"),
    ],
)
def test_bad_rules_name_the_key_and_the_fix(changes, message):
    with pytest.raises(ruleshift.RulesError, match=message):
        ruleshift.load("chess", **changes)


def test_a_back_rank_that_an_inherited_start_would_hide_is_refused():
    with pytest.raises(ruleshift.RulesError, match="'back_rank' has no effect"):
        ruleshift.load("horde", back_rank="RNBKQBNR")


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("torpedo", {"Double step"}),
        ("no-castling", {"Castling"}),
        ("no-castling-10", {"Castling"}),
        ("pawn-one-square", {"Double step", "En passant"}),
        ("pawn-back", {"Piece P", "Move count"}),
        ("pawn-sideways", {"Piece P"}),
        ("self-capture", {"Captures"}),
        ("stalemate-win", {"Stalemate", "Material"}),
        ("nightrider", {"Piece N", "Promotion", "Material"}),
    ],
)
def test_the_words_differ_just_where_the_rules_do(name, topics):
    ours, parent = ruleshift.load(name).describe(), ruleshift.load("chess").describe()
    assert {topic for topic in ours | parent if ours.get(topic) != parent.get(topic)} == topics


@pytest.mark.parametrize(
    ("betza", "words"),
    [
        ("fsmW", "Moves without capturing one square forward or sideways."),
        ("R3", "up to 3 squares along a rank or file."),
        ("cpR", "Captures any distance along a rank or file, hopping over exactly one piece."),
        ("fN", "(only 2 forward and 1 sideways), jumping."),
        ("nA", "exactly 2 squares diagonally if the way is clear."),
    ],
)
def test_moves_are_put_into_words(betza, words):
    assert words in ruleshift.load("chess", pieces={"n": betza}).describe()["Piece N"]


def test_every_bundled_variant_written_out_is_the_same_game():
    for rules in map(read_rules, bundled_names()):
        if rules.family == "chess":
            Path("flat.toml").write_text(tomli_w.dumps({"family": "chess", **rules.settings}))
            assert ruleshift.load("flat.toml").describe() == ruleshift.load(rules).describe()


def test_the_manual_has_every_key_and_its_examples_load():
    text = MANUAL.read_text("utf-8")
    for key, field in ChessSettings.model_fields.items():
        is_table = key in ("promotion", "drops", "extinction", "flag")
        for name in [f"{key}.{x}" for x in field.annotation.model_fields] if is_table else [key]:
            assert re.search(rf"`{name}[ .`]", text), name
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Path("example.toml").write_text(example)
        assert ruleshift.load("example.toml").start().moves()
    for line in re.findall(r"^\| `([a-z_.0-9]+ = .*?)` \|", text, re.MULTILINE):
        keys = read_rules("chess").changed(tomllib.loads(line)).settings
        ChessSettings.model_validate({k: v for k, v in keys.items() if k != "parent"})


def test_a_new_piece_that_is_left_off_the_board_is_warned_of(recwarn):
    ruleshift.load("chess", pieces={"w": "FC"}, back_rank="RWBQKBNR")
    ruleshift.load("chess", pieces={"w": "FC"}, promotion={"to": "qw"})
    assert not recwarn
    with pytest.warns(UserWarning, match="the new piece 'w' never comes into play"):
        ruleshift.load("chess", pieces={"w": "FC"})

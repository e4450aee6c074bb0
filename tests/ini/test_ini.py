"""variants.ini: what its keys mean, and the mistakes that the engine would pass over."""

import sys
from pathlib import Path

import pytest
import tomli_w
from oracles import oracle_path

import ruleshift
from ruleshift.rules import bundled_names, ini_sections
from ruleshift.rules.ini.file import built_in


def load(*lines, header="[x:chess]"):
    Path("v.ini").write_text("\n".join([header, *lines, ""]))
    return ruleshift.load("v.ini:x")


def moves_from(game, fen, square):
    return sorted(move[2:] for move in game.position(fen).moves() if move.startswith(square))


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["doubleStep = false"], 12),
        (["doubleStep=False  "], 12),
        (["doubleStep = false", "doubleStep = true"], 20),
        (["doubleStep = false", "doubleStep ="], 12),
        (["# doubleStep = false", "; doubleStep = false", "pocketSize = 3"], 20),
        (["doubleStepRegionWhite = -"], 12),
        (["doubleStepRegionWhite = a* b2"], 14),
        (["castling = false"], 20),
    ],
)
def test_first_moves(lines, count):
    assert len(load(*lines).start().moves()) == count


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "doubleStep: false",
            r"v.ini, line 2 \[x\]: 'doubleStep: false' should be written as key =",
        ),
        ("doublestep = false", "line 2.*'doublestep' should be 'doubleStep'"),
        ("doubleStpe = false", "line 2.*'doubleStpe'.*Did you mean 'doubleStep'"),
        ("doubleStep = f", "reads 'f' as false"),
        ("doubleStep = True", "reads 'True' as false"),
        ("doubleStep = true # note", "reads 'true # note' as false"),
        ("doubleStep = true ", "no space or comment after it"),
        ("stalemateValue = lose", "exactly win or loss or draw"),
        ("wallingRule = duck", "'wallingRule' is not a key that ruleshift can play.$"),
        ("enclosingDrop = reversi", "'enclosingDrop' is 'reversi'"),
        ("maxRank = 11", "from 1 to 10"),
        ("maxFile = m", "from 1 to 12"),
        ("flagRegion = e", "not a square"),
        ("promotionPieceTypes = qx", "names 'x'"),
        ("customPiece1 = a", "a letter and its moves"),
        ("knight = n:NN", "should be a letter, or -"),
        ("customPiece1 = a:X", "not Betza"),
        ("customPiece1 = a:DD", "misreads"),
        ("customPiece1 = a:R2gR", "blends"),
        ("maxFile = f", "'start'.*8 squares on rank 1"),
    ],
)
def test_a_line_that_cannot_be_played_as_written_is_named(line, message):
    with pytest.raises(ruleshift.RulesError, match=message):
        load(line)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("[x]", r"no pieces. Give it a parent, as in \[x:chess\]"),
        ("[x:nosuch]", "the parent 'nosuch' is neither"),
        ("[x:x]", "the parent 'x' is neither"),
        ("[x:y]\n[y:chess]", "Move it above"),
        ("[x:chess", "lacks its closing"),
        ("[xx:chess]", "no section 'x'. Did you mean 'xx'"),
        ("x = 1", "there is no section here"),
        ("[0:chess]\n" + "".join(f"[{i + 1}:{i}]\n" for i in range(40)) + "[x:40]", "32 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_sections(header, message):
    with pytest.raises(ruleshift.RulesError, match=message):
        load(header=header)


def test_a_removed_or_replaced_piece_stops_being_a_promotion():
    fen = "7k/P7/8/8/8/8/8/K7 w - - 0 1"
    assert moves_from(load("queen = -", f"startFen = {fen}"), fen, "a7") == ["a8b", "a8n", "a8r"]
    assert moves_from(load("customPiece1 = n:W"), fen, "a7") == ["a8b", "a8q", "a8r"]


def test_wildcards_name_fixed_ranks():
    game = load("promotionRegionWhite = *4")
    assert "a3a4q" in game.start().play("a2a3").play("a7a6").moves()
    small = ["maxRank = 6", "startFen = rnbqkb/pppppp/6/6/PPPPPP/RNBQKB w - - 0 1"]
    with pytest.warns(UserWarning, match="White never promotes"):
        by_number, by_letter = load("maxFile = 6", *small), load("maxFile = f", *small)
    assert by_number.describe() == by_letter.describe()
    assert moves_from(by_number, "5k/P5/6/6/6/K5 w", "a5") == ["a6"]


def test_betza_halves_and_kings():
    left = load("customPiece1 = n:lhN")
    assert moves_from(left, "7k/8/8/8/3N4/8/8/K7 w", "d4") == ["b3", "b5", "c2", "c6"]
    assert len(moves_from(load("king = k:KN"), "7k/7p/8/8/8/8/8/K7 w", "a1")) == 5


def test_a_start_is_read_against_the_rules():
    without = load("castling = false", "startFen = r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1")
    assert "e1g1" not in without.start().moves()
    game = load(
        "pieceDrops = true", "checkCounting = true", "startFen = k7/8/8/8/8/8/*7/KR6[Nn] w 3+2 0 1"
    )
    assert game.start().fen() == "k7/8/8/8/8/8/*7/KR6[Nn] w - - 3+2 0 1"
    assert not {"a1a2", "N@a2"} & set(game.start().moves())


def test_an_indented_key_is_used_with_a_warning():
    with pytest.warns(UserWarning, match="line 2.*would ignore it"):
        assert len(load("  doubleStep = false").start().moves()) == 12


@pytest.mark.parametrize("comment", ["é".encode(), "é".encode("latin-1")])
def test_a_file_saved_on_windows(comment):
    text = b"\xef\xbb\xbf[caf\xc3\xa9:chess]\r\n# " + comment + b"\r\n\r\ndoubleStep = false\r\n"
    Path("V.INI").write_bytes(text + b"mustCapture = true\r\n")
    assert len(ruleshift.load("V.INI:café").start().moves()) == 12


@pytest.mark.skipif(sys.platform == "win32", reason="a folder stands in for a drive")
def test_a_section_is_named_from_anywhere():
    Path("c:").mkdir()
    Path("c:/v.ini").write_text("[x:chess]\ndoubleStep = false\n")
    Path("c:/child.toml").write_text('parent = "v.ini:x"\nself_capture = true\n')
    assert ruleshift.load("c:/v.ini:x").rules.parent.name == "chess"
    assert ruleshift.load("c:/child.toml").rules.parent.name == "x"
    with pytest.raises(ruleshift.RulesError, match=r"name one of its sections, as in c:/v\.ini:x"):
        ruleshift.load("c:/v.ini")
    with pytest.raises(ruleshift.RulesError, match="there is no such file"):
        ruleshift.load(r"C:\x\v.ini:name")


def test_one_bad_section_costs_only_itself_and_its_children():
    Path("v.ini").write_text("[a:chess]\ngating = true\n[b:a]\n[c:chess]\n[c:atomic]\n")
    sections = ini_sections("v.ini")
    assert [isinstance(rules, Exception) for _, rules in sections] == [True, True, False, True]
    assert "'gating'" in str(sections[1][1])


def test_a_section_that_changes_nothing_is_its_bundled_parent():
    for name in set(built_in()) & set(bundled_names()):
        assert load(header=f"[x:{name}]").describe() == ruleshift.load(name).describe(), name


@pytest.mark.filterwarnings("ignore:.*never promotes")
def test_the_engines_own_file_loads_and_can_be_written_as_toml():
    sections = ini_sections(oracle_path("ini/fairy-stockfish.ini"))
    loaded = [rules for _, rules in sections if not isinstance(rules, Exception)]
    assert (len(sections), len(loaded)) == (143, 104)
    for rules in loaded:
        Path("flat.toml").write_text(tomli_w.dumps({"family": "chess", **rules.settings}))
        assert ruleshift.load("flat.toml").describe() == ruleshift.load(rules).describe()

"""FEN, UCI and SAN as people write them."""

import pytest

import ruleshift

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
BUSY = "r3k2r/1P6/8/3pP3/8/8/8/RN2KN1R w KQkq d6 0 20"


def san(position, move):
    return position.game.family.spell_san_line(position.state, [position.code(move)])[0]


@pytest.mark.parametrize(
    ("rules", "fen", "move", "expected"),
    [
        ("chess", BUSY, "b1d2", "Nbd2"),
        ("chess", BUSY, "e5d6", "exd6"),
        ("chess", BUSY, "b7a8q", "bxa8=Q+"),
        ("chess", "7k/8/8/R7/8/8/8/R3K3 w - - 0 1", "a1a3", "R1a3"),
        ("chess", "6k1/8/8/8/8/Q7/8/Q1Q1K3 w - - 0 1", "a1b2", "Qa1b2"),
        ("chess", "4k3/4r3/8/8/8/8/4N3/1N2K3 w - - 0 1", "b1c3", "Nc3"),
        ("chess", "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1", "a1a8", "Ra8#"),
        ("capablanca", "k9/10/10/10/10/10/10/KA3A4 w - - 0 1", "b1d2", "Abd2"),
        ("pawn-sideways", "7k/8/8/8/2P1P3/8/8/K7 w - - 0 1", "c4d4", "cd4"),
        ("pawn-back", "7k/8/8/4P3/8/4P3/8/K7 w - - 0 1", "e5e4", "e5e4"),
        ("self-capture", "7k/8/8/8/8/8/8/4KB2 w - - 0 1", "e1f1", "Kxf1"),
        ("crazyhouse", "7k/8/8/8/8/8/8/K7[N] w - - 0 1", "N@f7", "N@f7+"),
        ("chess960", "7k/8/8/8/8/8/8/RK6 w A - 0 1", "b1a1", "O-O-O"),
    ],
)
def test_san_is_written_and_read(rules, fen, move, expected):
    position = ruleshift.load(rules, material_draw=False).position(fen)
    assert san(position, move) == expected
    assert position.code(expected) == position.code(move)


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("e1g1", "O-O 0-0 OO o-o O-O+ e1h1 Ke1g1"),
        ("b7b8q", "b8=Q b8Q b8q b8(Q) b8/Q b7-b8=Q+!"),
        ("e5d6", "exd6 ed6 e5xd6 exd6e.p."),
        ("f1g3", "Ng3 Nfg3 N1g3 Nf1-g3 Nxg3 Ng3+?! ng3 ♘g3 F1G3"),
    ],
)
def test_the_spellings_of_real_records_are_read(move, spellings):
    position = ruleshift.load("chess").position(
        BUSY.replace("KN1R", "K2R") if "e1" in move else BUSY
    )
    for text in spellings.split():
        assert position.code(text) == position.code(move), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Nd2", "is ambiguous"),
        ("b8", "is ambiguous"),
        ("d6", "not a legal"),
        ("O-O", "not a legal"),
        ("N00g3", "not a legal"),
    ],
)
def test_ambiguous_and_illegal_moves_are_told_apart(text, message):
    with pytest.raises(ruleshift.IllegalMove, match=message):
        ruleshift.load("chess").position(BUSY).play(text)


def test_a_line_goes_on_past_a_draw_and_names_a_bad_move():
    start = ruleshift.load("chess").start()
    read, before = start.game.family.read_san_line, start.fen()
    assert len(read(start.state, ["Nf3", "Nf6", "Ng1", "Ng8"] * 40)) == 160
    assert read(start.state, []) == []
    with pytest.raises(ruleshift.IllegalMove, match=r"move 2\.\.\. 'Qz9' is not a legal"):
        read(start.state, ["e4", "e5", "Nf3", "Qz9"])
    assert start.fen() == before


def test_castling_is_spelt_by_the_king_unless_in_chess960():
    fen = "4k3/8/8/8/8/8/8/4K2R w H - 0 1"
    assert "e1g1" in ruleshift.load("chess").position(fen).moves()
    assert "e1h1" in ruleshift.load("chess", chess960=True).position(fen).moves()


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("chess", f"\ufeff {START}\tw  KQkq -\r\n", f"{START} w KQkq - 0 1"),
        ("chess", START, f"{START} w - - 0 1"),
        ("chess", f"{START} b 3 7", f"{START} b - - 3 7"),
        ("chess", f"{START} W HAha - 0 0", f"{START} w KQkq - 0 1"),
        ("chess", "4k3/8/8/8/8/8/8/3K3R w KQ - 0 1", "4k3/8/8/8/8/8/8/3K3R w - - 0 1"),
        ("chess960", "4k3/8/8/8/8/8/8/1K3R1R w F - 0 1", "4k3/8/8/8/8/8/8/1K3R1R w F - 0 1"),
        ("crazyhouse", f"{START}/nNP w - - 0 1", f"{START}[NPn] w - - 0 1"),
        ("crazyhouse", f"{START}[-] w", f"{START}[] w - - 0 1"),
        ("3check", f"{START} w - - 0 1 +2+0", f"{START} w - - 1+3 0 1"),
        ("berolina", "k7/8/8/8/3PpP2/8/8/K7 b - e3f4 0 1", "k7/8/8/8/3PpP2/8/8/K7 b - e3f4 0 1"),
    ],
)
def test_fens_are_read_in_their_usual_dialects(rules, text, expected):
    assert ruleshift.load(rules).position(text).fen() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has 0 ranks"),
        ("4k3/8/8/8/8/8/4K3 w - - 0 1", "has 7 ranks"),
        ("4k3/8/8/9/8/8/8/4K3 w - - 0 1", "9 squares on rank 5"),
        ("4k3/8/8/3X4/8/8/8/4K3 w - - 0 1", "'X', which is not among the pieces"),
        ("4k3/8/8/3é4/8/8/8/4K3 w - - 0 1", "'é', which is not among the pieces"),
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "Black no king"),
        ("4k3/8/8/8/8/8/8/3KK3 w - - 0 1", "more than one king"),
        ("4k3/4R3/8/8/8/8/8/4K3 w - - 0 1", "Black in check with White to move"),
        (f"{START} x KQkq - 0 1", "'x' out of place"),
        (f"{START} w KQkq - -1 1", "'-1' out of place"),
        (f"{START} w KQkq e6 0 1", "no double step"),
        (f"{START} w KQkq k9 0 1", "off the board"),
        (f"{START} w KQkq - 99999999999999999999 1", "move counts above"),
        (f"{START}[Q] w KQkq - 0 1", "'Q' in hand"),
        ("8/" * 5000, "at most 2000 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_fen_gets_its_reason(text, message):
    with pytest.raises(ruleshift.PositionError, match=message):
        ruleshift.load("chess").position(text)


@pytest.mark.parametrize(
    ("keys", "fen", "names"),
    [
        ({"self_capture": True, "chess960": True}, "R5KR", {"g1a1", "O-O", "g1h1"}),
        ({"castling_queenside": "d", "castling_kingside": "d"}, "R3K2R", {"e1a1", "e1h1"}),
        ({"pieces": {"k": "KismD"}, "double_step": "*1"}, "R3K2R", {"e1a1", "e1h1", "e1g1"}),
    ],
)
def test_castling_never_has_the_name_of_another_move(keys, fen, names):
    moves = ruleshift.load("chess", **keys).position(f"4k3/8/8/8/8/8/8/{fen} w KQ").moves()
    assert len(set(moves)) == len(moves)
    assert names <= set(moves)

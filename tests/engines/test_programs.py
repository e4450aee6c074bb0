"""Debian's engines."""

from pathlib import Path

import pytest

import ruleshift
from ruleshift import InputError


@pytest.mark.parametrize(
    ("engine", "rules"),
    [
        ("stockfish", "chess"),
        ("stockfish", "chess960"),
        *(("fairy-stockfish", name) for name in ("no-castling", "3check", "crazyhouse", "gardner")),
    ],
)
def test_a_uci_engine_beats_random_play(needs, engine, rules):
    needs(engine)
    assert ruleshift.match(rules, f"uci:{engine},nodes=2000", "random", games=2).wins == 2


def test_analyse_shows_an_engines_value(needs):
    needs("stockfish")
    fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
    found = ruleshift.analyse("chess", player="uci:stockfish,nodes=999,MultiPV=3", position=fen)
    assert (found.best, found.value) == ("a1a8", 1.0)


def test_a_file_named_for_a_variant_does_not_pass_for_it(needs):
    needs("fairy-stockfish")
    Path("3check.toml").write_text('parent = "3check"\nstalemate = "loss"\n')
    with pytest.raises(InputError, match="does not know the rules"):
        ruleshift.player("uci:fairy-stockfish", ruleshift.load("3check.toml"))


def test_a_variant_that_is_named_wrongly_is_found_out(needs):
    needs("fairy-stockfish")
    with pytest.raises(InputError, match="rules are not those of torpedo: it forbids"):
        ruleshift.player("uci:fairy-stockfish,UCI_Variant=chess", ruleshift.load("torpedo"))


def test_an_ini_section_reaches_the_engine(needs):
    needs("fairy-stockfish")
    Path("my variants.ini").write_text("[slow:chess]\ndoubleStep = false\n")
    result = ruleshift.match(
        "my variants.ini:slow", "uci:fairy-stockfish,nodes=2000", "random", games=2
    )
    assert result.wins == 2
    with pytest.raises(InputError, match="does not know the rules"):
        ruleshift.player("uci:stockfish", ruleshift.load("my variants.ini:slow"))


@pytest.mark.parametrize("changes", [{}, {"handicap": 2, "suicide": True}])
def test_gnu_go_captures_dead_stones_and_wins(needs, changes):
    needs("gnugo")
    game = ruleshift.load("go-9x9", width=7, **changes)
    assert ruleshift.match(game, "gtp:gnugo,level=1", "random", games=2).wins == 2


def test_gnu_go_is_not_taken_for_a_hex_engine(needs):
    needs("gnugo")
    with pytest.raises(InputError, match="plays Go, not Hex"):
        ruleshift.player("gtp:gnugo", ruleshift.load("hex-7x7"))

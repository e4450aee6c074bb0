"""Seeded random games beside Fairy-Stockfish: the same legal moves, and the same results."""

import random
from pathlib import Path

import pytest
from ini.engine import disagreements
from oracles import oracle_path

import ruleshift
from ruleshift.rules import ini_sections
from ruleshift.rules.ini.file import built_in

pytestmark = pytest.mark.filterwarnings("ignore:.*never promotes")
DIRECTIONS = {
    "W D H R R2 R3 nD pR gR": ["f", "b", "l", "r", "s", "v", "fs", "bl"],
    "F A G B B2 B4 nA pB gB": ["f", "b", "l", "r", "fl", "br", "frbl"],
    "N C Z NN N2 nN nZ": ["f", "b", "s", "v", "ff", "fs", "fh", "bh", "lh", "hr", "hl", "lf", "rv"],
    "K Q Q2 pQ gQ": ["f", "s", "fh", "bs"],
}


def games_of(path):
    return {
        name: ruleshift.load(rules)
        for name, rules in ini_sections(path)
        if not isinstance(rules, Exception)
    }


def random_betza(dice):
    text, last = "", ""
    for _ in range(dice.randint(1, 3)):
        atoms, directions = dice.choice(list(DIRECTIONS.items()))
        atom = dice.choice(atoms.split())
        term = dice.choice(["", "", "m", "c"]) + dice.choice(["", dice.choice(directions)]) + atom
        # A repeated letter would read as a rider.
        text += term if term[0] != last else ""
        last = text[-1]
    return text


def random_variants(seed, count):
    dice = random.Random(seed)
    board = "maxFile = l\nmaxRank = 10\npromotionRegionWhite = *10\n"
    starts = [
        "startFen = 1a1bk1a1/1pp2pp1/8/8/8/8/1PP2PP1/1A1BK1A1 w - - 0 1\n",
        board + "startFen = 1a2bk2a2r/3pppppp3/12/12/12/12/12/12/3PPPPPP3/1A2BK2A2R w - - 0 1\n",
    ]
    return "".join(
        f"[random{number}:chess]\ncustomPiece1 = a:{random_betza(dice)}\n"
        f"customPiece2 = b:{random_betza(dice)}\npromotionPieceTypes = ab\n{dice.choice(starts)}"
        for number in range(count)
    )


def test_every_section_that_loads():
    path = oracle_path("ini/fairy-stockfish.ini")
    assert disagreements(path.read_text("utf-8"), games_of(path), [0], plies=60) == []


def test_every_built_in_parent():
    text = "".join(f"[like-{name}:{name}]\n" for name in built_in() if name != "fischerandom")
    Path("v.ini").write_text(text)
    assert disagreements(text, games_of("v.ini"), [0], plies=50) == []


def test_random_betza_pieces():
    Path("v.ini").write_text(text := random_variants(seed=0, count=50))
    games = games_of("v.ini")
    assert len(games) > 35
    assert disagreements(text, games, [0], plies=30) == []


def test_the_comparison_notices_another_rule():
    assert disagreements("", {"chess": ruleshift.load("torpedo")}, [0], plies=60)
    assert disagreements("", {"chess": ruleshift.load("chess", move_rule=1)}, [0], plies=60)


def test_royal_pieces_that_capture_or_castle():
    royal = "extinctionValue = loss\nextinctionPseudoRoyal = true\nextinctionPieceTypes ="
    text = (
        f"[queens:chess]\n{royal} q\nstartFen = 4k3/p7/1q6/8/8/1Q6/P7/4K3 w - - 0 1\n"
        f"[rooks:chess]\n{royal} r\nstartFen = r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1\n"
    )
    Path("v.ini").write_text(text)
    assert disagreements(text, games_of("v.ini"), [0], plies=10) == []

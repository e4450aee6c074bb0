"""Piece values, against games whose results were drawn from planted values."""

from collections import Counter

import numpy as np
import pytest

import ruleshift
from ruleshift import measures
from ruleshift.measures import material
from ruleshift.measures.armies import armies_of
from ruleshift.measures.fitting import Evidence, fit_values
from ruleshift.records import Record

PLANTED = {"P": 1, "N": 3, "B": 3.5, "R": 5, "Q": 9, "H": 3}
PAWN, WHITES_EDGE = 0.12, 2.0
RENAMED = {"pieces": {"h": "N"}, "back_rank": {"white": "RHBQKBNR", "black": "RNBQKBNR"}}


def lead_in(position, letters):
    text = Counter(position.fen().split()[0])
    return [text[letter] - text[letter.lower()] for letter in letters]


def drawn_results(expected, random):
    return np.where(random.random(len(expected)) < (1 + expected) / 2, 1, -1)


def planted_games(game, repeats, random):
    """Games of one move, whose results follow the planted values."""
    starts = [game.start(index) for index in range(len(game.starts))] * repeats
    worth = {id(s): np.dot(lead_in(s, PLANTED), list(PLANTED.values())) for s in set(starts)}
    expected = np.tanh(PAWN * (WHITES_EDGE + np.array([worth[id(start)] for start in starts])))
    results = drawn_results(expected, random).tolist()
    return [Record(start, start.codes[:1], result) for start, result in zip(starts, results)]


def test_a_renamed_knight_on_one_side_gets_the_knights_value_and_not_whites_edge():
    game, random = ruleshift.load("chess", **RENAMED), np.random.default_rng(0)
    usual = planted_games(game, 10_000, random)
    assert measures.piece_values(game, usual).reason
    found = measures.piece_values(
        game, usual + planted_games(measures.with_odds(game), 200, random)
    )
    values = {piece.letter: piece.value for piece in found.pieces}
    assert found.unit == "pawn"
    assert values.keys() == PLANTED.keys()
    for letter, truth in PLANTED.items():
        assert values[letter].value == pytest.approx(truth, rel=0.12), letter
    assert values["H"].value == pytest.approx(values["N"].value, abs=0.25)
    assert found.colour is None or found.colour.low < WHITES_EDGE < found.colour.high


def synthetic(games, random, weights=(0.3, 0.9, 1.5), edge=0.2):
    """Each game repeats one imbalance for up to 60 plies, so its positions are far from free."""
    leads = random.integers(-1, 2, (games, len(weights)))
    plies = np.repeat(random.integers(1, 30, (games, 1)), 2, axis=1)
    results = drawn_results(np.tanh(edge + leads @ np.array(weights)), random).astype(float)
    return Evidence(np.arange(games), leads, plies, results)


NAMES = {"P": "pawn", "N": "knight", "R": "rook"}


def test_intervals_cover_the_truth_although_a_games_positions_are_alike():
    random, hits = np.random.default_rng(1), Counter()
    for seed in range(60):
        found = fit_values(synthetic(2000, random), NAMES, 0, seed)
        pairs = (found.pieces[1].value, 3), (found.pieces[2].value, 5), (found.colour, 2 / 3)
        hits.update(
            index for index, (each, truth) in enumerate(pairs) if each.low < truth < each.high
        )
    assert all(hits[index] >= 52 for index in range(3)), hits


def test_what_cannot_be_measured_says_why():
    def reason(change):
        evidence = synthetic(3000, np.random.default_rng(2))
        change(evidence)
        piece = fit_values(evidence, NAMES, 0, 0).pieces[2]
        assert piece.value is None
        return piece.reason

    def always_wins(evidence):
        evidence.leads[:, 2] *= evidence.leads[:, 2] == evidence.results

    assert "same number" in reason(lambda e: e.leads[:, 2].fill(0))
    assert "only" in reason(lambda e: e.leads[10:, 2].fill(0))
    assert "colour" in reason(lambda e: e.leads[:, 2].fill(1))
    assert "another piece" in reason(lambda e: np.copyto(e.leads[:, 2], -e.leads[:, 1]))
    assert "always won" in reason(always_wins)
    harmful = synthetic(3000, np.random.default_rng(3), weights=(-0.3, 0.9, 1.5))
    assert "did not clearly help" in fit_values(harmful, NAMES, 0, 0).reason


@pytest.mark.parametrize("name", ["chess", "crazyhouse"])
def test_material_is_counted_as_the_fen_shows_it_once_it_has_settled(name, random_games):
    game = ruleshift.load(name)
    records = [Record(each.start, each.codes, 0) for each in random_games(game, 6, plies=200)]
    armies, expected = armies_of(game), Counter()
    for index, record in enumerate(records):
        leads = [tuple(lead_in(position, armies.names)) for position in record.positions()]
        for ply, lead in enumerate(leads[:-1]):
            expected[index, lead, ply % 2] += set(leads[max(0, ply - 2) : ply + 1]) == {lead}
    evidence, found = material._evidence(armies, records), Counter()
    for index, lead, plies in zip(evidence.games, evidence.leads.tolist(), evidence.plies):
        found.update({(index, tuple(lead), turn): plies[turn] for turn in (0, 1)})
    assert +found == +expected


def test_odds_starts_are_legal_varied_and_keep_a_piece_to_its_own_side():
    game = ruleshift.load("chess", **RENAMED)
    odds = measures.with_odds(game)
    starts = [odds.start(index) for index in range(len(odds.starts))]
    assert len(game.starts) == 1
    assert all(game.position(start.fen()).hash == start.hash for start in starts)
    assert all("h" not in start.fen().split()[0] for start in starts)
    change = np.array([lead_in(start, PLANTED) for start in starts]) - lead_in(
        game.start(), PLANTED
    )
    assert ((change > 0).any(axis=0) & (change < 0).any(axis=0)).all()
    assert (measures.with_odds(game).starts == odds.starts).all()


def test_games_of_one_kind_of_piece_have_no_values():
    for name in ("tic-tac-toe", "breakthrough", "mancala"):
        game = ruleshift.load(name)
        assert measures.with_odds(game) is None
        assert "kinds of piece" in measures.piece_values(game, []).reason


DESIGN = """
from ruleshift.design import square
PIECES = "Ss Gg"
def board(game): return square(7, 2)
def start(game): return [1, 1, 1, 1, 1, 2, 2, -1, -1, -1, -1, -1, -2, -2]
def moves(game, state, player): yield 0
def play(game, state, player, move):
    state[0] = 0
    return -player
def result(game, state, player): return 0 if player == -1 else None
"""


def test_a_designers_own_pieces_get_their_planted_values(tmp_path):
    (tmp_path / "army.py").write_text(DESIGN)
    odds = measures.with_odds(ruleshift.load(tmp_path / "army.py"))
    starts = [odds.start(index) for index in range(len(odds.starts))]
    worth = np.array([np.dot(lead_in(start, "SG"), [0.2, 0.5]) for start in starts] * 60)
    results = drawn_results(np.tanh(worth), np.random.default_rng(4)).tolist()
    found = measures.piece_values(odds, [Record(s, [0], r) for s, r in zip(starts * 60, results)])
    assert found.unit == "piece S"
    assert found.pieces[1].value.value == pytest.approx(2.5, rel=0.1)

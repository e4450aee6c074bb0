"""Seeded random games, move by move beside python-chess."""

import random

import pytest

import ruleshift

chess = pytest.importorskip("chess")
variants = pytest.importorskip("chess.variant")
RESULTS = {"1-0": 1, "1/2-1/2": 0, "0-1": -1}


def their_result(board):
    if board.is_variant_end() or not any(board.legal_moves):
        return RESULTS[board.result()]
    return 0 if board.is_repetition(3) or board.halfmove_clock >= 100 else None


def compare(game, position, board, dice, same_material_rule):
    start, sans, codes = position, [], []
    for _ in range(250):
        assert position.fen().split()[1:] == board.fen().split()[1:] or not same_material_rule
        assert position.fen().split()[0].split("[")[0] == board.fen().split()[0].split("[")[0]
        is_dead = position.ending() == "insufficient material"
        assert position.result == their_result(board) or (
            is_dead and board.is_insufficient_material()
        )
        if position.result is not None:
            break
        assert not (same_material_rule and board.is_insufficient_material())
        assert sorted(position.moves()) == sorted(move.uci() for move in board.legal_moves)
        move = dice.choice(sorted(position.moves()))
        sans.append(board.san(chess.Move.from_uci(move)))
        codes.append(position.code(move))
        board.push_uci(move)
        position = position.play(move)
    assert game.family.read_san_line(start.state, sans) == codes
    if same_material_rule:
        assert game.family.spell_san_line(start.state, codes) == sans


@pytest.mark.parametrize("seed", range(12))
def test_chess(seed):
    game = ruleshift.load("chess")
    compare(game, game.start(), chess.Board(), random.Random(seed), True)


@pytest.mark.parametrize("seed", range(12))
def test_chess960(seed):
    game, dice = ruleshift.load("chess960"), random.Random(seed)
    number = dice.randrange(960)
    board = chess.Board.from_chess960_pos(number)
    # With only kings and rooks on the back ranks, most games castle.
    for square in chess.SquareSet(board.knights | board.bishops | board.queens):
        board.remove_piece_at(square)
    compare(game, game.position(board.fen(shredder=True)), board, dice, True)


def test_chess960_has_every_start_under_its_usual_number():
    game = ruleshift.load("chess960")
    theirs = [chess.Board.from_chess960_pos(number).fen() for number in range(960)]
    assert [game.start(number).fen() for number in range(len(game.starts))] == theirs


@pytest.mark.parametrize(
    ("name", "changes", "theirs"),
    [
        ("atomic", {}, "atomic"),
        ("chess", {"explosions": True}, "atomic"),
        ("crazyhouse", {"move_rule": 0}, "crazyhouse"),
        ("antichess", {}, "antichess"),
        ("horde", {}, "horde"),
        ("racingkings", {}, "racingkings"),
        ("3check", {}, "3check"),
        ("kingofthehill", {}, "kingofthehill"),
    ],
)
def test_variants(name, changes, theirs):
    game = ruleshift.load(name, **changes)
    for seed in range(5):
        compare(game, game.start(), variants.find_variant(theirs)(), random.Random(seed), False)

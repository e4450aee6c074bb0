"""Bundled games beside independent libraries, where other tests would need the reference data."""

import random

import pytest
from ini.engine import disagreements

import ruleshift
from ruleshift.rules import bundled_names, read_rules

VARIANTS_INI = """
[no-castling:nocastle]
[pawn-one-square:chess]
doubleStep = false
[stalemate-win:chess]
stalemateValue = loss
[torpedo:chess]
doubleStepRegionWhite = *2 *3 *4 *5 *6
doubleStepRegionBlack = *3 *4 *5 *6 *7
[semi-torpedo:chess]
doubleStepRegionWhite = *2 *3
doubleStepRegionBlack = *6 *7
[pawn-sideways:chess]
pawn = -
customPiece1 = p:fsmWfceFifmnD
pawnTypes = p
[pawn-back:pawn-sideways]
customPiece1 = p:fbmWfceFifmnD
mobilityRegionWhiteCustomPiece1 = *2 *3 *4 *5 *6 *7 *8
mobilityRegionBlackCustomPiece1 = *1 *2 *3 *4 *5 *6 *7
nMoveRuleTypes = -
"""
BESIDE_PYTHON_CHESS = {"chess960", "no-castling-10", "self-capture"}


def test_every_other_chess_variant_agrees_with_fairy_stockfish():
    names = {name for name in bundled_names() if read_rules(name).family == "chess"}
    games = {name: ruleshift.load(name) for name in sorted(names - BESIDE_PYTHON_CHESS)}
    assert len(games) > 30
    assert disagreements(VARIANTS_INI, games, [0], plies=50) == []


def self_capture_moves(board):
    """Also the captures that would be legal if one of the mover's pieces were the opponent's."""
    moves = set(board.legal_moves)
    for square, piece in board.piece_map(mask=board.occupied_co[board.turn] & ~board.kings).items():
        turned = board.copy(stack=False)
        turned.set_piece_at(square, piece.from_symbol(piece.symbol().swapcase()))
        for move in list(turned.generate_pseudo_legal_captures(to_mask=1 << square)):
            turned.push(move)
            if not turned.was_into_check():
                moves.add(move)
            turned.pop()
    return moves


def late_castling_moves(board):
    return {m for m in board.legal_moves if board.fullmove_number > 10 or not board.is_castling(m)}


@pytest.mark.parametrize(
    ("name", "start", "moves_of"),
    [
        ("self-capture", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - -", self_capture_moves),
        (
            "no-castling-10",
            "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 9",
            late_castling_moves,
        ),
    ],
)
def test_what_fairy_stockfish_lacks_agrees_with_python_chess(name, start, moves_of):
    chess, game = pytest.importorskip("chess"), ruleshift.load(name)
    for dice in map(random.Random, range(4)):
        board = chess.Board(start)
        position = game.position(board.fen())
        while position.result is None and len(board.move_stack) < 60:
            moves = {move.uci(): move for move in moves_of(board)}
            assert sorted(position.moves()) == sorted(moves), board.fen()
            move = dice.choice(sorted(moves))
            position = position.play(move)
            # python-chess would take a king's capture of its own rook for castling.
            if board.color_at(moves[move].to_square) == board.turn:
                board.remove_piece_at(moves[move].to_square)
            board.push(moves[move])


def pit_name(state, action):
    return str(action % 7)


def line_name(state, action):
    """OpenSpiel writes a line as P1(h,ROW,COLUMN) or P1(v,ROW,COLUMN)."""
    way, *place = state.action_to_string(action)[3:-1].split(",")
    row, column = map(int, place)
    ends = (column, row), (column + (way == "h"), row + (way == "v"))
    return "".join(f"{'abcdefgh'[x]}{y + 1}" for x, y in ends)


@pytest.mark.parametrize(
    ("name", "peer", "spell"),
    [
        ("mancala", "mancala", pit_name),
        ("dots-and-boxes", "dots_and_boxes(num_rows=3,num_cols=3)", line_name),
    ],
)
def test_games_in_python_agree_with_open_spiel(name, peer, spell):
    peer, game = pytest.importorskip("pyspiel").load_game(peer), ruleshift.load(name)
    for dice in map(random.Random, range(40)):
        position, state = game.start(), peer.new_initial_state()
        while not state.is_terminal():
            actions = {spell(state, action): action for action in state.legal_actions()}
            assert sorted(position.moves()) == sorted(actions)
            assert position.mover == state.current_player()
            position = position.play(move := dice.choice(sorted(actions)))
            state.apply_action(actions[move])
        assert position.result == state.returns()[0]

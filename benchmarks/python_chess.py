"""Move generation and PGN reading, beside python-chess."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

import ruleshift
from benchmarks.measure import Options, Row, rate

POSITIONS = {
    "start": chess.STARTING_FEN,
    "Kiwipete": "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
}
DEPTH = 3
"""Ours goes one deeper, or its time would be that of starting a call."""
GAMES, PLIES = 100, 80


def _perft(board: chess.Board, depth: int) -> int:
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += _perft(board, depth - 1)
        board.pop()
    return total


def perft(options: Options) -> Iterator[Row]:
    game = ruleshift.load("chess")
    for name, fen in POSITIONS.items():
        position, board = game.position(fen), chess.Board(fen)
        assert position.perft(DEPTH) == _perft(board, DEPTH)
        ours = rate(lambda at=position: at.perft(DEPTH + 1), options.seconds / 2)
        theirs = rate(lambda at=board: _perft(at, DEPTH), options.seconds / 2)
        yield Row(f"chess, {name}", ours, "leaves/CPU-s", "python-chess", theirs)


def _random_game(dice: random.Random) -> str:
    board = chess.Board()
    while board.ply() < PLIES and not board.is_game_over():
        board.push(dice.choice(list(board.legal_moves)))
    return str(chess.pgn.Game.from_board(board))


def _plies_by_python_chess(path: Path) -> int:
    with path.open(encoding="utf-8") as file:
        return sum(game.end().ply() for game in iter(lambda: chess.pgn.read_game(file), None))


def _plies_by_ruleshift(path: Path) -> int:
    return sum(len(record.codes) for record in ruleshift.read_games(path))


def pgn(options: Options) -> Iterator[Row]:
    """Both read every move, and check that it is legal."""
    dice = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.pgn")
        path.write_text(
            "\n\n".join(_random_game(dice) for _ in range(options.games or GAMES)), "utf-8"
        )
        assert _plies_by_ruleshift(path) == _plies_by_python_chess(path)
        ours = rate(lambda: _plies_by_ruleshift(path), options.seconds)
        theirs = rate(lambda: _plies_by_python_chess(path), options.seconds)
    yield Row("reading random games", ours, "plies/CPU-s", "python-chess", theirs)

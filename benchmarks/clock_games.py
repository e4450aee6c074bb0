"""`ruleshift engine` under python-chess's client, on a short clock. The machine must be idle."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess
from chess.engine import EngineError, Limit, SimpleEngine

from benchmarks.engines import installed
from benchmarks.measure import Options, Row
from ruleshift.players.engines.process import find_command

SECONDS, INCREMENT = 1.0, 0.01
ELO = 2000
"""Against a weakened Stockfish the games differ and run long, which is harder on a clock."""
PATIENCE = 600


@dataclass
class Tally:
    endings: Counter[str] = field(default_factory=Counter)
    moves: int = 0
    least_left: float = SECONDS
    """Of our clock, before an increment."""


def _play(ours: SimpleEngine, theirs: SimpleEngine, number: int, tally: Tally) -> str:
    """How a game ends for us. A move's time includes the client's own work."""
    board, our_colour = chess.Board(), number % 2 == 0
    left = dict.fromkeys(chess.COLORS, SECONDS)
    for engine in (ours, theirs):  # The client sends ucinewgame with a game's first search.
        engine.analyse(board, Limit(nodes=1), game=number)
    while not (outcome := board.outcome(claim_draw=True)):
        turn, is_ours = board.turn, board.turn == our_colour
        clocks = Limit(
            white_clock=left[chess.WHITE], white_inc=INCREMENT,
            black_clock=left[chess.BLACK], black_inc=INCREMENT,
        )  # fmt: skip
        began = time.perf_counter()
        try:
            move = (ours if is_ours else theirs).play(board, clocks, game=number).move
        except EngineError:
            if not is_ours:
                raise
            move = None
        left[turn] -= time.perf_counter() - began
        if is_ours:
            tally.moves += 1
            tally.least_left = min(tally.least_left, left[turn])
        if move is None or move not in board.legal_moves:
            return "illegal"
        if left[turn] < 0:
            return "lost on time" if is_ours else "won on time"
        left[turn] += INCREMENT
        board.push(move)
    return "drawn" if outcome.winner is None else "won" if outcome.winner == our_colour else "lost"


def against_stockfish(options: Options) -> Iterator[Row]:
    stockfish, elo = find_command(installed("stockfish")), options.elo or ELO
    player = f"model:{options.model}" if options.model else "model"
    command = [sys.executable, "-m", "ruleshift", "engine", "chess", "--player", player]
    with SimpleEngine.popen_uci(command, timeout=PATIENCE) as compiling:
        compiling.ping()
    began, tally, games = time.perf_counter(), Tally(), options.games or 100
    with SimpleEngine.popen_uci(command, timeout=PATIENCE) as ours:
        yield Row("from the command to uciok", 1000 * (time.perf_counter() - began), "ms")
        ours.ping()
        yield Row("from the command to readyok", 1000 * (time.perf_counter() - began), "ms")
        with SimpleEngine.popen_uci(stockfish, timeout=PATIENCE) as theirs:
            theirs.configure({"UCI_LimitStrength": True, "UCI_Elo": elo})
            for number in range(games):
                tally.endings[_play(ours, theirs, number, tally)] += 1
    endings = ", ".join(f"{count} {ending}" for ending, count in sorted(tally.endings.items()))
    note = f"{endings}, against UCI_Elo {elo} at {SECONDS:g} s + {INCREMENT:g} s"
    yield Row("illegal moves", tally.endings["illegal"], f"in {tally.moves:,} moves")
    yield Row("losses on time", tally.endings["lost on time"], f"in {games} games", note=note)
    yield Row("least time left", 1000 * tally.least_left, "ms")

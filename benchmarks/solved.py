"""Play in positions whose value is known."""

import contextlib
import functools
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import ruleshift
from benchmarks.engines import installed
from benchmarks.measure import Options, Row, Skipped
from ruleshift.compute.threads import run_jobs
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.players.model import ModelPlayer

SOLVED = Path(__file__).parents[2] / "shared" / "oracles" / "connect4" / "positions.jsonl"
ENDINGS = {"queen": "Q", "rook": "R", "two bishops": "BB", "king and pawn": "P"}
# Its classical evaluation knows these endings, and has king and pawn against king in a table.
DEFENDER = "nodes=20000,Use NNUE=false"
KNOWN_WIN = 0.99


def _sign(score: int) -> int:
    return (score > 0) - (score < 0)


def connect_four_error(options: Options) -> Iterator[Row]:
    """The share of positions where another move has a better win, draw or loss value."""
    if not SOLVED.exists():
        raise Skipped(f"there is no {SOLVED}")
    game, model = options.learned("connect-four")
    nodes = options.nodes or 600
    player = ModelPlayer(game, model, nodes=nodes)
    cases = [json.loads(line) for line in SOLVED.read_text("utf-8").splitlines()]

    def errs(index: int, stop: Array) -> bool:
        position = functools.reduce(ruleshift.Position.play, cases[index]["moves"], game.start())
        code = player.fresh(new_dice(options.seed, index)).pick(position, 0.0, stop)
        scores = cases[index]["scores"]
        best = max(score for score in scores if score is not None)
        return _sign(scores[int(game.spell_move(code)) - 1]) < _sign(best)

    jobs = (functools.partial(errs, index) for index in range(len(cases)))
    errors = list(run_jobs(jobs, options.threads))
    sets = {
        name: [wrong for wrong, case in zip(errors, cases) if case["set"] == name]
        for name in sorted({case["set"] for case in cases})
    }
    shares = {name: 100 * sum(wrong) / len(wrong) for name, wrong in sets.items()}
    note = ", ".join(f"{name.removeprefix('Test_')} {share:.1f}" for name, share in shares.items())
    what, error = f"{game.name}, {nodes:,} nodes, {player.search}", 100 * sum(errors) / len(errors)
    yield Row(what, error, "% error", note=f"{len(cases)} positions; {note}", details=shares)


def _won_start(
    pieces: str, colour: str, judge: ruleshift.Player, dice: random.Random, stop: Array
) -> ruleshift.Position:
    """A random legal placement that the mover, who has the pieces, is known to win."""
    men = f"Kk{pieces}" if colour == "w" else f"Kk{pieces}".swapcase()
    while not stop[0]:
        board = dict(zip(dice.sample(range(64), len(men)), men))
        if any(man in "Pp" and not 8 <= square < 56 for square, man in board.items()):
            continue
        ranks = ("".join(board.get(8 * rank + file, "1") for file in range(8)) for rank in range(8))
        fen = "/".join(re.sub("1+", lambda run: str(len(run[0])), rank) for rank in ranks)
        with contextlib.suppress(ruleshift.PositionError):
            position = judge.game.position(f"{fen} {colour} - - 0 1")
            if position.result is None and (judge.value(position, stop) or 0) > KNOWN_WIN:
                return position
    return judge.game.start()


def _convert(
    pieces: str, players: tuple[ruleshift.Player, ...], seed: int, index: int, stop: Array
) -> tuple[ruleshift.Position, ruleshift.Position]:
    """The start and the end of one game."""
    ours, defender = (player.fresh(new_dice(seed, index)) for player in players)
    dice = random.Random(f"{seed} {pieces} {index}")
    position = start = _won_start(pieces, "wb"[index % 2], defender, dice, stop)
    while position.result is None and not stop[0]:
        mover = ours if position.mover == start.mover else defender
        position = position.play_code(mover.pick(position, 0.0, stop))
    return start, position


def won_endings(options: Options) -> Iterator[Row]:
    game, model = options.learned("chess")
    nodes, games = options.nodes or 20_000, options.games or 20
    with ruleshift.player(f"uci:{installed('stockfish')},{DEFENDER}", game) as defender:
        players = ModelPlayer(game, model, nodes=nodes), defender
        for name, pieces in ENDINGS.items():
            play = functools.partial(_convert, pieces, players, options.seed)
            jobs = (functools.partial(play, index) for index in range(games))
            played = list(run_jobs(jobs, options.threads))
            missed = {start.fen(): end.ending() for start, end in played if not end.result}
            mates = [(len(end.history) + 1) // 2 for _, end in played if end.result]
            note = f"{len(mates)} of {games}" + (f", longest {max(mates)} moves" if mates else "")
            what, share = f"{name}, {nodes:,} nodes", 100 * len(mates) / games
            yield Row(what, share, "% mated", note=note, details={"missed": missed})

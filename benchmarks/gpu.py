"""Self-play on a GPU, by the wall clock. As a program, it names the GPU, or fails without one."""

import importlib.util
import sys
import threading
import time
from collections.abc import Iterator

import numpy as np
import torch

import ruleshift
from benchmarks.measure import Options, Row, Skipped
from benchmarks.selfplay import PGX, pgx_speeds
from ruleshift.kernel.gpu import Gpu, obstacle
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.batchplay import Hall
from ruleshift.learning.blueprint import Blueprint
from ruleshift.learning.recipe import recipe_for
from ruleshift.learning.tensor_learner import TensorLearner
from ruleshift.nets.inputs import features_of
from ruleshift.nets.playing import Answerer

SIMULATIONS = 32
SPARSE = {
    "chess": (200, (256, 1024, 4096)),
    "connect-four": (2, (4096, 16_384, 65_536)),
}
"""The target, as a multiple of pgx's speed, and the batch sizes that pgx tries."""
RESIDUAL, RESIDUAL_TARGET = (128, 6), 0.85
LENGTHENED = 4
"""A GPU's games are slow one by one, so each figure takes this many times --seconds."""
UNIT, ENDLESS = "nodes/s", range(2**40)


def _answerer(game: ruleshift.Game, gpu: Gpu, network: Blueprint | None) -> Answerer:
    """Untrained. With no blueprint, the sparse network."""
    return Answerer(game, TensorLearner(game, recipe_for(game), 0, network, gpu).playable(), gpu)


def _self_play(answerer: Answerer, games: int | None, seconds: float) -> tuple[float, int]:
    """Evaluations a second, with collecting the games counted in; and the games side by side."""
    style = recipe_for(answerer.game).style._replace(nodes=SIMULATIONS)
    hall, stop = Hall(answerer, style, 0, games or len(ENDLESS)), new_stop_flag()
    # Compile and capture until one game ends, then clear the desks.
    hall.play(range(1), style.result_weight, stop, ahead=hall.desks)
    hall.play(ENDLESS, style.result_weight, stop + 1)
    timer, began = threading.Timer(seconds, stop.fill, [1]), time.perf_counter()
    timer.start()
    nodes = hall.play(ENDLESS, style.result_weight, stop).nodes
    return nodes / (time.perf_counter() - began), hall.desks


def _network_alone(answerer: Answerer, batch: int, seconds: float) -> float:
    """Positions of a random game, in a graph as in self-play."""
    game, gpu, random = answerer.game, answerer.device, np.random.default_rng(0)
    line = [game.start()]
    while line[-1].result is None:
        line.append(line[-1].play_code(random.choice(line[-1].codes)))
    rows = features_of(game, [position.state for position in line[:-1]])
    features = gpu.put(rows[random.integers(len(rows), size=batch)])

    def answer() -> None:
        for _ in range(SIMULATIONS):
            answerer(features)

    repeat, rounds = gpu.graph(answer), 0
    for _ in range(2):
        repeat()
    gpu.check()
    began = time.perf_counter()
    while (spent := time.perf_counter() - began) < seconds or not rounds:
        repeat()
        gpu.check()
        rounds += 1
    return rounds * SIMULATIONS * batch / spent


def _verdict(ratio: float, target: float) -> str:
    return f"target {target:g}x {'met' if ratio >= target else 'MISSED'}"


def _sparse(game: ruleshift.Game, gpu: Gpu, games: int | None, seconds: float) -> Row:
    answerer, widths = _answerer(game, gpu, None), recipe_for(game).widths
    ours, desks = _self_play(answerer, games, seconds)
    alone = _network_alone(answerer, desks, seconds / LENGTHENED)
    what, details = f"{game.name}, sparse", {"gpu": gpu.name, "games": desks, "network": alone}
    note = f"{gpu.name}, {desks:,} games, the network alone {alone:,.0f}"
    if not all(map(importlib.util.find_spec, ("pgx", "mctx", "jax_cuda13_plugin"))):
        note += "; to compare with pgx, install benchmarks/requirements-gpu.txt"
        return Row(what, ours, UNIT, note=note, details=details)
    torch.cuda.empty_cache()
    target, batches = SPARSE[game.name]
    theirs = pgx_speeds(PGX[game.name][0], widths, SIMULATIONS, batches, seconds, "cuda")
    batch = max(theirs, key=theirs.__getitem__)
    note = f"{_verdict(ours / theirs[batch], target)}; {note}; pgx's batch {batch:,}"
    return Row(what, ours, UNIT, "pgx + mctx", theirs[batch], note, details | {"pgx": theirs})


def _residual(game: ruleshift.Game, gpu: Gpu, games: int | None, seconds: float) -> Row:
    answerer, (width, depth) = _answerer(game, gpu, Blueprint(RESIDUAL)), RESIDUAL
    ours, desks = _self_play(answerer, games, seconds)
    alone = _network_alone(answerer, desks, seconds)
    note = f"{_verdict(ours / alone, RESIDUAL_TARGET)}; {gpu.name}, {desks:,} games"
    what, details = f"{game.name}, {depth}x{width} residual", {"gpu": gpu.name, "games": desks}
    return Row(what, ours, UNIT, "its network alone", alone, note, details)


def against_targets(options: Options) -> Iterator[Row]:
    """--games limits the games side by side."""
    if reason := obstacle():
        raise Skipped(f"there is no GPU to use: {reason}")
    gpu = Gpu()
    games, seconds = list(map(ruleshift.load, options.among(SPARSE))), LENGTHENED * options.seconds
    for game in games:
        yield _sparse(game, gpu, options.games, seconds)
    yield _residual(games[0], gpu, options.games, seconds)


if __name__ == "__main__":
    if reason := obstacle():
        sys.exit(f"No GPU can be used: {reason}")
    print(Gpu().name)

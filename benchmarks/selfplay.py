"""The speed of the network inside its searches."""

import importlib.util
import itertools
import json
import multiprocessing
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import ruleshift
from benchmarks.measure import Options, Row, Skipped, rate
from ruleshift.api.options import DEFAULT_MINUTES
from ruleshift.compute.threads import core_count
from ruleshift.files import cache_folder
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.recipe import Recipe, recipe_for
from ruleshift.learning.selfplay import self_play
from ruleshift.nets.model import Model, card_for
from ruleshift.players.model import ModelPlayer

PGX = {
    "chess": ("chess", 16),
    "connect-four": ("connect_four", 256),
    "othello": ("othello", 64),
    "hex-11x11": ("hex", 64),
    "go-9x9": ("go_9x9", 64),
}
"""pgx's name for each game, and the fastest batch size among powers of four on an AMD EPYC."""
BATCH_FACTORS = (1 / 4, 1 / 2, 1, 2, 4)
"""A full run tries these multiples of it."""
GAMES_AT_ONCE = 16
NODES_PER_SECOND = "nodes/CPU-s"


def usual_recipe(game: ruleshift.Game) -> Recipe:
    """What `train` uses on two cores when given no options."""
    return recipe_for(game, 60 * DEFAULT_MINUTES, 2)


def untrained(game: ruleshift.Game) -> Model:
    from ruleshift.learning.learner import Learner  # Spares the worker processes PyTorch.

    return Model(Learner(game, usual_recipe(game), 0).tensors(averaged=True), card_for(game))


def _self_player(game: ruleshift.Game, model: Model) -> Callable[[], int]:
    """A function that plays the next few games, and returns their network evaluations."""
    weights, style, running = model.weights_for(game), usual_recipe(game).style, new_stop_flag()
    firsts = itertools.count(0, GAMES_AT_ONCE)

    def play() -> int:
        first = next(firsts)
        return self_play(
            game, weights, style, 0, range(first, first + GAMES_AT_ONCE), running
        ).nodes

    return play


def pgx_speeds(
    game: str,
    widths: Sequence[int],
    simulations: int,
    batches: Sequence[int],
    seconds: float,
    platform: str = "cpu",
) -> dict[int, float]:
    job = {
        "game": game,
        "widths": widths,
        "simulations": simulations,
        "batches": batches,
        "seconds": seconds,
        "cache": str(cache_folder() / "jax"),
    }
    program = Path(__file__).with_name("pgx_selfplay.py")
    printed = subprocess.check_output([sys.executable, program, platform, json.dumps(job)])
    return dict(zip(batches, json.loads(printed)))


def against_pgx(options: Options) -> Iterator[Row]:
    if not all(map(importlib.util.find_spec, ("pgx", "mctx"))):
        raise Skipped("pgx or mctx is missing; install benchmarks/requirements.txt")
    for game in map(ruleshift.load, options.among(PGX)):
        model = untrained(game)
        ours = rate(_self_player(game, model), options.seconds)
        (name, best), simulations = PGX[game.name], usual_recipe(game).style.nodes
        factors = BATCH_FACTORS if options.full else [1]
        batches = [max(1, int(best * factor)) for factor in factors]
        theirs = pgx_speeds(name, model.widths, simulations, batches, options.seconds)
        batch = max(theirs, key=theirs.__getitem__)
        sizes = "-".join(map(str, model.widths))
        note = f"{simulations} simulations, widths {sizes}, its batch {batch}"
        yield Row(
            game.name, ours, NODES_PER_SECOND, "pgx + mctx", theirs[batch], note, {"pgx": theirs}
        )


def alphabeta(options: Options) -> Iterator[Row]:
    """Over every sixth position of a game that the player plays against itself."""
    try:
        (game, model), note = options.learned("chess"), "trained"
    except Skipped:
        game = ruleshift.load(options.rules or "chess")
        model, note = untrained(game), "untrained"
    nodes, running = options.nodes or 20_000, new_stop_flag()
    quick, positions = ModelPlayer(game, model, nodes=1000, search="alphabeta"), [game.start()]
    while positions[-1].result is None and len(positions) < game.family.typical_plies:
        positions.append(positions[-1].play_code(quick.pick(positions[-1], 0.0, running)))
    player = ModelPlayer(game, model, nodes=nodes, search="alphabeta")

    def search_all() -> int:
        twin = player.fresh(new_dice(0))
        return sum(twin.think(position, running).nodes for position in positions[:-1:6])

    speed = rate(search_all, options.seconds)
    yield Row(game.name, speed, NODES_PER_SECOND, note=f"{note} network, {nodes:,} nodes a move")


def _worker(rules: str, model: Model, seconds: float, together: threading.Barrier) -> float:
    play = _self_player(ruleshift.load(rules), model)
    play()
    together.wait()
    began, nodes = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        nodes += play()
    return nodes / spent


def scaling(options: Options) -> Iterator[Row]:
    """By the wall clock, so the machine must be idle."""
    if core_count() < 2:
        raise Skipped("it needs two cores")
    rules, spawn = options.rules or "chess", multiprocessing.get_context("spawn")
    job = rules, untrained(ruleshift.load(rules)), options.seconds
    one = _worker(*job, threading.Barrier(1))
    with ThreadPoolExecutor(2) as threads:
        two = sum(threads.map(_worker, *zip(*[(*job, threading.Barrier(2))] * 2)))
    with spawn.Manager() as manager, ProcessPoolExecutor(2, spawn) as processes:
        apart = sum(processes.map(_worker, *zip(*[(*job, manager.Barrier(2))] * 2)))
    for peer, speed in (("one thread", one), ("two processes", apart)):
        yield Row(f"{rules} self-play, two threads", two, "nodes/s", peer, speed)

"""Choosing the games whose searches share batches, and the device that they play on."""

import functools
import itertools
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from ruleshift.compute.executor import Executor, Job, Result
from ruleshift.compute.threads import Threads, executor_of
from ruleshift.nets.devices import may_use_gpu
from ruleshift.players.gathering import NetworkPlayer, gather
from ruleshift.players.player import Player
from ruleshift.players.searching import SearchPlayer
from ruleshift.players.untrained import RandomPlayer

CORE_JOBS, MIXED_JOBS, GPU_JOBS = 16, 256, 4096
"""Side by side: on a core; on a GPU against a player that takes a core; and on a GPU alone."""
FIRST_JOBS = {"cpu": 2, "cuda": 128}
"""In the first group, where it is not known how many will be wanted."""
GROWTH = 0.25
"""A later group is this share of the jobs before it, which bounds the games played in vain."""
GAMES_PER_THREAD = 500
"""With fewer games than this for each thread, cores finish a sparse network's games sooner."""
NODES_PER_MOVE = 50
"""The Python round a gathered move takes as long as a core's search of about so many nodes."""
NODES_PER_MS = 750


class Seating(NamedTuple):
    device: str
    jobs: int
    """Side by side; 0 where each game is played by itself."""


def seating(players: Sequence[Player], executor: Executor, device: str, games: int) -> Seating:
    """Raises InputError if "cuda" has no GPU. The device never changes which search plays."""
    # A program outside, or a user's object, may not bear many games at once.
    if not all(isinstance(each, SearchPlayer | RandomPlayer) for each in players):
        return Seating("cpu", 0)
    networks = [each for each in players if isinstance(each, NetworkPlayer)]
    costly = any(each.gathers_on("cpu") for each in networks)
    on_gpu = sum(each.gathers_on("cuda") for each in networks)
    alone = on_gpu and on_gpu == sum(isinstance(each, SearchPlayer) for each in players)
    wanted = (costly or alone) and (device == "cuda" or _gpu_pays(players, executor, games, costly))
    if wanted and may_use_gpu(players[0].game, device, bool(executor.gpus)):
        return Seating("cuda", GPU_JOBS if alone else MIXED_JOBS)
    return Seating("cpu", CORE_JOBS if costly else 0)


def _gpu_pays(players: Sequence[Player], executor: Executor, games: int, costly: bool) -> bool:
    """An estimate. Each GPU has one core for the Python, and for any search that it cannot take."""
    gpus = executor.gpus.threads if executor.gpus else 1
    if not costly and min(games, gpus * GPU_JOBS) < GAMES_PER_THREAD * executor.threads:
        return False
    whole = left = 0.0
    for each in (x for x in players if isinstance(x, SearchPlayer)):
        cost, is_taken = 1.0, False
        if isinstance(each, NetworkPlayer):
            cost, is_taken = each.node_cost, each.gathers_on("cuda")
        work = each.ms * NODES_PER_MS if each.ms else each.nodes * cost
        whole, left = whole + work, left + (NODES_PER_MOVE if is_taken else work)
    return left / gpus < whole / executor.threads


def run_together(
    jobs: Iterable[Job[Result]],
    players: Sequence[Player],
    threads: int | Executor,
    device: str = "cpu",
    *,
    games: int,
    deadline: float | None = None,
    may_stop: bool = False,
) -> Generator[Result, None, None]:
    """As `run_jobs`, for jobs that play about `games` games in all between these players.

    deadline: when `jobs` ends, by time.monotonic. may_stop: whether the caller may stop listening.
    With either, the groups start small, since every game of a group is finished.
    """
    executor = executor_of(threads)
    device, size = seating(players, executor, device, games)
    if not size:
        yield from executor.run(jobs)
        return
    if device == "cuda":
        executor = executor.gpus or Threads(1)
        size = min(size, -(-games // executor.threads))
    sizes: Iterator[int] = itertools.repeat(size)
    if deadline or may_stop:
        sizes = growing_sizes(min(FIRST_JOBS[device], size), size, executor.threads, deadline)
    waiting = iter(jobs)
    groups = itertools.takewhile(len, (list(itertools.islice(waiting, size)) for size in sizes))
    gatherings = (functools.partial(gather, group, device) for group in groups)
    with closing(executor.run(gatherings)) as results:
        yield from itertools.chain.from_iterable(results)


def growing_sizes(first: int, most: int, workers: int, deadline: float | None) -> Iterator[int]:
    """Of groups that `workers` take in turn. Before a deadline they double, while they will fit."""
    began, taken, size = time.monotonic(), 0, first
    while True:
        yield from itertools.repeat(size, workers)
        taken += size
        size = int(GROWTH * taken)
        if deadline:
            now = time.monotonic()
            size = min(taken + first, int(taken * (deadline - now) / max(now - began, 1e-9)))
        size = min(max(size, first), most)

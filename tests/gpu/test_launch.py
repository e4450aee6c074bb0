"""Launches, graphs and failures, on a GPU or the mock of one."""

import threading
from typing import NamedTuple

import numpy as np
import pytest
import torch

from ruleshift.kernel import Array
from ruleshift.kernel.gpu import KernelFailed
from ruleshift.kernel.launch import Device, per_game
from ruleshift.kernel.stopping import interruptible

TALLY = np.dtype((np.record, np.dtype([("calls", np.int8), ("total", np.int64)], align=True)))
GAMES = 259
"""A few blocks of threads, and part of one."""


class Books(NamedTuple):
    amounts: Array
    tallies: Array
    factor: int


@per_game
def add_up(i, books):
    if books.amounts[i] < 0:
        raise ValueError("a negative amount")
    tally = books.tallies[i]
    tally.calls += 1
    tally.total += books.factor * books.amounts[i]


def new_books(device):
    return device.put(Books(np.arange(GAMES + 1), np.zeros(GAMES + 1, TALLY), 3))


@pytest.mark.parametrize("count", [0, 1, 256, GAMES])
def test_a_launch_runs_each_game_once_and_no_other(gpu, count):
    for device in (Device(), gpu):
        books = new_books(device)
        device.launch(add_up, count, books)
        tallies, ran = device.get(books.tallies), np.arange(GAMES + 1) < count
        assert (tallies["calls"] == ran).all()
        assert (tallies["total"] == 3 * np.arange(GAMES + 1) * ran).all()


def test_a_graph_works_once_a_call_with_kernels_and_pytorch_in_order(gpu):
    books, ran = new_books(gpu), []

    def work():
        ran.append(True)
        books.amounts.mul_(2)
        gpu.launch(add_up, GAMES, books)

    repeat = gpu.graph(work)
    for _ in range(5):
        repeat()
    assert (gpu.get(books.tallies)["total"][:GAMES] == 3 * 62 * np.arange(GAMES)).all()
    assert len(ran) == 2, "Python runs for the warm-up and the capture alone"


def test_a_graph_is_captured_only_on_a_thread_that_has_done_its_work(gpu):
    books, threads = new_books(gpu), []

    def work():
        threads.append(threading.current_thread())
        gpu.launch(add_up, GAMES, books)

    repeat = gpu.graph(work)
    for calls in (1, 3, 2):
        interruptible(lambda _, calls=calls: [repeat() for _ in range(calls)])
    assert len(threads) == 3 and threads[0] is not threads[1] is threads[2]
    assert (gpu.get(books.tallies)["calls"][:GAMES] == 6).all()


def test_an_exception_in_one_thread_is_reported_once(gpu):
    books = new_books(gpu)
    books.amounts[70] = -1
    gpu.launch(add_up, GAMES, books)
    with pytest.raises(KernelFailed, match="--device cpu"):
        gpu.check()
    assert gpu.get(books.tallies)["calls"].sum() == GAMES - 1


@pytest.mark.parametrize("wrong", [np.arange(GAMES), torch.arange(2 * GAMES)[::2]])
def test_memory_that_a_kernel_would_misread_is_refused(gpu, wrong):
    with pytest.raises(TypeError, match="contiguous tensors"):
        gpu.launch(add_up, GAMES, new_books(gpu)._replace(amounts=wrong))


def test_a_compiled_kernel_comes_back_from_the_disk(gpu):
    from ruleshift.kernel import grid  # Numba looks for the driver only once, on this import.

    gpu.launch(add_up, GAMES, new_books(gpu))
    grid._threads.cache_clear()
    books = new_books(gpu)
    gpu.launch(add_up, GAMES, books)
    assert grid._threads(add_up).stats.cache_hits.total() == 1
    assert gpu.get(books.tallies)["calls"].sum() == GAMES

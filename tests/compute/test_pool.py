"""Jobs on workers that may die, without Ray."""

import contextlib
import copy
import functools
import pickle
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from mortal_workers import Mortal, pool_of

import ruleshift
from ruleshift.arena.games import play_game
from ruleshift.arena.pairs import play_pairs
from ruleshift.compute import pool
from ruleshift.compute.cargo import Hold
from ruleshift.compute.cluster import executor_for, read_address
from ruleshift.compute.executor import Here
from ruleshift.compute.station import Parcel
from ruleshift.compute.threads import Threads
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.rules.reader import BUNDLED

STOCKFISH = shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")


@pytest.fixture(params=["threads", "pool"])
def executor(request):
    return Threads(3) if request.param == "threads" else pool_of(Mortal(), Mortal(), Mortal())


class Absent(Mortal):
    def is_ready(self):
        return False


def square(number, stop):
    if number < 0:
        raise ruleshift.RulesError("a negative number")
    return number * number


def squares(numbers):
    return (functools.partial(square, number) for number in numbers)


def total(array, stop):
    return array.sum(), array.ctypes.data % 64, array.flags.writeable


def nap(seconds, stop):
    end = time.monotonic() + seconds
    while not stop[0] and time.monotonic() < end:
        time.sleep(0.002)
    return bool(stop[0])


def games_of(pairs):
    return [(game.index, game.codes, game.result) for pair in pairs for game in pair]


def test_results_come_once_and_in_order_and_an_error_in_its_turn(executor):
    assert list(executor.run([])) == []
    assert list(executor.run(squares(range(500)))) == [n * n for n in range(500)]
    seen = []
    with pytest.raises(ruleshift.RulesError, match="a negative number"):
        seen.extend(executor.run(squares([*range(300), -1, *range(50)])))
    assert seen == [n * n for n in range(300)]


def test_jobs_are_stopped_at_the_deadline_and_still_answer(executor):
    jobs = [Here(lambda stop: nap(60, stop)), *[functools.partial(nap, 60)] * 7]
    assert list(executor.run(jobs, time.monotonic() + 0.05)) == [True] * 8


def test_a_caller_that_stops_listening_frees_the_workers(executor):
    results = executor.run(functools.partial(nap, seconds) for seconds in (0, 600, 600, 600))
    assert next(results) is False
    results.close()
    assert list(executor.run([functools.partial(nap, 0.01)] * 6)) == [False] * 6


@pytest.mark.parametrize("count", [0, 1, 5, 1000])
def test_a_split_holds_every_index_once(executor, count):
    parts = executor.split(indices := range(7, 7 + count))
    assert all(parts) and [index for part in parts for index in part] == list(indices)
    assert len(parts) >= min(count, executor.threads)


def test_workers_that_keep_dying_lose_no_game_and_count_none_twice():
    game = ruleshift.load("tic-tac-toe")
    players = ruleshift.player("uct,nodes=9", game), ruleshift.player("random", game)
    mortals = pool_of(first := Mortal(lives=7), Mortal(lives=11))
    there, here = (play_pairs(game, players, 601, seed=1, threads=t) for t in (mortals, 1))
    assert games_of(there) == games_of(here)
    assert first not in mortals.workers


def test_a_job_that_kills_every_worker_is_given_up():
    with pytest.raises(ConnectionError, match="4 workers died on the same job"):
        list(pool_of(Mortal(lives=0)).run(squares([1])))


def test_a_dead_nodes_idle_workers_are_not_blamed_on_the_job_that_finds_them(monkeypatch):
    monkeypatch.setattr(Mortal, "successor", lambda self: Absent())
    workers = pool_of(*(Mortal(lives=0) for _ in range(2 * pool.MOST_TRIES)), Mortal())
    assert list(workers.run(squares([3]))) == [9]


def test_a_pool_with_no_worker_left_says_so(monkeypatch):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0.2)
    with pytest.raises(ConnectionError, match="every worker is gone"):
        list(pool_of(Absent()).run(squares([1])))


def test_short_jobs_travel_together_and_long_ones_are_handed_back(monkeypatch):
    monkeypatch.setattr(pool, "PARCEL_SECONDS", 0.005)
    worker = Mortal()
    assert sum(pool_of(worker).run(squares([1] * 3000))) == 3000 and len(worker.sizes) < 300
    jobs = [*squares([1] * 500), *[functools.partial(nap, 0.02)] * 10]
    assert list(pool_of(Mortal(), Mortal()).run(jobs)) == [1] * 500 + [False] * 10


def test_a_model_travels_once_however_many_games_it_plays():
    game, worker = ruleshift.load("connect-four"), Mortal()
    players = [ruleshift.player("model,nodes=2", game)] * 2
    workers = pool_of(worker)
    first = games_of(play_pairs(game, players, 2, seed=0, threads=workers))
    fetched = worker.fetched
    assert games_of(play_pairs(game, players, 12, seed=0, threads=workers))[:2] == first
    assert worker.fetched == fetched > 0 and max(worker.sizes) < 1000


def test_an_array_is_sent_again_if_it_changes_and_dropped_once_it_is_gone():
    workers, array = pool_of(worker := Mortal()), np.ones(5000)
    for expected in (5000, 10_000):
        assert list(workers.run([functools.partial(total, array)] * 3)) == [(expected, 0, True)] * 3
        array *= 2
    assert worker.fetched == 2
    del array
    list(workers.run(squares([1])))
    assert not worker.holds and not workers.hold.crates and worker.station._shelf.lacks(1)


def test_cargo_that_is_sent_ahead_goes_once_to_each_node_and_is_stored_once(monkeypatch):
    workers, array, asked = pool_of(Mortal(), Mortal(), Mortal()), np.ones(5000), []
    monkeypatch.setattr(Mortal, "send_ahead", lambda self, tickets: asked.append(tickets))
    workers.workers[0].node = "another"
    workers.send_ahead((array, np.ones(3)))
    assert next(workers.run([functools.partial(total, array)]))[0] == 5000
    [ticket] = workers.hold.crates.values()
    assert [each is ticket for [each] in asked] == [True, True]


def test_work_that_cannot_travel_is_refused_in_words():
    with pytest.raises(ruleshift.InputError, match="cannot be sent to another process"):
        list(pool_of(Mortal()).run([lambda stop: 0]))


def test_each_worker_is_warmed_up_and_shares_work_side_by_side():
    workers = pool_of(*(mortals := [Mortal() for _ in range(4)]))
    workers.warm_up(functools.partial(square, 1))
    assert [len(each.sizes) for each in mortals] == [1] * 4
    list(workers.share(2, 1).run(squares(range(9))))
    assert [len(each.sizes) > 1 for each in mortals] == [False, False, True, True]
    with pytest.raises(ruleshift.RulesError):
        workers.warm_up(functools.partial(square, -1))


def test_a_game_in_python_is_played_in_another_process_without_its_file():
    Path("mine.py").write_text((BUNDLED / "mancala.py").read_text())
    game = ruleshift.load("mine.py")
    Path("mine.py").unlink()
    seats = (ruleshift.player("random", game),) * 2
    job, hold = (
        functools.partial(play_game, game, seats, 0, seed=5, max_moves=None),
        Hold(copy.copy),
    )
    packed, needs = hold.pack([job], set())
    parcel = Parcel(0, packed, {key: hold.crates[key] for key in needs}, [], 1.0, False)
    script = (
        "import pickle, sys; from ruleshift.compute.station import Station;"
        "sys.stdout.buffer.write(Station(list).work(pickle.load(sys.stdin.buffer)))"
    )
    answer = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(parcel))
    assert pickle.loads(answer).results[0].codes == job(new_stop_flag()).codes


@pytest.mark.skipif(not STOCKFISH, reason="needs Stockfish")
def test_a_worker_starts_its_own_outside_engine():
    game = ruleshift.load("chess")
    with ruleshift.player(f"uci:{STOCKFISH},nodes=50", game) as engine:
        players = engine, ruleshift.player("random", game)
        there, here = (
            games_of(play_pairs(game, players, 2, seed=0, threads=threads, max_moves=8))
            for threads in (pool_of(Mortal()), 1)
        )
    assert there == here


def test_a_study_on_dying_workers_that_trains_side_by_side_plays_the_same_games(monkeypatch):
    game = ruleshift.load("tic-tac-toe", swap=True, name="pie")
    options = {"baseline": "none", "nodes": [8, 20], "games": 30, "opening": "a1"}
    ruleshift.study(game, out="here", threads=1, **options)

    workers = pool_of(*(Mortal(lives=15) for _ in range(12)))
    workers.own_threads, learners = 3, set()
    monkeypatch.setattr(
        "ruleshift.api.study.executor_for", lambda *_: contextlib.nullcontext(workers)
    )

    def interrupt(step):
        if step.stage == "Learning pie":
            learners.add(threading.get_ident())
            if len(learners) > 1:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ruleshift.study(game, out="there", progress=interrupt, **options)
    ruleshift.study(game, out="there", **options)
    here, there = (
        {path.name: path.read_text() for path in Path(folder).glob("*/journal/*")}
        for folder in ("here", "there")
    )
    assert here == there and len(here) > 4


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" '10.1.2.3:7000' ", ("10.1.2.3", 7000)),
        ("Head-Node", ("head-node", 6379)),
        ("[::1]:6380", ("::1", 6380)),
    ],
)
def test_addresses_are_read_as_people_paste_them(text, address):
    assert read_address(text) == address


@pytest.mark.parametrize("text", ["", "local", "AUTO", "ray://a:10001", "a:b", "a:99999", "a b:1"])
def test_no_address_can_make_ray_start_a_cluster(text):
    with pytest.raises(ruleshift.InputError, match="HOST:PORT"):
        read_address(text)


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delattr("socket.create_connection")
    missing = pytest.raises(ruleshift.InputError, match=r"-m pip install .ray")
    with missing, executor_for("127.0.0.1:1", 1):
        pass

"""Random search on Gymnasium's tasks, beside a bare loop, sb3-contrib's ARS, PPO and our ES.

The peers run in a fresh process, so that they find MuJoCo as their users do, with its profiler on.
"""

import contextlib
import importlib.util
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

import gymnasium

import ruleshift
from benchmarks.measure import Options, Row, Skipped
from ruleshift.learning.random_search.settings import OTHER_TASKS, PAPER
from ruleshift.learning.random_search.storage import CHECKPOINT_FILE, Log
from ruleshift.nets.file import read_model_file

TASKS = ("Swimmer-v5", "Hopper-v5", "HalfCheetah-v5", "CartPole-v1")
SWIMMER, THRESHOLD = "Swimmer-v5", 325
CAP = 25
"""A run to the threshold may take so many times --seconds."""
Timer = Callable[[], float]


class _Enough(Exception):
    pass


def _fresh_processes(count: int = 1) -> ProcessPoolExecutor:
    if importlib.util.find_spec("sb3_contrib") is None:
        raise Skipped("sb3_contrib is missing; install benchmarks/requirements.txt")
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def _baseline(name: str, *arguments: object) -> object:
    """So that only the fresh process imports PyTorch."""
    return getattr(importlib.import_module("benchmarks.baselines"), name)(*arguments)


def bare_loop(task: str, seconds: float, timer: Timer = time.process_time) -> float:
    """Steps a second with no policy: the random actions are drawn beforehand."""
    env = gymnasium.make(task)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)]
    env.reset(seed=0)
    began, steps = timer(), 0
    while (spent := timer() - began) < seconds:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        steps += len(actions)
    return steps / spent


def _ours(task: str, seconds: float, timer: Timer, threads: int, seed: int) -> float:
    """Steps a second in a run of `train`, from its first update on."""
    times = []

    def watch(progress: ruleshift.Progress) -> None:
        times.append(timer())
        if times[-1] - times[0] >= seconds:
            raise _Enough

    with tempfile.TemporaryDirectory() as out:
        with contextlib.suppress(_Enough):
            ruleshift.train(f"gym:{task}", out=out, threads=threads, seed=seed, progress=watch)
        log = read_model_file(f"{out}/{CHECKPOINT_FILE}").card(Log)
    # The first test came before the timing began, and its episodes are no longer than most.
    first_test = log.returns[0].tested * log.steps / log.episodes
    return (log.steps + max(0, log.test_steps - first_test)) / (times[-1] - times[0])


def _usual(task: str) -> object:
    return PAPER.get(task.partition("-")[0], OTHER_TASKS)


def steps(options: Options) -> Iterator[Row]:
    seconds, unit = options.seconds, "steps/CPU-s"
    with _fresh_processes() as fresh:
        for task in options.among(TASKS):
            ours = _ours(task, seconds, time.process_time, 1, options.seed)
            bare = fresh.submit(bare_loop, task, seconds).result()
            yield Row(task, ours, unit, "a bare loop", bare)
            if task != "CartPole-v1":
                yield Row(task, ours, unit, "one with no profiler", bare_loop(task, seconds))
            peer = fresh.submit(_baseline, "ars_speed", task, _usual(task), seconds, 1).result()
            yield Row(task, ours, unit, "sb3-contrib's ARS", peer)


def steps_on_all_cores(options: Options) -> Iterator[Row]:
    """By the wall clock, so it needs an idle machine."""
    cores, seconds, task = options.threads, 2 * options.seconds, options.rules or "HalfCheetah-v5"
    if cores < 2:
        raise Skipped("it needs two cores")
    what = f"{task}, {cores} processes"
    ours = _ours(task, seconds, time.perf_counter, cores, options.seed)
    with _fresh_processes(cores) as fresh:
        loops = [fresh.submit(bare_loop, task, seconds, time.perf_counter) for _ in range(cores)]
        yield Row(what, ours, "steps/s", "bare loops", sum(loop.result() for loop in loops))
        peer = fresh.submit(_baseline, "ars_speed", task, _usual(task), seconds, cores).result()
        yield Row(what, ours, "steps/s", "sb3-contrib's ARS", peer)


def _race_row(who: str, seed: int, seconds: float, episodes: int, mean: float) -> Row:
    reached = mean >= THRESHOLD
    note = f"{'reached' if reached else 'NOT reached'}: {mean:.1f} after {episodes:,} episodes"
    details = {"reached": reached, "episodes": episodes, "return": mean}
    return Row(
        f"Swimmer to {THRESHOLD}, {who}, seed {seed}", seconds, "CPU-s", None, None, note, details
    )


def swimmer(options: Options) -> Iterator[Row]:
    """Our times include every test of the policy. PPO's leave its tests out."""
    cap = CAP * options.seconds
    seeds = range(options.seed, options.seed + (3 if options.full else 1))
    for method in ("ars", "es"):
        for seed in seeds:
            with tempfile.TemporaryDirectory() as out:
                terms = {"minutes": cap / 60, "seed": seed, "threads": 1, "out": out}
                began = time.process_time()
                run = ruleshift.train(f"gym:{SWIMMER}", method=method, target=THRESHOLD, **terms)
                seconds = time.process_time() - began
            yield _race_row(method.upper(), seed, seconds, run.episodes, run.mean_return)
    with _fresh_processes() as fresh:
        for seed in seeds:
            found = fresh.submit(_baseline, "ppo_race", SWIMMER, THRESHOLD, cap, seed).result()
            yield _race_row("PPO", seed, *found)

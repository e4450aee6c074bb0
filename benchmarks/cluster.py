"""What a Ray cluster costs over threads, and where its driver would saturate.

Each part runs this module inside a sealed cluster, and reads its rows.
"""

import dataclasses
import functools
import json
import pickle
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import ruleshift
from benchmarks.measure import Options, Row, Skipped
from benchmarks.sealed import ADDRESS, SealedCluster, obstacle
from ruleshift.api.options import DEFAULT_MINUTES
from ruleshift.arena.games import opening_plies
from ruleshift.balance import plan
from ruleshift.balance.casting.cast import Table
from ruleshift.balance.casting.variety import LEVELS, StudyPlayer
from ruleshift.balance.ledger import Ledger, Mark, Scribe
from ruleshift.balance.playing import Timed, timed_game
from ruleshift.balance.series import Series
from ruleshift.balance.subjects import subjects_of
from ruleshift.compute import pool
from ruleshift.compute.cluster import executor_for
from ruleshift.compute.executor import Executor, Job
from ruleshift.compute.threads import Threads
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.alphazero import train_alphazero, warm_up
from ruleshift.learning.learner import Learner
from ruleshift.learning.recipe import Recipe, recipe_for
from ruleshift.learning.replay import Replay
from ruleshift.learning.selfplay import self_play

STUDIES = (("chess", 1600), ("chess", 100), ("connect-four", 100))
"""Games and nodes a move: long, short and very short jobs."""
CORES = (64, 1000)
MESSAGES, DRIVER_GAMES, POSITIONS = 100, 2000, 4096
"""How many of each are timed."""
DRIVER_CORES = 16


def overhead(options: Options) -> Iterator[Row]:
    """By the wall clock, so the machine must be idle."""
    return _inside("overhead", options, [(options.threads + 1) // 2, options.threads // 2])


def saturation(options: Options) -> Iterator[Row]:
    return _inside("saturation", options, [1])


def _inside(part: str, options: Options, cores: list[int]) -> Iterator[Row]:
    if reason := obstacle():
        raise Skipped(reason)
    script = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r});"
    script += "from benchmarks.cluster import drive; drive(*sys.argv[1:])"
    with SealedCluster([each for each in cores if each]) as cluster:
        driver = cluster.python("-c", script, part, json.dumps(vars(options)))
        output, errors = driver.communicate()
    if driver.returncode:
        raise ChildProcessError(errors)
    yield from (Row(**row) for row in json.loads(output.splitlines()[-1]))


def drive(part: str, options: str) -> None:
    began = time.perf_counter()
    with executor_for(ADDRESS, 1) as workers:
        rows = [Row("joining the cluster", time.perf_counter() - began, "s")] * (part == "overhead")
        measure = _overhead if part == "overhead" else _saturation
        rows += measure(workers, Options(**json.loads(options)))
    json.dump([dataclasses.asdict(row) for row in rows], sys.stdout)


class _Rung:
    """A study's games at one think time, by the bundled model."""

    def __init__(self, rules: str, nodes: int) -> None:
        game = ruleshift.load(rules)
        inner = ruleshift.player(f"model,nodes={nodes}", game)
        player = StudyPlayer(inner, LEVELS[0], opening_plies(game))
        self.name = f"{rules} at {nodes:,} nodes"
        self.series = Series(subjects_of([game], None)[0], "rung", nodes, game)
        table = Table(game, player, player, 0, game.default_max_moves, (), 0)
        self._play = functools.partial(timed_game, table, Scribe.of(self.series), 0)

    def jobs(self, count: int) -> list[Job[Timed]]:
        return [functools.partial(self._play, index) for index in range(count)]

    def sample(self, seconds: float) -> tuple[list[Timed], float]:
        """As many games as take so much CPU time here, and the time of each."""
        self._play(0, running := new_stop_flag())
        began, games = time.process_time(), list[Timed]()
        while (spent := time.process_time() - began) < seconds or not games:
            games.append(self._play(len(games), running))
        return games, spent / len(games)

    def keep(self, games: list[Timed]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            ledger = Ledger(Path(folder), self.series, Mark())
            ledger.append([game.entry for game in games], b"".join(game.record for game in games))

    def play(self, count: int, executor: Executor) -> object:
        self.keep(games := list(executor.run(self.jobs(count))))
        return [game.record for game in games]


def _overhead(workers: Executor, options: Options) -> Iterator[Row]:
    for rung in (_Rung(*each) for each in STUDIES):
        workers.warm_up(rung.jobs(1)[0])
        count = int(workers.threads * options.seconds / rung.sample(0.2)[1]) + 1
        yield _compared(f"study of {rung.name}", functools.partial(rung.play, count), workers)
    game, games = ruleshift.load("chess"), int(350 * workers.threads * options.seconds)

    def train(executor: Executor) -> object:
        with tempfile.TemporaryDirectory() as folder:
            training = train_alphazero(game, Path(folder), games=games, seed=0, threads=executor)
            return Path(training.model).read_bytes()

    warm_up(game, workers)
    yield _compared(f"training on {games:,} games of chess", train, workers)


def _compared(name: str, work: Callable[[Executor], object], workers: Executor) -> Row:
    """The same work on threads, and then on the workers."""
    seconds, results = [], []
    for executor in (Threads(workers.threads), workers):
        began = time.perf_counter()
        results.append(work(executor))
        seconds.append(time.perf_counter() - began)
    same = "the same" if results[0] == results[1] else "DIFFERENT"
    note = f"{seconds[1]:.1f} s against {seconds[0]:.1f} s; {same} results"
    return Row(name, 100 * (seconds[1] / seconds[0] - 1), "% over threads", note=note)


def _cpu(work: Callable[[], object]) -> float:
    """The least of three tries."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=3, number=1))


def _saturation(workers: Executor, options: Options) -> Iterator[Row]:
    """From CPU times, so the machine may be busy."""
    assert isinstance(workers, pool.Pool)
    message = _cpu(lambda: [[*workers.run([len])] for _ in range(MESSAGES)]) / MESSAGES
    yield Row("a parcel and its answer", 1e6 * message, "CPU-us on the driver")
    for rung in (_Rung(*each) for each in STUDIES):
        yield from _study_load(rung, workers, message, options.seconds)
    for rules in ("chess", "connect-four"):
        yield from _training_load(ruleshift.load(rules), workers, message, options.seconds)
    for cores in CORES:
        yield _lanes_load(cores, workers, message, options.seconds)


def _study_load(rung: _Rung, workers: pool.Pool, message: float, seconds: float) -> Iterator[Row]:
    games, each = rung.sample(seconds)
    jobs, answer, checked = rung.jobs(len(games)), pickle.dumps(games), set[int]()
    sent, _ = workers.hold.pack(jobs, checked)
    times = range(DRIVER_GAMES // len(games) + 1)
    packing = _cpu(lambda: [workers.hold.pack(jobs, checked) for _ in times])
    keeping = _cpu(lambda: rung.keep([game for _ in times for game in pickle.loads(answer)]))
    own = (packing + keeping) / len(times) / len(games)
    sizes = len(sent) / len(games), len(answer) / len(games)
    for cores in CORES:
        parcels = cores / max(each, pool.parcel_seconds(cores))
        note = f"a game: {1e3 * each:.1f} ms on a worker, {1e6 * own:.0f} us on the driver, "
        note += f"{sizes[0]:,.0f} bytes out and {sizes[1]:,.0f} back; "
        note += f"{cores / each * sum(sizes) / 1e6:.1f} MB/s"
        load = cores / each * own + parcels * message
        yield Row(f"{rung.name}, {cores:,} cores", 100 * load, "% of the driver's core", note=note)


class _Costs:
    """Of training by a recipe, in CPU-seconds for each position, with an untrained network."""

    def __init__(
        self, game: ruleshift.Game, recipe: Recipe, workers: pool.Pool, seconds: float
    ) -> None:
        learner, replay = Learner(game, recipe, 0), Replay(game, POSITIONS)
        weights, running = learner.playable(), new_stop_flag()
        play = functools.partial(self_play, game, weights, recipe.style, 0)
        batches = [play(range(1), running)]
        while sum(batch.cpu_seconds for batch in batches[1:]) < seconds:
            batches.append(play(range(len(batches), len(batches) + 1), running))
        for batch in batches:
            replay.add(batch.experience)
        positions = sum(batch.experience.positions for batch in batches[1:])
        self.playing = sum(batch.cpu_seconds for batch in batches[1:]) / positions

        def learning(own: Learner) -> float:
            steps = recipe.steps_for(POSITIONS)
            return _cpu(lambda: own.learn(replay, steps, running)) / POSITIONS

        def taking_stock() -> None:
            workers.hold.pack(learner.playable(), set())
            for tensor in learner.state().values():
                tensor.copy()

        self.learning = learning(learner) + _cpu(taking_stock) / recipe.largest_generation
        # With next to nothing in a batch, little is left but the Python, which holds the GIL.
        tiny = recipe.model_copy(update={"batch": 1, "widths": (32, 32, 32)})
        self.python = learning(Learner(game, tiny, 0))
        self.words = (
            f"a position at {recipe.style.nodes:,} nodes: {1e6 * self.playing:,.0f} us on a "
            f"worker, {1e6 * self.learning:.0f} us in the learner ({1e6 * self.python:.1f} of "
            f"Python), {len(pickle.dumps(batches[1:])) / positions:.0f} bytes back; a generation: "
            f"{sum(array.nbytes for array in weights) / 1e6:.1f} MB to each node"
        )


def _training_load(
    game: ruleshift.Game, workers: pool.Pool, message: float, seconds: float
) -> Iterator[Row]:
    """For a run of the default length. Its recipe is the same on each number of cores."""
    [recipe, *_] = recipes = [recipe_for(game, 60 * DEFAULT_MINUTES, cores) for cores in CORES]
    assert recipes.count(recipe) == len(recipes)
    costs, generation = _Costs(game, recipe, workers, seconds), recipe.largest_generation
    for cores in CORES:
        pause = min(cores, generation / game.family.typical_plies) * message / 2
        note = f"{costs.words}, {generation * costs.learning:.2f} s learning, {pause:.2f} s pause"
        load = cores * costs.learning / costs.playing
        yield Row(
            f"training {game.name}, {cores:,} cores", 100 * load, "% of the learner", note=note
        )


def _lanes_load(cores: int, workers: pool.Pool, message: float, seconds: float) -> Row:
    """The models of a default study of torpedo chess, whose learners share one GIL."""
    games = [ruleshift.load("chess"), ruleshift.load("torpedo")]
    request = plan.Request(60 * DEFAULT_MINUTES, None, None, None, 0, cores)
    course = plan.course(games, request, DRIVER_CORES)
    recipe = recipe_for(games[0], course.effort.seconds, threads := course.lane_threads(cores))
    costs = _Costs(games[0], recipe, workers, seconds)
    parcels = len(pool.SPLIT[1:]) * threads / recipe.largest_generation
    python = course.lanes * (costs.python + parcels * message)
    load = max(costs.learning, python) * threads / costs.playing
    limit = "the GIL" if python > costs.learning else "each learner"
    note = f"{course.lanes} at a time; {costs.words}"
    return Row(f"a study's models, {cores:,} cores", 100 * load, f"% of {limit}", note=note)

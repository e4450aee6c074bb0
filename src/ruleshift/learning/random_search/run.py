"""A run of random search: its updates, its tests, and what it keeps in order to go on.

Every random number comes from the seed and the number of the update, so neither the workers nor an
interruption can change the result of fixed work.
"""

import functools
import math
import statistics
import time
import warnings
from collections.abc import Sequence

from ruleshift.compute.executor import Executor
from ruleshift.errors import InputError
from ruleshift.learning.order import Terms
from ruleshift.learning.random_search.episodes import Batch, Episode, Objective, run_episodes
from ruleshift.learning.random_search.optimiser import Settings, State, moved, observed
from ruleshift.learning.random_search.summary import SearchTraining, Tally, Test
from ruleshift.nets.file import MODEL_FILE, FileCard, damaged, read_model_file, write_model_file
from ruleshift.plots.svg import Panel, plot_curves
from ruleshift.progress import Progress

CHECKPOINT_FILE, PLOT_FILE = "checkpoint.safetensors", "curve.svg"
CHECKPOINT_SECONDS = 15
TEST_SIZES = (2, 8, 30, 100)
"""A test goes on to the next size only while its mean is at the target. The last has them all."""
EPISODES_BETWEEN_TESTS = 40
MAX_POINTS = 500
HOPELESS_EPISODES = 200
"""A run ends once so many in a row have given no whole pair."""
_TRAINING, _TESTING = range(2)


class Log(FileCard, Tally):
    kind: str = "random search"
    settings: Settings
    nodes: int = 0
    cpu_seconds: float = 0.0
    """Of the training episodes."""
    budget_used: float = 0.0
    """The seconds ordered by the last command that ran out of them."""
    tested_at: int = 0
    """The episodes of training at the last test that was due."""


class Run:
    def __init__(
        self, terms: Terms, objective: Objective, first: Log, goal: float, target: float | None
    ) -> None:
        """first: the log, unless the folder has one. goal: how many episodes are ordered."""
        self.terms, self.objective, self.goal, self.target = terms, objective, goal, target
        self.log, self.state = first, State.first(objective.shape)
        self._path, self._fruitless, self._episode_seconds = terms.folder.path, 0, 0.0
        if (self._path / CHECKPOINT_FILE).exists():
            file = read_model_file(self._path / CHECKPOINT_FILE)
            shapes = {name: each.shape for name, each in self.state._asdict().items()}
            if {name: each.shape for name, each in file.tensors.items()} != shapes:
                raise damaged(file.source)
            self.log, self.state = file.card(Log), State(**file.tensors)
        terms.clock.charge(self.log.seconds)

    def is_complete(self) -> bool:
        """Whether the folder already holds all that was ordered."""
        out_of_time = self.log.budget_used >= (self.terms.seconds or math.inf)
        enough = out_of_time or self.log.episodes >= self.goal or self._reached()
        return enough and self._full_test() is not None

    def train(self, executor: Executor) -> None:
        with self.terms.clock.starting_up():
            warming = functools.partial(run_episodes, self._batch(_TESTING), range(1))
            executor.warm_up(warming)
            list(executor.run([warming]))
        try:
            self._learn(executor)
            if not self._full_test():
                self.terms.progress(Progress(f"testing on {TEST_SIZES[-1]} episodes", 1.0))
                self._test(executor, TEST_SIZES[-1:])
        finally:
            self._save()

    def report(self) -> SearchTraining:
        log = self.log
        if log.failed_episodes:
            warnings.warn(
                f"episodes that failed and were left out: {log.failed_episodes:,}. "
                f"The first: {log.first_failure}",
                stacklevel=2,
            )
        if log.updates == log.skipped_updates:
            cause = "the time ran out before the first update. Give it more --minutes"
            if log.updates:
                cause = "no direction ever changed the return. A larger --noise may help"
            warnings.warn(f"nothing was learned: {cause}.", stacklevel=2)
        return SearchTraining.model_validate(
            {name: getattr(log, name) for name in (*Tally.model_fields, "settings")}
            | {"model": str(self._path / MODEL_FILE), "plot": str(self._path / PLOT_FILE)}
            | {"return": log.returns[-1].mean_return}
            | {"reached": None if self.target is None else self._reached()}
        )

    def _learn(self, executor: Executor) -> None:
        log, clock = self.log, self.terms.clock
        if not log.returns:
            self._test(executor, TEST_SIZES)
        while log.episodes < self.goal and not self._reached():
            # The last test comes out of the budget too, but may not take it all.
            last_test = self._episode_seconds * math.ceil(TEST_SIZES[-1] / executor.threads)
            left = clock.left - min(last_test, (clock.budget or 0) / 2)
            self._show_progress()
            if left <= 0 or not self._update(executor, time.monotonic() + left):
                log.budget_used = clock.budget or 0.0
                return
            if log.episodes >= log.tested_at + EPISODES_BETWEEN_TESTS:
                self._test(executor, TEST_SIZES)
                log.tested_at = log.episodes
            if clock.spent > log.seconds + CHECKPOINT_SECONDS:
                self._save()

    def _batch(self, stream: int) -> Batch:
        return Batch(
            self.objective, self.state.point(), (self.terms.seed, stream, self.log.updates)
        )

    def _play(
        self, executor: Executor, batch: Batch, indices: range, stop_at: float | None = None
    ) -> list[Episode]:
        jobs = (functools.partial(run_episodes, batch, part) for part in executor.split(indices))
        return [episode for part in executor.run(jobs, stop_at) for episode in part]

    def _update(self, executor: Executor, stop_at: float) -> bool:
        """False if the time ran out first."""
        log, settings = self.log, self.log.settings
        batch = self._batch(_TRAINING)._replace(noise=settings.noise, observe=settings.standardise)
        episodes = self._play(executor, batch, range(2 * settings.directions), stop_at)
        if len(episodes) < 2 * settings.directions:
            return False
        self._check_hope(episodes)
        better = moved(self.state, settings, batch.key, episodes)
        state = better or self.state
        self.state = observed(state, episodes) if settings.standardise else state
        log.updates += 1
        log.skipped_updates += better is None
        log.episodes += len(episodes)
        log.steps += sum(each.steps for each in episodes)
        log.nodes += sum(each.nodes for each in episodes)
        log.cpu_seconds += sum(each.cpu_seconds for each in episodes)
        self._count_failures(episodes)
        return True

    def _check_hope(self, episodes: Sequence[Episode]) -> None:
        failures = [a.failure or b.failure for a, b in zip(episodes[::2], episodes[1::2])]
        self._fruitless = self._fruitless + len(episodes) if all(failures) else 0
        if self._fruitless >= HOPELESS_EPISODES:
            raise InputError(
                f"{self.log.rules['name']}: its episodes keep failing, so nothing can be learned. "
                f"The last: {failures[-1]}"
            )

    def _count_failures(self, episodes: Sequence[Episode]) -> None:
        failures = [each.failure for each in episodes if each.failure]
        self.log.failed_episodes += len(failures)
        self.log.first_failure = self.log.first_failure or next(iter(failures), None)

    def _test(self, executor: Executor, sizes: Sequence[int]) -> None:
        log, batch, mean = self.log, self._batch(_TESTING), None
        episodes: list[Episode] = []
        for size in sizes:
            began, count = time.monotonic(), size - len(episodes)
            episodes += self._play(executor, batch, range(len(episodes), size))
            seconds = (time.monotonic() - began) / math.ceil(count / executor.threads)
            self._episode_seconds = (seconds + (self._episode_seconds or seconds)) / 2
            totals = [each.total for each in episodes if not each.failure]
            mean = statistics.mean(totals) if totals else None
            if mean is None or self.target is None or mean < self.target:
                break
        self._count_failures(episodes)
        earlier = [each for each in log.returns[-1:] if each.episodes < log.episodes]
        kept = log.returns[:-1] + earlier
        if len(kept) >= MAX_POINTS:
            kept = _thinned(kept)
        test = Test(
            seconds=self.terms.clock.spent,
            episodes=log.episodes,
            steps=log.steps,
            mean_return=mean,
            tested=len(episodes),
        )
        log.returns = [*kept, test]

    def _full_test(self) -> Test | None:
        """That of the present weights, if they have had one."""
        wanted = self.log.episodes, TEST_SIZES[-1]
        return next((t for t in self.log.returns[-1:] if (t.episodes, t.tested) == wanted), None)

    def _reached(self) -> bool:
        mean = test.mean_return if (test := self._full_test()) else None
        return mean is not None and self.target is not None and mean >= self.target

    def _show_progress(self) -> None:
        log, clock = self.log, self.terms.clock
        done = min(1.0, max(log.episodes / self.goal, clock.spent / (clock.budget or math.inf)))
        left = clock.spent * (1 / done - 1) if done else None
        mean = log.returns[-1].mean_return
        detail = f"{log.episodes:,} episodes" + ("" if mean is None else f", return {mean:,.4g}")
        self.terms.progress(Progress(f"learning {log.rules['name']}", done, left, detail))

    def _save(self) -> None:
        log = self.log
        log.seconds = self.terms.clock.spent
        write_model_file(self._path / CHECKPOINT_FILE, log, self.state._asdict())
        self.objective.save(self._path / MODEL_FILE, self.state.point())
        tests = [(each, each.mean_return) for each in log.returns if each.mean_return is not None]
        panels = [
            Panel("Return", "episodes", {"": [(each.episodes, mean) for each, mean in tests]}),
            Panel("Return", "seconds", {"": [(each.seconds, mean) for each, mean in tests]}),
        ]
        title = f"Learning {log.rules['name']} by {log.settings.rule.upper()}"
        plot_curves(self._path / PLOT_FILE, title, panels)


def _thinned(tests: list[Test]) -> list[Test]:
    """At most half of MAX_POINTS, evenly spread over the episodes."""
    width = 2 * tests[-1].episodes / (MAX_POINTS - 2)
    return list({math.ceil(each.episodes / width): each for each in tests}.values())

"""A run of random search: its updates, its tests, and its choice of the model.

Every random number comes from the seed and the number of the update, so neither the workers nor an
interruption can change the result of fixed work.
"""

import functools
import math
import statistics
import time
import warnings
from collections.abc import Sequence
from typing import Any

from ruleshift.compute.executor import Executor
from ruleshift.errors import InputError
from ruleshift.learning.order import Order
from ruleshift.learning.random_search.episodes import Batch, Episode, Objective, Point, run_episodes
from ruleshift.learning.random_search.optimiser import State, moved, observed
from ruleshift.learning.random_search.storage import (
    PLOT_FILE,
    Candidate,
    Checkpoint,
    Log,
    load_checkpoint,
    plot_returns,
    save_checkpoint,
)
from ruleshift.learning.random_search.summary import SearchTraining, Tally, Test
from ruleshift.learning.saving import Saver, has_model
from ruleshift.learning.summary import standing
from ruleshift.nets.file import MODEL_FILE
from ruleshift.progress import Progress

EPISODES_BETWEEN_TESTS = 40
TEST_SIZES = (2, 8, 30, 100)
"""A test goes on to the next size only while its mean is at the target."""
FULL_TEST = TEST_SIZES[-1]
CANDIDATES, PLAY_OFF_EPISODES = 4, 8
"""The return swings widely between updates, so the last weights must beat the best earlier ones."""
HOPELESS_EPISODES = 200
"""A run ends once so many in a row have given no whole pair."""
JOB_SECONDS = 2
"""A run can save only between jobs, so one holds about this much, or a single episode."""
_UPDATE = "update"
_TRAINING, _TESTING, _PLAY_OFF, _FINAL = range(4)


class Run:
    def __init__(
        self, order: Order[Any], objective: Objective, first: Log, goal: float, target: float | None
    ) -> None:
        """first: the log, unless the folder has one. goal: how many episodes are ordered."""
        self.order, self.objective, self.goal, self.target = order, objective, goal, target
        self._path, self._fruitless, self._episode_seconds = order.folder.path, 0, 0.0
        state = State.first(objective.shape)
        saved = load_checkpoint(self._path, state) or Checkpoint(first, state, [], {})
        self.log, self.state, self._best, self._under_way = saved
        self._saver = Saver(self._save)
        self._chosen: Point | None = None
        order.clock.charge(self.log.seconds)

    def is_complete(self) -> bool:
        """Whether the folder already holds all that was ordered."""
        final = self.log.final
        enough = self._has_used_up_time() or self.log.episodes >= self.goal or self._reaches(final)
        return enough and final is not None and has_model(self._path)

    def _has_used_up_time(self) -> bool:
        return self.log.budget_used >= (self.order.seconds or math.inf)

    def train(self, executor: Executor) -> None:
        with self.order.clock.starting_up():
            warming = functools.partial(run_episodes, self._batch(_TESTING), range(1))
            executor.warm_up(warming)
            list(executor.run([warming]))
        self.log.final = None
        with self._saver:
            self._learn(executor)
            if not self.log.final:
                self._choose(executor)

    def report(self) -> SearchTraining:
        log = self.log
        if log.failed_episodes:
            warnings.warn(
                f"episodes that failed and were left out: {log.failed_episodes:,}. "
                f"The first: {log.first_failure}",
                stacklevel=2,
            )
        if log.updates == log.skipped_updates and not self._reaches(log.final):
            cause = "the time ran out before the first update. Give it more --minutes"
            if log.updates:
                cause = "no direction ever changed the return. A larger --noise may help"
            warnings.warn(f"nothing was learned: {cause}.", stacklevel=2)
        assert log.final
        return SearchTraining(
            model=str(self._path / MODEL_FILE),
            plot=str(self._path / PLOT_FILE),
            mean_return=log.final.mean_return,
            reached=None if self.target is None else self._reaches(log.final),
            **{name: getattr(log, name) for name in (*Tally.model_fields, "settings", "final")},
        )

    def _learn(self, executor: Executor) -> None:
        log, clock = self.log, self.order.clock
        while True:
            if not log.returns or log.episodes >= log.returns[-1].episodes + EPISODES_BETWEEN_TESTS:
                self._follow(executor)
            if log.final or log.episodes >= self.goal or self._has_used_up_time():
                return
            # The last tests come out of the budget too, but may not take it all.
            rounds = (CANDIDATES + 1) * math.ceil(PLAY_OFF_EPISODES / executor.threads)
            rounds += math.ceil(FULL_TEST / executor.threads)
            left = clock.left - min(rounds * self._episode_seconds, (clock.budget or 0) / 2)
            self._show_progress()
            if left <= 0 or not self._update(executor, time.monotonic() + left):
                log.budget_used = clock.budget or 0.0
                return

    def _batch(self, stream: int, point: Point | None = None) -> Batch:
        key = self.order.seed, stream, self.log.updates
        return Batch(self.objective, point or self.state.point(), key)

    def _play(
        self, executor: Executor, name: str, batch: Batch, count: int, stop_at: float | None = None
    ) -> list[Episode]:
        """The batch's first `count` episodes, or fewer at `stop_at`. None is played twice."""
        episodes = self._under_way.setdefault(name, [])
        missing = range(len(episodes), count)
        size = max(1, int(JOB_SECONDS / (self._episode_seconds or JOB_SECONDS)))
        shares = executor.split(missing) if missing and executor.threads > 1 else [missing]
        parts = [share[i : i + size] for share in shares for i in range(0, len(share), size)]
        jobs = (functools.partial(run_episodes, batch, part) for part in parts)
        for played, part in zip(executor.run(jobs, stop_at), parts):
            if part.start == len(episodes):  # Or else the deadline has left a gap.
                episodes += played
            self._saver.save_if_due()
        return episodes[:count]

    def _update(self, executor: Executor, stop_at: float) -> bool:
        """False if the time ran out first."""
        log, settings = self.log, self.log.settings
        batch = self._batch(_TRAINING)._replace(noise=settings.noise, observe=settings.standardise)
        episodes = self._play(executor, _UPDATE, batch, 2 * settings.directions, stop_at)
        if len(episodes) < 2 * settings.directions:
            return False
        better = moved(self.state, settings, batch.key, episodes)
        state = better or self.state
        state = observed(state, episodes) if settings.standardise else state
        with self._saver.changing():
            self._check_hope(episodes)
            self._count_tests()
            self.state, self._under_way = state, {}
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

    def _count_tests(self) -> None:
        """Once they have had their effect, so that a run that goes on counts none twice."""
        for name in [name for name in self._under_way if name != _UPDATE]:
            episodes = self._under_way.pop(name)
            self.log.test_steps += sum(each.steps for each in episodes)
            self._count_failures(episodes)

    def _test(self, executor: Executor, name: str, batch: Batch, sizes: Sequence[int]) -> Test:
        for size in sizes:
            began, count = time.monotonic(), size - len(self._under_way.get(name, ()))
            episodes = self._play(executor, name, batch, size)
            if count > 0:
                seconds = (time.monotonic() - began) / math.ceil(count / executor.threads)
                self._episode_seconds = (seconds + (self._episode_seconds or seconds)) / 2
            totals = [each.total for each in episodes if not each.failure]
            test = Test(
                seconds=self.order.clock.spent,
                episodes=self.log.episodes,
                steps=self.log.steps,
                mean_return=statistics.mean(totals) if totals else None,
                tested=size,
            )
            if not self._reaches(test):
                break
        return test

    def _reaches(self, test: Test | None) -> bool:
        return test is not None and self.target is not None and _rank(test)[0] >= self.target

    def _follow(self, executor: Executor) -> None:
        """Add a point to the learning curve. If it is at the target, the run is over."""
        batch = self._batch(_TESTING)
        test = self._test(executor, "curve", batch, TEST_SIZES)
        with self._saver.changing():
            self._count_tests()
            self.log.add_to_curve(test)
            if self._reaches(test):
                self._chosen, self.log.final = batch.point, test
            if test.episodes and self.objective.trains_as_tested:
                best = [*self._best, Candidate(test, batch.point)]
                self._best = sorted(best, key=lambda each: _rank(each.test))[-CANDIDATES:]

    def _choose(self, executor: Executor) -> None:
        """The winner's return comes from episodes that had no part in the choice."""
        self.order.progress(Progress(f"testing on {FULL_TEST} episodes", 1.0))
        entrants = {each.test.episodes: each.point for each in self._best}
        entrants[self.log.episodes] = self.state.point()

        def play_off(episodes: int) -> tuple[float, int]:
            batch = self._batch(_PLAY_OFF, entrants[episodes])
            test = self._test(executor, f"play-off {episodes}", batch, [PLAY_OFF_EPISODES])
            return _rank(test)[0], episodes

        winner = max(entrants, key=play_off) if len(entrants) > 1 else self.log.episodes
        self._chosen = entrants[winner]
        final = self._test(executor, "final", self._batch(_FINAL, self._chosen), [FULL_TEST])
        earlier = (each.test for each in self._best if each.test.episodes == winner)
        found = {"mean_return": final.mean_return, "tested": FULL_TEST}
        with self._saver.changing():
            self._count_tests()
            self.log.final = next(earlier, final).model_copy(update=found)

    def _show_progress(self) -> None:
        log, clock = self.log, self.order.clock
        done = max(log.episodes / self.goal, clock.spent / (clock.budget or math.inf))
        mean = log.returns[-1].mean_return
        detail = f"{log.episodes:,} episodes" + ("" if mean is None else f", return {mean:,.4g}")
        self.order.progress(standing(self.order.game.name, done, clock.spent, detail))

    def _save(self) -> None:
        """Until the run is over, the model is whatever did best in a test."""
        self.log.seconds = self.order.clock.spent
        point = self._chosen or (self._best[-1].point if self._best else self.state.point())
        self.objective.save(self._path / MODEL_FILE, point)
        save_checkpoint(self._path, Checkpoint(self.log, self.state, self._best, self._under_way))
        plot_returns(self._path, self.log)


def _rank(test: Test) -> tuple[float, int]:
    """Between equal returns, the later weights are the better."""
    return -math.inf if test.mean_return is None else test.mean_return, test.episodes

"""The bookkeeping of a run: how its stages share the time, and the log that lets it go on."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import pydantic

from ruleshift.compute.executor import Job
from ruleshift.compute.threads import run_jobs
from ruleshift.errors import InputError
from ruleshift.learning.methods.alphago.playing import Batch
from ruleshift.learning.methods.alphago.summary import MOST_CUTS, AlphaGoTraining, Census, StageLog
from ruleshift.learning.order import Order
from ruleshift.learning.summary import SelfPlay
from ruleshift.nets.file import MODEL_FILE
from ruleshift.progress import Progress
from ruleshift.runs.clock import CHECKPOINT_SECONDS

LOG_FILE = "training.json"
SHARES = {"rollout": 5, "supervised": 15, "local": 25, "reinforced": 15, "games": 30, "value": 10}
"""Of the time. What a stage does not need goes to the later ones."""
EXPERT_STAGES = "rollout", "supervised", "local"
TITLES = {
    "rollout": "learning the rollout policy",
    "supervised": "learning the experts' moves",
    "local": "learning the experts' moves from close up",
    "reinforced": "playing earlier versions",
    "games": "playing games for the value",
    "value": "learning the value",
}
REPORT_SECONDS = 0.2


class Run:
    def __init__(self, order: Order, names: list[str]) -> None:
        self.order = order
        fresh = AlphaGoTraining(
            model=MODEL_FILE,
            started_from=None,
            seconds=0.0,
            games=0,
            positions=0,
            self_play=SelfPlay(nodes=0, cpu_seconds=0.0),
            curve=[],
            records=Census(),
            stages={name: StageLog() for name in names},
        )
        path = order.folder.path / LOG_FILE
        try:
            self.log = AlphaGoTraining.model_validate(order.folder.read_json(LOG_FILE) or fresh)
        except pydantic.ValidationError:
            raise InputError(
                f"{path}: this file is damaged. Start again with another --out."
            ) from None
        if self.log.format > fresh.format:
            raise InputError(f"{path}: a newer ruleshift wrote this run. Upgrade to go on with it.")
        order.clock.charge(self.log.seconds)

    def has_enough(self) -> bool:
        """Whether it has ended, with as much as this command asks for."""
        log, order = self.log, self.order
        if log.budget is None or not (order.folder.path / MODEL_FILE).exists():
            return False
        return log.games >= (order.games or math.inf) or log.budget >= (order.seconds or math.inf)

    def begin(self) -> None:
        """A run that had ended takes up again each stage that can gain from more time."""
        log = self.log
        for name, stage in log.stages.items():
            learned = stage.rate_cuts >= MOST_CUTS and not log.records.cut_short
            stage.complete &= log.budget is None or (name in EXPERT_STAGES and learned)
        log.budget = None

    def note_records(self, census: Census) -> None:
        """More games than before leave more to learn."""
        if census.training > self.log.records.training:
            self.log.records = census
            for stage in self.log.stages.values():
                stage.rate_cuts = 0

    def end(self) -> None:
        by_time = self.order.seconds and self.log.games != self.order.games
        self.log.budget = self.order.seconds if by_time else self.order.clock.spent
        self.save()

    def save(self) -> None:
        log, stages = self.log, self.log.stages.values()
        log.seconds, log.games = self.order.clock.spent, sum(stage.games for stage in stages)
        log.positions = sum(stage.plies for stage in stages)
        cpu_seconds = sum(stage.cpu_seconds for stage in stages)
        log.self_play = SelfPlay(nodes=log.positions, cpu_seconds=cpu_seconds)
        self.order.folder.write_json(LOG_FILE, log.model_dump())

    def result(self) -> AlphaGoTraining:
        """The log, with whole paths."""
        folder, result = self.order.folder.path, self.log.model_copy(deep=True)
        result.model = str(folder / MODEL_FILE)
        for stage in result.stages.values():
            stage.model = stage.model and str(folder / stage.model)
        return result

    @contextmanager
    def stage(self, name: str) -> Iterator["Stage"]:
        stage = Stage(self, name)
        try:
            yield stage
            stage.log.complete = True
        finally:
            stage.log.model = stage.file.name if stage.file.exists() else None
            stage.save()


class Stage:
    def __init__(self, run: Run, name: str) -> None:
        order, stages = run.order, run.log.stages
        self.game, self.log, self._run, self._name = order.game, stages[name], run, name
        self.file = order.folder.path / f"{name}.safetensors"
        self.keys = [order.seed, list(SHARES).index(name)]
        """They name its random numbers."""
        rest = list(stages)[list(stages).index(name) :]
        seconds = order.clock.left + sum(stages[later].seconds for later in rest)
        quota = seconds * SHARES[name] / sum(SHARES[later] for later in rest)
        self._saved_at, self._report_at = time.monotonic(), 0.0
        self._zero = self._saved_at - self.log.seconds
        self._stop_at = min(self._zero + quota, self._saved_at + order.clock.left)

    def has_time(self) -> bool:
        return time.monotonic() < self._stop_at

    def save_is_due(self) -> bool:
        return time.monotonic() > self._saved_at + CHECKPOINT_SECONDS

    def save(self) -> None:
        self._saved_at = time.monotonic()
        self.log.seconds = self._saved_at - self._zero
        self._run.save()

    def play(self, jobs: Iterable[Job[Batch]]) -> Iterator[Batch]:
        """Run jobs of self-play, and count their games."""
        log = self.log
        with closing(run_jobs(jobs, self._run.order.threads, self._stop_at)) as batches:
            for batch in batches:
                log.games += len(batch.played.plies)
                log.plies += len(batch.played.moves)
                log.cpu_seconds += batch.cpu_seconds
                yield batch
                self.report(f"{log.games:,} games")

    def report(self, detail: str) -> None:
        if time.monotonic() < self._report_at:
            return
        self._report_at = time.monotonic() + REPORT_SECONDS
        order, games = self._run.order, sum(log.games for log in self._run.log.stages.values())
        done = max(
            order.clock.spent / (order.seconds or math.inf), games / (order.games or math.inf)
        )
        left = order.clock.left if order.seconds else None
        order.progress(Progress(TITLES[self._name], min(1.0, done), left, detail))

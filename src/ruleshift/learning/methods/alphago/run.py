"""The bookkeeping of a run: how its stages share the time, and the log that lets it go on."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import pydantic

from ruleshift.compute.executor import Job
from ruleshift.compute.threads import run_jobs
from ruleshift.games.game import Game
from ruleshift.learning.methods.alphago.playing import Batch
from ruleshift.learning.methods.alphago.summary import MOST_CUTS, AlphaGoTraining, Census, StageLog
from ruleshift.learning.order import Order
from ruleshift.learning.saving import (
    CHECKPOINT_FILE,
    Every,
    Saver,
    has_model,
    have_same_shapes,
    read_logged,
    write_arrays,
)
from ruleshift.learning.summary import RESULT_FILE, SelfPlay
from ruleshift.nets.file import MODEL_FILE
from ruleshift.progress import Progress
from ruleshift.runs.folder import damaged, read_stored

if TYPE_CHECKING:
    from ruleshift.learning.methods.alphago.pupils import Pupil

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


class _Checkpoint(pydantic.BaseModel):
    """What goes with a pupil's state, in the middle of a stage."""

    stage: str
    steps: int
    log: StageLog


class Run:
    def __init__(self, order: Order[Game], names: list[str]) -> None:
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
        path = order.folder.path / RESULT_FILE
        self.log = read_stored(path, AlphaGoTraining) if path.exists() else fresh
        if list(self.log.stages) != names:
            raise damaged(path)
        order.clock.charge(self.log.seconds)

    def has_enough(self) -> bool:
        """Whether it has ended, with as much as this command asks for."""
        log, order = self.log, self.order
        if log.budget is None:
            return False
        is_enough = log.games >= (order.games or math.inf)
        is_enough |= log.budget >= (order.seconds or math.inf)
        return is_enough and has_model(order.folder.path)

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
        self.order.folder.write_json(RESULT_FILE, log.model_dump())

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
        yield stage
        stage.log.complete = True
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
        now, self._reports = time.monotonic(), Every(REPORT_SECONDS, at_once=True)
        self._zero = now - self.log.seconds
        self._stop_at = min(self._zero + quota, now + order.clock.left)

    def has_time(self) -> bool:
        return time.monotonic() < self._stop_at

    def save(self) -> None:
        self.log.seconds = time.monotonic() - self._zero
        self.log.model = self.file.name if self.file.exists() else None
        self._run.save()

    @contextmanager
    def teaching(self, pupil: "Pupil", keep: Callable[[], None]) -> Iterator[Saver]:
        """Take the pupil up where an interrupted command left it, and save it as it learns.

        keep: writes the stage's own file. The checkpoint holds the pupil and the stage's counts
        together, so that a kill between two files cannot set them apart.
        """
        path = self.file.with_name(CHECKPOINT_FILE)
        earlier, state = read_logged(path, _Checkpoint) if path.exists() else (None, {})
        if earlier and earlier.stage == self._name:
            if not have_same_shapes(state, pupil.state()):
                raise damaged(path)
            for name, view in pupil.state().items():
                view[...] = state[name]
            pupil.steps = earlier.steps
            for name, value in earlier.log:
                setattr(self.log, name, value)

        def save() -> None:
            keep()
            now = _Checkpoint(stage=self._name, steps=pupil.steps, log=self.log)
            write_arrays(path, pupil.state(), now)
            self.save()

        with Saver(save) as saver:
            yield saver
        path.unlink()

    def play(self, jobs: Iterable[Job[Batch]]) -> Iterator[Batch]:
        with closing(run_jobs(jobs, self._run.order.threads, self._stop_at)) as batches:
            for batch in batches:
                yield batch
                self.report(f"{self.log.games:,} games")

    def count(self, batch: Batch) -> None:
        self.log.games += len(batch.played.plies)
        self.log.plies += len(batch.played.moves)
        self.log.cpu_seconds += batch.cpu_seconds

    def report(self, detail: str) -> None:
        if not self._reports.is_due():
            return
        order, games = self._run.order, sum(log.games for log in self._run.log.stages.values())
        done = max(
            order.clock.spent / (order.seconds or math.inf), games / (order.games or math.inf)
        )
        left = order.clock.left if order.seconds else None
        order.progress(Progress(TITLES[self._name], min(1.0, done), left, detail))

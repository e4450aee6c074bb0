"""A study's models. Each has its own seed, and all have the same training."""

import dataclasses
import functools
import math
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from statistics import fmean

from ruleshift.arena.devices import has_gpu_for
from ruleshift.balance import plan
from ruleshift.balance.findings import Learning, Stage
from ruleshift.balance.study import Sitting, Study
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import counted
from ruleshift.compute.executor import Executor
from ruleshift.kernel.stopping import POLL_SECONDS
from ruleshift.learning.summary import Training
from ruleshift.nets.model import Model, load_model
from ruleshift.progress import Progress
from ruleshift.runs.models import starting_model

START_FILE = "start.safetensors"
CHECKPOINTS = (1 / 8, 1 / 2)
"""The shares of the first model's training at which it is kept, to be played against later."""
MIN_CHECKPOINT_SECONDS = 0.2
LEFTOVERS = ("checkpoint.safetensors", "draft.safetensors", "replay", "training.json")


def has_gpu(study: Study) -> bool:
    with study.clock.starting_up():
        games = [subject.game for subject in study.subjects]
        return has_gpu_for(games, study.executor, study.request.device)


def suits_gpu(study: Study, effort: plan.Effort) -> bool:
    """One answer for every model, or the comparison would measure the devices."""
    if not has_gpu(study):
        return False
    from ruleshift.learning.hardware import GPU_SECONDS

    return study.request.device == "cuda" or (effort.seconds or 0) >= GPU_SECONDS


def load_trainer(study: Study, course: plan.Course) -> None:
    study.show(Progress("Getting ready", 0.0, detail="a first run compiles for a minute or so"))
    with study.clock.starting_up():
        # PyTorch takes seconds to import, and a study that has its models never needs it.
        from ruleshift.learning.alphazero import warm_up

        for subject in study.subjects:
            warm_up(subject.game, study.executor, course.device)


def choose_starts(study: Study) -> None:
    """Save the model that a baseline and its variants all start from, as the cache may change.

    A head start for only some of them would pass for an effect of the rules.
    """
    if study.request.from_scratch or study.standing.longest_training:
        return
    for root in {subject.root for subject in study.subjects}:
        model = starting_model(root.game, cached=study.request.seconds is not None)
        compared = [subject for subject in study.subjects if subject.root is root]
        if model and all(_suits(model, subject) for subject in compared):
            model.save(study.folder.path / root.folder / START_FILE)


def train_models(study: Study, course: plan.Course, count: int) -> None:
    """Bring every subject up to `count` models."""
    threads = study.request.threads
    effort, each = course.effort_on(threads), course.lane_threads(threads)
    waiting = [
        (subject, number)
        for number in range(count)
        for subject in study.subjects
        if len(study.roster(subject).models) <= number
    ]
    for first in range(0, len(waiting), course.lanes):
        wave = [
            _Trainee(study, subject, number, study.executor.share(each, lane), course.device)
            for lane, (subject, number) in enumerate(waiting[first : first + course.lanes])
        ]
        for trainee, learning in zip(wave, _side_by_side(wave, effort)):
            study.roster(trainee.subject).models.append(learning)


def _side_by_side(wave: Sequence["_Trainee"], effort: plan.Effort) -> list[Learning]:
    """After Ctrl-C or an error, each stops at the end of its generation, and saves."""
    if len(wave) == 1:
        return [wave[0].learn(effort)]
    with ThreadPoolExecutor(len(wave)) as lanes:
        try:
            futures = [lanes.submit(trainee.learn, effort) for trainee in wave]
            while (state := wait(futures, POLL_SECONDS, FIRST_EXCEPTION)).not_done:
                for future in state.done:
                    future.result()
            return [future.result() for future in futures]
        finally:
            for trainee in wave:
                trainee.is_wanted = False


def add_models(study: Study, sitting: Sitting) -> None:
    """More games cannot narrow the spread between models, so more minutes buy more of both."""
    course, request = study.players.course, study.request
    if not (course and study.standing.finish) or request.games or request.seconds is None:
        return
    if course.device == "cuda" and not has_gpu(study):
        return
    rosters, course = [study.roster(each) for each in study.subjects], course.on(request.threads)
    seconds = course.effort_on(request.threads).seconds
    each = fmean(seconds or fmean(m.seconds for m in roster.models) for roster in rosters)
    have = min(len(roster.models) for roster in rosters)
    round_seconds = each * course.waves(len(rosters))
    if sitting.models is None:
        sitting.models = have + plan.models_to_add(study.clock.left, round_seconds, have)
    if more := sitting.models - have:
        study.say(f"First, {counted(more, 'more model')} of each game, trained as the others were.")
        load_trainer(study, course)
        for count in range(have + 1, sitting.models + 1):
            train_models(study, course, count)
            study.save_players()
            drop_leftovers(study)


def drop_leftovers(study: Study) -> None:
    """Once players.json lists a model, drop what only its further training would need."""
    for roster in study.players.rosters.values():
        for model in roster.models:
            for name in LEFTOVERS:
                path = (study.folder.path / model.model).with_name(name)
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _suits(model: Model, subject: Subject) -> bool:
    return model.covers(subject.game) and subject.game.is_akin(subject.root.game)


class _Trainee:
    def __init__(
        self, study: Study, subject: Subject, number: int, executor: Executor, device: str
    ) -> None:
        self.study, self.subject, self.number, self.executor = study, subject, number, executor
        self.device, self.is_wanted = device, True
        name = f"training-{number + 1}" if number else "training"
        self.folder = study.folder.path / subject.folder / name
        self.seed = study.seed(subject, name)
        path = study.folder.path / study.roster(subject).root / START_FILE
        start = load_model(path) if path.exists() else None
        self.start = start if start and _suits(start, subject) else None

    def learn(self, effort: plan.Effort) -> Learning:
        if not self.number:
            self.study.roster(self.subject).checkpoints = self._checkpoints(effort)
        training = self._train(effort)
        return Learning(
            **dict(self._stage(Path(training.model), training.seconds)),
            seed=self.seed,
            started_from=training.started_from,
            positions=training.positions,
            curve=[] if self.number else training.curve,
        )

    def _checkpoints(self, effort: plan.Effort) -> list[Stage]:
        stages: list[Stage] = []
        for number, share in enumerate(CHECKPOINTS, 1):
            seconds = effort.seconds and share * effort.seconds
            if seconds and seconds < MIN_CHECKPOINT_SECONDS:
                continue
            path = self.folder / f"early-{number}.safetensors"
            if not path.exists():
                if seconds and not stages:
                    # A run takes its settings from its first budget, which must be the whole one.
                    self._train(plan.Effort(seconds=effort.seconds, games=1))
                games = effort.games and max(1, round(share * effort.games))
                load_model(self._train(plan.Effort(seconds=seconds, games=games)).model).save(path)
            stages.append(self._stage(path, seconds or 0.0))
        return stages

    def _stage(self, path: Path, seconds: float) -> Stage:
        model, name = load_model(path), path.relative_to(self.study.folder.path).as_posix()
        return Stage(model=name, digest=model.digest, seconds=seconds, games=model.card.games)

    def _train(self, effort: plan.Effort) -> Training:
        from ruleshift.learning.alphazero import train_alphazero

        began = time.monotonic()
        try:
            return train_alphazero(
                self.subject.game,
                self.folder,
                seconds=effort.seconds,
                games=effort.games,
                seed=self.seed,
                threads=self.executor,
                device=self.device,
                start=self.start,
                progress=functools.partial(self._show, began, effort),
            )
        finally:
            with self.study.turn:
                self._note_length(began, effort)
                self.study.save_standing()

    def _note_length(self, began: float, effort: plan.Effort) -> None:
        taken, standing = time.monotonic() - began, self.study.standing
        taken = min(taken, effort.seconds or math.inf)
        standing.longest_training = max(standing.longest_training, taken)

    def _show(self, began: float, effort: plan.Effort, step: Progress) -> None:
        if not self.is_wanted:
            raise KeyboardInterrupt
        if step.fraction is not None:
            stage, detail = f"Learning {self.subject.name}", f"model {self.number + 1}, "
            with self.study.turn:
                self._note_length(began, effort)
                self.study.show(dataclasses.replace(step, stage=stage, detail=detail + step.detail))

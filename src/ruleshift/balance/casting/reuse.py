"""An earlier study as the baseline: its models and games are taken over, and its settings too."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from statistics import fmean
from typing import TypeVar

from ruleshift.balance import plan
from ruleshift.balance.casting.training import START_FILE
from ruleshift.balance.findings import Stage
from ruleshift.balance.study import SCRATCH, Players, Roster, Standing, Study
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import listed
from ruleshift.errors import InputError, RecordError
from ruleshift.files import UNFINISHED, replacing
from ruleshift.games.game import Game
from ruleshift.records.carried import carried_game
from ruleshift.rules import Rules
from ruleshift.runs.folder import read_run, read_stored

AnyStage = TypeVar("AnyStage", bound=Stage)


class Earlier:
    def __init__(self, path: Path) -> None:
        self.path = path
        read_run(path)  # It refuses a newer format.
        self.players = read_stored(path / "players.json", Players)
        self.standing = read_stored(path / "standing.json", Standing)
        if not (self.players.search and self.players.rosters and self.standing.ladder):
            raise self._error(
                "this folder holds no study that has begun to play. Name one, or RULES"
            )
        self.search = self.players.search

    def baseline_for(self, variants: Sequence[Game]) -> Game:
        """The variants' nearest ancestor that it studied, or else its own baseline."""
        studied = {roster.digest for roster in self.players.rosters.values()}
        lines = [list(_ancestors(variant.rules)) for variant in variants]
        for rules in lines[0]:
            shared = all(rules.digest in {each.digest for each in line} for line in lines)
            if shared and rules.digest in studied:
                return Game(rules)
        first = next(iter(self.players.rosters.values()))
        if same := [variant for variant in variants if variant.rules.digest == first.digest]:
            return same[0]
        try:
            return carried_game(first.rules)
        except RecordError:
            raise self._error(
                f"it studied {first.name}, which is written in Python and is no parent of these "
                "rules. Name its RULES instead"
            ) from None

    def default_seconds(self, subjects: Sequence[Subject], threads: int) -> float:
        """What each game cost there, for each game that is new here."""
        new = max(1, len(subjects) - len(self._lenders(subjects)))
        return max(
            new * self.standing.seconds / len(self.players.rosters),
            self._training_seconds(new, threads) / plan.LEARNING_SHARE,
        )

    def check_options(self, subjects: Sequence[Subject], request: plan.Request) -> None:
        """The variants must be played as the baseline was."""
        players, roster = self.players, self._baseline(subjects)
        if request.player != players.player:
            raise self._option("--player", players.player)
        if request.protocol != players.protocol:
            raise self._option("--protocol", players.protocol)
        if request.max_moves not in (None, roster.max_moves):
            raise self._option("--max-moves", roster.max_moves)
        if request.from_scratch and any(each.started_from for each in roster.models):
            raise self._option("--from-scratch", None)
        if players.course and players.course.device == "cuda" != request.device:
            raise self._error("its models were trained on a GPU, so new ones need --device cuda")

    def check_budget(self, subjects: Sequence[Subject], request: plan.Request) -> None:
        new = [each.name for each in subjects if each not in self._lenders(subjects)]
        needed = self._training_seconds(len(new), request.threads)
        reason = f"to train {listed(new or ['it'])} as the models in {self.path} were trained"
        plan.check_budget(request, needed / plan.MOST_REUSED_LEARNING_SHARE, reason)

    def identity(self, subjects: Sequence[Subject]) -> str:
        """Differs for another study, but not for this one with more games."""
        roster = self._baseline(subjects)
        return roster.models[0].digest if roster.models else str(self.search.variety)

    def lend(self, study: Study) -> None:
        """Copy what the two studies have in common into the new one."""
        baseline = self._baseline(study.subjects)
        for subject in study.subjects:
            roster = study.roster(subject)
            roster.max_moves, roster.opening_plies = baseline.max_moves, baseline.opening_plies
        for subject, folder in self._lenders(study.subjects).items():
            self._lend_subject(study, subject, folder)
        if (start := self.path / baseline.root / START_FILE).exists():
            _copy(start, study.folder.path / study.subjects[0].folder / START_FILE)
        course = self.players.course
        study.players.course = course and course.on(study.request.threads)
        study.standing.ladder = self.standing.ladder

    def _lend_subject(self, study: Study, subject: Subject, folder: str) -> None:
        own, lent = study.roster(subject), self.players.rosters[folder]
        source, target = self.path / folder, study.folder.path / subject.folder
        for path in source.rglob("*"):
            if path.is_file() and not (path.match(UNFINISHED) or path.parent.name == SCRATCH):
                _copy(path, target / path.relative_to(source))
        own.models = [_moved(each, subject) for each in lent.models]
        own.checkpoints = [_moved(each, subject) for each in lent.checkpoints]
        own.reused_seconds = self.standing.seconds / len(self.players.rosters)
        study.standing.marks[subject.folder] = self.standing.marks.get(folder, {})
        notes = study.notes(subject)
        notes.diversity.divergence = notes.diversity.divergence_back = None
        notes.efforts.pop("divergence", None)
        if notes.review.rule_use or subject.baseline:
            notes.reviewed = ("", 0)
        study.save_notes(subject, notes)

    def _lenders(self, subjects: Sequence[Subject]) -> dict[Subject, str]:
        """The folder of each subject that it has. A renamed copy is to get models of its own."""
        found: dict[Subject, str] = {}
        for subject in subjects:
            alike = {
                folder: roster.name == subject.name
                for folder, roster in self.players.rosters.items()
                if roster.digest == subject.game.rules.digest and folder not in found.values()
            }
            if alike and (subject is subjects[0] or any(alike.values())):
                found[subject] = max(alike, key=alike.__getitem__)
        return found

    def _baseline(self, subjects: Sequence[Subject]) -> Roster:
        if subjects[0] not in (lenders := self._lenders(subjects)):
            raise self._error(f"the rules of {subjects[0].name} have changed since that study")
        return self.players.rosters[lenders[subjects[0]]]

    def _training_seconds(self, games: int, threads: int) -> float:
        """For all the models of so many games."""
        if not (course := self.players.course):
            return 0.0
        course, models = course.on(threads), next(iter(self.players.rosters.values())).models
        seconds = course.effort_on(threads).seconds
        waves = course.waves(games * course.models)
        return waves * (seconds or fmean(each.seconds for each in models))

    def _option(self, option: str, value: object) -> InputError:
        how = f"without {option}" if value is None else f"with {option} {value}"
        return self._error(f"that study was made {how}, and so must this one be")

    def _error(self, reason: str) -> InputError:
        return InputError(f"--baseline {self.path}: {reason}.")


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as temporary, source.open("rb") as old, temporary.open("wb") as new:
        shutil.copyfileobj(old, new)


def _ancestors(rules: Rules) -> Iterator[Rules]:
    while rules.parent:
        yield (rules := rules.parent)


def _moved(stage: AnyStage, subject: Subject) -> AnyStage:
    inside = PurePosixPath(stage.model).parts[1:]
    return stage.model_copy(update={"model": "/".join([subject.folder, *inside])})

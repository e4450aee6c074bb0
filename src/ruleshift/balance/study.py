"""A study in progress: its folder, its clock, and what it has done so far."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import pydantic

from ruleshift.arena.games import opening_plies
from ruleshift.balance.findings import (
    BestPlay,
    Diversity,
    FairOpening,
    Learning,
    Review,
    Search,
    Stage,
)
from ruleshift.balance.ledger import Ledger, Mark
from ruleshift.balance.plan import Course, Protocol, Request
from ruleshift.balance.scratch import Recalling, Scratch
from ruleshift.balance.series import Series
from ruleshift.balance.subjects import Subject
from ruleshift.compute.executor import Executor
from ruleshift.progress import Progress, Reporter
from ruleshift.records.carried import carry
from ruleshift.runs.clock import CLOCK_SAVE_SECONDS, Clock
from ruleshift.runs.folder import RunFolder, read_stored
from ruleshift.solving.results import Flaw

FolderName = Annotated[str, pydantic.StringConstraints(pattern=r"^[a-z0-9-]+$")]
PAPER_PLIES = 20
SCRATCH = "scratch"
"""In a subject's folder: what a stage that is under way would need after a stop."""


class Roster(pydantic.BaseModel):
    """One subject's players, and the settings of its games."""

    name: str
    digest: str
    rules: Any
    """As a record carries them."""
    root: FolderName
    """The folder of the subject that holds the model which training started from."""
    max_moves: int
    opening_plies: int
    reused_seconds: float | None = None
    """What its models and games cost the earlier study that lent them, if one did."""
    models: list[Learning] = []
    checkpoints: list[Stage] = []
    """Of the first model, earliest first."""


class Players(pydantic.BaseModel):
    """players.json. Once the search is chosen, models can be added but never changed."""

    protocol: Protocol = "ruleshift"
    player: str | None = None
    course: Course | None = None
    rosters: dict[FolderName, Roster] = {}
    search: Search | None = None


class Finish(pydantic.BaseModel):
    """The budget that was last played out."""

    seconds: float
    games: int | None


class Span(pydantic.BaseModel):
    """A stage's time, by the study's clock."""

    began: float
    seconds: float


class Sitting(pydantic.BaseModel):
    """How a budget is being spent, so that after a stop a stage has only the rest of its time."""

    budget: float | None
    shared: float | None
    """The seconds that the stages share: after a smaller budget, only what is new."""
    models: int | None = None
    """For each game, if this budget adds some."""
    spans: dict[str, Span] = {}


class Standing(pydantic.BaseModel):
    """standing.json. It is small, and written about once a second."""

    seconds: float = 0.0
    longest_training: float = 0.0
    """Of any one model, in seconds."""
    ladder: tuple[int, ...] = ()
    openings: tuple[tuple[str, ...], ...] = ()
    marks: dict[str, dict[str, Mark]] = {}
    """By the subject's folder and the series' key."""
    finish: Finish | None = None
    sitting: Sitting | None = None


class Notes(pydantic.BaseModel):
    """notes.json: what was worked out with a subject's players, so that a rebuild needs none."""

    efforts: dict[str, float] = {}
    """The seconds that each inquiry was allowed."""
    best_play: BestPlay = BestPlay()
    diversity: Diversity = Diversity()
    fairest_openings: list[FairOpening] = []
    flaws: list[Flaw] = []
    review: Review = Review()
    reviewed: tuple[str, int] = ("", 0)
    """What that review depended on, such as the headline; and how many games it had."""
    searched: tuple[str, int] = ("", 0)
    """The same, for the flaws."""


class Study:
    def __init__(
        self,
        folder: RunFolder,
        subjects: Sequence[Subject],
        request: Request,
        executor: Executor,
        clock: Clock,
        progress: Reporter,
    ) -> None:
        self.folder = folder
        self.subjects = subjects
        self.request = request
        self.executor = executor
        self.progress = progress
        self.turn = threading.Lock()
        """Held by any other thread that shows progress or saves."""
        self.players = read_stored(folder.path / "players.json", Players)
        self.standing = read_stored(folder.path / "standing.json", Standing)
        self.clock = clock
        clock.charge(self.standing.seconds)
        self.players.protocol, self.players.player = request.protocol, request.player
        for subject in subjects:
            self.players.rosters.setdefault(subject.folder, self._new_roster(subject))

    def _new_roster(self, subject: Subject) -> Roster:
        """Games that are compared share their settings, so that only their rules differ."""
        compared = [other.game for other in self.subjects if other.root is subject.root]
        scaled = min(map(opening_plies, compared))
        return Roster(
            name=subject.name,
            digest=subject.game.rules.digest,
            rules=carry(subject.game.rules),
            root=subject.root.folder,
            max_moves=self.request.max_moves or max(g.default_max_moves for g in compared),
            opening_plies=PAPER_PLIES if self.request.protocol == "paper" else scaled,
        )

    def roster(self, subject: Subject) -> Roster:
        return self.players.rosters[subject.folder]

    def seed(self, subject: Subject, purpose: str) -> int:
        return subject.seed(self.request.seed, purpose)

    def save_players(self) -> None:
        self.save_standing()
        self.folder.write_json("players.json", self.players.model_dump(mode="json"))

    def save_standing(self) -> None:
        self.standing.seconds = self.clock.spent
        self.folder.write_json("standing.json", self.standing.model_dump(mode="json"))

    def notes(self, subject: Subject) -> Notes:
        return read_stored(self.folder.path / subject.folder / "notes.json", Notes)

    def save_notes(self, subject: Subject, notes: Notes) -> None:
        self.folder.write_json(f"{subject.folder}/notes.json", notes.model_dump(mode="json"))
        self.save_standing()

    def scratch(self, subject: Subject, name: str) -> Path:
        return self.folder.path / subject.folder / SCRATCH / name

    def clear_scratch(self) -> None:
        for subject in self.subjects:
            shutil.rmtree(self.folder.path / subject.folder / SCRATCH, ignore_errors=True)

    @contextmanager
    def own_threads(self, subject: Subject, stage: str, *about: object) -> Iterator[int | Executor]:
        """For a stage's own games. No clock bounds those of fixed work, so they are kept.

        about: what they depend on, besides the folder's identity.
        """
        if self.request.seconds is not None:
            yield self.executor.own_threads
            return
        with Scratch(self.scratch(subject, f"{stage}.jsonl"), about) as scratch:
            yield Recalling(self.executor.own_threads, scratch)

    def mark(self, series: Series) -> Mark:
        return self.standing.marks.get(series.subject.folder, {}).get(series.key, Mark())

    def ledger(self, series: Series) -> Ledger:
        return Ledger(self.folder.path, series, self.mark(series))

    def commit(self, ledger: Ledger) -> None:
        """Make the games appended to a ledger count, from the next `save_standing`."""
        series = ledger.series
        self.standing.marks.setdefault(series.subject.folder, {})[series.key] = ledger.mark

    def say(self, message: str) -> None:
        self.progress(Progress(message))

    def show(self, step: Progress) -> None:
        """Pass on a step's progress; by the clock, that of the whole study is what matters."""
        if self.clock.spent - self.standing.seconds > CLOCK_SAVE_SECONDS:
            self.save_standing()
        if step.fraction is not None and self.clock.budget is not None:
            left = self.clock.left
            step = Progress(step.stage, 1 - left / self.clock.budget, left, step.detail)
        self.progress(step)

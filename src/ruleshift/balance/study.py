"""A study in progress: its folder, its clock, and what it has done so far."""

import math
from collections.abc import Sequence
from typing import TypeVar

import pydantic

from ruleshift.arena.games import opening_plies
from ruleshift.balance.findings import Learning, Search
from ruleshift.balance.ledger import Ledger, Mark
from ruleshift.balance.plan import Request
from ruleshift.balance.subjects import Subject
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.progress import Progress, Reporter
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder

Stored = TypeVar("Stored", bound=pydantic.BaseModel)


class Players(pydantic.BaseModel):
    """players.json. Once the search is chosen the players never change, so games can be pooled."""

    learning: dict[str, Learning] = {}
    """By the subject's folder."""
    search: Search | None = None


class Standing(pydantic.BaseModel):
    """standing.json. It is small, and written about once a second."""

    seconds: float = 0.0
    """The time spent, once the players are settled."""
    trained: dict[str, float] = {}
    """Until then, the seconds of training in each subject's folder."""
    ladder: tuple[int, ...] = ()
    marks: dict[str, dict[int, Mark]] = {}
    finished_seconds: float = 0.0
    """The largest budget that has been played out on this ladder."""


class Study:
    def __init__(
        self,
        folder: RunFolder,
        subjects: Sequence[Subject],
        request: Request,
        clock: Clock,
        progress: Reporter,
    ) -> None:
        self.folder = folder
        self.subjects = subjects
        self.request = request
        self.progress = progress
        self.players = self._read("players.json", Players)
        self.standing = self._read("standing.json", Standing)
        self.clock = clock
        if self.players.search:
            clock.charge(self.standing.seconds)

    def settle(self, search: Search) -> None:
        """Fix the players for good."""
        self.players.search = search
        self.save_standing()
        self.folder.write_json("players.json", self.players.model_dump(mode="json"))

    def save_standing(self) -> None:
        if self.players.search:
            self.standing.seconds = self.clock.spent
        self.folder.write_json("standing.json", self.standing.model_dump(mode="json"))

    def move_cap(self, subject: Subject) -> int:
        return self.request.max_moves or max(g.default_max_moves for g in self._compared(subject))

    def opening_plies(self, subject: Subject) -> int:
        return min(map(opening_plies, self._compared(subject)))

    def _compared(self, subject: Subject) -> list[Game]:
        """Games that are compared share their settings, so that only their rules differ."""
        return [other.game for other in self.subjects if other.root is subject.root]

    def ledger(self, subject: Subject, nodes: int) -> Ledger:
        mark = self.standing.marks.get(subject.folder, {}).get(nodes, Mark())
        return Ledger(self.folder.path, subject, nodes, mark)

    def commit(self, ledger: Ledger) -> None:
        """Make the games appended to a ledger count."""
        self.standing.marks.setdefault(ledger.subject.folder, {})[ledger.nodes] = ledger.mark
        self.save_standing()

    def say(self, message: str) -> None:
        self.progress(Progress(message))

    def show(self, step: Progress) -> None:
        """Pass on a step's progress; by the clock, that of the whole study is what matters."""
        if step.fraction is not None and self.clock.budget is not None:
            left = self.clock.left
            step = Progress(step.stage, 1 - left / self.clock.budget, left, step.detail)
        self.progress(step)

    def _read(self, name: str, model: type[Stored]) -> Stored:
        try:
            return model.model_validate(self.folder.read_json(name) or {})
        except pydantic.ValidationError:
            raise InputError(
                f"{self.folder.path / name}: this file of the study is damaged. "
                "Restore it, or start again with another --out."
            ) from None


def check_budget(request: Request, needed: float, reason: str) -> None:
    """Refuse a budget under `needed` seconds, and name one that will do."""
    if request.seconds is not None and request.seconds < needed - 1e-6:
        step = 0.1 if needed < 180 else 1
        minutes = math.ceil(needed / 60 / step - 1e-9) * step
        raise InputError(
            f"--minutes {request.seconds / 60:g} is too few {reason}. "
            f"It needs --minutes {minutes:g} or more."
        )

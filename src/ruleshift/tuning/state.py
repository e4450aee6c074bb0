"""What a tuning's folder keeps, and what was asked of it."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pydantic

from ruleshift.balance.findings import Tally
from ruleshift.errors import InputError
from ruleshift.tuning.standing import Target

STATE_FILE = "standing.json"
LEAST_TOP_UP = 0.2
"""Of the time used. Further rounds replace the figures, so they must not be starved."""
Round: TypeAlias = Literal["survey", "narrow", "final", "confirm"]


@dataclass(frozen=True)
class Request:
    target: Target
    seconds: float | None
    """None for fixed work."""
    games: int | None
    nodes: int | None
    max_moves: int | None
    seed: int
    from_scratch: bool
    device: str = "cpu"
    """For training."""


class Underway(pydantic.BaseModel):
    """What this round has decided, so that it goes on after a stop. Times are the clock's."""

    began: float
    trainees: list[int] = []
    training_seconds: dict[int, float] = {}
    """By setting."""
    nodes: int | None = None
    race_ends: float | None = None


class State(pydantic.BaseModel):
    """standing.json. Lists are by setting."""

    seconds: float = 0.0
    """Used so far."""
    budget: float = 0.0
    games: int = 0
    """The seconds and the games that `to_do` was planned for."""
    done: int = 0
    to_do: list[Round] = []
    models: list[str] = []
    """The file of the model that played each setting last."""
    tallies: list[Tally] = []
    confirmation: Tally | None = None
    underway: Underway | None = None

    def take_on(self, request: Request) -> bool:
        """Adopt a budget if it leaves work, and say whether it does. Raises InputError."""
        seconds, games = request.seconds or 0, request.games or 0
        most_games = max(self.games, self.confirmation.games if self.confirmation else 0)
        if not (self.to_do or seconds > max(self.budget, self.seconds) or games > most_games):
            return False
        as_planned = self.to_do and 0 < self.budget <= seconds
        needed = (1 + LEAST_TOP_UP) * self.seconds
        if not as_planned and 0 < seconds < needed:
            raise InputError(
                f"--minutes is the total for the folder, which has used {self.seconds / 60:.1f}, "
                f"so {seconds / 60:g} leaves too little for more rounds. {at_least(needed)}."
            )
        self.budget, self.games = seconds, games
        return True


def at_least(seconds: float) -> str:
    return f"Give at least {math.ceil(seconds / 6) / 10:g}"

"""What a tuning's folder keeps, and what was asked of it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import pydantic

from ruleshift.errors import InputError
from ruleshift.runs.folder import RunFolder
from ruleshift.tuning.standing import Target
from ruleshift.tuning.tally import Tally

STATE_FILE = "standing.json"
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
    threads: int
    from_scratch: bool


class State(pydantic.BaseModel):
    """Written after each round. Lists are by setting."""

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

    @classmethod
    def read(cls, folder: RunFolder) -> "State":
        try:
            return cls.model_validate(folder.read_json(STATE_FILE) or {})
        except pydantic.ValidationError:
            raise InputError(
                f"{folder.path / STATE_FILE}: this file is damaged. Start again with another --out."
            ) from None

    def write(self, folder: RunFolder) -> None:
        folder.write_json(STATE_FILE, self.model_dump())

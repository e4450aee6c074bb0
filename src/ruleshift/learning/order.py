"""What `train` hands to a method."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pydantic

from ruleshift.errors import RulesError
from ruleshift.games.game import Game
from ruleshift.progress import Reporter
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder, Subject

Learned = TypeVar("Learned", bound=Subject)


def check_has_moves(game: Game) -> None:
    if ending := game.start().ending():
        raise RulesError(f"{game.name}: the game is over at the start ({ending}).")


class MethodOptions(pydantic.BaseModel):
    """The options that only some methods take. A field `step_size` is `--step-size`."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def identity(self) -> dict[str, Any]:
        """What a command must repeat in order to go on with a run."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def check(self, game: Game, device: str, from_scratch: bool) -> None:
        """Raise InputError now, before a folder is claimed for options that cannot work."""


@dataclass(frozen=True)
class Order(Generic[Learned]):
    """What to learn, where, and for how long."""

    game: Learned
    """For the methods that take one, it may be a Gymnasium task."""
    folder: RunFolder
    """Locked, and perhaps holding earlier work to go on from."""
    seconds: float | None
    """With `games`, a total for the folder; the first to be reached ends the run. None for fixed
    work, which must repeat exactly."""
    games: int | None
    seed: int
    threads: int
    device: str
    from_scratch: bool
    clock: Clock
    """The time that this command has used."""
    progress: Reporter

"""What `train` hands to a method."""

from dataclasses import dataclass
from typing import Any

import pydantic

from ruleshift.games.game import Game
from ruleshift.progress import Reporter
from ruleshift.runs.clock import Clock
from ruleshift.runs.folder import RunFolder


class MethodOptions(pydantic.BaseModel):
    """The options that only some methods take. A field `step_size` is `--step-size`."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def identity(self) -> dict[str, Any]:
        """What a command must repeat in order to go on with a run."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def check(self, game: Game, device: str, from_scratch: bool) -> None:
        """Raise InputError now, before a folder is claimed for options that cannot work."""


@dataclass(frozen=True)
class Terms:
    """Where, and for how long, whatever is to be learned."""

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


@dataclass(frozen=True)
class Order(Terms):
    game: Game

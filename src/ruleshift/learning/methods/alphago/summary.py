"""What an AlphaGo run reports. It is also the log from which the run goes on."""

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.learning.summary import Omissions, Training

MOST_CUTS = 3
"""A stage that has halved its rate so often has learned all that it can."""


class Census(Omissions):
    """What became of the games in the records."""

    training: int = 0
    validation: int = 0
    held_out: int = 0
    positions: int = 0
    """Of the training games."""
    cut_short: bool = False
    """Whether the time for reading ran out."""


class StageLog(pydantic.BaseModel):
    """What one stage has done, over all the commands that worked on it."""

    model: str | None = None
    """Its file, which is a PLAYER."""
    complete: bool = False
    seconds: float = 0.0
    positions: int = 0
    """Trained on, repeats included."""
    rate_cuts: int = 0
    source: str | None = None
    """A hash of the policy that it started from."""
    games: int = 0
    """Of self-play, as are the next two."""
    plies: int = 0
    cpu_seconds: float = 0.0
    shards: int = 0
    """Files of games."""
    next_game: int = 0
    """No game has had this number or a later one. A deadline leaves gaps among the earlier."""
    accuracy: Estimate | None = None
    """The share of the experts' moves in held-out games that its policy puts first."""
    value_error: float | None = None
    """The mean squared error of its value in held-out games."""
    blind_error: float | None = None
    """The same for a value that is always 0."""


class AlphaGoTraining(Training):
    """`games` and `positions` are those of self-play."""

    records: Census
    stages: dict[str, StageLog]
    budget: float | None = None
    """The seconds that the run was given, once it has ended."""

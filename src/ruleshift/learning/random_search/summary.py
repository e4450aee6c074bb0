"""What a run of random search reports."""

import pydantic

from ruleshift.learning.random_search.optimiser import Settings
from ruleshift.learning.summary import Training


class Test(pydantic.BaseModel):
    """A point of the learning curve: the policy itself, on fresh episodes."""

    seconds: float
    episodes: int
    """Of training, so far."""
    steps: int
    mean_return: float | None
    """None if every episode failed."""
    tested: int
    """How many episodes the mean is of, any that failed included."""


class Tally(pydantic.BaseModel):
    seconds: float = 0.0
    episodes: int = 0
    steps: int = 0
    """Of training."""
    test_steps: int = 0
    updates: int = 0
    skipped_updates: int = 0
    failed_episodes: int = 0
    """Those that raised or returned no number, in training and in tests."""
    first_failure: str | None = None
    returns: list[Test] = pydantic.Field(default=[], repr=False)


class SearchTraining(Tally):
    """What a run on a Gymnasium task made."""

    model_config = pydantic.ConfigDict(serialize_by_alias=True)

    format: int = 1
    model: str
    """The model file."""
    mean_return: float | None = pydantic.Field(serialization_alias="return")
    """Of 100 fresh episodes, with the task's own rewards. None if all of them failed."""
    final: Test
    """That test, with the moment of training at which the model's weights were taken."""
    reached: bool | None
    """Whether that is the target or more; None without a target."""
    settings: Settings
    plot: str


class MatchTraining(SearchTraining, Training):
    """For a board game an episode is a match, and the return is the score against `random`."""

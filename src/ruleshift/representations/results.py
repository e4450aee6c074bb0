"""What `pretrain` and `probe` return."""

from typing import Literal

import pydantic

from ruleshift.arena.estimate import Estimate
from ruleshift.learning.summary import Omissions

FORMAT = 1


class Census(Omissions):
    """How many games or images are in each part."""

    unit: Literal["game", "image"]
    training: int = 0
    validation: int = 0
    test: int = 0


class TaskScore(pydantic.BaseModel):
    accuracy: Estimate
    """On the test part."""
    chance: float


class Point(pydantic.BaseModel):
    steps: int
    accuracy: dict[str, float]
    """By task, on the validation part."""


class Pretraining(pydantic.BaseModel):
    format: int = FORMAT
    model: str
    chart: str
    width: int
    depth: int
    seconds: float
    steps: int
    data: Census
    tasks: dict[str, TaskScore]
    curve: list[Point]


class Reading(pydantic.BaseModel):
    """One probe of one layer. Accuracies count every class alike."""

    network: Literal["model", "untrained", "input"]
    layer: str
    features: int
    validation: float
    accuracy: Estimate
    """Of logistic regression, on the test part."""
    mlp: Estimate | None = None


class Finding(pydantic.BaseModel):
    """What can be told about one target."""

    classes: list[str]
    rare_classes: list[str]
    """Left out, for want of examples."""
    chance: float
    examples: tuple[int, int, int]
    """In training, validation and the test."""
    layers: list[Reading]
    model: Reading
    """The layer that did best in validation; and likewise for the two baselines."""
    untrained: Reading
    input: Reading
    over_untrained: Estimate
    """The model's accuracy less the baseline's, on the same examples."""
    over_input: Estimate


class Probing(pydantic.BaseModel):
    format: int = FORMAT
    model: str
    chart: str
    data: Census
    targets: dict[str, Finding] = {}
    skipped: dict[str, str] = {}
    """The reason, by target."""

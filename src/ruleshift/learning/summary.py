"""What a training run reports."""

from pathlib import Path

import pydantic

from ruleshift.progress import Progress

RESULT_FILE = "training.json"


class Point(pydantic.BaseModel):
    """A point of the learning curve: one generation."""

    seconds: float
    games: int
    value_loss: float
    """The mean squared error of the value."""
    policy_loss: float
    """The cross-entropy of the policy, in nats."""
    mean_plies: float
    draw_rate: float


class SelfPlay(pydantic.BaseModel):
    nodes: int
    """Evaluations by the network."""
    cpu_seconds: float


class Training(pydantic.BaseModel):
    """What a training run made."""

    format: int = 1
    model: str
    """The model file."""
    started_from: str | None
    """The name of the rules whose model gave the first weights; None if it learned from nothing."""
    seconds: float
    games: int
    positions: int
    self_play: SelfPlay
    curve: list[Point] = pydantic.Field(repr=False)


class Omissions(pydantic.BaseModel):
    """The games or images that could not be used."""

    left_out: int = 0
    first_fault: str | None = None

    def leave_out(self, fault: object) -> None:
        self.left_out += 1
        self.first_fault = self.first_fault or str(fault)


def standing(name: str, done: float, spent: float, detail: str) -> Progress:
    """done: the share of the run. Its first moments say little about the time left."""
    done = min(1.0, done)
    left = spent * (1 / done - 1) if done and spent > 1 else None
    return Progress(f"learning {name}", done, left, detail)


def enough(folder: Path, count: int, unit: str = "games") -> Progress:
    return Progress(f"{folder} already holds {count:,} {unit}; that is enough.")

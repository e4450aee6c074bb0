"""How a long job tells its caller where it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None
    """From 0 to 1; None marks a message to show once."""
    seconds_left: float | None = None
    detail: str = ""


Reporter: TypeAlias = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """The reporter that shows nothing."""

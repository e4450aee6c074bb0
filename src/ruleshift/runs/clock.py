"""The time that a run has used, over all the commands that worked on it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_START_UP_SECONDS = 4.0
"""Loading PyTorch and the compiled code takes about this long. Any more is compilation."""
MAX_START_UP_SHARE = 0.2
CHECKPOINT_SECONDS = 15
"""How often training saves, by any method; and so does a proof."""
CLOCK_SAVE_SECONDS = 5
"""How often a study or a tuning notes the time that it has used, if nothing else is saved."""


class Clock:
    def __init__(self, budget: float | None) -> None:
        self.budget = budget
        self._zero = time.monotonic()
        self._start_up_left = min(MAX_START_UP_SECONDS, MAX_START_UP_SHARE * (budget or 0))

    @property
    def spent(self) -> float:
        return time.monotonic() - self._zero

    @property
    def left(self) -> float:
        return float("inf") if self.budget is None else max(0.0, self.budget - self.spent)

    def charge(self, seconds: float) -> None:
        """Count work that an earlier command did."""
        self._zero -= seconds

    @contextmanager
    def starting_up(self) -> Iterator[None]:
        """Count the few seconds that loading takes, but not a first compilation."""
        began = time.monotonic()
        try:
            yield
        finally:
            taken = time.monotonic() - began
            counted = min(taken, self._start_up_left)
            self._start_up_left -= counted
            self._zero += taken - counted

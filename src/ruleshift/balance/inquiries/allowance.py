"""How much work an inquiry may do: by the clock, or a fixed amount that repeats exactly."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ruleshift.balance.study import Notes

Result = TypeVar("Result")
MOST_GROWTH = 40
WORTH_REPEATING = 2.0
"""Work is done again only at this many times the size, or with this many times the seconds."""


class Allowance:
    """seconds: None for fixed work."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float | None:
        return None if self.seconds is None else max(0.0, self._end - time.monotonic())

    def parts(self, weights: Sequence[float], most: float = math.inf) -> Iterator["Allowance"]:
        """In turn, so that what one leaves goes to those after it."""
        for index, weight in enumerate(weights):
            left = self.left
            share = weight / sum(weights[index:])
            yield Allowance(None if left is None else min(left * share, most))

    def affords(self, seconds: float) -> bool:
        return self.left is None or seconds <= self.left

    def is_new(self, notes: Notes, inquiry: str) -> bool:
        """Whether the inquiry has yet to be made, or would now be made much better."""
        earlier = notes.efforts.get(inquiry)
        if earlier is not None and (self.seconds or 0) <= WORTH_REPEATING * earlier:
            return False
        notes.efforts[inquiry] = self.seconds or 0.0
        return True

    def grow(
        self, work: Callable[[int], Result], least: int, most: int, fixed: int, done: float = 0.0
    ) -> Result:
        """The result of `work(size)`, at about the largest size that there is time for.

        done: the seconds that an earlier command put into the work of the least size.
        """
        size = min(least if self.seconds is not None else max(fixed, least), most)
        while True:
            began, done = time.monotonic() - done, 0.0
            result = work(size)
            room = 0.9 * size * (self.left or 0) / max(time.monotonic() - began, 1e-4)
            if size >= most or room < min(WORTH_REPEATING * size, most):
                return result
            size = min(int(room), most, MOST_GROWTH * size)

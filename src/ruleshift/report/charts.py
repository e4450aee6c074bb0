"""The geometry of the charts. Templates draw them in HTML and SVG, so that they fit any width."""

import difflib
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ruleshift.balance.wording import MINUS

Curve = Sequence[tuple[float, float]]
MAX_STEPS = 4
SPANS = 20
"""A curve is averaged over this many equal spans: single batches of games are mostly noise."""


@dataclass(frozen=True)
class Axis:
    """A range that starts and ends at round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float]) -> "Axis":
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        high = high if high - low > 1e-6 else low + 1
        decade = 10 ** math.floor(math.log10((high - low) / MAX_STEPS))
        for step in (decade * factor for factor in (1, 2, 5, 10, 20)):
            first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
            if last - first <= MAX_STEPS:
                break
        return cls([round(step * count, 9) for count in range(first, last + 1)])

    def at(self, value: float) -> float:
        """How far along the axis a value lies, in percent."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def label(self, tick: float, signed: bool = False) -> str:
        return f"{tick:{'+' if signed and tick else ''},.9g}".replace("-", MINUS)


@dataclass(frozen=True)
class Lines:
    """Curves on shared axes."""

    x: Axis
    y: Axis
    paths: list[str]
    """SVG points for each curve, in a 100 by 100 box."""

    @classmethod
    def through(cls, curves: Sequence[Curve], from_zero: bool = False) -> "Lines":
        x = Axis.over([0.0, *(x for curve in curves for x, _ in curve)])
        y = Axis.over([*[0.0] * from_zero, *(y for curve in curves for _, y in curve)])
        # A line of one point is drawn only if it goes somewhere, if only to itself.
        curves = [[*curve] * 2 if len(curve) == 1 else curve for curve in curves]
        paths = [" ".join(f"{x.at(a):g},{100 - y.at(b):g}" for a, b in curve) for curve in curves]
        return cls(x, y, paths)


def thinned(curve: Curve) -> Curve:
    span = (curve[-1][0] if curve else 0) / SPANS or 1
    groups = itertools.groupby(curve, key=lambda point: min(point[0] // span, SPANS - 1))
    return [(fmean(xs), fmean(ys)) for xs, ys in (zip(*group) for _, group in groups)]


def stairs(heights: Sequence[float], width: float) -> Curve:
    """The outline of a histogram."""
    corners = [((bar + side) * width, top) for bar, top in enumerate(heights) for side in (0, 1)]
    return [*corners, (len(heights) * width, 0.0)]


def marked(text: str, other: str | None) -> list[tuple[str, bool]]:
    """`text` in runs of words, each with whether `other` lacks it."""
    words, others = (re.findall(r"\w+|\W", each) for each in (text, other or ""))
    runs: list[tuple[str, bool]] = []
    for kind, first, end, _, _ in difflib.SequenceMatcher(None, words, others).get_opcodes():
        run = "".join(words[first:end])
        new = kind != "equal" or not run.strip()
        if runs and runs[-1][1] == new:
            run = runs.pop()[0] + run
        if run:
            runs.append((run, new))
    return runs

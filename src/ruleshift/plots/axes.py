"""The geometry of a chart, in percent of its frame, so that a template can give it any size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Curve = Sequence[tuple[float, float]]
MAX_STEPS = 4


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
        return f"{tick:{'+' if signed and tick else ''},.9g}".replace("-", "\N{MINUS SIGN}")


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

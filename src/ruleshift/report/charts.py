"""What the page's charts and comparisons are made from."""

import difflib
import itertools
import re
from collections.abc import Sequence
from statistics import fmean

from ruleshift.plots.axes import Curve

SPANS = 20
"""A curve is averaged over this many equal spans: single batches of games are mostly noise."""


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

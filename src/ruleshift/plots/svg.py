"""Charts as SVG files with nothing to fetch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from ruleshift.files import write_file
from ruleshift.plots.axes import Axis, Curve, Lines


class Panel(NamedTuple):
    title: str
    x_label: str
    curves: Mapping[str, Curve]
    """Up to four, by name."""


class Interval(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def plot_curves(path: Path, title: str, panels: Sequence[Panel]) -> None:
    """Draw the panels side by side."""
    drawn = [(panel, Lines.through(list(panel.curves.values()), True)) for panel in panels]
    _write(path, "curves.svg", title=title, panels=drawn)


def plot_intervals(path: Path, title: str, x_label: str, rows: Sequence[Interval]) -> None:
    """Draw each value as a dot on a line."""
    axis = Axis.over(end for row in rows for end in (row.low, row.high))
    _write(path, "intervals.svg", title=title, x_label=x_label, rows=rows, axis=axis)


def _write(path: Path, template: str, **parts: object) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ruleshift.plots"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lines = templates.get_template(template).render(parts).split("\n")
    # XML has no way to hold most control characters, and a name may have them.
    write_file(path, "\n".join("".join(filter(str.isprintable, line)) for line in lines))

"""What a run of random search keeps in its folder, beside the model."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple

from ruleshift.learning.random_search.episodes import Point
from ruleshift.learning.random_search.optimiser import Settings, State
from ruleshift.learning.random_search.summary import Tally, Test
from ruleshift.nets.file import FileCard, damaged, read_model_file, write_model_file
from ruleshift.plots.svg import Panel, plot_curves

CHECKPOINT_FILE, PLOT_FILE = "checkpoint.safetensors", "curve.svg"
MAX_POINTS = 500


class Candidate(NamedTuple):
    """Weights that did well in a test."""

    test: Test
    point: Point


class Log(FileCard, Tally):
    kind: str = "random search"
    settings: Settings
    nodes: int = 0
    cpu_seconds: float = 0.0
    """Of the training episodes."""
    budget_used: float = 0.0
    """The seconds ordered by the last command that ran out of them."""
    final: Test | None = None
    """Of the model, once a command has ended."""

    def add_to_curve(self, test: Test) -> None:
        if len(self.returns) >= MAX_POINTS:  # Keep half, evenly spread over the episodes.
            width = 2 * test.episodes / MAX_POINTS
            groups = itertools.groupby(self.returns, lambda each: each.episodes // width)
            self.returns = [next(group) for _, group in groups]
        self.returns.append(test)


class _Card(Log):
    candidates: list[Test] = []  # noqa: RUF012 (pydantic copies a default)


def save_checkpoint(folder: Path, log: Log, state: State, candidates: list[Candidate]) -> None:
    tensors = state._asdict()
    for number, (_, point) in enumerate(candidates):
        tensors |= {f"{number}.{name}": each for name, each in point._asdict().items()}
    card = _Card(**dict(log), candidates=[each.test for each in candidates])
    write_model_file(folder / CHECKPOINT_FILE, card, tensors)


def load_checkpoint(folder: Path, like: State) -> tuple[Log, State, list[Candidate]] | None:
    """Raises ModelError, as for a state of other shapes than `like`."""
    if not (folder / CHECKPOINT_FILE).exists():
        return None
    file = read_model_file(folder / CHECKPOINT_FILE)
    card = file.card(_Card)

    def read(prefix: str, model: State | Point) -> list[Any]:
        found = [file.tensors.get(prefix + name) for name in model._fields]
        if any(each is None or each.shape != own.shape for each, own in zip(found, model)):
            raise damaged(file.source)
        return found

    points = [Point(*read(f"{n}.", like.point())) for n in range(len(card.candidates))]
    log = Log(**{name: getattr(card, name) for name in Log.model_fields})
    return log, State(*read("", like)), list(map(Candidate, card.candidates, points))


def plot_returns(folder: Path, log: Log) -> None:
    tests = [(each, each.mean_return) for each in log.returns if each.mean_return is not None]
    panels = [
        Panel("Return", "episodes", {"": [(each.episodes, mean) for each, mean in tests]}),
        Panel("Return", "seconds", {"": [(each.seconds, mean) for each, mean in tests]}),
    ]
    title = f"Learning {log.rules['name']} by {log.settings.rule.upper()}"
    plot_curves(folder / PLOT_FILE, title, panels)

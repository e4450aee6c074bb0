"""What a run of random search keeps in its folder, beside the model."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pydantic

from ruleshift.learning.random_search.episodes import Episode, Point
from ruleshift.learning.random_search.optimiser import Settings, State
from ruleshift.learning.random_search.summary import Tally, Test
from ruleshift.learning.saving import CHECKPOINT_FILE
from ruleshift.nets.file import FileCard, damaged, read_model_file, write_model_file
from ruleshift.plots.svg import Panel, plot_curves

PLOT_FILE = "curve.svg"
MAX_POINTS = 500
UnderWay: TypeAlias = dict[str, list[Episode]]
"""The first episodes of the update and the tests that have begun, by a name for each."""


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


class _Figures(pydantic.BaseModel):
    """An `Episode` but for its sums. The numbers of one that failed are 0."""

    total: float
    score: float
    steps: int
    seen: int
    nodes: int
    cpu_seconds: float
    failure: str | None


class _Card(Log):
    candidates: list[Test] = []  # noqa: RUF012 (pydantic copies a default)
    under_way: dict[str, list[_Figures]] = {}  # noqa: RUF012


class Checkpoint(NamedTuple):
    log: Log
    state: State
    candidates: list[Candidate]
    under_way: UnderWay


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    log, state, candidates, under_way = checkpoint
    tensors, card = state._asdict(), _Card(**dict(log))
    for number, (test, point) in enumerate(candidates):
        tensors |= {f"{number}.{name}": each for name, each in point._asdict().items()}
        card.candidates.append(test)
    for name, episodes in under_way.items():
        card.under_way[name] = []
        for number, episode in enumerate(episodes):
            if episode.failure:
                episode = episode._replace(total=0.0, score=0.0, sums=None)
            card.under_way[name].append(_Figures.model_validate(episode._asdict()))
            if episode.sums is not None:
                tensors[f"{name}.{number}"] = episode.sums
    write_model_file(folder / CHECKPOINT_FILE, card, tensors)


def load_checkpoint(folder: Path, like: State) -> Checkpoint | None:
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
    under_way = {
        name: [Episode(**dict(x), sums=file.tensors.get(f"{name}.{n}")) for n, x in enumerate(rows)]
        for name, rows in card.under_way.items()
    }
    log = Log(**{name: getattr(card, name) for name in Log.model_fields})
    candidates = list(map(Candidate, card.candidates, points))
    return Checkpoint(log, State(*read("", like)), candidates, under_way)


def plot_returns(folder: Path, log: Log) -> None:
    tests = [(each, each.mean_return) for each in log.returns if each.mean_return is not None]
    panels = [
        Panel("Return", "episodes", {"": [(each.episodes, mean) for each, mean in tests]}),
        Panel("Return", "seconds", {"": [(each.seconds, mean) for each, mean in tests]}),
    ]
    title = f"Learning {log.rules['name']} by {log.settings.rule.upper()}"
    plot_curves(folder / PLOT_FILE, title, panels)

"""The objective of a Gymnasium task: the return of a linear policy."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ruleshift.kernel import Array
from ruleshift.learning.random_search.episodes import Episode, Point
from ruleshift.tasks.episode import run_episode
from ruleshift.tasks.policy import Policy

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task


@dataclass(frozen=True)
class Control:
    task: "Task"
    survival_bonus: float
    """Taken from each step's reward in training, where it would teach standing still."""
    trains_as_tested = True

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.task.actions.shape, self.task.inputs)

    def episode(self, point: Point, nudge: Array | None, seed: int, stop: Array) -> Episode:
        weights = point.weights if nudge is None else point.weights + nudge
        policy = Policy(weights * point.scale, point.mean, self.task.actions, {})
        with self.task.environment() as env:
            total, steps, sums = run_episode(env, policy, seed, stop)
        return Episode(total, total - self.survival_bonus * steps, steps, steps, sums)

    def save(self, path: Path, point: Point) -> None:
        rules = self.task.rules.as_json()
        Policy(point.weights * point.scale, point.mean, self.task.actions, rules).save(path)

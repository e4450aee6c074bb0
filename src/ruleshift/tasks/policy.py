"""A linear policy, and its file. Using one needs no Gymnasium."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ruleshift.errors import InputError, ModelError
from ruleshift.kernel import Array
from ruleshift.nets.file import FileCard, damaged, read_model_file, write_model_file

KIND = "policy"


@dataclass(frozen=True)
class Actions:
    """What a task accepts. One of the two is given."""

    choices: Array | None = None
    """int[A]: the discrete actions."""
    bounds: Array | None = None
    """[2, *A]: the lowest and highest continuous action, in the task's type of number."""

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.choices if self.bounds is None else self.bounds[0])  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """Call it with an observation, and it returns the action.

    Its outputs are `matrix @ (observation - mean)`. A continuous action is the outputs, clipped to
    the task's bounds; a discrete one is the choice with the highest output.
    """

    matrix: Array
    mean: Array
    actions: Actions
    rules: dict[str, Any]
    """The task's "name", and under "settings" the arguments that it was learned with."""

    def __repr__(self) -> str:
        return f"<Policy for {self.rules.get('name')}>"

    def __call__(self, observation: Any) -> Any:
        if np.shape(observation) != self.mean.shape:
            raise InputError(
                f"an observation of {self.rules.get('name')} has the shape {self.mean.shape}, "
                f"not {np.shape(observation)}."
            )
        outputs = self.matrix @ (observation - self.mean)
        if (bounds := self.actions.bounds) is not None:
            return outputs.clip(*bounds).astype(bounds.dtype)
        assert self.actions.choices is not None
        return int(self.actions.choices[outputs.argmax()])

    def save(self, path: Path) -> None:
        actions = {name: each for name, each in vars(self.actions).items() if each is not None}
        tensors = {"matrix": self.matrix, "mean": self.mean, **actions}
        write_model_file(path, FileCard(kind=KIND, rules=self.rules), tensors)


def load_policy(path: str | Path) -> Policy:
    """The policy that `train` left for a Gymnasium task, from its run folder or its model file."""
    file = read_model_file(path)
    rules, tensors = file.card(FileCard).rules, file.tensors
    if file.kind != KIND:
        raise ModelError(
            f"{file.source}: this is a model of {rules.get('name')}, not a policy for a task."
        )
    if set(tensors) not in ({"matrix", "mean", "choices"}, {"matrix", "mean", "bounds"}):
        raise damaged(file.source)
    matrix, mean = tensors["matrix"], tensors["mean"]
    actions = Actions(tensors.get("choices"), tensors.get("bounds"))
    has_ends = actions.bounds is None or actions.bounds.shape[:1] == (2,)
    if not (has_ends and matrix.size and matrix.shape == (*actions.shape, mean.size)):
        raise damaged(file.source)
    return Policy(matrix, mean, actions, rules)

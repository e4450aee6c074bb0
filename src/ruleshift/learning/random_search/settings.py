"""The options of `--method ars` and `--method es`, and their defaults for each objective."""

from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import pydantic

from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.learning.order import MethodOptions
from ruleshift.learning.random_search.optimiser import Settings
from ruleshift.players.syntax import Word

if TYPE_CHECKING:
    from ruleshift.tasks.task import Task

MAX_DIRECTIONS = 100_000
Variant = Literal["v1", "v1-t", "v2", "v2-t"]


class Defaults(NamedTuple):
    step: float
    noise: float
    directions: int
    top: int
    survival_bonus: float = 0.0
    variant: Variant = "v2-t"


PAPER = {
    "Swimmer": Defaults(0.02, 0.01, 1, 1, variant="v1"),
    "Hopper": Defaults(0.01, 0.025, 8, 4, 1.0),
    "HalfCheetah": Defaults(0.02, 0.03, 32, 4),
    "Walker2d": Defaults(0.03, 0.025, 40, 30, 1.0),
    "Ant": Defaults(0.015, 0.025, 60, 20, 1.0),
    "Humanoid": Defaults(0.02, 0.0075, 230, 230, 5.0),
}
"""Those of Mania, Guy and Recht, as RL Baselines3 Zoo and the authors' README give them. On
Swimmer the paper's best variant is V1."""
OTHER_TASKS = Defaults(0.02, 0.03, 16, 8)
BOARD_GAMES = Defaults(0.02, 0.03, 16, 8, variant="v1-t")
ES_STEP, ES_NOISE = 0.01, 0.02
"""From the code of Salimans et al."""
ES_FEWEST_DIRECTIONS = 8
"""Ranks say little about fewer episodes."""


def defaults_for(game: "Game | Task") -> Defaults:
    if isinstance(game, Game):
        return BOARD_GAMES
    return OTHER_TASKS if game.spec.namespace else PAPER.get(game.spec.name, OTHER_TASKS)


class SearchOptions(MethodOptions):
    step: float | None = pydantic.Field(None, gt=0, le=100)
    noise: float | None = pydantic.Field(None, gt=0, le=100)
    directions: int | None = pydantic.Field(None, ge=1, le=MAX_DIRECTIONS)
    opponent: Annotated[Literal["self", "random"], Word] = "random"
    survival_bonus: float | None = None
    # A run may go on to another target, and in another place.
    target: float | None = pydantic.Field(None, exclude=True)
    cluster: str | None = pydantic.Field(None, exclude=True)

    def check(self, game: "Game | Task", device: str, from_scratch: bool) -> None:
        self.settings(defaults_for(game))
        if isinstance(game, Game) and self.survival_bonus is not None:
            raise InputError(f"--survival-bonus is for Gymnasium tasks, and {game.name} is a game.")
        if not isinstance(game, Game) and "opponent" in self.model_fields_set:
            raise InputError(f"--opponent is for board games, and {game.name} is a task.")

    def settings(self, usual: Defaults) -> Settings:
        raise NotImplementedError


class EsOptions(SearchOptions):
    def settings(self, usual: Defaults) -> Settings:
        directions = self.directions or max(usual.directions, ES_FEWEST_DIRECTIONS)
        return Settings(
            rule="es",
            step=self.step or ES_STEP,
            noise=self.noise or ES_NOISE,
            directions=directions,
            top=directions,
            standardise=usual.variant.startswith("v2"),
        )


class ArsOptions(SearchOptions):
    variant: Annotated[Variant, Word] | None = None
    top: int | None = pydantic.Field(None, ge=1, le=MAX_DIRECTIONS)

    def settings(self, usual: Defaults) -> Settings:
        variant, directions = self.variant or usual.variant, self.directions or usual.directions
        top = directions
        if variant.endswith("-t"):
            top = self.top or max(1, directions * usual.top // usual.directions)
        elif self.top:
            raise InputError(f"{variant} uses every direction. --top needs --variant {variant}-t.")
        if top > directions:
            raise InputError(f"--top {top} is more than --directions, which is {directions}.")
        return Settings(
            rule="ars",
            step=self.step or usual.step,
            noise=self.noise or usual.noise,
            directions=directions,
            top=top,
            standardise=variant.startswith("v2"),
        )

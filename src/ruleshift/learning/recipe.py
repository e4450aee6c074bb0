"""The settings of AlphaZero training, worked out from the game."""

import json
import os

import pydantic

from ruleshift.games.game import Game
from ruleshift.learning.selfplay import SAMPLES, Style
from ruleshift.nets.model import Model

MAX_REPLAY_BYTES = 400_000_000


class Recipe(pydantic.BaseModel):
    """Fixed when a run starts. Schedules follow the positions played, never the time left."""

    hidden: int = 128
    value: int = 32
    policy: int = 32
    nodes: int = 32
    max_plies: int
    random_plies: int
    result_weight: float = 0.85
    variety: float = 0.0
    capacity: int
    """The most positions in the replay window."""
    window_share: float = 0.4
    batch: int = 1024
    reuse: float = 3.0
    """How often a position is trained on, on average."""
    rate: float = 3e-3
    rate_steps: float = 2000
    weight_decay: float = 0.01
    own_rate: float = 1.0
    move_rate: float = 1.0
    dense_rate: float = 1.0
    average_share: float = 0.03
    head_start: int = 0
    generation: int = 20_000

    @property
    def style(self) -> Style:
        return Style(
            self.nodes, self.max_plies, self.random_plies, self.result_weight, self.variety
        )

    def generation_positions(self, positions: int) -> int:
        """Generations start small, while each teaches much, and grow."""
        return min(max(positions // 16, 2 * self.batch), self.generation)

    def window(self, positions: int) -> int:
        return max(int(self.window_share * positions), 8 * self.batch)

    def learning_rate(self, steps: int) -> float:
        return self.rate * min(1.0, (steps + 1) / 20) / (1 + steps / self.rate_steps) ** 0.5

    def averaging(self, steps: int) -> float:
        """The players use a running average of the weights; each step has this share in it."""
        return 1 / (1 + self.average_share * steps)


def recipe_for(game: Game, cpu_seconds: float | None = None, start: Model | None = None) -> Recipe:
    plies = game.family.typical_plies
    row_bytes = game.starts[0].nbytes + 4 * SAMPLES + 4
    return Recipe(
        **{
            "max_plies": max(60, 3 * plies),
            **(
                dict(zip(("hidden", "value", "policy"), start.widths))
                | {"head_start": start.card.positions}
                if start
                else {}
            ),
            "random_plies": max(3, plies // 5),
            "capacity": min(1_000_000, MAX_REPLAY_BYTES // row_bytes),
            **json.loads(os.environ.get("X_RECIPE", "{}")),
        }
    )

"""The settings of AlphaZero training, worked out from the game and the budget.

The numbers come from matches between models of chess and Go that had equal CPU time.
"""

import math

import pydantic

from ruleshift.games.game import Game
from ruleshift.learning.selfplay import SAMPLES, Style
from ruleshift.nets.model import Model

MAX_REPLAY_POSITIONS = 1_000_000
MAX_REPLAY_BYTES = 400_000_000
WIDTHS = {0: (128, 32, 32), 480: (256, 32, 32), 14_400: (512, 64, 64)}
"""Of the hidden, value and policy layers, by the CPU-seconds from which they are used."""
LEAST_NODES, MOST_NODES = 32, 256
NODES_PER_THREAD = 16
"""One learner keeps up with the positions that threads play at this many nodes each."""
FEW_THREADS, MOST_THREADS = 16, 64
"""Searches are deepened for this many, in a short run and in a long one."""
LONG_GAME_PLIES = 144
"""Beyond a few threads, a shorter game gets more nodes for each, as its nodes cost less."""
GAMES_PER_THREAD = 4
"""In a generation, at least; with fewer, most threads would wait for the longest game."""
LEAST_CORE_GAMES, MOST_CORE_GAMES = 48, 192
"""Side by side on a core: enough that the network's time outweighs Python's."""
GPU_NODES = 64
LARGE_BATCH_SECONDS = 120
"""A shorter run on a GPU needs many steps more than it needs efficient ones."""
LEAST_GPU_GAMES, GPU_GAMES_PER_SECOND = 4096, 64
"""More games side by side are faster, but each takes longer, which a short run cannot wait for."""
MAX_GPU_REPLAY_POSITIONS = 8_000_000
GPU_REPLAY_SHARE = 0.2
"""Of its free memory."""


class Recipe(pydantic.BaseModel):
    """Fixed when a run starts. Schedules follow the positions played, never the time left."""

    widths: tuple[int, int, int]
    style: Style
    capacity: int
    """The most positions in the replay window."""
    head_start: int
    """The positions behind the model that gave the first weights."""
    window_share: float = 0.2
    largest_generation: int = 20_000
    batch: int = 512
    reuse: float = 2.0
    """How often a position is trained on, on average."""
    rate: float = 1.5e-3
    rate_steps: int = 2000
    """After this many steps the rate falls as one over their square root."""
    most_inherited_steps: int = 150_000
    """A head start lowers the first rate by at most this, which leaves room to learn new rules."""
    average_share: float = 0.03
    young_positions: int = 1_000_000
    least_result_weight: float = 0.5
    least_generation: int = 0
    """The positions that keep every thread, or a GPU, playing."""
    least_batches: int = 1
    """Of a generation's games on cores, where they share a network's batches."""
    side_by_side: int = LEAST_GPU_GAMES
    """The games on this machine's GPU."""
    for_gpu: bool = False
    """Whether the sizes are a GPU's. Another device can go on with them, more slowly."""
    in_tensors: bool = False
    """Whether PyTorch alone trains the network, as a GPU and a residual network need."""

    def style_at(self, positions: int) -> Style:
        """Results teach most at first. As the searches' values improve, results add only noise."""
        maturity = max(1.0, (self.head_start + positions) / self.young_positions) ** 0.6
        weight = max(1 - (1 - self.style.result_weight) * maturity, self.least_result_weight)
        return self.style._replace(result_weight=weight)

    def generation_positions(self, positions: int) -> int:
        """Generations start small, while each teaches much, and grow."""
        usual = min(max(positions // 16, 4 * self.batch), self.largest_generation)
        return max(usual, self.least_generation)

    def window(self, positions: int) -> int:
        recent = int(self.window_share * (self.head_start + positions))
        return min(max(recent, 16 * self.batch, 2 * self.least_generation), self.capacity)

    def steps_for(self, positions: int) -> int:
        return math.ceil(positions * self.reuse / self.batch)

    def learning_rate(self, steps: int) -> float:
        inherited = min(self.steps_for(self.head_start), self.most_inherited_steps)
        warming = min(1.0, (steps + 1) / (20 + inherited / 1000))
        return self.rate * warming / math.sqrt(1 + (inherited + steps) / self.rate_steps)

    def averaging(self, steps: int) -> float:
        """Self-play uses a running average of the weights; each step has this share in it."""
        return 1 / (1 + self.average_share * steps)


def recipe_for(
    game: Game, seconds: float | None = None, threads: int = 1, start: Model | None = None
) -> Recipe:
    """Fixed work (no `seconds`) gets settings that do not depend on the threads."""
    cpu_seconds, plies = (seconds or 0) * threads, game.family.typical_plies
    widths = WIDTHS[max(least for least in WIDTHS if least <= cpu_seconds)]
    nodes = LEAST_NODES * (cpu_seconds / 240) ** 0.3
    # Deep searches make long generations, of which a short run would have too few.
    busy = min(threads, MOST_THREADS, max(FEW_THREADS, int(seconds))) if seconds else 0
    fed = round(busy * max(1, LONG_GAME_PLIES / plies)) if busy > FEW_THREADS else busy
    if start:  # Shallower searches than a model learned from would teach it to play worse.
        nodes = max(nodes, LEAST_NODES * (start.card.positions / 4e6) ** 0.33)
    style = Style(
        nodes=max(min(8 * round(nodes / 8), MOST_NODES), LEAST_NODES, NODES_PER_THREAD * fed),
        max_plies=max(60, 3 * plies),
        random_plies=min(max(3, plies // 3), 24),
        result_weight=max(0.9, 1 - 7 / plies),
        # A short game has few good openings, and self-play would only repeat them.
        random_share=min(max(0.5, 32 / plies), 0.9),
    )
    return Recipe(
        widths=start.widths if start else widths,
        style=style,
        capacity=min(MAX_REPLAY_POSITIONS, MAX_REPLAY_BYTES // _row_bytes(game)),
        least_generation=GAMES_PER_THREAD * busy * plies,
        head_start=start.card.positions if start else 0,
        # A margin is so much less noisy than a result that it stays worth more than the searches.
        least_result_weight=min(0.88, style.result_weight) if game.family.has_margins else 0.5,
    )


def _row_bytes(game: Game) -> int:
    return game.starts[0].nbytes + 4 * SAMPLES + 4


def for_planes(recipe: Recipe, game: Game, jobs: int, head_start: int) -> Recipe:
    """A residual network plays far fewer positions, so it takes smaller steps and more of each.

    jobs: how many batches of games a generation must fill.
    """
    changes = {"in_tensors": True, "batch": 128, "reuse": 4.0, "rate": 4e-3}
    least = jobs * LEAST_CORE_GAMES * game.family.typical_plies // 2
    changes |= {"least_batches": jobs, "least_generation": least, "head_start": head_start}
    nodes = min(max(LEAST_NODES, NODES_PER_THREAD * jobs), MOST_NODES)
    return recipe.model_copy(update={**changes, "style": recipe.style._replace(nodes=nodes)})


def for_gpus(recipe: Recipe, game: Game, seconds: float | None, lent: int, free: int) -> Recipe:
    """These sizes are estimates: no match has tuned them.

    lent: a cluster's GPUs; with none, this machine's plays. free: its bytes, or 0 if it has none.
    """
    of_planes, is_long = recipe.in_tensors, (seconds or 0) >= LARGE_BATCH_SECONDS
    games = max(LEAST_GPU_GAMES, 0 if of_planes else int(GPU_GAMES_PER_SECOND * (seconds or 0)))
    # Each job of a cluster's GPU plays its games to the end, so it must have many.
    least = lent * LEAST_GPU_GAMES * game.family.typical_plies
    changes: dict[str, object] = {"for_gpu": True, "side_by_side": games, "least_generation": least}
    changes["largest_generation"] = max(least, 1 << 17 if of_planes else 1 << 20)
    if free:
        room = int(GPU_REPLAY_SHARE * free) // _row_bytes(game)
        batch = (256 if of_planes else 1024) * (4 if is_long else 1)
        changes |= {"in_tensors": True, "batch": batch, "rate": 2e-3, "reuse": 2.0}
        changes["capacity"] = min(MAX_GPU_REPLAY_POSITIONS, room)
    nodes = min(GPU_NODES * max(1, lent), MOST_NODES) if free else MOST_NODES
    style = recipe.style._replace(nodes=nodes if of_planes else max(nodes, recipe.style.nodes))
    return recipe.model_copy(update={**changes, "style": style})

"""Where a run learns and plays: on cores, on this machine's GPU, or on a cluster's."""

import functools
import math
from dataclasses import dataclass
from typing import TypeAlias

from ruleshift.compute.executor import Executor, Job
from ruleshift.compute.threads import Threads
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.gpu import Gpu
from ruleshift.learning.batchplay import Hall, batch_play
from ruleshift.learning.blueprint import Blueprint
from ruleshift.learning.draft import Draft, Page
from ruleshift.learning.learner import AnyLearner, Learner
from ruleshift.learning.recipe import (
    MOST_CORE_GAMES,
    Recipe,
    for_gpus,
    for_planes,
    recipe_for,
)
from ruleshift.learning.selfplay import Batch, Style, self_play
from ruleshift.learning.tensor_learner import TensorLearner
from ruleshift.nets.devices import gpu_at_hand, may_use_gpu, open_device
from ruleshift.nets.model import Model
from ruleshift.nets.playing import Answerer, Playable
from ruleshift.nets.sparse import Weights

GPU_CORES = 4
"""For the size of a sparse network, a GPU counts as so many cores."""
GPU_SECONDS = 120
"""`auto` leaves a shorter run of the sparse network to the CPU, where a game ends far sooner."""
LEAST_DESKS, GAMES_PER_DESK = 256, 8
"""If all the games of a short run began at once, none would gain from what the others taught."""
Jobs: TypeAlias = dict[range, Job[Batch]]
"""By the indices of their games."""


@dataclass
class Crew:
    """Plays a generation's games on cores."""

    game: Game
    recipe: Recipe
    seed: int
    executor: Executor
    draft: Draft | None = None
    """Where batches in this process keep their games under way."""

    def jobs(self, model: Playable, style: Style, indices: range, later: float) -> Jobs:
        """later: how many games the run will want after these."""
        if isinstance(model, Weights):
            play = functools.partial(self_play, self.game, model, style, self.seed)
            return {part: functools.partial(play, part) for part in self.executor.split(indices)}
        # A batch's size can change its last digits, so it depends on the recipe alone.
        least = self.recipe.least_batches
        jobs = least * math.ceil(len(indices) / (least * MOST_CORE_GAMES))
        return self._in_batches(model, style, indices, jobs, "cpu")

    def _in_batches(
        self, model: Playable, style: Style, indices: range, jobs: int, device: str
    ) -> Jobs:
        size = math.ceil(len(indices) / jobs)
        play = functools.partial(batch_play, self.game, model, style, self.seed, device=device)
        parts = (indices[i : i + size] for i in range(0, len(indices), size))
        return {part: functools.partial(play, part, page=self._page(part)) for part in parts}

    def _page(self, part: range) -> Page | None:
        return Page(self.draft, f"playing {part.start} to {part.stop}") if self.draft else None


class _LentGpus(Crew):
    def jobs(self, model: Playable, style: Style, indices: range, later: float) -> Jobs:
        return self._in_batches(model, style, indices, self.executor.threads, "cuda")


class _OwnGpu(Crew):
    """Its games go on from one generation to the next, so that it never waits for the longest."""

    _hall: Hall | None = None

    def jobs(self, model: Playable, style: Style, indices: range, later: float) -> Jobs:
        return {indices: functools.partial(self._play, model, style, indices, later)}

    def _play(
        self, model: Playable, style: Style, indices: range, later: float, stop: Array
    ) -> Batch:
        if hall := self._hall:
            hall.answerer.adopt(model)
        else:
            games = len(indices) + later
            desks = int(min(self.recipe.side_by_side, games, LEAST_DESKS + games / GAMES_PER_DESK))
            answerer = Answerer(self.game, model, open_device("cuda"))
            hall = self._hall = Hall(answerer, style, self.seed, desks)
        return hall.play(indices, style.result_weight, stop, int(min(later, hall.desks)))


class Hardware:
    """What `--device` and an executor come to for one game. Raises InputError."""

    def __init__(self, game: Game, executor: Executor, device: str) -> None:
        self.game, self.executor, self.device = game, executor, device
        self._may = may_use_gpu(game, device, on_cluster=executor.gpus is not None)
        self._has_own = self._may and (executor.gpus is None or gpu_at_hand())

    def alone(self) -> "Hardware":
        """This machine's part."""
        return Hardware(self.game, Threads(1), self.device if self._has_own else "cpu")

    def recipe(self, seconds: float | None, start: Model | Blueprint | None) -> Recipe:
        """For a new run. Only "cuda" gives a GPU fixed work of a sparse network, which repeats."""
        game, threads = self.game, self.executor.threads
        if isinstance(start, Blueprint):
            positions = start.card.positions if start.card else 0
            recipe = for_planes(recipe_for(game), game, threads if seconds else 1, positions)
        elif self.device == "cuda" or (self._may and (seconds or 0) >= GPU_SECONDS):
            recipe = recipe_for(game, seconds, GPU_CORES, start)
        else:
            return recipe_for(game, seconds, threads, start)
        if not self._may:
            return recipe
        own, lent = open_device("cuda" if self._has_own else "cpu"), self.executor.gpus
        free = own.free_bytes() if isinstance(own, Gpu) else 0
        return for_gpus(recipe, game, seconds, lent.threads if lent else 0, free)

    def learner(
        self, recipe: Recipe, seed: int, start: Model | Blueprint | None, resumed: bool = False
    ) -> AnyLearner:
        if resumed and isinstance(start, Model):
            start = None
        if recipe.in_tensors or isinstance(start, Blueprint):
            device = open_device("cuda" if self._has_own else "cpu")
            return TensorLearner(self.game, recipe, seed, start, device)
        return Learner(self.game, recipe, seed, start)

    def crew(self, recipe: Recipe, seed: int, draft: Draft | None = None) -> Crew:
        if not (self._may and (self.device == "cuda" or recipe.for_gpu or recipe.in_tensors)):
            is_here = isinstance(self.executor, Threads)
            return Crew(self.game, recipe, seed, self.executor, draft if is_here else None)
        if self.executor.gpus:
            return _LentGpus(self.game, recipe, seed, self.executor.gpus)
        return _OwnGpu(self.game, recipe, seed, Threads(1))  # It plays and learns in turn.

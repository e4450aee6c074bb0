"""AlphaZero: generations of self-play, with the learner working beside them.

In each generation one job trains on the games so far while the others play with the weights from
before it. Nothing depends on which thread runs what, or on the budget: a run that is given more
goes on as if it had never stopped. Only the final cooling is thrown away and done again.
"""

import math
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from ruleshift.compute.executor import Executor, Here
from ruleshift.compute.threads import executor_of
from ruleshift.errors import InputError
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import interruptible, new_stop_flag
from ruleshift.learning.blueprint import Blueprint
from ruleshift.learning.checkpoint import (
    Log,
    load_checkpoint,
    load_shard,
    save_checkpoint,
    save_shard,
)
from ruleshift.learning.draft import Draft, Page
from ruleshift.learning.hardware import Hardware
from ruleshift.learning.order import check_has_moves
from ruleshift.learning.recipe import WIDTHS
from ruleshift.learning.saving import Arrays, Every, Saver, has_model, have_same_shapes
from ruleshift.learning.selfplay import Batch, Experience, Style, joined
from ruleshift.learning.summary import RESULT_FILE, Point, SelfPlay, Training, enough, standing
from ruleshift.nets.file import MODEL_FILE
from ruleshift.nets.model import Model, card_for
from ruleshift.nets.playing import Playable
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.runs.folder import read_stored, write_json

COOLING_SHARE = 0.12
"""The last steps, at a falling rate, as a share of all before them."""
MAX_COOLING_STEPS = 4000
UNTIMED_COOLING_SHARE = 0.25
"""Of a residual network's time on cores, kept for its cooling until a step has been timed."""
MAX_CURVE_POINTS = 400
REPORT_SECONDS = 2
"""Within a generation."""


class _Result(Training):
    budget: float
    """The seconds that the run was given."""


class _Run:
    def __init__(
        self,
        game: Game,
        folder: Path,
        seed: int,
        hardware: Hardware,
        seconds: float | None,
        games: int | None,
        start: Model | Blueprint | None,
        progress: Reporter,
    ) -> None:
        self.game, self.folder, self.seed = game, folder, seed
        self.budget, self.goal = seconds or math.inf, games or math.inf
        self._progress, self._reports = progress, Every(REPORT_SECONDS)
        self.began = time.monotonic()
        card = start.card if start else None
        self.log, saved = load_checkpoint(folder) or (
            Log(
                recipe=hardware.recipe(seconds, start),
                started_from=card.rules.get("name") if card else None,
                inherited_positions=card.positions_for(game) if card else 0,
                positions_per_game=game.family.typical_plies,
            ),
            {},
        )
        self.saver = Saver(self._save)
        self.draft = Draft(folder, self._counts(), self._on_draft)
        self.began -= max(self.log.seconds, self.draft.seconds)
        self.recipe = self.log.recipe
        self.learner = hardware.learner(self.recipe, seed, start, resumed=bool(saved))
        self.crew = hardware.crew(self.recipe, seed, self.draft)
        self.learner.steps = self.log.steps
        if saved:
            if not have_same_shapes(saved, self.learner.state()):
                raise InputError(
                    f"{folder}: this run trains a network with other inputs than {game.name} has "
                    "now. Start again with another --out."
                )
            self.learner.restore(saved)
        self.replay = self.learner.new_replay(min(self.log.shards, default=0))
        for first in self.log.shards:
            self.replay.add(load_shard(folder, first))
        self.unsaved: list[Experience] = []
        self._take_stock()
        self._settled = None if saved else self._state
        """The learner as the last generation left it, until a checkpoint holds that."""

    def _counts(self) -> tuple[int, ...]:
        return self.log.games, self.log.positions, self.log.steps

    def _take_stock(self) -> None:
        """The learner changes in place, so what checkpoints and games need of it is copied."""
        self._state = {name: tensor.copy() for name, tensor in self.learner.state().items()}
        self._model = self.learner.playable()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def report(self) -> None:
        done = max(self.seconds / self.budget, self.log.games / self.goal, 1e-3)
        self._progress(standing(self.game.name, done, self.seconds, f"{self.log.games:,} games"))
        self._reports = Every(REPORT_SECONDS)

    def _on_draft(self) -> None:
        self.saver.save_if_due()
        if self._reports.is_due():
            self.report()

    def stop_at(self) -> float:
        """When self-play must end, for the cooling to end in time."""
        if self.recipe.in_tensors and not (self.recipe.for_gpu or self.log.seconds_per_step):
            return self.began + (1 - UNTIMED_COOLING_SHARE) * self.budget
        return self.began + self.budget - self.cooling_steps() * self.log.seconds_per_step

    def generation_games(self) -> int:
        positions = self.recipe.generation_positions(self.log.positions)
        return math.ceil(positions / self.log.positions_per_game)

    def steps_owed(self) -> int:
        return self.recipe.steps_for(self.replay.count) - self.learner.steps

    def cooling_steps(self) -> int:
        return self.steps_owed() + min(int(COOLING_SHARE * self.learner.steps), MAX_COOLING_STEPS)

    def play(self, games: int, learn: bool, later: float = 0) -> tuple[list[Batch], list[float]]:
        """Play the next games, and learn meanwhile if asked. Returns them, and the losses.

        later: how many the run will want after these.
        """
        style = self.recipe.style_at(self.log.positions)
        indices = range(self.log.games, self.log.games + games)
        jobs, pages = self.crew.jobs(self._model, style, indices, later), self.draft.pages
        titles = {part: f"played {part.start} to {part.stop}" for part in jobs}
        due = [part for part in jobs if titles[part] not in pages]
        work: list[Any] = [Here(self._learn if learn else lambda _: []), *map(jobs.get, due)]
        with closing(self.crew.executor.run(work, self.stop_at())) as results:
            losses = next(results)
            for batch, part in zip(results, due):
                self.draft.write(titles[part], batch.as_arrays())
        return [Batch.from_arrays(pages[title]) for title in titles.values()], losses

    def goes_on(self) -> bool:
        """While there is time; or else for a moment, to take in the games of the draft."""
        has_games = any(title.startswith(("played", "playing")) for title in self.draft.pages)
        return time.monotonic() < self.stop_at() or has_games

    def _take_steps(self, title: str, steps: int, stop: Array, cool: bool) -> list[float]:
        """Those that the draft holds under `title` are not taken again."""
        learner, page, end = self.learner, Page(self.draft, title), self.learner.steps + steps

        def present() -> Arrays:
            return learner.state() | {"steps": np.array(learner.steps)}

        if page.earlier:
            learner.restore(page.earlier)
            learner.steps = int(page.earlier["steps"])
        cooling, take_note = steps if cool else 0, lambda: page.offer(present)
        return learner.learn(self.replay, end - learner.steps, stop, cooling, take_note)

    def _learn(self, stop: Array) -> list[float]:
        began, steps = time.monotonic(), self.steps_owed()
        is_timed = "learning" not in self.draft.pages
        losses = self._take_steps("learning", steps, stop, cool=False)
        if steps and is_timed and not stop[0]:
            self.log.seconds_per_step = (time.monotonic() - began) / steps
        if steps:  # Now, beside the games; between generations, every core would wait for it.
            self._take_stock()
            if not stop[0]:
                self.crew.executor.send_ahead(self._model)
        return losses

    def absorb(self, batches: list[Batch], losses: list[float]) -> None:
        log, played = self.log, joined([batch.experience for batch in batches])
        self.replay.add(played)
        self.unsaved.append(played)
        # A batch that is stopped hands in its games under way. They teach, but do not count.
        has_ended = (played.results != ONGOING) | (played.plies == self.recipe.style.max_plies)
        games, whole = int(has_ended.sum()), has_ended.all()
        if whole and games >= self.generation_games():  # One that was cut short says too little.
            log.positions_per_game = max(1.0, (self.replay.count - log.positions) / games)
        log.games += games
        log.positions, log.steps = self.replay.count, self.learner.steps
        log.nodes += sum(batch.nodes for batch in batches)
        log.cpu_seconds += sum(batch.cpu_seconds for batch in batches)
        if whole and games and losses:
            if len(log.curve) >= MAX_CURVE_POINTS:
                marks = np.array([point.games for point in log.curve])
                del log.curve[1 + int(np.argmin(marks[2:] - marks[:-2]))]
            log.curve.append(
                Point(
                    seconds=self.seconds,
                    games=log.games,
                    value_loss=losses[0],
                    policy_loss=losses[1],
                    mean_plies=float(played.plies.mean()),
                    draw_rate=float(np.mean(played.results == 0)),
                )
            )

    def settle(self) -> None:
        """Note a point to go on from."""
        self._settled = self._state
        self.draft.begin_anew(self._counts())

    def _save(self) -> None:
        if self._settled:
            self.log.seconds = self.seconds
            save_checkpoint(self.folder, self.log, self._settled, joined(self.unsaved))
            self._settled, self.unsaved = None, []
        self.draft.save(self.seconds)

    def finish(self) -> Training:
        """Cool the network and write the model."""
        steps, log = self.cooling_steps(), self.log
        save_shard(self.folder, log, joined(self.unsaved))
        title = f"cooling after {log.games} games and {log.positions} positions"
        interruptible(lambda stop: self._take_steps(title, steps, stop, cool=True))
        card = card_for(
            self.game,
            seed=self.seed,
            games=log.games,
            positions=log.inherited_positions + log.positions,
            started_from=log.started_from,
        )
        self.learner.save_model(self.folder / MODEL_FILE, card)
        return Training(
            model=MODEL_FILE,
            started_from=log.started_from,
            seconds=self.seconds,
            games=log.games,
            positions=log.positions,
            self_play=SelfPlay(nodes=log.nodes, cpu_seconds=log.cpu_seconds),
            curve=log.curve,
        )


def _run_generations(run: _Run) -> None:
    """Play whole generations while they fit, and then the games that are left over."""
    while run.goes_on() and (later := run.goal - run.log.games - run.generation_games()) >= 0:
        played = run.play(run.generation_games(), True, later)
        with run.saver.changing():
            run.absorb(*played)
            run.settle()
        run.saver.save_if_due()
        run.report()
    run.saver.save()  # The checkpoint stays here, where a longer run goes on.
    if run.goes_on() and run.log.games < run.goal < math.inf:
        run.absorb(*run.play(int(run.goal) - run.log.games, learn=False))


def train_alphazero(
    game: Game,
    folder: Path,
    *,
    seconds: float | None = None,
    games: int | None = None,
    seed: int,
    threads: int | Executor,
    device: str = "cpu",
    start: Model | Blueprint | None = None,
    spent: float = 0.0,
    progress: Reporter = quiet,
) -> Training:
    """Train in `folder` until it holds `seconds` or `games` of training in all.

    A new run begins with the weights of `start`; a Blueprint makes it a network of planes.
    `spent` seconds, such as start-up, count too.
    """
    path, seconds_due, games_due = folder / RESULT_FILE, seconds or math.inf, games or math.inf
    earlier = read_stored(path, _Result) if path.exists() else None
    is_enough = earlier and (earlier.games >= games_due or earlier.budget >= seconds_due)
    if earlier and is_enough and has_model(folder):
        training = Training.model_validate(earlier.model_dump())
        progress(enough(folder, training.games))
    else:
        hardware = Hardware(game, executor_of(threads), device)
        run = _Run(game, folder, seed, hardware, seconds, games, start, progress)
        run.began -= spent
        if run.log.started_from and not run.log.games:
            progress(Progress(f"Starting from a trained model of {run.log.started_from}."))
        with run.saver:
            _run_generations(run)
            training = run.finish()
            budget = seconds if seconds and training.games != games else training.seconds
            write_json(path, {**training.model_dump(), "budget": budget})
            run.draft.pages.clear()
    return training.model_copy(update={"model": str(folder / MODEL_FILE)})


def warm_up(
    game: Game,
    threads: int | Executor = 1,
    device: str = "cpu",
    seconds: float | None = None,
    blueprint: Blueprint | None = None,
) -> None:
    """Compile or load every kernel that such a run needs, here and on any workers."""
    check_has_moves(game)
    hardware = Hardware(game, executor_of(threads), device)
    small = {"batch": 2, "capacity": 2, "style": Style(2, 2, 0, 1.0)}
    recipe = hardware.recipe(seconds, blueprint).model_copy(update={**small, "widths": WIDTHS[0]})

    def rehearse(_: Array) -> Playable:
        learner, running = hardware.learner(recipe, 0, blueprint), new_stop_flag()
        replay, model = learner.new_replay(0), learner.playable()
        (play,) = hardware.alone().crew(recipe, 0).jobs(model, recipe.style, range(1), 0).values()
        replay.add(play(running).experience)
        learner.learn(replay, 1, running)
        return model

    model, crew = interruptible(rehearse), hardware.crew(recipe, 0)
    crew.executor.warm_up(*crew.jobs(model, recipe.style, range(1), 0).values())

"""The run of a learner that changes with every game, and so plays its games one by one.

Its model file is also its checkpoint. Each game's random numbers come from the seed and the game's
number, so a run that is stopped goes on as if it had not been.
"""

import math
import time
from typing import NamedTuple, Protocol

import numpy as np
import pydantic

from ruleshift.errors import InputError
from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import new_dice, random_below, scramble
from ruleshift.learning.order import Order
from ruleshift.learning.saving import Saver
from ruleshift.learning.summary import SelfPlay, Training, enough, standing
from ruleshift.nets.file import MODEL_FILE, FileCard, ModelFile, read_model_file, write_model_file
from ruleshift.plots.svg import Panel, plot_curves

PLOT_FILE = "results.svg"
CALL_SECONDS = 0.05
"""A kernel plays for about this long, since Ctrl-C and the clock are seen only between calls."""
MAX_POINTS = 200
# The first four are 1 + the first seat's result.
LOSSES, DRAWS, WINS, UNFINISHED, GAMES, PLIES, NODES = range(7)


class Desk(NamedTuple):
    """The game being played, and the count of all so far."""

    starts: Array
    state: Array
    history: Array
    """uint64[move cap]"""
    moves: Array
    seed: Array
    dice: Array
    counts: Array


def new_desk(game: Game, seed: int) -> Desk:
    dice = new_dice(seed)
    return Desk(
        game.starts,
        game.starts[0].copy(),
        np.empty(game.default_max_moves, np.uint64),
        np.empty(game.max_moves, np.int32),
        dice,
        dice.copy(),
        np.zeros(NODES + 1, np.int64),
    )


@kernel
def begin_game(desk: Desk) -> None:
    desk.dice[0] = scramble(desk.seed[0] + np.uint64(desk.counts[GAMES]))
    referee.copy_state(desk.starts[random_below(desk.dice, len(desk.starts))], desk.state)


@kernel
def list_moves(desk: Desk, game: Referee, ply: int) -> tuple[int, int]:
    """Fill desk.moves. Returns how many, and the result. None are left once play must stop."""
    count = referee.legal_moves(game, desk.state, desk.history[:ply], desk.moves)
    result = referee.result(game, desk.state, desk.history[:ply], count)
    return count if result == ONGOING and ply < len(desk.history) else 0, result


@kernel
def make_move(desk: Desk, game: Referee, ply: int, choice: int) -> None:
    desk.history[ply] = referee.position_hash(game, desk.state)
    referee.play(game, desk.state, as_int(desk.moves[choice]))
    desk.counts[PLIES] += 1


@inline
def end_game(desk: Desk, result: int) -> None:
    desk.counts[1 + result] += 1
    desk.counts[GAMES] += 1


class Learner(Protocol):
    card: FileCard

    def play(self, desk: Desk, games: int) -> None:
        """Play and learn from up to so many games. Raises InputError if it cannot go on."""

    def tensors(self) -> dict[str, Array]: ...


class Results(pydantic.BaseModel):
    """Of all the training games up to some point, for the first seat."""

    games: int
    wins: int
    draws: int
    losses: int


class OnlineTraining(Training):
    """The results are those of the training games, for the first seat."""

    wins: int
    draws: int
    losses: int
    unfinished: int
    results: list[Results] = pydantic.Field(repr=False)
    plot: str


class _Log(pydantic.BaseModel):
    counts: list[int] = pydantic.Field(
        default=[0] * (NODES + 1), min_length=NODES + 1, max_length=NODES + 1
    )
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    results: list[Results] = []
    """After every `stride` games."""
    stride: pydantic.PositiveInt = 1


class _LoggedCard(FileCard):
    model_config = pydantic.ConfigDict(extra="allow")
    log: _Log


def _results(counts: Array) -> Results:
    return Results(
        games=counts[GAMES], wins=counts[WINS], draws=counts[DRAWS], losses=counts[LOSSES]
    )


class Run:
    def __init__(self, order: Order[Game]) -> None:
        game, self.order = order.game, order
        self.path = order.folder.path / MODEL_FILE
        self.saved: ModelFile | None = read_model_file(self.path) if self.path.exists() else None
        """What an earlier command left to go on from."""
        self.log = self.saved.card(_LoggedCard).log if self.saved else _Log()
        order.clock.charge(self.log.seconds)
        self.desk = new_desk(game, order.seed)
        self.desk.counts[:] = self.log.counts

    def train(self, learner: Learner) -> OnlineTraining:
        """Play until the folder holds the games or the minutes ordered."""
        order, counts = self.order, self.desk.counts
        if self._share_done(self.log.seconds) >= 1:
            order.progress(enough(order.folder.path, counts[GAMES]))
            return self._report()
        with order.clock.starting_up():
            learner.play(self.desk, 0)
        with Saver(lambda: self._save(learner)) as saver:
            try:
                self._play(learner, saver)
            except InputError:
                saver.stop()  # A table that has grown too large is not worth its room on disk.
                raise
        return self._report()

    def _share_done(self, seconds: float) -> float:
        by_games = self.desk.counts[GAMES] / (self.order.games or math.inf)
        return max(float(by_games), seconds / (self.order.seconds or math.inf))

    def _play(self, learner: Learner, saver: Saver) -> None:
        order, log, counts = self.order, self.log, self.desk.counts
        size, done = 1, 0.0
        while done < 1:
            goal = min(log.stride * (len(log.results) + 1), order.games or math.inf)
            began, games = time.thread_time(), int(min(size, goal - counts[GAMES]))
            learner.play(self.desk, games)
            taken = time.thread_time() - began
            log.cpu_seconds += taken
            size = max(size, 2 * games) if taken < CALL_SECONDS else max(1, games // 2)
            if counts[GAMES] == log.stride * (len(log.results) + 1):
                log.results.append(_results(counts))
            if len(log.results) >= MAX_POINTS:
                log.results, log.stride = log.results[1::2], 2 * log.stride
            saver.save_if_due()
            done, detail = self._share_done(order.clock.spent), f"game {counts[GAMES]:,}"
            order.progress(standing(order.game.name, done, order.clock.spent, detail))

    def _save(self, learner: Learner) -> None:
        self.log.counts, self.log.seconds = self.desk.counts.tolist(), self.order.clock.spent
        card = _LoggedCard(log=self.log, **learner.card.model_dump())
        write_model_file(self.path, card, learner.tensors())
        self._plot()

    def _curve(self) -> list[Results]:
        last = _results(self.desk.counts)
        return [*(each for each in self.log.results if each.games < last.games), last]

    def _plot(self) -> None:
        results = self._curve()
        totals = {
            name: [(0, 0), *((each.games, getattr(each, name)) for each in results)]
            for name in ("wins", "losses", "draws")
        }
        ratio = [(each.games, each.wins / each.draws) for each in results if each.draws]
        panels = [
            Panel("Results so far", "games", totals),
            Panel("Win/draw ratio" if ratio else "Win/draw ratio: no draws", "games", {"": ratio}),
        ]
        title = f"Learning {self.order.game.name}: the first player's results"
        plot_curves(self.path.with_name(PLOT_FILE), title, panels)

    def _report(self) -> OnlineTraining:
        log, counts, results = self.log, self.desk.counts, self._curve()
        return OnlineTraining(
            model=str(self.path),
            started_from=None,
            seconds=log.seconds,
            positions=counts[PLIES],
            self_play=SelfPlay(nodes=counts[NODES], cpu_seconds=log.cpu_seconds),
            curve=[],
            unfinished=counts[UNFINISHED],
            results=results,
            plot=str(self.path.with_name(PLOT_FILE)),
            **dict(results[-1]),
        )

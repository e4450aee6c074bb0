"""`--method q`: tabular Q-learning (Watkins), with one table for both sides.

    Q(s, a) += step * (target - Q(s, a))

The target is the result if move a ends the game. Otherwise it is DISCOUNT * max Q(s', .), negated
if the next position s' is the opponent's to play.
"""

from typing import NamedTuple

import pydantic

from ruleshift.errors import InputError
from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, entry, inline, kernel
from ruleshift.kernel.dice import random_below, random_fraction
from ruleshift.learning.online import (
    GAMES,
    NODES,
    Desk,
    OnlineTraining,
    Run,
    begin_game,
    end_game,
    list_moves,
    make_move,
)
from ruleshift.learning.order import MethodOptions, Order
from ruleshift.nets.file import FileCard, ModelFile
from ruleshift.nets.qtable import (
    POSITIONS,
    VALUES,
    QCard,
    QTable,
    best_value,
    find_row,
    new_qtable,
    read_qtable,
    tensors_of,
)
from ruleshift.search.greedy import highest

DISCOUNT = 0.99
"""Below 1, so that a quick win is preferred and no value can sustain itself round a cycle."""


class Options(MethodOptions):
    step: float = pydantic.Field(1.0, gt=0, le=1)
    """These games have no chance, so there is no noise for a smaller step to average out."""
    explore: float = pydantic.Field(0.5, ge=0, le=1)
    max_table: int = pydantic.Field(25_000_000, ge=1, le=1_000_000_000)

    def identity(self) -> dict[str, float]:
        """A run that filled its table may go on with a larger one."""
        return {key: value for key, value in super().identity().items() if key != "max_table"}


class Settings(NamedTuple):
    step: float
    explore: float
    max_table: int


@kernel
def _episode(desk: Desk, game: Referee, table: QTable, settings: Settings) -> int:
    """Play one game, and update each move's Q as soon as it is made. Returns the result."""
    q, ply, last_move, last_mover = table.values, 0, 0, 0
    while True:
        count, result = list_moves(desk, game, ply)
        if count == 0:
            break
        mover = referee.mover(game, desk.state)
        row = find_row(table, game, desk.state, desk.moves[:count], True)
        desk.counts[NODES] += 1
        if ply > 0:
            target = DISCOUNT * value_for(last_mover, best_value(table, row, count), mover)
            q[last_move] += settings.step * (target - q[last_move])
        if random_fraction(desk.dice) < settings.explore:
            choice = random_below(desk.dice, count)
        else:
            choice = highest(q[row : row + count], desk.dice)
        make_move(desk, game, ply, choice)
        ply, last_move, last_mover = ply + 1, row + choice, mover
    if ply > 0 and result != ONGOING:
        q[last_move] += settings.step * (value_for(last_mover, result, 0) - q[last_move])
    return result


@inline
def _has_room(desk: Desk, table: QTable) -> bool:
    """For the longest game, all of it new."""
    plies = len(desk.history)
    positions, values = table.used[POSITIONS] + plies, table.used[VALUES] + plies * len(desk.moves)
    return 2 * positions <= len(table.keys) and values <= len(table.values)


@entry
def learn(desk: Desk, game: Referee, table: QTable, settings: Settings, games: int) -> int:
    """Returns the games played: fewer than asked if the table is full or has to grow."""
    for played in range(games):
        if table.used[VALUES] - len(desk.moves) > settings.max_table or not _has_room(desk, table):
            return played
        begin_game(desk)
        end_game(desk, _episode(desk, game, table, settings))
    return games


class _Learner:
    def __init__(self, game: Game, options: Options, saved: ModelFile | None) -> None:
        self.game, self.settings = game, Settings(options.step, options.explore, options.max_table)
        self.card: FileCard = QCard(rules=game.rules.as_json())
        self.table = read_qtable(saved, game) if saved else new_qtable(game)

    @property
    def size(self) -> int:
        return int(self.table.used[VALUES]) - self.game.max_moves

    def play(self, desk: Desk, games: int) -> None:
        played = learn(desk, self.game.referee, self.table, self.settings, games)
        if self.size > self.settings.max_table:
            raise InputError(
                f"{self.game.name} is too large for Q-learning: after {desk.counts[GAMES]:,} games "
                f"its table passed {self.settings.max_table:,} values. "
                "Use a smaller board or another --method, or raise --max-table."
            )
        if played < games:
            self.table = new_qtable(self.game, self.tensors(), len(desk.history))

    def tensors(self) -> dict[str, Array]:
        return tensors_of(self.table)


class QTraining(OnlineTraining):
    table_positions: int
    table_values: int


def train(order: Order[Game], options: Options) -> QTraining:
    run = Run(order)
    with order.clock.starting_up():
        learner = _Learner(order.game, options, run.saved)
    training = run.train(learner)
    positions = int(learner.table.used[POSITIONS])
    return QTraining(table_positions=positions, table_values=learner.size, **dict(training))

"""`--method lms`: a linear evaluator learned by least mean squares, in Mitchell's four parts.

experiment generator -> a start -> performance system -> a game -> critic -> examples
        ^                                                                       |
        +----------------------- new weights <- generalizer <-------------------+
"""

import math
import warnings
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pydantic

from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, entry, inline, kernel
from ruleshift.kernel.dice import random_below, random_fraction
from ruleshift.learning.online import (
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
from ruleshift.nets import evaluator
from ruleshift.nets.file import FileCard, ModelFile, damaged
from ruleshift.nets.linear import (
    WIN,
    Linear,
    describe,
    linear_card,
    new_linear,
    read_weights,
    weight_count,
    weight_names,
    weighted_sum,
    worth,
)
from ruleshift.players.syntax import Word
from ruleshift.search.greedy import highest

FIRST_WEIGHT = 0.5
ERROR_SHARE = 0.4
"""By default a step removes this share of an example's error, however large its features are."""
ADAM_STEP, MOMENTUM, SMOOTHING = 1.0, 0.9, 0.999
NEAR_TIE = 3.0
"""Chance decides between boards whose V is this close. Without it, half the runs on 5x5 never
try the line that would show them a win."""
MAX_WEIGHT = 1e9
"""Weights that diverge are held here, so that such a run can be watched to its end."""
DIVERGED = 1e5


class Options(MethodOptions):
    opponent: Annotated[Literal["self", "random"], Word] = "random"
    optimizer: Annotated[Literal["lms", "adam"], Word] = "lms"
    step: float | None = pydantic.Field(None, gt=0, le=100)


class Settings(NamedTuple):
    learners: int
    """The seats that learn: the first, or both."""
    adam: bool
    step: float
    normalised: bool
    """Whether the step is divided by the squared length of x. Then LMS cannot diverge."""


class Notes(NamedTuple):
    """What the parts hand to each other. P is the move cap, W the number of weights."""

    values: Array
    """float32[max_moves]: of the boards that the learner can choose between."""
    boards: Array
    """[P, S]: the game, as the state after each move."""
    movers: Array
    """int64[P]: the seat that made each move."""
    plies: Array
    """int64[P]: which board each example is."""
    targets: Array
    """float64[P]: what V should have been."""
    features: Array
    """float64[W]: zeros between uses."""
    moments: Array
    """float64[W, 3]: for Adam, each weight's mean gradient, its mean square, and their number."""


@kernel
def experiment_generator(desk: Desk) -> None:
    """Set the next problem: the start position, or one of them where the rules have several."""
    begin_game(desk)


@kernel
def performance_system(
    desk: Desk, game: Referee, linear: Linear, settings: Settings, notes: Notes
) -> tuple[int, int]:
    """Play a game, always to the board with the highest V. Returns its length and result."""
    ply = 0
    while True:
        count, result = list_moves(desk, game, ply)
        if count == 0:
            return ply, result
        notes.movers[ply] = referee.mover(game, desk.state)
        if notes.movers[ply] >= settings.learners:
            choice = random_below(desk.dice, count)
        else:
            evaluator.move_logits(linear, game, desk.state, desk.moves, count, notes.values)
            desk.counts[NODES] += count
            for i in range(count):
                notes.values[i] += NEAR_TIE / WIN * random_fraction(desk.dice)
            choice = highest(notes.values[:count], desk.dice)
        make_move(desk, game, ply, choice)
        referee.copy_state(desk.state, notes.boards[ply])
        ply += 1


@kernel
def critic(game: Referee, linear: Linear, notes: Notes, seat: int, plies: int, result: int) -> int:
    """Turn a game into examples for one seat. Returns how many.

    The final board's target is +100, 0 or -100; an unfinished game has none. That of an earlier
    board is V at the seat's next turn, but no more than a win is worth.
    """
    examples = 0
    for ply in range(plies):
        if ply == plies - 1 and result != ONGOING:
            value = WIN * value_for(seat, result, 0)
        elif notes.movers[ply] == seat:
            value = max(-WIN, min(worth(linear, game, notes.boards[ply], seat), WIN))
        else:
            continue
        notes.plies[examples] = ply
        notes.targets[max(examples - 1, 0)] = notes.targets[examples] = value
        examples += 1
    return examples if result != ONGOING else examples - 1


@kernel
def generalizer(
    game: Referee, linear: Linear, settings: Settings, notes: Notes, seat: int, example: int
) -> None:
    """Move V towards one example's target: w += step * (target - V) * x."""
    count = describe(linear.inputs, game, notes.boards[notes.plies[example]], seat)
    error = notes.targets[example] - weighted_sum(linear, count)
    indices, amounts, x = linear.inputs.indices, linear.inputs.amounts, notes.features
    length_squared = 0.0
    for i in range(count):  # A feature may be listed more than once.
        length_squared += amounts[i] * (2 * x[indices[i]] + amounts[i])
        x[indices[i]] += amounts[i]
    step = settings.step / length_squared if settings.normalised else settings.step
    for i in indices[:count]:
        if x[i]:
            push = _adam(notes.moments[i], error * x[i]) if settings.adam else error * x[i]
            linear.weights[i] = max(-MAX_WEIGHT, min(linear.weights[i] + step * push, MAX_WEIGHT))
            x[i] = 0.0


@inline
def _adam(moments: Array, push: float) -> float:
    """Kingma and Ba's rule: the mean of a weight's pushes, over their root mean square."""
    moments[0] += (1 - MOMENTUM) * (push - moments[0])
    moments[1] += (1 - SMOOTHING) * (push * push - moments[1])
    moments[2] += 1
    mean = moments[0] / (1 - MOMENTUM ** moments[2])
    return mean / (math.sqrt(moments[1] / (1 - SMOOTHING ** moments[2])) + 1e-8)


@entry
def learn(
    desk: Desk, game: Referee, linear: Linear, settings: Settings, notes: Notes, games: int
) -> None:
    """Go round the four parts once for each game."""
    for _ in range(games):
        experiment_generator(desk)
        plies, result = performance_system(desk, game, linear, settings, notes)
        end_game(desk, result)
        for seat in range(settings.learners):
            for example in range(critic(game, linear, notes, seat, plies, result)):
                generalizer(game, linear, settings, notes, seat, example)


class _Learner:
    def __init__(self, game: Game, options: Options, saved: ModelFile | None) -> None:
        self.game, size, cap = game, weight_count(game), game.default_max_moves
        self.card: FileCard = linear_card(game)
        weights = read_weights(saved, game) if saved else np.full(size, FIRST_WEIGHT)
        self.linear = new_linear(game, weights)
        adam = options.optimizer == "adam"
        self.settings = Settings(
            learners=2 if options.opponent == "self" else 1,
            adam=adam,
            step=options.step or (ADAM_STEP if adam else ERROR_SHARE),
            normalised=not (options.step or adam),
        )
        self.notes = Notes(
            np.empty(game.max_moves, np.float32),
            np.empty((cap, game.starts.shape[1]), game.starts.dtype),
            np.empty(cap, np.int64),
            np.empty(cap, np.int64),
            np.empty(cap),
            np.zeros(size),
            np.zeros((size * adam, 3)),
        )
        if saved:
            if np.shape(saved.tensors.get("moments", 0)) != self.notes.moments.shape:
                raise damaged(saved.source)
            self.notes.moments[:] = saved.tensors["moments"]

    def play(self, desk: Desk, games: int) -> None:
        learn(desk, self.game.referee, self.linear, self.settings, self.notes, games)

    def tensors(self) -> dict[str, Array]:
        return {"weights": self.linear.weights, "moments": self.notes.moments}


class LmsTraining(OnlineTraining):
    weights: dict[str, float]
    """By name, for line counts. The model file has those of a game's own features."""
    diverged: bool


def train(order: Order[Game], options: Options) -> LmsTraining:
    run = Run(order)
    learner = _Learner(order.game, options, run.saved)
    training, weights = run.train(learner), learner.linear.weights
    if diverged := np.abs(weights).max() > DIVERGED:
        warnings.warn(
            f"the weights diverged: --step {learner.settings.step:g} is too large for "
            f"{order.game.name}. Lower it, or leave it out.",
            stacklevel=3,
        )
    named = dict(zip(weight_names(order.game), weights.tolist()))
    return LmsTraining(weights=named, diverged=diverged, **dict(training))

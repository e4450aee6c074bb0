"""The objective of a board game: the score of a linear evaluator in a short match."""

import copy
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ruleshift.arena.games import opening_plies
from ruleshift.games import referee
from ruleshift.games.game import Game
from ruleshift.games.hooks import ONGOING
from ruleshift.games.referee import Referee, value_for
from ruleshift.kernel import Array, entry, kernel
from ruleshift.kernel.dice import random_below
from ruleshift.learning.online import (
    NODES,
    PLIES,
    Desk,
    begin_game,
    end_game,
    list_moves,
    make_move,
    new_desk,
)
from ruleshift.learning.random_search.episodes import Episode, Point
from ruleshift.nets import evaluator
from ruleshift.nets.file import write_model_file
from ruleshift.nets.linear import WIN, Linear, describe, linear_card, new_linear, weight_count
from ruleshift.search.greedy import highest

MATCH_NODES = 16_000
"""A match has about so many legal moves to weigh, within these numbers of games."""
FEWEST_GAMES, MOST_GAMES = 2, 32


class Match(NamedTuple):
    """W is the number of weights."""

    games: int
    random_plies: Array
    """int64[2]: the learner, and its opponent, move at random before these plies."""
    values: Array
    """float32[max_moves]"""
    features: Array
    """float64[W]: zeros between uses."""
    sums: Array
    """float64[2, W]: of the features of the boards that the learner chose, and of their squares."""


@kernel
def _observe(match: Match, game: Referee, linear: Linear, state: Array, seat: int) -> None:
    count, x = describe(linear.inputs, game, state, seat), match.features
    for i in range(count):  # A feature may be listed more than once.
        x[linear.inputs.indices[i]] += linear.inputs.amounts[i]
    for i in linear.inputs.indices[:count]:
        match.sums[0, i] += x[i]
        match.sums[1, i] += x[i] * x[i]
        x[i] = 0.0


@entry
def play_match(
    desk: Desk, game: Referee, match: Match, sides: tuple[Linear, Linear], stop: Array
) -> tuple[float, int]:
    """sides[0] learns, and takes each seat in turn. Returns its points, and its boards observed.

    A win is worth 1; a draw, or a game that reaches the move cap, a half.
    """
    points, seen = 0.0, 0
    for number in range(match.games):
        begin_game(desk)
        seat, ply = number % 2, 0
        while True:
            count, result = list_moves(desk, game, ply)
            if count == 0 or stop[0]:
                break
            side = 0 if referee.mover(game, desk.state) == seat else 1
            if ply < match.random_plies[side]:
                choice = random_below(desk.dice, count)
            else:
                evaluator.move_logits(
                    sides[side], game, desk.state, desk.moves, count, match.values
                )
                desk.counts[NODES] += count
                choice = highest(match.values[:count], desk.dice)
            make_move(desk, game, ply, choice)
            ply += 1
            if side == 0:
                _observe(match, game, sides[0], desk.state, seat)
                seen += 1
        end_game(desk, result)
        points += 0.5 if result == ONGOING else (1 + value_for(seat, result, 0)) / 2
    return points, seen


@functools.lru_cache(maxsize=1)
def _blank(game: Game) -> Linear:
    """Copying an evaluator is much quicker than making one."""
    return new_linear(game, np.empty(0))


@dataclass(frozen=True)
class Matches:
    game: Game
    against_itself: bool
    """Whether training plays the weights as they stand. Tests always play `random`."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (weight_count(self.game),)

    @property
    def trains_as_tested(self) -> bool:
        return not self.against_itself

    @property
    def games(self) -> int:
        pairs = MATCH_NODES // (2 * self.game.family.typical_plies * self.game.max_moves)
        return max(FEWEST_GAMES, min(2 * pairs, MOST_GAMES))

    def episode(self, point: Point, nudge: Array | None, seed: int, stop: Array) -> Episode:
        game, size = self.game, len(point.weights)
        rival = copy.deepcopy(_blank(game))._replace(weights=_weights(point, 0.0))
        learner = rival if nudge is None else rival._replace(weights=_weights(point, nudge))
        random_plies = [0, game.default_max_moves]
        if self.against_itself and nudge is not None:
            random_plies = [opening_plies(game)] * 2
        values, sums = np.empty(game.max_moves, np.float32), np.zeros((2, size))
        match = Match(self.games, np.array(random_plies), values, np.zeros(size), sums)
        desk = new_desk(game, seed)
        points, seen = play_match(desk, game.referee, match, (learner, rival), stop)
        sums[1] += point.mean * (seen * point.mean - 2 * sums[0])
        sums[0] -= seen * point.mean
        score, counts = points / match.games, desk.counts.tolist()
        return Episode(score, score, counts[PLIES], seen, sums, counts[NODES])

    def save(self, path: Path, point: Point) -> None:
        write_model_file(path, linear_card(self.game), {"weights": _weights(point, 0.0)})


def _weights(point: Point, nudge: Array | float) -> Array:
    """The features' mean would add the same to every board, so it cannot change a move."""
    return WIN * point.scale * (point.weights + nudge)

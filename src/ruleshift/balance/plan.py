"""How a study spends its budget. Everything here is arithmetic; `running` does the work."""

import bisect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from ruleshift.balance.summary import HEADLINE_GAMES
from ruleshift.games.game import Game

LEARNING_SHARE = 0.5
CHOICE_SHARE = 0.04
MAX_CHOICE_SECONDS = 60.0
MAX_GAMES = 100_000
"""At one rung. Intervals are then within a third of a point, and more games only fill the disk."""
STEP = 4
"""The ratio between neighbouring think times."""
MIN_AIM = 40
ROUND_NODES = [
    lead * 10**zeros
    for zeros in range(5)
    for lead in (40, 48, 60, 80, 100, 120, 160, 200, 240, 320)
]

# Rough costs, for refusing a hopeless budget before anything has been measured.
NODE_SECONDS = 1e-6
"""CPU time for a node of chess; larger boards cost in proportion to their feature slots."""
CHESS_SLOTS = 64
SELF_PLAY_NODES = 40
"""What a move of self-play costs, the learner's share included."""
MIN_TRAINING_GAMES = 1000
MIN_TRAINING_SECONDS = 1.0
MIN_GAMES = 10

# Fixed work, for --games without --minutes.
FIXED_LADDER = (100, 400, 1600)
FIXED_CHOICE_GAMES = 40
MAX_TRAINING_GAMES = 200_000


@dataclass(frozen=True)
class Request:
    """The options of a study, checked. At least one of `seconds` and `games` is given."""

    seconds: float | None
    nodes: tuple[int, ...] | None
    games: int | None
    max_moves: int | None
    seed: int
    threads: int
    from_scratch: bool = False


class Effort(BaseModel):
    """The budget of one job, by the clock or in games."""

    seconds: float | None = None
    games: int | None = None


def training_effort(request: Request, subjects: int) -> Effort:
    """The same for every subject: about half of the study's work goes to learning."""
    if request.seconds is not None:
        return Effort(seconds=LEARNING_SHARE * request.seconds / subjects)
    assert request.games is not None
    matching = request.games * sum(request.nodes or FIXED_LADDER) // SELF_PLAY_NODES
    return Effort(games=min(max(matching, MIN_TRAINING_GAMES), MAX_TRAINING_GAMES))


def choice_effort(request: Request, matches: int) -> Effort:
    if request.seconds is None:
        return Effort(games=FIXED_CHOICE_GAMES)
    return Effort(seconds=min(CHOICE_SHARE * request.seconds, MAX_CHOICE_SECONDS) / matches)


def seconds_needed(games: Sequence[Game], request: Request) -> float:
    """The least budget in which every game is learned a little, and played a few times."""
    slowest = max(_game_seconds(game, SELF_PLAY_NODES) for game in games)
    learning = max(MIN_TRAINING_SECONDS, MIN_TRAINING_GAMES * slowest / request.threads)
    return max(
        len(games) * learning / LEARNING_SHARE,
        playing_seconds_needed(games, request) / (1 - LEARNING_SHARE - CHOICE_SHARE),
    )


def playing_seconds_needed(games: Sequence[Game], request: Request) -> float:
    nodes = sum(request.nodes or _ladder(MIN_AIM, STEP))
    rounds = math.ceil(min(request.games or MIN_GAMES, MIN_GAMES) / request.threads)
    return rounds * sum(_game_seconds(game, nodes, request.max_moves) for game in games)


def _game_seconds(game: Game, nodes: int, max_moves: int | None = None) -> float:
    plies = min(game.family.typical_plies, max_moves or math.inf)
    return plies * nodes * NODE_SECONDS * max(1.0, game.features.slots / CHESS_SLOTS)


def scaled_ladder(affordable: float, games: int | None) -> tuple[int, ...]:
    """Three think times that fit the budget.

    affordable: how many games of every subject there is time for, times their nodes a move.
    games: how many each rung must have, if that is fixed.

    The middle rung is meant for the headline. As the budget grows it gets both more nodes and more
    games, and the top rung moves further off, so that it stays a small look at stronger play.
    """
    if games is not None:
        spare = 1.3
        return _ladder(_rounded(affordable / (spare * games * (1 / STEP + 1 + STEP))), STEP)
    growth = 1 if affordable < 3e6 else 2 if affordable < 12e6 else 4
    level = round(1.5 * HEADLINE_GAMES * growth)
    shape = _ladder(MIN_AIM, STEP * growth)
    work = sum(nodes / MIN_AIM * _target(level, nodes, MIN_AIM) for nodes in shape)
    return _ladder(_rounded(affordable / work), STEP * growth)


def _ladder(aim: int, step_up: int) -> tuple[int, ...]:
    return aim // STEP, aim, aim * step_up


def _rounded(nodes: float) -> int:
    return max((each for each in ROUND_NODES if each <= nodes), default=MIN_AIM)


def _target(level: int, nodes: int, aim: int) -> int:
    """The games for a rung when the headline rung, `aim`, has `level`.

    Deeper rungs get little time until the headline is safe.
    """
    if nodes <= aim:
        return level
    return math.ceil(max(level / 4, level - 0.75 * HEADLINE_GAMES) * aim / nodes)


@dataclass(frozen=True)
class Schedule:
    """Shares the playing time out among the rungs. Both mappings are by nodes."""

    played: Mapping[int, int]
    """The games that every subject has."""
    cost: Mapping[int, float]
    """The seconds for one more game of every subject."""
    games: int | None

    def targets(self, seconds: float, seconds_left: float) -> dict[int, int]:
        """The games each rung should have after `seconds` more, out of the `seconds_left`."""
        aim = self._aim(seconds_left)
        levels = range((self.games or MAX_GAMES) + 1)
        level = bisect.bisect_right(levels, seconds, key=lambda level: self._price(level, aim)) - 1
        return {nodes: _target(level, nodes, aim) for nodes in self.played}

    def _aim(self, seconds_left: float) -> int:
        """The rung that will carry the headline; with fixed games, all are filled alike."""
        if self.games is not None:
            return max(self.played)
        reachable = [aim for aim in self.played if self._price(HEADLINE_GAMES, aim) <= seconds_left]
        return max(reachable, default=min(self.played))

    def _price(self, level: int, aim: int) -> float:
        return sum(
            max(0, _target(level, nodes, aim) - played) * self.cost[nodes]
            for nodes, played in self.played.items()
        )

"""How a study shares its budget out among its stages. Everything here is arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from ruleshift.balance.schedule import LEAST_LADDER
from ruleshift.errors import InputError
from ruleshift.games.game import Game

Protocol = Literal["ruleshift", "paper"]

# Shares of the budget. Games get the rest, and whatever a stage leaves unused.
LEARNING_SHARE = 0.4
CHOICE_SHARE = 0.03
PROOF_SHARE = 0.22
DEEP_PLAY_SHARE = 0.05
OPENINGS_SHARE = 0.04
REVIEW_SHARE = 0.04
PLAYING_SHARE = 0.4
"""About what is left."""
MOST_UNSAVED_SECONDS = 20.0
"""A step that saves only at its end is given no more time than this."""
MOST_REUSED_LEARNING_SHARE = 0.8

# Models of a small game differ by 3 to 8 points, and four times the training hardly narrows that.
# Only more models do, so once each has had a fair start, the budget goes to more of them.
MIN_MODELS, MAX_FIRST_MODELS, MAX_MODELS = 3, 10, 30
AMPLE_GAMES = 7
"""A fair start, in practice games for each ply and legal move: 2,300 for Connect Four."""
AMPLE_SECONDS = 1.0
GAMES_PER_MODEL = 100
"""For fixed work."""

# One learner keeps up with only a few threads of self-play, so many threads train several models.
LANE_THREADS = 4
MOST_LANES = 4
"""Learners in one process take turns at the GIL, and each needs it up to a quarter of the time."""

# Rough costs, for refusing a hopeless budget before anything has been measured.
NODE_SECONDS = 1e-6
"""CPU time for a node of chess; larger boards cost in proportion to their feature slots."""
CHESS_SLOTS = 64
SELF_PLAY_NODES = 40
"""What a move of self-play costs, the learner's share included."""
MIN_TRAINING_GAMES = 800
MIN_TRAINING_SECONDS = 0.8
"""For all of a game's models together."""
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
    """That play, here or on a cluster."""
    from_scratch: bool = False
    protocol: Protocol = "ruleshift"
    player: str | None = None
    """PLAYER text, if no models are to be trained."""
    openings: tuple[tuple[str, ...], ...] = ()
    device: str = "cpu"


class Effort(BaseModel):
    """The budget of one job, by the clock or in games."""

    seconds: float | None = None
    games: int | None = None


class Course(BaseModel):
    """What every model of a study gets."""

    effort: Effort
    threads: int
    """For all lanes together."""
    models: int
    """For each game."""
    lanes: int = 1
    """How many models are trained at a time."""
    device: Literal["cpu", "cuda"] = "cpu"

    def effort_on(self, threads: int) -> Effort:
        """The same CPU time on another number of threads."""
        if self.device == "cuda":
            return self.effort
        was, now = self.threads // self.lanes, self.lane_threads(threads)
        seconds = self.effort.seconds and self.effort.seconds * was / now
        return Effort(seconds=seconds, games=self.effort.games)

    def lane_threads(self, threads: int) -> int:
        return max(1, threads // self.lanes)

    def waves(self, trainings: int) -> int:
        return math.ceil(trainings / self.lanes)

    def on(self, threads: int) -> "Course":
        """The same, with no more lanes than there are threads."""
        lanes = min(self.lanes, threads)
        whole = self.threads // self.lanes * lanes
        return self.model_copy(update={"lanes": lanes, "threads": whole})


def course(games: Sequence[Game], request: Request, learners: int = 1) -> Course:
    """Learning gets a fixed share of the work, in equal parts for each model.

    learners: how many there are cores for.
    """
    if request.seconds is None:
        assert request.games is not None
        matching = request.games * sum(request.nodes or FIXED_LADDER) // SELF_PLAY_NODES
        models = _models(request.games / GAMES_PER_MODEL, MAX_MODELS)
        each = min(max(matching // models, MIN_TRAINING_GAMES), MAX_TRAINING_GAMES)
        lanes = _lanes(models * len(games), request.threads, learners)
        return Course(
            effort=Effort(games=each), threads=request.threads, models=models, lanes=lanes
        )
    seconds = LEARNING_SHARE * request.seconds / len(games)
    ample = max(
        AMPLE_GAMES * g.family.typical_plies * g.max_moves * _game_seconds(g, SELF_PLAY_NODES)
        for g in games
    )
    models = _models(seconds / max(AMPLE_SECONDS, ample / request.threads), MAX_FIRST_MODELS)
    lanes = _lanes(models * len(games), request.threads, learners)
    effort = Effort(seconds=seconds * lanes / models)
    return Course(effort=effort, threads=request.threads, models=models, lanes=lanes)


def _lanes(trainings: int, threads: int, learners: int) -> int:
    """As many as share the trainings equally, so that none is left idle."""
    most = max(1, min(threads // LANE_THREADS, learners, MOST_LANES))
    return max(lanes for lanes in range(1, most + 1) if trainings % lanes == 0)


def _models(affordable: float, most: int) -> int:
    return min(max(int(affordable), MIN_MODELS), most)


def models_to_add(seconds_left: float, round_seconds: float, models: int) -> int:
    """How many more models each game gets from more minutes, if one for each takes so long."""
    affordable = int(LEARNING_SHARE * seconds_left / max(round_seconds, MIN_TRAINING_SECONDS))
    return max(0, min(affordable, MAX_MODELS - models))


def choice_effort(request: Request, matches: int) -> Effort:
    if request.seconds is None:
        return Effort(games=FIXED_CHOICE_GAMES)
    return Effort(seconds=min(CHOICE_SHARE * request.seconds, MOST_UNSAVED_SECONDS) / matches)


def seconds_needed(games: Sequence[Game], request: Request) -> float:
    """The least budget in which every game is learned a little, and played a few times."""
    slowest = max(_game_seconds(game, SELF_PLAY_NODES) for game in games)
    learning = max(MIN_TRAINING_SECONDS, MIN_TRAINING_GAMES * slowest / request.threads)
    return max(
        0.0 if request.player else len(games) * learning / LEARNING_SHARE,
        playing_seconds_needed(games, request) / PLAYING_SHARE,
    )


def playing_seconds_needed(games: Sequence[Game], request: Request) -> float:
    nodes = sum(request.nodes or LEAST_LADDER)
    rounds = math.ceil(min(request.games or MIN_GAMES, MIN_GAMES) / request.threads)
    return rounds * sum(_game_seconds(game, nodes, request.max_moves) for game in games)


def _game_seconds(game: Game, nodes: int, max_moves: int | None = None) -> float:
    plies = min(game.family.typical_plies, max_moves or math.inf)
    return plies * nodes * NODE_SECONDS * max(1.0, game.features.slots / CHESS_SLOTS)


def check_budget(request: Request, needed: float, reason: str) -> None:
    """Refuse a budget under `needed` seconds, and name one that will do."""
    if request.seconds is not None and request.seconds < needed - 1e-6:
        step = 0.1 if needed < 180 else 1
        minutes = math.ceil(needed / 60 / step - 1e-9) * step
        raise InputError(
            f"--minutes {request.seconds / 60:g} is too few {reason}. "
            f"It needs --minutes {minutes:g} or more."
        )

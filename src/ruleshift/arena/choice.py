"""Which search a model plays better with."""

import itertools
import time

import pydantic

from ruleshift.arena.games import play_games
from ruleshift.arena.score import score_match
from ruleshift.compute.executor import Executor
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.nets.model import Model, SearchName
from ruleshift.players.model import ModelPlayer

TREE_NODES = 300
USUAL_SPEED_RATIO = 1.25
"""Alpha-beta's nodes for each of the tree's in the same time, where timing is not allowed."""
TIMING_GAMES = 2
MOST_GAMES = 400


class SearchChoice(pydantic.BaseModel):
    search: SearchName
    games: int
    alphabeta_score: float


class _TimedPlayer(ModelPlayer):
    """Notes the CPU time of each move in a list that its twins share."""

    times: list[float]

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        began = time.thread_time()
        code = super().pick(position, variety, stop)
        self.times.append(time.thread_time() - began)
        return code


def _speed_ratio(game: Game, model: Model, seed: int, threads: int | Executor) -> float:
    tree = _TimedPlayer(game, model, nodes=TREE_NODES, search="tree")
    alphabeta = _TimedPlayer(game, model, nodes=TREE_NODES, search="alphabeta")
    tree.times, alphabeta.times = [], []
    plies = game.family.typical_plies
    indices = range(TIMING_GAMES)
    list(play_games(game, (tree, alphabeta), indices, seed=seed, threads=threads, max_moves=plies))
    if not (sum(tree.times) and sum(alphabeta.times)):  # The clock is too coarse for this game.
        return USUAL_SPEED_RATIO
    ratio = sum(tree.times) / len(tree.times) * len(alphabeta.times) / sum(alphabeta.times)
    return min(max(ratio, 0.25), 4.0)


def choose_search(
    game: Game,
    model: Model,
    *,
    seconds: float | None = None,
    games: int | None = None,
    seed: int,
    threads: int | Executor,
) -> SearchChoice:
    """Play the two searches against each other at equal time; a tie goes to the tree.

    Given `games`, nothing is timed, so that the choice repeats exactly.
    """
    deadline = None if games else time.monotonic() + (seconds or 0)
    ratio = USUAL_SPEED_RATIO if games else _speed_ratio(game, model, seed, threads)
    players = (
        ModelPlayer(game, model, nodes=round(TREE_NODES * ratio), search="alphabeta"),
        ModelPlayer(game, model, nodes=TREE_NODES, search="tree"),
    )
    # Whole pairs, and at least one, so that neither search has the first move more often.
    indices = itertools.takewhile(
        lambda index: index % 2 or not (index and deadline and time.monotonic() > deadline),
        range(games or MOST_GAMES),
    )
    played = list(play_games(game, players, indices, seed=seed, threads=threads))
    score = score_match(played).score.value
    return SearchChoice(
        search="alphabeta" if score > 0.5 else "tree", games=len(played), alphabeta_score=score
    )

"""Which search a model plays better with."""

import itertools
import time

import pydantic

from ruleshift.arena.games import OPENING_VARIETY, play_games
from ruleshift.arena.score import score_match
from ruleshift.compute.executor import Executor
from ruleshift.compute.threads import executor_of
from ruleshift.games.game import Game
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.nets.model import Model, SearchName
from ruleshift.players.model import ModelPlayer

TREE_NODES, LEAST_NODES = 300, 16
"""A move's: as many as leave time for one pair of games, within these bounds."""
USUAL_SPEED_RATIO = 1.25
"""Alpha-beta's nodes for each of the tree's in the same time, where timing is not allowed."""
TIMING_SHARE = 0.25
MOST_GAMES = 400


class SearchChoice(pydantic.BaseModel):
    search: SearchName
    games: int
    alphabeta_score: float


def _move_seconds(game: Game, model: Model, seed: int, seconds: float) -> list[float]:
    """The CPU time of a move by the tree and by alpha-beta, along up to `seconds` of one game."""
    tree = ModelPlayer(game, model, nodes=TREE_NODES, search="tree", seed=seed)
    players = tree, ModelPlayer(game, model, nodes=TREE_NODES, search="alphabeta", seed=seed)
    for player in players:
        player.warm_up()
    end, running = time.monotonic() + seconds, new_stop_flag()
    position, totals, plies = game.start(), [0.0, 0.0], 0
    while position.result is None and plies < game.family.typical_plies:
        for index, player in enumerate(players):
            began = time.thread_time()
            code = player.pick(position, OPENING_VARIETY, running)
            totals[index] += time.thread_time() - began
        position, plies = position.play_code(code), plies + 1
        if time.monotonic() > end:
            break
    return [total / max(plies, 1) for total in totals]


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
    nodes, ratio, deadline = TREE_NODES, USUAL_SPEED_RATIO, None
    if not games:
        seconds = seconds or 0.0
        deadline = time.monotonic() + seconds
        tree, alphabeta = _move_seconds(game, model, seed, TIMING_SHARE * seconds)
        if tree and alphabeta:  # Or else the clock is too coarse for this game.
            ratio = min(max(tree / alphabeta, 0.25), 4.0)
            pair = tree * game.family.typical_plies * (1 if executor_of(threads).threads > 1 else 2)
            affordable = int(TREE_NODES * (1 - TIMING_SHARE) * seconds / pair)
            nodes = min(max(affordable, LEAST_NODES), TREE_NODES)
    players = (
        ModelPlayer(game, model, nodes=round(nodes * ratio), search="alphabeta"),
        ModelPlayer(game, model, nodes=nodes, search="tree"),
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

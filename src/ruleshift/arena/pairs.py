"""A match's games: each opening twice, with the seats exchanged."""

import functools
import itertools
import time
from collections.abc import Generator

from ruleshift.arena.games import Played, play_game, start_index
from ruleshift.arena.openings import draw_opening
from ruleshift.arena.together import run_together
from ruleshift.compute.executor import Executor
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.players.player import Player
from ruleshift.players.untrained import RandomPlayer

_OPENING, _JUDGES = 3, 4
"""Streams of random numbers; `play_game` has 1 and 2."""


def play_pair(
    game: Game,
    players: tuple[Player, Player],
    indices: range,
    stop: Array,
    *,
    seed: int,
    max_moves: int | None,
) -> list[Played]:
    """Play games 2n and 2n + 1, or only the first. players[0] has the first seat in game 2n."""
    first, opening = indices[0], list[int]()
    # A random player varies the games by itself, and a fair opening would only spare it mistakes.
    if not any(isinstance(player, RandomPlayer) for player in players):
        opening = draw_opening(
            game.start(start_index(game, seed, first)),
            [player.fresh(new_dice(seed, first, _JUDGES + i)) for i, player in enumerate(players)],
            max_moves or game.default_max_moves,
            new_dice(seed, first, _OPENING),
            stop,
        )
    return [
        play_game(game, seats, index, stop, seed=seed, max_moves=max_moves, opening=opening)
        for index, seats in zip(indices, (players, players[::-1]))
    ]


def play_pairs(
    game: Game,
    players: tuple[Player, Player],
    games: int,
    *,
    seed: int,
    threads: int | Executor,
    max_moves: int | None = None,
    deadline: float | None = None,
    device: str = "cpu",
    may_stop: bool = False,
) -> Generator[list[Played], None, None]:
    """Yield pairs in order. None but the first starts after `deadline` (by time.monotonic).

    may_stop: whether the caller may not want them all.
    """
    one_pair = functools.partial(play_pair, game, players, seed=seed, max_moves=max_moves)
    firsts = itertools.takewhile(
        lambda first: not (first and deadline and time.monotonic() >= deadline), range(0, games, 2)
    )
    jobs = (functools.partial(one_pair, range(i, min(i + 2, games))) for i in firsts)
    yield from run_together(
        jobs, players, threads, device, games=games, deadline=deadline, may_stop=may_stop
    )

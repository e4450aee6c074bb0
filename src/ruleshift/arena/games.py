"""Whole games between two players, each a pure function of its seed and index."""

import functools
import itertools
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ruleshift.compute.executor import Executor
from ruleshift.compute.threads import executor_of, run_jobs
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.players.player import Player, Resignation
from ruleshift.records import Record

OPENING_VARIETY = 0.15
"""In the opening, a move can be chosen if its value is within this much of the best."""


def opening_plies(game: Game) -> int:
    """How many plies are varied at the start of a game."""
    return max(2, min(round(game.family.typical_plies / 6), 16))


@dataclass(frozen=True)
class Played:
    index: int
    start: int
    """For `Game.start`."""
    codes: list[int]
    result: int | None
    """For the first seat; None if the game reached the move cap."""
    ending: str
    seconds: float
    turns: int = 0
    """A turn is all the moves that one seat makes in a row."""

    def record(self, game: Game, tags: Mapping[str, str]) -> Record:
        return Record(game.start(self.start), self.codes, self.result, dict(tags))


def start_index(game: Game, seed: int, index: int) -> int:
    """For `Game.start`. Neighbouring games 2n and 2n + 1 share a start position."""
    return int(new_dice(seed, index // 2)[0]) % len(game.starts)


def warm_up(player: Player, threads: int | Executor) -> None:
    """Compile or load what a player needs, here and wherever its games will be played."""
    player.warm_up()
    executor_of(threads).warm_up(functools.partial(_warm_up_there, player))


def _warm_up_there(player: Player, _: Array) -> None:
    player.warm_up()


def play_game(
    game: Game,
    seats: tuple[Player, Player],
    index: int,
    stop: Array,
    *,
    seed: int,
    max_moves: int | None,
    opening: Sequence[int] = (),
) -> Played:
    """Play one game. Unless `opening` forces the first moves, the players vary them."""
    began, start = time.monotonic(), start_index(game, seed, index)
    players = [player.fresh(new_dice(seed, index, 1 + seat)) for seat, player in enumerate(seats)]
    position, codes, movers = game.start(start), [*opening], []
    for code in opening:
        movers.append(position.mover)
        position = position.play_code(code)
    varied, cap = 0 if opening else opening_plies(game), max_moves or game.default_max_moves
    try:
        while position.result is None and len(codes) < cap and not stop[0]:
            variety = OPENING_VARIETY if len(codes) < varied else 0.0
            codes.append(players[position.mover].pick(position, variety, stop))
            movers.append(position.mover)
            position = position.play_code(codes[-1])
        result, ending = position.result, position.ending() or "unfinished"
    except Resignation:
        result, ending = 1 if position.mover else -1, "resignation"
    turns = sum(1 for _ in itertools.groupby(movers))
    return Played(index, start, codes, result, ending, time.monotonic() - began, turns)


def play_games(
    game: Game,
    players: tuple[Player, Player],
    indices: Iterable[int],
    *,
    seed: int,
    threads: int | Executor,
    max_moves: int | None = None,
    deadline: float | None = None,
) -> Iterator[Played]:
    """Yield games in the order of `indices`. players[0] has the first seat in the even ones.

    None starts after `deadline` (by time.monotonic), and all that started are finished: cutting
    games off at a deadline would drop the long ones.
    """
    one_game = functools.partial(play_game, seed=seed, max_moves=max_moves)
    in_time = itertools.takewhile(lambda _: not deadline or time.monotonic() < deadline, indices)
    jobs = (
        functools.partial(one_game, game, (players[i % 2], players[1 - i % 2]), i) for i in in_time
    )
    return run_jobs(jobs, threads)

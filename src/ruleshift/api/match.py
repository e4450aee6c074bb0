"""match: play two players against each other."""

import time
from collections.abc import Iterator
from pathlib import Path

from ruleshift.api.options import checked_options
from ruleshift.arena.games import Played, play_games
from ruleshift.arena.score import MatchResult, score_match
from ruleshift.games.game import Game, load
from ruleshift.games.referee import SWAP
from ruleshift.players import Player, player
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.records import Record, check_format, write_games


def ready_player(given: str | Player, game: Game, seed: int) -> Player:
    """A player for `game` from PLAYER text, or the one given, with its kernels loaded."""
    ready = player(given, game, seed) if isinstance(given, str) else given
    ready.check_game(game)
    ready.warm_up()
    return ready


def match(
    rules: str | Path | Game,
    first: str | Player,
    second: str | Player,
    *,
    games: int = 100,
    minutes: float | None = None,
    max_moves: int | None = None,
    save: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    progress: Reporter | None = None,
) -> MatchResult:
    """Play `games` games, taking turns to move first. None starts after `minutes`."""
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads, device=device
    )
    game, report = load(rules), progress or quiet
    if save is not None:
        check_format(save, game)
    players = ready_player(first, game, seed), ready_player(second, game, seed)
    began = time.monotonic()
    deadline = began + 60 * minutes if minutes else None
    finished: list[Played] = []
    try:
        for played in play_games(
            game,
            players,
            range(games),
            seed=seed,
            threads=threads,
            max_moves=max_moves,
            deadline=deadline,
        ):
            finished.append(played)
            seconds = time.monotonic() - began
            fraction = min(
                1.0, max(len(finished) / games, seconds / 60 / minutes if minutes else 0)
            )
            report(
                Progress(
                    "playing", fraction, seconds * (1 / fraction - 1), f"{len(finished):,} games"
                )
            )
    finally:  # An interrupted match keeps the games that it finished.
        if save is not None and finished:
            write_games(save, _records(game, players, finished))
    return score_match(finished)


def _records(game: Game, players: tuple[Player, Player], games: list[Played]) -> Iterator[Record]:
    for played in games:
        first = (played.index + (SWAP in played.codes)) % 2
        names = zip(game.family.colours, (players[first].name, players[1 - first].name))
        yield played.record(game, {"Round": str(played.index + 1), **dict(names)})

"""match: play two players against each other."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ruleshift.api.options import checked_options
from ruleshift.arena.games import Played
from ruleshift.arena.pairs import play_pairs
from ruleshift.arena.score import MatchResult, Tally
from ruleshift.arena.sprt import Sprt, read_hypotheses
from ruleshift.games.game import Game, load
from ruleshift.games.referee import SWAP
from ruleshift.players import Player, player
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.records import Record, check_format, write_games

DEFAULT_GAMES = 100
SPRT_GAMES = 100_000
"""Where a test gives up, unless `games` says otherwise."""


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
    games: int | None = None,
    minutes: float | None = None,
    sprt: str | Sequence[float] | None = None,
    max_moves: int | None = None,
    save: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    progress: Reporter | None = None,
) -> MatchResult:
    """Play `games` games, in pairs that share an opening. No pair starts after `minutes`.

    sprt: two Elo differences; the match ends once the games tell which of them is the true one.
    Raises EngineError if an outside engine crashes, hangs or plays an illegal move.
    """
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads, device=device
    )
    hypotheses = None if sprt is None else read_hypotheses(sprt)
    games = games or (SPRT_GAMES if hypotheses else DEFAULT_GAMES)
    game, tally, test = load(rules), Tally(), None
    if save is not None:
        check_format(save, game)
    kept: list[Played] = []
    with ExitStack() as cleanup:
        players = (
            cleanup.enter_context(ready_player(first, game, seed)),
            cleanup.enter_context(ready_player(second, game, seed)),
        )
        began = time.monotonic()
        deadline = began + 60 * minutes if minutes else None
        pairs = play_pairs(
            game, players, games, seed=seed, threads=threads, max_moves=max_moves, deadline=deadline
        )
        try:
            for pair in cleanup.enter_context(closing(pairs)):
                tally.add(pair)
                kept += pair if save is not None else []
                test = tally.test(*hypotheses) if hypotheses else None
                (progress or quiet)(_progress(tally.games, games, began, minutes, test))
                if test and test.accepted:
                    break
        finally:  # An interrupted match keeps the games that it finished.
            cleanup.close()
            if save is not None and kept:
                write_games(save, _records(game, players, kept))
    return tally.result().model_copy(update={"sprt": test})


def _progress(
    played: int, games: int, began: float, minutes: float | None, test: Sprt | None
) -> Progress:
    seconds = time.monotonic() - began
    by_time, by_test = seconds / 60 / (minutes or math.inf), test and abs(test.llr) / test.bound
    fraction = min(1.0, max(played / games, by_time, by_test or 0))
    detail = f"{played:,} of {games:,} games" + (f", LLR {test.llr:+.2f}" if test else "")
    return Progress("playing", fraction, seconds * (1 / fraction - 1), detail)


def _records(game: Game, players: tuple[Player, Player], games: list[Played]) -> Iterator[Record]:
    for played in games:
        first = (played.index + (SWAP in played.codes)) % 2
        names = zip(game.family.colours, (players[first].name, players[1 - first].name))
        yield played.record(game, {"Round": str(played.index + 1), **dict(names)})

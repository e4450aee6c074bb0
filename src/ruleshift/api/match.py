"""match: play two players against each other, or a tournament of more."""

import math
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

from ruleshift.api.options import checked_options
from ruleshift.arena.devices import GPU_UNUSED, check_gpu
from ruleshift.arena.games import Played, warm_up
from ruleshift.arena.pairs import play_pairs
from ruleshift.arena.score import MatchResult
from ruleshift.arena.sprt import Sprt, read_hypotheses
from ruleshift.arena.together import seating
from ruleshift.arena.tournament import CrossTable, Tournament
from ruleshift.compute.cluster import executor_for
from ruleshift.compute.executor import Executor
from ruleshift.errors import InputError
from ruleshift.files import sparing
from ruleshift.games.game import Game, load
from ruleshift.games.referee import SWAP
from ruleshift.kernel.dice import new_dice
from ruleshift.players import Player, player
from ruleshift.players.guest import Chooser, Guest
from ruleshift.plots.svg import Interval, plot_intervals
from ruleshift.progress import Progress, Reporter, unasked
from ruleshift.records import Record, check_format, write_games
from ruleshift.runs.folder import default_folder

DEFAULT_GAMES = 100
SPRT_GAMES = 100_000
"""Where a test gives up, unless `games` says otherwise."""
MAX_PLAYERS = 64
AnyPlayer: TypeAlias = str | Player | Chooser
Pairing: TypeAlias = tuple[int, int]


def ready_player(given: AnyPlayer, game: Game, seed: int) -> Player:
    """A player for `game` from PLAYER text, or the one given, with its kernels loaded."""
    if isinstance(given, str):
        ready = player(given, game, seed)
    else:
        ready = given if isinstance(given, Player) else Guest(game, given)
    ready.check_game(game)
    ready.warm_up()
    return ready


def match(
    rules: str | Path | Game,
    first: AnyPlayer,
    second: AnyPlayer,
    *others: AnyPlayer,
    games: int | None = None,
    minutes: float | None = None,
    sprt: str | Sequence[float] | None = None,
    max_moves: int | None = None,
    save: str | Path | None = None,
    plot: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
    progress: Reporter | None = None,
) -> MatchResult | Tournament:
    """Play `games` games between each two players, in pairs that share an opening.

    A player is PLAYER text, a Player, or any object with `choose(position)`. With more than two,
    the result is a Tournament, and its ratings are drawn in the SVG file `plot`.
    minutes: for all the games. Two players start no pair after their share of it.
    sprt: two Elo differences; the match ends once the games tell which of them is the true one.
    cluster: the HOST:PORT of a Ray cluster, which then plays all games but an object's.
    Raises EngineError if an outside engine crashes, hangs or plays an illegal move, and
    IllegalMove if an object plays one.
    """
    threads = checked_options(
        minutes=minutes, games=games, max_moves=max_moves, seed=seed, threads=threads,
        device=device, cluster=cluster,
    )  # fmt: skip
    given = [first, second, *others]
    _check_size(len(given), sprt, plot)
    hypotheses = None if sprt is None else read_hypotheses(sprt)
    games = games or (SPRT_GAMES if hypotheses else DEFAULT_GAMES)
    game, table, test = load(rules), CrossTable(len(given)), None
    if save is not None:
        check_format(save, game)
    kept: list[tuple[Pairing, Played]] = []
    report = progress or unasked()

    def say(message: str) -> None:
        report(Progress(message))

    with ExitStack() as cleanup:
        players = [cleanup.enter_context(ready_player(each, game, seed)) for each in given]
        executor = cleanup.enter_context(executor_for(cluster, threads, device))
        check_gpu([game], executor, device)
        seatings = (seating(two, executor, device, games) for two in combinations(players, 2))
        if device == "cuda" and all(each.device == "cpu" for each in seatings):
            say(GPU_UNUSED)
        for each in players:
            if cluster and not isinstance(each, Guest):
                warm_up(each, executor)
        began, total = time.monotonic(), games * len(table.tallies)
        deadline = minutes and began + 60 * minutes
        terms = _Terms(game, games, deadline, bool(hypotheses), max_moves, seed, executor, device)
        pairs = _round_robin(terms, players, list(table.tallies))
        try:
            for pairing, pair in cleanup.enter_context(closing(pairs)):
                table.add(pairing, pair)
                kept += [(pairing, played) for played in pair if save is not None]
                test = table.first.test(*hypotheses) if hypotheses else None
                report(_progress(table.games, total, began, minutes, test))
                if test and test.accepted:
                    break
        finally:  # An interrupted match keeps the games that it finished.
            cleanup.close()
            if save is not None and kept:
                with sparing(Path(save), say):
                    write_games(save, _records(game, players, kept))
    if not others:
        return table.first.result().model_copy(update={"sprt": test})
    names = [
        each.strip() if isinstance(each, str) else ready.name for each, ready in zip(given, players)
    ]
    plot = plot or f"{default_folder('match', [game], names, games, minutes, max_moves, seed)}.svg"
    with sparing(Path(plot), say):
        return _plotted(game, table.result(names, seed), Path(plot))


def _check_size(players: int, sprt: object, plot: str | Path | None) -> None:
    if players > MAX_PLAYERS:
        raise InputError(f"a tournament takes up to {MAX_PLAYERS} players, not {players}.")
    if players > 2 and sprt is not None:
        raise InputError(f"--sprt compares two players, not {players}.")
    if plot is not None and players == 2:
        raise InputError("--plot draws a tournament's ratings, so it needs three players or more.")
    if plot is not None and (Path(plot).suffix.lower() != ".svg" or Path(plot).is_dir()):
        raise InputError(f"{plot}: --plot takes the name of a file that ends in .svg.")


@dataclass(frozen=True)
class _Terms:
    game: Game
    games: int
    """For each pairing."""
    deadline: float | None
    may_stop: bool
    max_moves: int | None
    seed: int
    executor: Executor
    device: str


def _round_robin(
    terms: _Terms, players: Sequence[Player], pairings: Sequence[Pairing]
) -> Generator[tuple[Pairing, list[Played]], None, None]:
    """Play one pairing after another, each with an equal share of the time that is left."""
    for number, pairing in enumerate(pairings):
        two, now = (players[pairing[0]], players[pairing[1]]), time.monotonic()
        pairs = play_pairs(
            terms.game,
            two,
            terms.games,
            # The ratings' intervals take the pairings to be independent.
            seed=int(new_dice(terms.seed, number)[0]) // 2 if number else terms.seed,
            threads=1 if any(isinstance(each, Guest) for each in two) else terms.executor,
            max_moves=terms.max_moves,
            device=terms.device,
            may_stop=terms.may_stop,
            deadline=terms.deadline and now + (terms.deadline - now) / (len(pairings) - number),
        )
        with closing(pairs):
            yield from ((pairing, pair) for pair in pairs)


def _progress(
    played: int, games: int, began: float, minutes: float | None, test: Sprt | None
) -> Progress:
    seconds = time.monotonic() - began
    by_time, by_test = seconds / 60 / (minutes or math.inf), test and abs(test.llr) / test.bound
    fraction = min(1.0, max(played / games, by_time, by_test or 0))
    detail = f"{played:,} of {games:,} games" + (f", LLR {test.llr:+.2f}" if test else "")
    return Progress("playing", fraction, seconds * (1 / fraction - 1), detail)


def _records(
    game: Game, players: Sequence[Player], games: list[tuple[Pairing, Played]]
) -> Iterator[Record]:
    for number, (pairing, played) in enumerate(games, 1):
        exchanged = (played.index + (SWAP in played.codes)) % 2
        names = [players[each].name for each in (pairing[::-1] if exchanged else pairing)]
        yield played.record(game, {"Round": str(number), **dict(zip(game.family.colours, names))})


def _plotted(game: Game, result: Tournament, path: Path) -> Tournament:
    rows = [Interval(each.name, **dict(each.rating)) for each in result.standings]
    plot_intervals(path, f"Ratings in {game.name}", "Elo above the mean, with 95% intervals", rows)
    return result.model_copy(update={"plot": str(path)})

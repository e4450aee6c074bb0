"""The learning methods: LMS and Q-learning on their own, and all of them in one tournament."""

import functools
import random
import statistics
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import ruleshift
from benchmarks.measure import Options, Row
from ruleshift.arena.games import play_games
from ruleshift.arena.tournament import Tournament
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.methods import METHODS
from ruleshift.learning.methods.lms import LmsTraining
from ruleshift.players.text import with_nodes

SEEDS, LMS_GAMES = 20, 1000
BOARDS = [(3, 3), (4, 4), (5, 4), (5, 5)]
"""The side of the board, and how many in a row win."""
LEARNERS: dict[str, dict[str, Any]] = {method: {"method": method} for method in METHODS}
LEARNERS |= {method: {"method": method, "opponent": "self"} for method in ("lms", "ars", "es")}
LEARNERS["q"] |= {"games": 320_000, "max_table": 30_000_000}  # These fill the default table.
LEARNERS["resnet"] = {"method": "alphazero", "net": "resnet"}
EXPERT = "uct,nodes=400"
UNTRAINED = ("uct", "montecarlo", "alphabeta")
TRIAL_NODES, TRIALS, TRIAL_GAMES = 16, 4, 4


def _lms(game: ruleshift.Game, games: int, **options: Any) -> LmsTraining:
    with tempfile.TemporaryDirectory() as out, warnings.catch_warnings(action="ignore"):
        training = ruleshift.train(game, method="lms", games=games, out=out, **options)
    return cast(LmsTraining, training)


def _tally(what: str, wins: float, losses: float, note: str = "") -> Row:
    note = f"{losses:.0f} losses, {LMS_GAMES - wins - losses:.0f} draws{note}"
    return Row(what, wins, f"wins in {LMS_GAMES:,}", note=note, details={"losses": losses})


def _random_result(game: ruleshift.Game, dice: random.Random) -> int:
    position = game.start()
    while position.result is None:
        position = position.play_code(dice.choice(position.codes))
    return position.result


def lms(options: Options) -> Iterator[Row]:
    """The results of the training games themselves, moving first against a random player."""
    for side, line in BOARDS:
        game = ruleshift.load("mnk", width=side, height=side, line=line)
        board, dice = f"{side}x{side}, {line} in a row", random.Random(options.seed)
        results = [_random_result(game, dice) for _ in range(4 * LMS_GAMES)]
        yield _tally(f"{board}: random", results.count(1) / 4, results.count(-1) / 4)
        settings: dict[str, dict[str, Any]] = {"lms": {}, "adam": {"optimizer": "adam"}}
        settings |= {f"step {step}": {"step": step} for step in (0.01, 0.4) if side == 3}
        for name, setting in settings.items():
            runs = [_lms(game, LMS_GAMES, seed=options.seed + n, **setting) for n in range(SEEDS)]
            wins, losses = [run.wins for run in runs], [run.losses for run in runs]
            note = f"; worst seed {min(wins)}; {sum(run.diverged for run in runs)} diverged"
            yield _tally(f"{board}: {name}", statistics.mean(wins), statistics.mean(losses), note)
        began = time.process_time()
        _lms(game, 100_000)
        yield Row(f"{board}: 100,000 games", time.process_time() - began, "CPU-seconds")


def never_loses(player: ruleshift.Player) -> bool:
    """From either seat, over every reply and every move that the player holds to be best."""
    stop, known = new_stop_flag(), dict[tuple[int, str], bool]()

    def safe(seat: int, position: ruleshift.Position) -> bool:
        if position.result is not None:
            return position.result != (1 if seat else -1)
        if (key := (seat, position.fen())) not in known:
            codes = position.codes
            if position.mover == seat:
                thought = player.think(position, stop)
                codes = [each.code for each in thought.candidates if each.value == thought.value]
            known[key] = all(safe(seat, position.play_code(code)) for code in codes)
        return known[key]

    return all(safe(seat, player.game.start()) for seat in (0, 1))


def q_learning(options: Options) -> Iterator[Row]:
    game = ruleshift.load("tic-tac-toe")
    for games in (20_000, 50_000, 100_000, 200_000):
        unbeaten, seconds = 0, 0.0
        for seed in range(options.seed, options.seed + SEEDS):
            with tempfile.TemporaryDirectory() as out:
                training = ruleshift.train(game, method="q", games=games, seed=seed, out=out)
                unbeaten += never_loses(ruleshift.player(f"model:{training.model}", game))
            seconds += training.self_play.cpu_seconds / SEEDS
        note = f"{seconds:.2f} CPU-seconds each"
        yield Row(f"{games:,} games", unbeaten, f"of {SEEDS} seeds never lose", note=note)


def _trained(game: ruleshift.Game, name: str, folder: Path, options: Options) -> Row:
    minutes, own = 2 * options.seconds / 60, dict(LEARNERS[name])
    shared: dict[str, Any] = {"minutes": minutes, "seed": options.seed, "threads": 1}
    if name == "alphago":
        own["records"] = [folder / "experts.jsonl"]
        ruleshift.match(game, EXPERT, EXPERT, games=100_000, save=own["records"][0], **shared)
    training = ruleshift.train(game, out=folder / name, from_scratch=True, **shared, **own)
    return Row(f"training {name}", training.seconds, "s", note=f"{training.games:,} games")


def _in_time(game: ruleshift.Game, text: str, ms: float) -> tuple[int, float]:
    """The nodes that take a player about `ms` of CPU time a move, and the time that they took."""
    nodes, taken = TRIAL_NODES, ms
    for seed in range(TRIALS):
        nodes = max(2, round(nodes * ms / taken))
        with ruleshift.player(with_nodes(text, nodes), game) as player:
            player.warm_up()
            began = time.process_time()
            games = play_games(game, (player, player), range(TRIAL_GAMES), seed=seed, threads=1)
            plies = sum(len(played.codes) for played in games)
            taken = 1000 * (time.process_time() - began) / plies
    return nodes, taken


def _standings(
    game: ruleshift.Game, options: Options, title: str, games: int, players: dict[str, str]
) -> Iterator[Row]:
    names, texts = [*players, "random"], [*players.values(), "random"]
    with tempfile.TemporaryDirectory() as out:
        plot, seed, threads = Path(out, "ratings.svg"), options.seed, options.threads
        result = ruleshift.match(game, *texts, games=games, plot=plot, seed=seed, threads=threads)
    for each in cast(Tournament, result).standings:
        rating, points = each.rating, f"{each.points:g} of {each.games}"
        note = f"95% interval {rating.low:+.0f} to {rating.high:+.0f}; {points}"
        what = f"{title}: {names[each.player]}"
        yield Row(what, rating.value, "Elo", note=note, details=each.model_dump())


def tournament(options: Options) -> Iterator[Row]:
    """Equal time to learn, then equal time a move, and then no search at all."""
    game, ms = ruleshift.load(options.rules or "connect-four"), options.ms or 2
    games = options.games or (20 if options.full else 4)
    standings = functools.partial(_standings, game, options)
    with tempfile.TemporaryDirectory() as folder:
        yield from (_trained(game, name, Path(folder), options) for name in LEARNERS)
        models = {name: f"model:{Path(folder, name)}" for name in LEARNERS}
        timed = {}
        for name, text in (models | {kind: kind for kind in UNTRAINED}).items():
            nodes, taken = _in_time(game, text, ms)
            timed[name] = with_nodes(text, nodes)
            yield Row(f"a move of {name}", nodes, "nodes", note=f"{taken:.1f} ms")
        yield from standings(f"{ms:g} ms", games, timed)
        bare = {name: with_nodes(text, 1) for name, text in models.items()}
        yield from standings("no search", 5 * games, bare)

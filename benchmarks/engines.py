"""Matches against Stockfish, Fairy-Stockfish and GNU Go."""

from collections.abc import Iterator

import ruleshift
from benchmarks.measure import Options, Row, Skipped, score_row
from ruleshift.arena.score import MatchResult
from ruleshift.players.engines.process import find_command
from ruleshift.players.model import ModelPlayer

STOCKFISH_NODES = 100_000
LOWEST_ELO, HIGHEST_ELO, FIRST_GUESS = 1350, 2850, 1900
"""The range of UCI_Elo in Stockfish 15.1, and where the search for a nearby one begins."""
PROBES, PROBE_GAMES, LARGEST_STEP = 4, 12, 350
NEARBY = 100


def installed(program: str) -> str:
    if not find_command(program):
        raise Skipped(f"{program} is not installed")
    return program


def _match(ours: ruleshift.Player, theirs: str, games: int, options: Options) -> MatchResult:
    return ruleshift.match(
        ours.game, ours, theirs, games=games, seed=options.seed, threads=options.threads
    )


def stockfish(elo: int, shallow: bool) -> str:
    """shallow: stop at the depth where Stockfish 15.1 fixes its move.

    That is not the same player: what it searches afterwards informs its next move's choice.
    """
    depth = 1 + int(min(20, (max(0, elo - 1346.6) / 143.4) ** (1 / 0.806)))
    text = f"uci:{installed('stockfish')},nodes={STOCKFISH_NODES},UCI_Elo={elo}"
    return f"{text},depth={depth}" if shallow else text


def _nearby_elo(ours: ruleshift.Player, options: Options) -> int:
    elo = FIRST_GUESS
    for _ in range(PROBES):
        games = min(PROBE_GAMES, options.games or PROBE_GAMES)
        lead = _match(ours, stockfish(elo, shallow=True), games, options).elo.value
        step = 50 * round(min(max(lead, -LARGEST_STEP), LARGEST_STEP) / 50)
        elo, tried = min(max(elo + step, LOWEST_ELO), HIGHEST_ELO), elo
        if abs(elo - tried) <= NEARBY:
            break
    return elo


def nominal_elo(options: Options) -> Iterator[Row]:
    game, model = options.learned("chess")
    nodes = options.nodes or 20_000
    ours = ModelPlayer(game, model, nodes=nodes)
    elo = options.elo or _nearby_elo(ours, options)
    result = _match(ours, stockfish(elo, options.shallow), options.games or 200, options)
    lead = result.elo
    note = (
        f"95% interval {elo + lead.low:.0f} to {elo + lead.high:.0f}; +{result.wins} "
        f"={result.draws} -{result.losses}, {result.unfinished} unfinished, against UCI_Elo {elo}"
    )
    if abs(lead.value) > LARGEST_STEP:
        note += "; too lopsided to rate"
    unit = "Elo against a shallow Stockfish" if options.shallow else "nominal Elo"
    details = {"UCI_Elo": elo, "match": result.model_dump()}
    what = f"{game.name}, {nodes:,} nodes, {ours.search}"
    yield Row(what, elo + lead.value, unit, note=note, details=details)


def against_gnu_go(options: Options) -> Iterator[Row]:
    game, model = options.learned("go-9x9")
    nodes, theirs = options.nodes or 10_000, f"gtp:{installed('gnugo')},level=10"
    result = _match(ModelPlayer(game, model, nodes=nodes), theirs, options.games or 100, options)
    yield score_row(f"{game.name}, {nodes:,} nodes", result, "against GNU Go level 10")


def against_fairy_stockfish(options: Options) -> Iterator[Row]:
    """By the wall clock, so the machine must be idle."""
    game, model = options.learned("chess")
    ms = options.ms or 20
    theirs = f"uci:{installed('fairy-stockfish')},ms={ms:g}"
    result = _match(ModelPlayer(game, model, ms=ms), theirs, options.games or 100, options)
    note = f"Elo {result.elo.value:+.0f} against Fairy-Stockfish, {ms:g} ms a move each"
    yield score_row(game.name, result, note)

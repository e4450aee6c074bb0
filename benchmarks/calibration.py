"""Whether a study's verdicts can be believed: many short studies of a game against its own copy."""

import tempfile
from collections.abc import Iterator
from statistics import fmean

import ruleshift
from benchmarks.measure import Options, Row
from ruleshift.balance.findings import Comparison

GAME = "connect-four", {"width": 5, "height": 4}
RUNS, QUICK_RUNS = 40, 10
GAMES, NODES = 1600, 40
REAL_DIFFERENCE = 0.1


def false_alarms(options: Options) -> Iterator[Row]:
    """The copy has its own models, so every `higher` or `lower` is a false alarm.

    The same runs give the power: had the copy's figure truly been 10 points higher or lower, its
    interval would have lain that much further along.
    """
    game = ruleshift.load(options.rules) if options.rules else ruleshift.load(GAME[0], **GAME[1])
    runs = RUNS if options.full else QUICK_RUNS
    found = [each for run in range(runs) for each in _study(game, options, options.seed + run)]
    alarms = [each.measure for each in found if each.verdict in ("higher", "lower")]
    note = f"{len(alarms)} of {len(found)} comparisons in {runs} studies of {game.name}"
    yield Row(
        "false alarms", 100 * len(alarms) / len(found), "%", note=note, details={"in": alarms}
    )
    for measure in ("first_player_score", "draw_rate"):
        changes = [each.difference for each in found if each.measure == measure]
        seen = [
            clear
            for change in changes
            for clear in (change.low + REAL_DIFFERENCE > 0, change.high - REAL_DIFFERENCE < 0)
        ]
        arm = fmean(change.high - change.low for change in changes) / 2
        scatter = fmean(change.value**2 for change in changes) ** 0.5
        note = f"intervals reach {100 * arm:.1f} points; differences scatter by {100 * scatter:.1f}"
        yield Row(f"10 points of {measure}", 100 * fmean(seen), "% found", note=note)


def _study(game: ruleshift.Game, options: Options, seed: int) -> list[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        return ruleshift.study(
            ruleshift.load(game, name="copy"),
            games=options.games or GAMES,
            nodes=options.nodes or NODES,
            out=folder,
            seed=seed,
            threads=options.threads,
            from_scratch=True,
        ).comparisons

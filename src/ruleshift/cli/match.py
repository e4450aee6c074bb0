"""The `match` command: its options, and its result in words."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.results import as_table, count
from ruleshift.cli.terminal import one_line, show

if TYPE_CHECKING:
    from ruleshift.arena.score import MatchResult
    from ruleshift.arena.tournament import Tournament


def match(
    rules: options.Rules,
    first: str,
    second: str,
    /,
    *others: str,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    sprt: Annotated[str | None, Parameter(metavar="ELO0,ELO1", allow_leading_hyphen=True)] = None,
    max_moves: options.MaxMoves = None,
    save: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    plot: Annotated[Path | None, Parameter(metavar="FILE.svg")] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Play two players against each other, or a tournament of more. Each takes both sides.

    Args:
        first: A PLAYER, such as random, uct,nodes=1000, model:runs/x or uci:stockfish.
            The score is this one's.
        second: Its opponent.
        others: More players. Then all play all, and each gets a rating.
        games: How many games each two play. Default: 100, or up to 100,000 with --sprt.
        minutes: Start no more games after this long.
        sprt: Stop once the games tell which of two Elo differences is the true one.
        save: Write the games to a .pgn, .sgf or .jsonl file, with or without .gz.
        plot: Where to draw a tournament's ratings. Default: a file under runs/.
    """
    with showing_progress() as progress:
        result = ruleshift.match(
            options.read_game(rules, changes),
            first,
            second,
            *others,
            games=games,
            minutes=minutes,
            sprt=sprt,
            max_moves=max_moves,
            save=save,
            plot=plot,
            seed=seed,
            threads=threads,
            device=device,
            cluster=cluster,
            progress=progress,
        )
    if others:
        show(cast("Tournament", result), as_json, cross_table)
    else:
        show(result, as_json, lambda result: in_words(result, first, second))


def in_words(result: "MatchResult", first: str, second: str) -> str:
    tally = [
        count(result.wins, "win"),
        count(result.draws, "draw"),
        count(result.losses, "loss", "losses"),
        f"{result.unfinished:,} unfinished ({count(result.distinct, 'distinct game')})",
    ]
    lines = [f"{one_line(first)} against {one_line(second)}: {', '.join(tally)}"]
    if result.wins + result.draws + result.losses:
        score, elo = result.score, result.elo
        lines.append(f"Score {score.value:.1%} (95% interval {score.low:.1%} to {score.high:.1%})")
        lines.append(f"Elo {elo.value:+.0f} (95% interval {elo.low:+.0f} to {elo.high:+.0f})")
    if test := result.sprt:
        verdicts = {"H0": f"accepts {test.elo0:+g}", "H1": f"accepts {test.elo1:+g}"}
        lines.append(
            f"SPRT of {test.elo0:+g} against {test.elo1:+g} Elo: "
            f"{verdicts.get(test.accepted or '', 'undecided')} "
            f"(log-likelihood ratio {test.llr:+.2f}, bound {test.bound:.2f})"
        )
    return "\n".join(lines)


def cross_table(result: "Tournament") -> str:
    places = [str(place) for place in range(1, len(result.standings) + 1)]
    rows = [["", "PLAYER", "ELO", "95% INTERVAL", "POINTS", *places]]
    notes = ["Each cell is the row's share of the points against that player. The mean Elo is 0."]
    for place, each in zip(places, result.standings):
        elo = each.rating
        rating = [f"{round(elo.value):+}", f"{round(elo.low):+} to {round(elo.high):+}"]
        scores = ["-" if score is None else f"{score:.1%}" for score in each.scores]
        rows.append([place, each.name, *rating, f"{each.points:,.12g}/{each.games:,}", *scores])
        if each.swept:
            notes.append(
                f"Nobody below place {place} scored against anybody at or above it, "
                "so that gap may be wider than the intervals allow."
            )
    if unfinished := sum(pairing.unfinished for pairing in result.pairings):
        notes.append(f"{count(unfinished, 'game')} reached the move cap, and gave no points.")
    return "\n".join([as_table(rows), "", *notes, f"Plot: {one_line(result.plot or '')}"])

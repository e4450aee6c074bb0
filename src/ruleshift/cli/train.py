"""The `train` command: its options, and its result in words."""

from typing import TYPE_CHECKING, Annotated, cast

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import online, options
from ruleshift.cli.progress import clock, showing_progress
from ruleshift.cli.results import count
from ruleshift.cli.terminal import show

if TYPE_CHECKING:
    from ruleshift.learning.online import OnlineTraining
    from ruleshift.learning.summary import Training


def train(
    rules: options.Rules,
    /,
    *,
    method: Annotated[str, Parameter(metavar="NAME")] = "alphazero",
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    opponent: Annotated[str | None, Parameter(metavar="self|random")] = None,
    optimizer: Annotated[str | None, Parameter(metavar="lms|adam")] = None,
    step: Annotated[float | None, Parameter(metavar="SIZE")] = None,
    explore: Annotated[float | None, Parameter(metavar="SHARE")] = None,
    max_table: Annotated[int | None, Parameter(metavar="N")] = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    from_scratch: options.FromScratch = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Learn a game by self-play, and save the model.

    Args:
        method: How to learn: alphazero, lms or q.
        minutes: The time for the whole run, first compilation aside. Default: 10.
        games: Learn from this many games, in place of --minutes. The run then repeats exactly.
        opponent: lms: whom to play. Default: random, against which the learner moves first.
        optimizer: lms: the rule that moves the weights. Default: lms.
        step: lms, q: the step size. Default: one that cannot diverge.
        explore: q: the share of random moves in training. Default: 0.5.
        max_table: q: give up once the table passes this many values. Default: 25,000,000.
    """
    with showing_progress() as progress:
        training = ruleshift.train(
            options.read_game(rules, changes),
            method=method,
            minutes=minutes,
            games=games,
            opponent=opponent,
            optimizer=optimizer,
            step=step,
            explore=explore,
            max_table=max_table,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            from_scratch=from_scratch,
            progress=progress,
        )
    show(training, as_json, in_words)


def in_words(result: "Training") -> str:
    words = (
        f"Learned from {count(result.games, 'game')} ({count(result.positions, 'position')}) "
        f"in {clock(result.seconds)}.\nModel: {result.model}"
    )
    if hasattr(result, "results"):
        words += f"\n{online.details(cast('OnlineTraining', result))}"
    return words

"""The `train` command: its options, and its result in words."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.terminal import show
from ruleshift.cli.trained import in_words


def train(
    rules: options.Rules,
    /,
    *,
    method: Annotated[str | None, Parameter(metavar="NAME")] = None,
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    games: Annotated[int | None, Parameter(metavar="N")] = None,
    records: Annotated[
        list[str] | None, Parameter(metavar="FILE...", consume_multiple=True, json_list=False)
    ] = None,
    net: Annotated[str | None, Parameter(metavar="sparse|resnet|FILE.py:Class")] = None,
    width: Annotated[int | None, Parameter(metavar="N")] = None,
    depth: Annotated[int | None, Parameter(metavar="N")] = None,
    start: Annotated[str | None, Parameter(metavar="MODEL")] = None,
    export: Annotated[str | None, Parameter(metavar="FILE")] = None,
    opponent: Annotated[str | None, Parameter(metavar="self|random")] = None,
    optimizer: Annotated[str | None, Parameter(metavar="lms|adam")] = None,
    step: Annotated[float | None, Parameter(metavar="SIZE")] = None,
    explore: Annotated[float | None, Parameter(metavar="SHARE")] = None,
    max_table: Annotated[int | None, Parameter(metavar="N")] = None,
    variant: Annotated[str | None, Parameter(metavar="v1|v1-t|v2|v2-t")] = None,
    noise: Annotated[float | None, Parameter(metavar="SIZE")] = None,
    directions: Annotated[int | None, Parameter(metavar="N")] = None,
    top: Annotated[int | None, Parameter(metavar="N")] = None,
    survival_bonus: Annotated[float | None, Parameter(metavar="REWARD")] = None,
    target: Annotated[float | None, Parameter(metavar="RETURN")] = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    from_scratch: options.FromScratch = False,
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Learn a game by self-play, and save the model.

    RULES may also be a Gymnasium task, such as gym:Hopper-v5. Then --games counts episodes, and
    --set passes arguments to the environment.

    Args:
        method: How to learn: alphazero, alphago, lms, q, ars or es.
            Default: alphazero; ars for a task.
        minutes: The time for the whole run, first compilation aside. Default: 10.
        games: Learn from this many games, in place of --minutes. An unbroken run then repeats.
        records: alphago: the experts' games, as PGN, SGF or JSON Lines; also .gz and .tar.gz.
        net: alphazero: the network, or a PyTorch module of your own. Default: sparse.
        width: alphazero: the residual network's channels. Default: 32.
        depth: alphazero: its blocks. Default: 3.
        start: alphazero: begin with the weights of this model, or pretrained trunk.
        export: alphazero: afterwards, write the latest games here (.pgn, .sgf, .jsonl), or
            their positions as arrays (.npz).
        opponent: lms, ars, es: whom to play. Default: random, against which lms moves first.
        optimizer: lms: the rule that moves the weights. Default: lms.
        step: lms, q, ars, es: the step size. Default for lms and q: one that cannot diverge.
        explore: q: the share of random moves in training. Default: 0.5.
        max_table: q: give up once the table passes this many values. Default: 25,000,000.
        variant: ars: v2 standardises the inputs; -t uses only the best directions.
        noise: ars, es: how far the weights are moved to try a direction.
        directions: ars, es: how many are tried, both ways, for each update.
        top: ars: how many of the best directions v1-t and v2-t use.
        survival_bonus: ars, es: take this from each step's reward in training.
        target: ars, es: stop once the mean of 100 fresh episodes is this high.
    """
    # A Gymnasium task may print, and stdout is for the result.
    with showing_progress() as progress, redirect_stdout(sys.stderr):
        training = ruleshift.train(
            rules,
            method=method,
            minutes=minutes,
            games=games,
            records=records,
            net=net,
            width=width,
            depth=depth,
            start=start,
            export=export,
            opponent=opponent,
            optimizer=optimizer,
            step=step,
            explore=explore,
            max_table=max_table,
            variant=variant,
            noise=noise,
            directions=directions,
            top=top,
            survival_bonus=survival_bonus,
            target=target,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            cluster=cluster,
            from_scratch=from_scratch,
            changes=options.read_changes(changes),
            progress=progress,
        )
    show(training, as_json, in_words)

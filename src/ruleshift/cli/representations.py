"""The `pretrain` and `probe` commands: their options, and their results in words."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import ruleshift
from ruleshift.cli import options
from ruleshift.cli.progress import showing_progress
from ruleshift.cli.results import as_table, count
from ruleshift.cli.terminal import one_line, show
from ruleshift.errors import InputError
from ruleshift.progress import clock

if TYPE_CHECKING:
    from ruleshift.arena.estimate import Estimate
    from ruleshift.representations.results import Census, Finding, Pretraining, Probing

Names = Annotated[Sequence[str], Parameter(metavar="NAME,...", json_list=False, show_default=False)]
RecordRules = Annotated[
    str | None,
    Parameter(metavar="RULES", help="Read the records under these. Default: what they say."),
]


def pretrain(
    *data: str,
    task: Names = (),
    width: Annotated[int, Parameter(metavar="N")] = 32,
    depth: Annotated[int, Parameter(metavar="N")] = 3,
    size: Annotated[int | None, Parameter(metavar="PIXELS")] = None,
    minutes: Annotated[float | None, Parameter(metavar="M")] = None,
    steps: Annotated[int | None, Parameter(metavar="N")] = None,
    rules: RecordRules = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Train a residual trunk without labels, on game records or images.

    Args:
        data: Files of game records (PGN, SGF, JSON Lines), or a folder of images.
        task: Any of rotation, exemplar, patch and jigsaw. Default: all that can work.
        width: The trunk's channels.
        depth: Its residual blocks.
        size: Scale images to this side. Default: that of the first, up to 32.
        minutes: The time for the whole run, first compilation aside. Default: 10.
        steps: Learn from this many batches, in place of --minutes.
    """
    with showing_progress() as progress:
        result = ruleshift.pretrain(
            data,
            task=task,
            rules=_game(rules, changes),
            width=width,
            depth=depth,
            size=size,
            minutes=minutes,
            steps=steps,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    show(result, as_json, _pretraining)


def probe(
    model: str,
    /,
    *data: str,
    fact: Names = (),
    labels: Annotated[int, Parameter(metavar="N")] = 5000,
    mlp: Annotated[bool, Parameter(show_default=False)] = False,
    net: Annotated[str | None, Parameter(metavar="FILE.py:Class")] = None,
    rules: RecordRules = None,
    out: options.Out = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = "auto",
    changes: options.Changes = (),
    as_json: options.Json = False,
) -> None:
    """Show what a linear classifier can read off each layer of a model.

    Args:
        model: A model file or a run folder; or the word model, for the bundled or cached one.
        data: Files of game records, or a folder with a folder of images for each class.
        fact: Any of winner, material, check and win-in-one. Default: all that vary.
        labels: The most examples that a probe learns from.
        mlp: Also fit a small non-linear probe.
        net: The file of a model of your own module.
    """
    # A user's module may print, and stdout is for the result.
    with showing_progress() as progress, redirect_stdout(sys.stderr):
        result = ruleshift.probe(
            model,
            data,
            fact=fact,
            rules=_game(rules, changes),
            labels=labels,
            mlp=mlp,
            net=net,
            out=out,
            seed=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    show(result, as_json, _probing)


def _game(rules: str | None, changes: Sequence[str]) -> "ruleshift.Game | None":
    if changes and rules is None:
        raise InputError("--set changes the rules that --rules names. Name them.")
    return None if rules is None else options.read_game(rules, changes)


def _share(score: "Estimate") -> str:
    return f"{score.value:.1%} ({100 * score.low:.1f} to {100 * score.high:.1f})"


def _gain(gap: "Estimate") -> str:
    return f"{100 * gap.value:+.1f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})"


def _census(data: "Census") -> str:
    return (
        f"{count(data.training, data.unit)} for training, {data.validation:,} for validation "
        f"and {data.test:,} for the test. Intervals are 95%."
    )


def _pretraining(result: "Pretraining") -> str:
    rows = [(name, _share(x.accuracy), f"{x.chance:.1%}") for name, x in result.tasks.items()]
    parts = [
        f"Took {count(result.steps, 'step')} in {clock(result.seconds)}.\n{_census(result.data)}",
        as_table([("TASK", "TEST ACCURACY", "CHANCE"), *rows]),
        f"Model: {result.model}\nChart: {result.chart}",
    ]
    return "\n\n".join(parts)


def _finding(name: str, finding: "Finding") -> str:
    best, classes = (finding.model, finding.untrained, finding.input), finding.classes
    rows = [("NETWORK", "LAYER", "TEST ACCURACY", "MLP" if finding.model.mlp else "")]
    rows += [
        (
            x.network,
            x.layer + " *" * (x in best),
            _share(x.accuracy),
            _share(x.mlp) if x.mlp else "",
        )
        for x in finding.layers
    ]
    listed = ", ".join(classes) if len(classes) <= 3 else count(len(classes), "class", "classes")
    lines = [
        one_line(f"{name} ({listed}; chance {finding.chance:.1%})"),
        as_table(rows, "  "),
        f"  Points over untrained: {_gain(finding.over_untrained)}. "
        f"Over the input: {_gain(finding.over_input)}.",
    ]
    if rare := finding.rare_classes:
        lines.append(f"  Too rare to probe: {one_line(', '.join(rare)):.200}")
    return "\n".join(lines)


def _probing(result: "Probing") -> str:
    key = "Every class counts alike. * marks the layer that did best in validation."
    parts = [
        f"{_census(result.data)}\n{key}",
        *(_finding(name, finding) for name, finding in result.targets.items()),
        "\n".join(f"Skipped {name}: {reason}." for name, reason in result.skipped.items()),
        f"Chart: {result.chart}",
    ]
    return "\n\n".join(filter(None, parts))

"""The result of `train` in words, for each method."""

from typing import TYPE_CHECKING, cast

from ruleshift.cli.results import as_table, count
from ruleshift.cli.terminal import one_line
from ruleshift.progress import clock

if TYPE_CHECKING:
    from ruleshift.learning.methods.alphago.summary import AlphaGoTraining, StageLog
    from ruleshift.learning.online import OnlineTraining
    from ruleshift.learning.random_search.summary import SearchTraining
    from ruleshift.learning.summary import Training


def in_words(result: "Training | SearchTraining") -> str:
    if hasattr(result, "episodes"):
        return _random_search(cast("SearchTraining", result))
    words = (
        f"Learned from {count(result.games, 'game')} ({count(result.positions, 'position')}) "
        f"in {clock(result.seconds)}.\nModel: {result.model}"
    )
    if hasattr(result, "results"):
        words += f"\n{_online(cast('OnlineTraining', result))}"
    if hasattr(result, "stages"):
        words += f"\n{_alphago(cast('AlphaGoTraining', result))}"
    return words


def _random_search(result: "SearchTraining") -> str:
    mean, tested = result.mean_return, result.final.tested
    if (games := getattr(result, "games", None)) is not None:
        work = f"{count(games, 'game')} ({count(result.steps, 'position')})"
        test = f"Score against random: {mean or 0:.1%}"
        test += f" in {tested * games // result.episodes:,} games" if games else ""
    else:
        work = f"{count(result.episodes, 'episode')} ({count(result.steps, 'step')})"
        figure = "none" if mean is None else f"{mean:,.1f}" if abs(mean) >= 10 else f"{mean:.3g}"
        test = f"Return: {figure}, the mean of {tested} fresh episodes"
    if result.reached is not None:
        test += f"; the target is {'' if result.reached else 'not '}reached"
    updates = count(result.updates, "update")
    if result.skipped_updates:
        updates += f" ({result.skipped_updates:,} skipped)"
    return (
        f"Learned from {work} in {updates} and {clock(result.seconds)}.\n{test}.\n"
        f"Model: {result.model}\nPlot: {result.plot}"
    )


def _online(result: "OnlineTraining") -> str:
    tally = [count(result.wins, "win"), count(result.losses, "loss", "losses")]
    tally.append(count(result.draws, "draw"))
    if result.unfinished:
        tally.append(f"{result.unfinished:,} unfinished")
    if result.draws:
        tally.append(f"win/draw ratio {result.wins / result.draws:,.2f}")
    lines = [f"The first player in training: {', '.join(tally)}"]
    if weights := getattr(result, "weights", None):
        rows = [(f"w{i}", name, f"{w:+.2f}") for i, (name, w) in enumerate(weights.items())]
        lines.append(as_table(rows, "  "))
    if values := getattr(result, "table_values", None):
        lines.append(f"Table: {count(values, 'value')}")
    return "\n".join([*lines, f"Plot: {result.plot}"])


def _alphago(result: "AlphaGoTraining") -> str:
    records = result.records
    lines = [
        (
            f"Expert games: {records.training:,} for training, {records.validation:,} for "
            f"validation, {records.held_out:,} held out."
        )
    ]
    if records.left_out:
        first = one_line(records.first_fault or "")
        lines.append(f"Left out: {count(records.left_out, 'game')}. The first: {first}")
    if records.cut_short:
        lines.append("The time for reading ran out. Give more --minutes to use the other games.")
    rows = [(name, clock(log.seconds), _outcome(log)) for name, log in result.stages.items()]
    stages = "Stages (each but 'games' is saved beside the model, as STAGE.safetensors):"
    return "\n".join([*lines, stages, as_table(rows, "  ")])


def _outcome(log: "StageLog") -> str:
    if found := log.accuracy:
        return f"predicts {found.value:.1%} of held-out moves ({found.low:.1%} to {found.high:.1%})"
    if log.value_error is not None:
        return (
            f"held-out squared error {log.value_error:.3f}; a value of 0 has {log.blind_error:.3f}"
        )
    return count(log.games, "game") if log.games else count(log.positions, "position")

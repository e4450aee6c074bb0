"""What `train` adds to its result in words for the method alphago."""

from typing import TYPE_CHECKING

from ruleshift.cli.results import as_table, count
from ruleshift.cli.terminal import one_line
from ruleshift.progress import clock

if TYPE_CHECKING:
    from ruleshift.learning.methods.alphago.summary import AlphaGoTraining, StageLog


def details(result: "AlphaGoTraining") -> str:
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

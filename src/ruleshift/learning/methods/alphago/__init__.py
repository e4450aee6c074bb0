"""`--method alphago`: learn from experts' games, then by self-play (Silver et al., 2016)."""

import functools
import hashlib
from pathlib import Path
from typing import Any

import pydantic

from ruleshift.errors import RecordError
from ruleshift.learning.methods.alphago.experts import read_experts
from ruleshift.learning.methods.alphago.games import Lessons
from ruleshift.learning.methods.alphago.run import LOG_FILE, SHARES, Run
from ruleshift.learning.methods.alphago.summary import AlphaGoTraining
from ruleshift.learning.order import MethodOptions, Order
from ruleshift.nets.alphago import policy_view
from ruleshift.progress import Progress
from ruleshift.records import read_games
from ruleshift.runs.folder import RUN_FILE


class Options(MethodOptions):
    records: list[Path] = pydantic.Field(min_length=1)

    @pydantic.field_validator("records", mode="before")
    @classmethod
    def _one_or_more(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | Path) else given

    def identity(self) -> dict[str, Any]:
        """The files' contents, so that a run goes on wherever they are moved to."""
        digests = []
        for file in self.records:
            read_games(file)  # This refuses a wrong name, and reads nothing yet.
            with file.open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest()[:16])
        return {"records": sorted(digests)}


def train(order: Order, options: Options) -> AlphaGoTraining:
    game, folder = order.game, order.folder.path
    with order.clock.starting_up():
        has_view = policy_view(game) is not game
    run = Run(order, [name for name in SHARES if has_view or name != "local"])
    if run.has_enough():
        order.progress(Progress(f"{folder} already holds {run.log.games:,} games; that is enough."))
        return run.result()

    @functools.cache
    def experts() -> Lessons:
        lessons, census = read_experts(order, options.records)
        run.note_records(census)
        return lessons

    if not (folder / LOG_FILE).exists():
        try:
            experts()  # Useless records are refused before anything slow is compiled.
        except RecordError:
            (folder / RUN_FILE).unlink()  # The folder stays free for a run with other records.
            raise
    with order.clock.starting_up():
        from ruleshift.learning.methods.alphago.stages import train_stages, warm_up

        warm_up(game)
    run.begin()
    train_stages(run, experts)
    run.end()
    return run.result()

"""`--method alphago`: learn from experts' games, then by self-play (Silver et al., 2016)."""

import functools
import hashlib
from pathlib import Path
from typing import Any

import pydantic

from ruleshift.games.game import Game
from ruleshift.learning.methods.alphago.experts import read_experts
from ruleshift.learning.methods.alphago.lessons import Lessons
from ruleshift.learning.methods.alphago.run import SHARES, Run
from ruleshift.learning.methods.alphago.summary import AlphaGoTraining
from ruleshift.learning.order import MethodOptions, Order
from ruleshift.learning.summary import RESULT_FILE, enough
from ruleshift.nets.alphago import policy_view
from ruleshift.records import read_games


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


def train(order: Order[Game], options: Options) -> AlphaGoTraining:
    game, folder = order.game, order.folder.path
    with order.clock.starting_up():
        has_view = policy_view(game) is not game
    run = Run(order, [name for name in SHARES if has_view or name != "local"])
    if run.has_enough():
        order.progress(enough(folder, run.log.games))
        return run.result()

    @functools.cache
    def experts() -> Lessons:
        lessons, census = read_experts(order, options.records)
        run.note_records(census)
        return lessons

    if not (folder / RESULT_FILE).exists():
        experts()  # Useless records are refused before anything slow is compiled.
    with order.clock.starting_up():
        from ruleshift.learning.methods.alphago.stages import train_stages, warm_up

        warm_up(game)
    run.begin()
    train_stages(run, experts)
    run.end()
    return run.result()

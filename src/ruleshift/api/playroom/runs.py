"""The run folders that a Playroom serves: their rules, their models and their report."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pydantic

from ruleshift.errors import InputError, RecordError
from ruleshift.games.game import FAMILIES
from ruleshift.nets.file import MODEL_FILE, ModelFile, read_model_file
from ruleshift.nets.model import Model, sparse_model
from ruleshift.records.carried import carried_game
from ruleshift.rules import Rules
from ruleshift.rules.program import Program
from ruleshift.runs.folder import RUN_FILE, read_run, read_stored


class RunModel(NamedTuple):
    name: str
    file: str
    """Within the folder."""


@dataclass(frozen=True)
class RunGame:
    name: str
    digest: str
    carried: Any
    """Its rules, as a record carries them."""
    models: list[RunModel]


class _Trained(pydantic.BaseModel):
    name: str
    family: str
    digest: str
    settings: dict[str, Any]


class _Network(pydantic.BaseModel):
    own_class: Any = None


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if (facts := read_run(self.file(RUN_FILE).parent)) is None:
            raise InputError(f"{folder}: this is not a run folder. Name one, or RULES.")
        readers = {"train": self._trained, "study": self._studied}
        reader = readers.get(facts["kind"])
        self.games: list[RunGame] = reader(facts) if reader else []
        """The variants first."""
        if not self.games:
            raise InputError(
                f"{folder}: there is no board game to play here. "
                "Name the folder of a study or of a training run."
            )

    def file(self, name: str) -> Path:
        """A path within the folder. A link that leads out of it is refused."""
        path = self.folder / name
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} leads out of {self.folder}, so it is not read.")
        return path

    def model(self, name: str) -> Model | ModelFile:
        """A sparse model, or the file of any other kind."""
        path = self.file(name)
        if path.is_dir():  # The model within it could be a link.
            raise InputError(f"{path}: this is a folder, not a model.")
        file = read_model_file(path)
        if _Network.model_validate_json(file.card_text).own_class:
            raise InputError(
                f"{path}: this model needs the code of a network of your own, which the page never "
                "runs. Play it with 'match' or 'engine'."
            )
        return sparse_model(file) if file.kind == "sparse" else file

    def report(self) -> Path | None:
        with contextlib.suppress(InputError):
            if (page := self.file("report.html")).is_file():
                return page
        return None

    def rules(self, game: RunGame, known: Iterable[Rules]) -> Rules:
        """A folder holds no code, so a game written in Python must be among `known`."""
        known = list(known)
        alike = [rules for rules in known if rules.digest == game.digest]
        if same := [rules for rules in alike if rules.name == game.name]:
            return same[0]
        source = f"{self.folder.as_posix()}:{game.name}"
        with contextlib.suppress(RecordError):
            return replace(carried_game(game.carried).rules, source=source)
        if alike:
            return alike[0]
        changes = {key: value for key, value in self._keys(game).items() if key != "source_hash"}
        for program in (rules for rules in reversed(known) if isinstance(rules, Program)):
            if (variant := program.child(game.name, changes, source)).digest == game.digest:
                return variant
        raise InputError(
            f"{self.folder}: {game.name} is written in Python, and a run folder holds no code. "
            "Name its RULES as well, as they were for that run."
        )

    def _keys(self, game: RunGame) -> dict[str, Any]:
        """A study does not list the keys of a game in Python, but its models do."""
        match game.carried:
            case {"changes": dict(changes)} if changes:
                return changes
        model = self.model(game.models[0].file) if game.models else None
        keys = model.card.rules.get("settings") if isinstance(model, Model) else None
        return keys if isinstance(keys, dict) else {}

    def _trained(self, facts: dict[str, Any]) -> list[RunGame]:
        try:
            rules = _Trained.model_validate(facts.get("rules"))
        except pydantic.ValidationError:
            return []
        if rules.family not in FAMILIES:  # Such as a Gymnasium task.
            return []
        carried = {"name": rules.name, "family": rules.family, "changes": rules.settings}
        models = [RunModel("The run's model", MODEL_FILE)] * self.file(MODEL_FILE).is_file()
        for model in models:
            self.model(model.file)  # Refuse now what could not play later.
        return [RunGame(rules.name, rules.digest, carried, models)]

    def _studied(self, facts: dict[str, Any]) -> list[RunGame]:
        # Slow to import, and most sittings serve no study.
        from ruleshift.balance.study import Players

        games = []
        for roster in reversed(read_stored(self.file("players.json"), Players).rosters.values()):
            models = [
                RunModel(f"The study's model {number}", each.model)
                for number, each in enumerate(roster.models, 1)
            ]
            models += [
                RunModel(f"Model 1 after {each.games:,} games", each.model)
                for each in roster.checkpoints
                if all(each.digest != final.digest for final in roster.models)
            ]
            games.append(RunGame(roster.name, roster.digest, roster.rules, models))
        return games

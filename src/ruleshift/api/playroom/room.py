"""The Playroom itself."""

import functools
import os
import random
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from ruleshift.api.options import checked_options
from ruleshift.api.playroom import forms, texts
from ruleshift.api.playroom.insight import insights
from ruleshift.api.playroom.opponents import LEVELS, Opponents
from ruleshift.api.playroom.runs import Run
from ruleshift.api.playroom.shelf import Shelf
from ruleshift.api.playroom.studies import RunningStudy
from ruleshift.api.playroom.table import Table
from ruleshift.api.rules import rules_toml
from ruleshift.arena.games import opening_plies
from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position, load
from ruleshift.kernel.dice import new_dice
from ruleshift.runs.folder import RUN_FILE

OPENING_VARIETY = 0.05
"""Enough that games differ, and too little to give one away."""


class Playroom:
    """The bundled games, some rules and runs of the user's, and what can be done with them.

    Its methods may be called from several threads at once. They raise InputError.
    """

    def __init__(
        self, *rules: str | Path | Game, seed: int | None = None, threads: int | None = None
    ) -> None:
        """rules: RULES, or the folders of studies and training runs. The first is opened.

        threads: for studies.
        """
        checked_options(seed=seed or 0, threads=threads)
        self._study_options = {"seed": seed or 0, "threads": threads}
        self._dice = random.Random(seed)
        self._shelf = Shelf()
        self._runs: tuple[Run, ...] = ()
        self._study: RunningStudy | None = None
        self._study_lock = threading.Lock()
        self._table = functools.lru_cache(16)(self._new_table)
        self._opponents_among = functools.lru_cache(4)(Opponents)
        named = rules or ("chess",)
        # Rules come first, since a run of a game in Python needs its file.
        keys = {each: self._add(each) for each in sorted(named, key=_is_run)}
        self._first = keys[named[0]]
        self._table(forms.Source(key=self._first))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_study()

    def contents(self) -> forms.Contents:
        return forms.Contents(
            games=self._shelf.listing(),
            first=self._first,
            levels=list(LEVELS),
            reports=[run.games[0].name if run.report() else None for run in self._runs],
        )

    def setup(self, rules: forms.Source) -> forms.Setup:
        return self._table(rules).setup(self._dice)

    def draft(self, rules: forms.Source) -> forms.Draft:
        game = self._table(rules).game
        keys = rules_toml(game).partition("\n")[2].strip()
        return forms.Draft(toml=self._shelf.draft(game.rules), keys=keys)

    def opponents(self, rules: forms.Source) -> list[forms.Opponent]:
        return self._opponents(self._table(rules)).listing()

    def scene(self, line: forms.Line) -> forms.Scene:
        """Moves may be in any notation that the game reads. The scene has their usual spelling."""
        return self._table(line.rules).scene(line)

    def reply(self, turn: forms.Turn, stop: forms.Stop) -> forms.Reply:
        table = self._table(turn.rules)
        position = _unfinished(table.position(turn))
        player = self._opponents(table).player(turn.player, turn.level)
        early = len(position.history) < opening_plies(table.game)
        player.warm_up()  # A first compilation must not use up the move's time.
        thinker = player.fresh(new_dice(self._dice.getrandbits(62)))
        code = thinker.pick(position, OPENING_VARIETY if early else 0.0, stop.flag)
        return forms.Reply(move=table.game.spell_move(code))

    def analyse(self, line: forms.Line, stop: forms.Stop) -> Iterator[forms.Insight]:
        """Ever deeper looks at the position, by the best player there is."""
        table = self._table(line.rules)
        return insights(_unfinished(table.position(line)), *self._opponents(table).analyst(), stop)

    def save(self, sheet: forms.Scoresheet) -> forms.Saved:
        return texts.write_text(self._table(sheet.rules).position(sheet), sheet.players)

    def load(self, upload: forms.Upload) -> forms.Loaded:
        """A position, a list of moves, or a game in PGN, SGF or JSON Lines, with its own rules."""
        found = texts.read_text(upload.text, self._table(upload.rules).game, upload.index)
        line = None
        if found.start:
            rules = self._shelf.source_of(found.start.game.rules, upload.rules)
            line = forms.Line(rules=rules, start=found.start.fen(), moves=found.moves)
        return forms.Loaded(line=line, notes=found.notes, more=found.more)

    def start_study(self, order: forms.StudyOrder) -> forms.StudyState:
        """Study the rules beside their parent, in the usual folder under runs/."""
        rules = self._table(order.rules).game.rules
        with self._study_lock:
            if (state := self.study()).status == "running":
                raise InputError(f"the study of {state.name} is running. Wait for it, or stop it.")
            options = self._study_options | {"minutes": order.minutes}
            self._study = RunningStudy(rules, options, self._serve)
        return self.study()

    def study(self) -> forms.StudyState:
        """How the latest study stands."""
        return self._study.state if self._study else forms.StudyState()

    def stop_study(self) -> forms.StudyState:
        with self._study_lock:
            if self._study:
                self._study.stop()
        return self.study()

    def report(self, number: int) -> Path | None:
        """The page of one of `Contents.reports`."""
        return self._runs[number].report() if 0 <= number < len(self._runs) else None

    def _add(self, named: str | Path | Game) -> str:
        """Returns the key of the rules, or of a run's first variant."""
        if isinstance(named, Game) or not _is_run(named):
            return self._shelf.add(load(named).rules)
        number = self._serve(Path(named))
        run = self._runs[number]
        keys = [self._shelf.add(run.rules(game, self._shelf.games.values())) for game in run.games]
        return keys[0]

    def _serve(self, folder: Path) -> int:
        """Offer a run's models and report. A run that has grown keeps its number."""
        folders = [run.folder.resolve() for run in self._runs]
        number = [*folders, folder.resolve()].index(folder.resolve())
        self._runs = (*self._runs[:number], Run(folder), *self._runs[number + 1 :])
        return number

    def _new_table(self, rules: forms.Source) -> Table:
        return Table(Game(self._shelf.read(rules)))

    def _opponents(self, table: Table) -> Opponents:
        return self._opponents_among(table.game, self._runs)


def _unfinished(position: Position) -> Position:
    if position.result is not None:
        raise InputError(f"there is no move to choose: the game is over ({position.ending()}).")
    return position


def _is_run(named: str | Path | Game) -> bool:
    return not isinstance(named, Game) and os.path.isfile(Path(named, RUN_FILE))  # noqa: PTH113

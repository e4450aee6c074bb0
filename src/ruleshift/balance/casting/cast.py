"""A study's players, ready to play: its own models, or the PLAYER that the user named."""

import functools
from dataclasses import dataclass
from typing import Self

from ruleshift.arena.games import opening_plies, play_game, start_index
from ruleshift.arena.openings import draw_opening
from ruleshift.balance.casting.pie import Opener
from ruleshift.balance.casting.variety import LEVELS, PaperPlayer, StudyPlayer
from ruleshift.balance.findings import Search, Stage
from ruleshift.balance.ledger import Entry
from ruleshift.balance.series import MATCHES, Series
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import Subject
from ruleshift.errors import ModelError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.nets.model import Model, SearchName, load_model
from ruleshift.players import Player, player
from ruleshift.players.model import ModelPlayer
from ruleshift.players.text import with_nodes

MIN_JUDGE_NODES = 100
MOST_OPEN_PLAYERS = 12
"""Each outside engine keeps a process for every thread."""
_DRAWING, _VETO = 3, 4
"""Streams of random numbers; `play_game` has 1 and 2."""


@dataclass(frozen=True)
class Table:
    """All that one model's games of a series depend on, so that they can be played anywhere."""

    game: Game
    own: Player
    rival: Player
    """In a match, `own` has the first seat in even games."""
    model: int
    max_moves: int
    opening: tuple[int, ...]
    drawn_plies: int
    """The most random moves that follow it, for players that cannot vary their own."""

    @property
    def thinkers(self) -> list[Player]:
        """The players that search."""
        seats = self.own, self.rival
        return [each.inner if isinstance(each, StudyPlayer) else each for each in seats]

    def play(self, seed: int, index: int, stop: Array) -> Entry:
        game, opening = self.game, [*self.opening]
        if self.drawn_plies:
            start = game.start(start_index(game, seed, index))
            opening += draw_opening(
                functools.reduce(Position.play_code, opening, start),
                [self.own.fresh(new_dice(seed, index, _VETO))],
                self.drawn_plies,
                new_dice(seed, index, _DRAWING),
                stop,
            )
        seats = (self.rival, self.own) if index % 2 else (self.own, self.rival)
        done = play_game(
            game, seats, index, stop, seed=seed, max_moves=self.max_moves, opening=opening
        )
        return Entry(done.start, done.codes, done.result, done.ending, done.turns, self.model)


class Cast:
    def __init__(self, study: Study, search: Search) -> None:
        self.study, self.search = study, search
        self.trained = study.request.player is None
        self._models: dict[str, Model] = {}
        self._named: dict[tuple[Subject, int], Player] = {}
        self._opener = functools.cache(self._new_opener)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._named.values():
            each.close()

    def count(self, subject: Subject) -> int:
        return max(1, len(self.study.roster(subject).models))

    def model(self, stage: Stage) -> Model:
        if stage.model not in self._models:
            path = self.study.folder.path / stage.model
            if (model := load_model(path)).digest != stage.digest:
                raise ModelError(
                    f"{path}: this is not the model that played the study's games, so new games "
                    "cannot join them. Restore it, or start again with another --out."
                )
            self._models[stage.model] = model
        return self._models[stage.model]

    def player(
        self, subject: Subject, nodes: int, number: int = 0, search: SearchName | None = None
    ) -> Player:
        """One that always plays its best. A named PLAYER has no `number` or other `search`."""
        if text := self.study.request.player:
            return self._named_player(text, subject, nodes)
        return self.at_stage(subject, self.study.roster(subject).models[number], nodes, search)

    def at_stage(
        self, subject: Subject, stage: Stage, nodes: int, search: SearchName | None = None
    ) -> Player:
        model = self.model(stage)
        return ModelPlayer(subject.game, model, nodes=nodes, search=search or self.search.name)

    def judge(self, subject: Subject, nodes: int, number: int = 0) -> Player:
        """For values. A tree's are means, so they do not swing from ply to ply as alpha-beta's."""
        return self.player(subject, nodes and max(nodes, MIN_JUDGE_NODES), number, "tree")

    def varied(self, series: Series, number: int, inner: Player | None = None) -> Player:
        """A model, or another player in its place, with the series' way of varying its moves."""
        subject, level = series.subject, self.search.variety
        inner = inner or self.player(subject, series.nodes, number)
        if level is None:
            return inner
        plies, second = self.study.roster(subject).opening_plies, series.kind == "second"
        if self.study.request.protocol == "paper" and not second:
            return PaperPlayer(inner, level, len(series.opening) + plies)
        if self.study.request.protocol == "paper":
            level, plies = LEVELS[0], opening_plies(subject.root.game)
        elif second:
            plies = second_plies(plies)
        opener = self._opener(subject, series.nodes, number) if subject.game.swap else None
        return StudyPlayer(inner, level, len(series.opening) + plies, opener)

    def table(self, series: Series, number: int) -> Table:
        own = rival = self.varied(series, number)
        if series.kind in MATCHES:
            rival = self.varied(series, number, self._rival(series))
        roster = self.study.roster(series.subject)
        drawn = 0 if self.search.variety else min(roster.max_moves, 2 * roster.opening_plies)
        return Table(series.game, own, rival, number, roster.max_moves, (*series.opening,), drawn)

    def _rival(self, series: Series) -> Player:
        if series.kind == "doubling":
            return self.player(series.subject, series.nodes // 2)
        checkpoint = self.study.roster(series.subject).checkpoints[series.checkpoint]
        return self.at_stage(series.subject, checkpoint, series.nodes)

    def _new_opener(self, subject: Subject, nodes: int, number: int) -> Opener:
        opener = Opener(self.judge(subject, nodes, number))
        opener.prepare(subject.game, self.study.executor)
        return opener

    def _named_player(self, text: str, subject: Subject, nodes: int) -> Player:
        found = self._named.pop((subject, nodes), None)
        self._named[subject, nodes] = found = found or player(with_nodes(text, nodes), subject.game)
        if len(self._named) > MOST_OPEN_PLAYERS:
            self._named.pop(next(iter(self._named))).close()
        return found


def second_plies(plies: int) -> int:
    """The second setting's varied moves: half as many, or twice as many if there are few."""
    return plies // 2 if plies >= 4 else 2 * plies

"""Which series of games a study plays, and which of its stored games count."""

import contextlib
import functools
from collections.abc import Iterator

from ruleshift.balance.ledger import Entry
from ruleshift.balance.schedule import HEADLINE_GAMES, target
from ruleshift.balance.series import Kind, Series
from ruleshift.balance.starts import codes_of, starting_from, with_turn_reversed
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import Subject
from ruleshift.errors import IllegalMove
from ruleshift.games.game import Game
from ruleshift.measures import with_odds


class Programme:
    def __init__(self, study: Study) -> None:
        self.study = study
        # The stored games name their starts by index, so the study's seed must not choose these.
        self._odds = functools.cache(with_odds)
        self._reversed = functools.cache(with_turn_reversed)

    def rung(self, subject: Subject, nodes: int) -> Series:
        return self._series(subject, "rung", nodes, subject.game)

    def beside(self, subject: Subject, aim: int, fast: int) -> Iterator[Series]:
        """The series beside the ladder: at the headline's nodes, or at `fast` for many games."""
        study, game = self.study, subject.game
        if study.players.search and study.players.search.variety:
            yield self._series(subject, "second", aim, game)
        # Two spellings of an opening share one ledger, which only one series may write.
        openings: dict[str, Series] = {}
        for moves in study.standing.openings:
            with contextlib.suppress(IllegalMove):
                series = self.opening(subject, moves, aim)
                openings[series.label] = series
        yield from openings.values()
        if other_side := self._reversed(game):
            yield self._series(subject, "reversed", aim, other_side)
        if aim > 1:
            yield self._series(subject, "doubling", aim, game)
        if odds := self._odds(game):
            yield self._series(subject, "odds", fast, odds)
        for number in range(len(study.roster(subject).checkpoints)):
            yield Series(subject, "checkpoint", fast, game, checkpoint=number)

    def opening(self, subject: Subject, moves: tuple[str, ...], nodes: int) -> Series:
        """Raises IllegalMove."""
        game, codes = subject.game, codes_of(subject.game.start(), moves)
        first = starting_from(game, [game.start()])
        return Series(subject, "opening", nodes, first, self.study.request.player, codes)

    def everything(self, aim: int) -> list[Series]:
        """The deepest go first, so that it is short games that meet the deadline."""
        ladder, subjects = self.study.standing.ladder, self.study.subjects
        beside = [each for subject in subjects for each in self.beside(subject, aim, ladder[0])]
        rungs = [self.rung(subject, nodes) for nodes in ladder for subject in subjects]
        return sorted([*rungs, *beside], key=lambda series: -series.nodes)

    def fixed_aim(self, games: int) -> int:
        """The headline, once every rung has so many games."""
        return self.study.standing.ladder[-1 if games >= HEADLINE_GAMES else 0]

    def count(self, series: Series) -> int:
        """The stored games that count: with --games, no more than it asks for."""
        games, stored = self.study.request.games, self.study.mark(series).games
        wanted = games and target(games, series.nodes, series.nodes, series.share)
        return min(stored, wanted or stored)

    def games(self, series: Series) -> Iterator[Entry]:
        return self.study.ledger(series).read(self.count(series))

    def headline(self) -> int:
        """The deepest think time with enough games of every subject, or else the shallowest."""
        ladder, subjects = self.study.standing.ladder, self.study.subjects
        enough = [
            nodes
            for nodes in ladder
            if all(self.count(self.rung(each, nodes)) >= HEADLINE_GAMES for each in subjects)
        ]
        return max(enough, default=ladder[0])

    def played_beside(self, subject: Subject) -> list[Series]:
        """Those at the headline; if it has moved since they were played, those with most games."""
        ladder, headline = self.study.standing.ladder, self.headline()
        options = (self.beside(subject, aim, ladder[0]) for aim in ladder)
        by_label: dict[str, list[Series]] = {}
        for series in (each for option in options for each in option if self.count(each)):
            by_label.setdefault(series.label, []).append(series)
        return [
            max(
                each, key=lambda series: self.count(series) * (8 if series.nodes == headline else 1)
            )
            for each in by_label.values()
        ]

    def _series(self, subject: Subject, kind: Kind, nodes: int, game: Game) -> Series:
        return Series(subject, kind, nodes, game, self.study.request.player)

"""The second half of a study: each model plays itself at every think time."""

import itertools
import tempfile
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from ruleshift.arena.games import Played, play_games
from ruleshift.balance import plan
from ruleshift.balance.findings import Search
from ruleshift.balance.ledger import Ledger, Mark
from ruleshift.balance.preparing import model_of
from ruleshift.balance.study import Study
from ruleshift.balance.subjects import Subject
from ruleshift.balance.variety import StudyPlayer
from ruleshift.balance.wording import SEARCHES, counted, listed
from ruleshift.progress import Progress

SAVE_SECONDS = 0.5
TRIAL_NODES = 200
TRIAL_SHARE = 0.015
"""Of the playing time, for each measurement of speed."""
CLOSING_SECONDS = 1.5
"""Kept back for the report, and for what Python takes to start and to end."""
LAST_PASS_SHARE = 0.08


class Tables:
    """Where the games are played: one table for each subject at each think time."""

    def __init__(self, study: Study, search: Search) -> None:
        self.study = study
        self.search = search
        with study.clock.starting_up():
            self.models = {subject: model_of(study, subject) for subject in study.subjects}
            for subject in study.subjects:
                self._trial(subject, plan.MIN_AIM, 0)
        self.ledgers: list[Ledger] = []
        self._seconds: dict[Ledger, float] = {}
        self._games: dict[Ledger, int] = {}

    def scale_ladder(self) -> tuple[int, ...]:
        """Think times to suit the measured speed of these models on this machine."""
        study, nodes = self.study, TRIAL_NODES
        if study.request.seconds is None:
            return plan.FIXED_LADDER
        study.show(Progress("Measuring speed", 0.0))
        # The cost of a game is not quite in proportion to its nodes, so measure again nearby.
        for _ in range(2):
            seconds = TRIAL_SHARE * self._left() / len(study.subjects)
            cost = sum(self._trial(subject, nodes, seconds) for subject in study.subjects)
            ladder = plan.scaled_ladder(self._left() * nodes / cost, study.request.games)
            nodes = ladder[1]
        return ladder

    def play(self, ladder: tuple[int, ...]) -> None:
        """Play until the games are all there or the time is up."""
        study, games = self.study, self.study.request.games
        # The deepest go first, so that it is short games that meet the deadline.
        self.ledgers = [study.ledger(each, n) for n in reversed(ladder) for each in study.subjects]
        study.say(f"Think times: {listed(ladder)} nodes a move, by {SEARCHES[self.search.name]}.")
        if study.request.seconds is None:
            for ledger in self.ledgers:
                self._fill(ledger, games or 0, None)
            return
        for ledger in self.ledgers:
            target = min(ledger.mark.games + study.request.threads, games or plan.MAX_GAMES)
            self._fill(ledger, target, self._deadline() if ledger.mark.games else None)
        self._play_in_passes(study.request.seconds)
        self._explain_end()

    def _play_in_passes(self, budget: float) -> None:
        """Each pass measures the cost of a game anew, and leaves all subjects level."""
        last = False
        while not last and (left := self._left()) > 0:
            last = left < LAST_PASS_SHARE * budget
            schedule = self._schedule()
            targets = schedule.targets(left * (0.9 if last else 0.5), left)
            if all(ledger.mark.games >= targets[ledger.nodes] for ledger in self.ledgers):
                targets, last = schedule.targets(left, left), True
            for ledger in self.ledgers:
                self._fill(ledger, targets[ledger.nodes], self._deadline())

    def _schedule(self) -> plan.Schedule:
        played: dict[int, int] = {}
        cost: dict[int, float] = {}
        for nodes, rung in itertools.groupby(self.ledgers, key=lambda ledger: ledger.nodes):
            ledgers = list(rung)
            played[nodes] = min(ledger.mark.games for ledger in ledgers)
            cost[nodes] = sum(
                self._seconds[ledger] / self._games[ledger]
                for ledger in ledgers
                if self._games.get(ledger)
            )
        return plan.Schedule(played, cost, self.study.request.games)

    def _explain_end(self) -> None:
        wanted, counts = self.study.request.games, [each.mark.games for each in self.ledgers]
        if wanted and min(counts) < wanted:
            self.study.say(
                f"Time ran out before every think time had {counted(wanted, 'game')}. "
                "Run it again with more --minutes to add the rest."
            )
        elif not wanted and min(counts) >= plan.MAX_GAMES:
            self.study.say(f"Stopped early: {plan.MAX_GAMES:,} games at each think time is ample.")

    def _fill(self, ledger: Ledger, target: int, deadline: float | None) -> None:
        """Add games up to `target`, saving as they come. An interruption loses the last moment."""
        before, began = ledger.mark.games, time.monotonic()
        if before >= target:
            return
        games = self._stream(ledger.subject, ledger.nodes, range(before, target), deadline, "games")
        with closing(games):
            for batch in _batches(games):
                ledger.append(batch)
                self.study.commit(ledger)
                self._count(ledger, len(batch), time.monotonic() - began)
                began = time.monotonic()
                self._show(ledger)

    def _count(self, ledger: Ledger, games: int, seconds: float) -> None:
        self._games[ledger] = self._games.get(ledger, 0) + games
        self._seconds[ledger] = self._seconds.get(ledger, 0.0) + seconds

    def _show(self, ledger: Ledger) -> None:
        """Without a clock, progress is in nodes: a game's cost is about in proportion to them."""
        wanted = self.study.request.games or plan.MAX_GAMES
        whole = sum(each.nodes * wanted for each in self.ledgers)
        to_do = sum(each.nodes * max(0, wanted - each.mark.games) for each in self.ledgers)
        done = sum(each.nodes * games for each, games in self._games.items())
        left = to_do * sum(self._seconds.values()) / done
        total = sum(each.mark.games for each in self.ledgers)
        detail = f"{counted(total, 'game')}, now {ledger.subject.name} at {ledger.nodes:,} nodes"
        self.study.show(Progress("Playing", 1 - to_do / whole, left, detail))

    def _trial(self, subject: Subject, nodes: int, seconds: float) -> float:
        """The wall time that one game takes to play and to write, with every thread busy."""
        began, threads = time.monotonic(), self.study.request.threads
        indices = itertools.takewhile(
            lambda index: index < threads or time.monotonic() < began + seconds, itertools.count()
        )
        games = list(self._stream(subject, nodes, indices, None, "trial"))
        with tempfile.TemporaryDirectory() as scratch:
            Ledger(Path(scratch), subject, nodes, Mark()).append(games)
        return (time.monotonic() - began) / len(games)

    def _stream(
        self,
        subject: Subject,
        nodes: int,
        indices: Iterable[int],
        deadline: float | None,
        purpose: str,
    ) -> Generator[Played, None, None]:
        player = self._player(subject, nodes)
        yield from play_games(
            subject.game,
            (player, player),
            indices,
            seed=subject.seed(self.study.request.seed, f"{purpose} {nodes}"),
            threads=self.study.request.threads,
            max_moves=self.study.move_cap(subject),
            deadline=deadline,
        )

    def _player(self, subject: Subject, nodes: int) -> StudyPlayer:
        search, plies = self.search, self.study.opening_plies(subject)
        model = self.models[subject]
        return StudyPlayer(subject.game, model, nodes, search.name, search.variety, plies)

    def _left(self) -> float:
        clock = self.study.clock
        return max(0.0, clock.left - min(CLOSING_SECONDS, 0.05 * (clock.budget or 0)))

    def _deadline(self) -> float:
        return time.monotonic() + self._left()


def _batches(games: Iterable[Played]) -> Iterator[list[Played]]:
    batch: list[Played] = []
    due = time.monotonic() + SAVE_SECONDS
    for game in games:
        batch.append(game)
        if time.monotonic() >= due:
            yield batch
            batch, due = [], time.monotonic() + SAVE_SECONDS
    if batch:
        yield batch

"""The games of a study: the ladder of think times, and the series beside it."""

import itertools
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from ruleshift.balance import plan, schedule
from ruleshift.balance.casting.cast import Cast
from ruleshift.balance.ledger import Entry, Ledger, Mark
from ruleshift.balance.programme import Programme
from ruleshift.balance.schedule import HEADLINE_GAMES, MAX_GAMES, Row, Schedule
from ruleshift.balance.series import MATCHES, Series
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import SEARCHES, counted, listed
from ruleshift.compute.threads import run_jobs
from ruleshift.progress import Progress

SAVE_SECONDS = 0.5
TRIAL_NODES = 200
TRIAL_SHARE = 0.015
"""Of the playing time, for each measurement of speed."""
LAST_PASS_SHARE = 0.15


class Tables:
    """Where the games are played. reserve: the seconds to leave on the clock."""

    def __init__(self, cast: Cast, programme: Programme, reserve: float) -> None:
        self.study, self.cast, self.programme, self.reserve = cast.study, cast, programme, reserve
        self._seconds: defaultdict[tuple[Subject, str], float] = defaultdict(float)
        self._games: Counter[tuple[Subject, str]] = Counter()
        self._nodes_played = 0

    def scale_ladder(self) -> tuple[int, ...]:
        """Think times to suit the measured speed of these players on this machine."""
        study, nodes, subjects = self.study, TRIAL_NODES, self.study.subjects
        if study.request.seconds is None:
            return plan.FIXED_LADDER
        study.show(Progress("Measuring speed", 0.0))
        beside = [s for each in subjects for s in self.programme.beside(each, schedule.STEP, 1)]
        side_work = sum(s.nodes * (s.share or 0) for s in beside) / schedule.STEP / len(subjects)
        # The cost of a game is not quite in proportion to its nodes, so measure again nearby.
        for _ in range(2):
            seconds = TRIAL_SHARE * self._left() / len(subjects)
            cost = sum(self._trial(self.programme.rung(each, nodes), seconds) for each in subjects)
            affordable = self._left() * nodes / cost
            ladder = schedule.scaled_ladder(affordable, study.request.games, side_work)
            nodes = ladder[1]
        return ladder

    def play(self, leaving: float) -> None:
        """Play until the games are all there, or only so many seconds of the time are left."""
        study, games, ladder = self.study, self.study.request.games, self.study.standing.ladder
        if ladder[0]:
            by = f", by {SEARCHES[self.cast.search.name]}" if self.cast.search.name else ""
            study.say(f"Think times: {listed(ladder)} nodes a move{by}.")
        if games and study.request.seconds is None:
            aim = self.programme.fixed_aim(games)
            self._fill_all(aim, self._schedule(aim).at(games), None)
            return
        for nodes in reversed(ladder):
            for series in (self.programme.rung(subject, nodes) for subject in study.subjects):
                played = study.mark(series).games
                target = min(played + study.request.threads, games or MAX_GAMES)
                self._fill(series, target, self._deadline() if played else None)
        self._play_in_passes(leaving)

    def finish(self) -> None:
        """Play out the time that is left."""
        if self.study.request.seconds is not None:
            self._play_in_passes(0.0)
            self._explain_end()

    def game_seconds(self, subject: Subject, nodes: int) -> float:
        """The wall time of a game at a rung, with every thread busy; 0 if none was timed."""
        return self._cost(self.programme.rung(subject, nodes))

    def _play_in_passes(self, leaving: float) -> None:
        """Each pass measures the cost of a game anew, and leaves all subjects level."""
        whole, last = self._left() - leaving, False
        while not last and (left := self._left() - leaving) > 0:
            last, aim = left < LAST_PASS_SHARE * whole, self._aim(left + leaving / 2)
            planned = self._schedule(aim)
            targets = planned.targets(left * (0.9 if last else 0.3 if left > whole / 1.1 else 0.5))
            if all(row.played >= games for row, games in zip(planned.rows, targets)):
                targets, last = planned.targets(left), True
            self._fill_all(aim, targets, self._deadline() - leaving)

    def _aim(self, left: float) -> int:
        """The rung that will carry the headline."""
        ladder, games = self.study.standing.ladder, self.study.request.games
        if games:
            return self.programme.fixed_aim(games)
        reachable = [aim for aim in ladder if self._schedule(aim).price(HEADLINE_GAMES) <= left]
        return max([*reachable, self.programme.headline()])

    def _schedule(self, aim: int) -> Schedule:
        rows = [
            Row(series.nodes, series.share, self.study.mark(series).games, self._cost(series))
            for series in self.programme.everything(aim)
        ]
        return Schedule(rows, aim, self.study.request.games)

    def _cost(self, series: Series) -> float:
        """As measured, or else as for the rung with the same think time."""
        keys = [(series.subject, key) for key in (series.key, str(series.nodes))]
        return next((self._seconds[k] / self._games[k] for k in keys if self._games[k]), 0.0)

    def _explain_end(self) -> None:
        study, wanted = self.study, self.study.request.games
        fewest = min(
            study.mark(self.programme.rung(subject, nodes)).games
            for subject in study.subjects
            for nodes in study.standing.ladder
        )
        if wanted and fewest < wanted:
            study.say(
                f"Time ran out before every think time had {counted(wanted, 'game')}. "
                "Run it again with more --minutes to add the rest."
            )
        elif not wanted and fewest >= MAX_GAMES:
            study.say(f"Stopped early: {MAX_GAMES:,} games at each think time is ample.")

    def _fill_all(self, aim: int, targets: list[int], deadline: float | None) -> None:
        wanted = list(zip(self.programme.everything(aim), targets))
        for series, target in wanted:
            self._fill(series, target, deadline, wanted)

    def _fill(
        self,
        series: Series,
        target: int,
        deadline: float | None,
        wanted: Iterable[tuple[Series, int]] = (),
    ) -> None:
        """Add games up to `target`, saving as they come. An interruption loses the last moment."""
        if self.study.mark(series).games >= target:
            return
        ledger, began, key = self.study.ledger(series), time.monotonic(), series.key
        indices = itertools.takewhile(
            lambda _: deadline is None or time.monotonic() < deadline,
            range(ledger.mark.games, target),
        )
        with closing(self._stream(series, indices, ledger.mark, "games")) as games:
            for batch in _batches(games):
                ledger.append(batch)
                self.study.commit(ledger)
                self._games[series.subject, key] += len(batch)
                self._seconds[series.subject, key] += time.monotonic() - began
                self._nodes_played += len(batch) * max(1, series.nodes)
                began = time.monotonic()
                self._show(series, wanted)

    def _show(self, now: Series, wanted: Iterable[tuple[Series, int]]) -> None:
        """Without a clock, progress is in nodes: a game's cost is about in proportion to them."""
        study = self.study
        to_do = sum(max(1, s.nodes) * max(0, games - study.mark(s).games) for s, games in wanted)
        left = to_do * sum(self._seconds.values()) / self._nodes_played
        marks = (mark for each in study.standing.marks.values() for mark in each.values())
        detail = f"{counted(sum(mark.games for mark in marks), 'game')}, now {now.subject.name}"
        detail += f" at {now.nodes:,} nodes" if now.nodes else ""
        study.show(Progress("Playing", 1 - to_do / (to_do + self._nodes_played), left, detail))

    def _trial(self, series: Series, seconds: float) -> float:
        """The wall time that one game takes to play and to write, with every thread busy."""
        began, threads = time.monotonic(), self.study.request.threads
        indices = itertools.takewhile(
            lambda index: index < threads or time.monotonic() < began + seconds, itertools.count()
        )
        games = list(self._stream(series, indices, Mark(), "trial"))
        with tempfile.TemporaryDirectory() as scratch:
            Ledger(Path(scratch), series, Mark()).append(games)
        return (time.monotonic() - began) / len(games)

    def _stream(
        self, series: Series, indices: Iterable[int], mark: Mark, purpose: str
    ) -> Generator[Entry, None, None]:
        """Each game goes to the model that has played the fewest. All that start are finished."""
        models = 1 if series.kind in MATCHES else self.cast.count(series.subject)
        played = [mark.by_model.get(number, 0) for number in range(models)]
        seed = self.study.seed(series.subject, f"{purpose} {series.key}")

        def next_model() -> int:
            number = played.index(min(played))
            played[number] += 1
            return number

        jobs = (self.cast.job(series, index, next_model(), seed) for index in indices)
        yield from run_jobs(jobs, self.study.request.threads)

    def _left(self) -> float:
        return max(0.0, self.study.clock.left - self.reserve)

    def _deadline(self) -> float:
        return time.monotonic() + self._left()


def _batches(games: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    due = time.monotonic() + SAVE_SECONDS
    for game in games:
        batch.append(game)
        if time.monotonic() >= due:
            yield batch
            batch, due = [], time.monotonic() + SAVE_SECONDS
    if batch:
        yield batch

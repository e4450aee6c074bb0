"""The games of a study: the ladder of think times, and the series beside it."""

import dataclasses
import functools
import itertools
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple, TypeAlias

from ruleshift.arena.devices import GPU_UNUSED
from ruleshift.arena.together import Seating, run_together, seating
from ruleshift.balance import plan, schedule
from ruleshift.balance.casting.cast import Cast, Table
from ruleshift.balance.ledger import Entry, Scribe
from ruleshift.balance.programme import Programme
from ruleshift.balance.schedule import HEADLINE_GAMES, MAX_GAMES, Row, Schedule
from ruleshift.balance.series import MATCHES, Series
from ruleshift.balance.subjects import Subject
from ruleshift.balance.wording import SEARCHES, counted, listed
from ruleshift.compute.executor import Job
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import interruptible
from ruleshift.players.gathering import gather
from ruleshift.progress import Progress

SAVE_SECONDS = 1.0
TRIAL_NODES = 200
TRIAL_SHARE = 0.015
"""Of the playing time, for each measurement of speed."""
MOST_TRIAL_SECONDS = 8.0
LAST_PASS_SHARE = 0.15
MOST_LADDER_THREADS = 16
"""Further threads buy more games, not longer ones, of which the last would outrun the budget."""
Wanted: TypeAlias = Sequence[tuple[Series, int]]
"""How many games each series is to have."""
Seated: TypeAlias = tuple[Series, list[Table]]


class Timed(NamedTuple):
    entry: Entry
    record: bytes
    seconds: float


class Tables:
    """Where the games are played. reserve: the seconds to leave on the clock."""

    def __init__(self, cast: Cast, programme: Programme, reserve: float) -> None:
        self.study, self.cast, self.programme, self.reserve = cast.study, cast, programme, reserve
        self._seconds: defaultdict[tuple[Subject, str], float] = defaultdict(float)
        self._games: Counter[tuple[Subject, str]] = Counter()
        self._warm: set[Subject] = set()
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
            seconds = min(TRIAL_SHARE * self._left(), MOST_TRIAL_SECONDS) / len(subjects)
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
        if study.request.device == "cuda":
            quickest = self.cast.table(self.programme.rung(study.subjects[0], ladder[0]), 0)
            if self._batching(quickest, 1).device == "cpu":
                study.say(GPU_UNUSED)
        if games and study.request.seconds is None:
            aim = self.programme.fixed_aim(games)
            self._fill_all(aim, self._schedule(aim).at(games), None)
            return
        rungs = [self.programme.rung(each, n) for n in reversed(ladder) for each in study.subjects]
        most = games or MAX_GAMES
        wanted = [(s, min(study.mark(s).games + study.request.threads, most)) for s in rungs]
        self._fill([each for each in wanted if not study.mark(each[0]).games], None)
        self._fill(wanted, self._deadline())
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
        self._fill(list(zip(self.programme.everything(aim), targets)), deadline)

    def _fill(self, wanted: Wanted, deadline: float | None) -> None:
        """Add games, saving as they come. An interruption loses the last moment.

        One series follows another without a pause, so that no core waits for a long last game.
        Batches of searches serve one series at a time, and few outside engines can be kept running.
        """
        stream: list[Seated] = []
        for series, games in wanted:
            if not _is_before(deadline) or not (tables := self._tables(series, games)):
                continue
            if self.cast.search.variety and not self._batching(tables[0], len(tables)).jobs:
                stream.append((series, tables))
            else:
                self._play([(series, tables)], deadline, wanted)
        if stream:
            self._play(stream, deadline, wanted)

    def _play(self, seated: list[Seated], deadline: float | None, wanted: Wanted) -> None:
        """Games overlap, so the wall time is shared among the series by their games' own times."""
        study, (first, tables) = self.study, seated[0]
        if (device := self._batching(tables[0], len(tables)).device) == "cuda":
            self._warm_up_gpu(first.subject, tables[0])
        began, taken, own_seconds = time.monotonic(), deque[Series](), dict[Series, float]()
        jobs, before = self._jobs(seated, deadline, taken), sum(self._seconds.values())
        games = run_together(
            jobs,
            tables[0].thinkers,
            study.executor,
            device,
            games=len(tables),
            deadline=deadline,
        )
        with closing(games):
            for batch in _batches(games):
                by_series = defaultdict[Series, list[Timed]](list)
                for game in batch:
                    by_series[series := taken.popleft()].append(game)
                    own_seconds[series] = own_seconds.get(series, 0.0) + game.seconds
                for series, own in by_series.items():
                    self._keep(series, own)
                study.save_standing()
                self._show(series, wanted, before + time.monotonic() - began)
        for series, seconds in own_seconds.items():
            share = seconds / sum(own_seconds.values())
            self._seconds[series.subject, series.key] += share * (time.monotonic() - began)

    def _batching(self, table: Table, games: int) -> Seating:
        return seating(table.thinkers, self.study.executor, self.study.request.device, games)

    def _warm_up_gpu(self, subject: Subject, table: Table) -> None:
        if subject not in self._warm:
            self._warm.add(subject)
            brief = dataclasses.replace(table, max_moves=len(table.opening) + 1)
            with self.study.clock.starting_up():
                rehearsal = functools.partial(gather, [functools.partial(brief.play, 0, 0)], "cuda")
                gpus = self.study.executor.gpus
                gpus.warm_up(rehearsal) if gpus else interruptible(rehearsal)

    def _tables(self, series: Series, target: int) -> list[Table]:
        """For each game to come. It goes to the model that has played the fewest."""
        mark, table = self.study.mark(series), functools.cache(self.cast.table)
        models = 1 if series.kind in MATCHES else self.cast.count(series.subject)
        played, tables = [mark.by_model.get(number, 0) for number in range(models)], []
        for _ in range(mark.games, target):
            played[number := played.index(min(played))] += 1
            tables.append(table(series, number))
        return tables

    def _jobs(
        self, seated: list[Seated], deadline: float | None, taken: deque[Series]
    ) -> Iterator[Job[Timed]]:
        """Notes in `taken` the series of each job. All games that start are finished."""
        for series, tables in seated:
            seed = self.study.seed(series.subject, f"games {series.key}")
            scribe = Scribe.of(series)
            for index, table in enumerate(tables, self.study.mark(series).games):
                if not _is_before(deadline):
                    return
                taken.append(series)
                yield functools.partial(timed_game, table, scribe, seed, index)

    def _keep(self, series: Series, games: list[Timed]) -> None:
        ledger = self.study.ledger(series)
        ledger.append([game.entry for game in games], b"".join(game.record for game in games))
        self.study.commit(ledger)
        self._games[series.subject, series.key] += len(games)
        self._nodes_played += len(games) * max(1, series.nodes)

    def _show(self, now: Series, wanted: Wanted, seconds: float) -> None:
        """Without a clock, progress is in nodes: a game's cost is about in proportion to them."""
        study = self.study
        to_do = sum(max(1, s.nodes) * max(0, games - study.mark(s).games) for s, games in wanted)
        left = to_do * seconds / self._nodes_played
        marks = (mark for each in study.standing.marks.values() for mark in each.values())
        detail = f"{counted(sum(mark.games for mark in marks), 'game')}, now {now.subject.name}"
        detail += f" at {now.nodes:,} nodes" if now.nodes else ""
        study.show(Progress("Playing", 1 - to_do / (to_do + self._nodes_played), left, detail))

    def _trial(self, series: Series, seconds: float) -> float:
        """The wall time that one game takes to play and to write, with the threads busy."""
        threads = min(self.study.request.threads, MOST_LADDER_THREADS)
        table, seed = self.cast.table(series, 0), self.study.seed(series.subject, "trial")
        began = time.monotonic()
        indices = itertools.takewhile(
            lambda index: index < threads or _is_before(began + seconds), itertools.count()
        )
        jobs = (functools.partial(timed_game, table, Scribe.of(series), seed, i) for i in indices)
        games = sum(1 for _ in self.study.executor.share(threads).run(jobs))
        return (time.monotonic() - began) / games

    def _left(self) -> float:
        return max(0.0, self.study.clock.left - self.reserve)

    def _deadline(self) -> float:
        return time.monotonic() + self._left()


def _is_before(deadline: float | None) -> bool:
    return deadline is None or time.monotonic() < deadline


def timed_game(table: Table, scribe: Scribe, seed: int, index: int, stop: Array) -> Timed:
    began = time.perf_counter()
    entry = table.play(seed, index, stop)
    return Timed(entry, scribe.spell(index, entry), time.perf_counter() - began)


def _batches(games: Iterable[Timed]) -> Iterator[list[Timed]]:
    batch: list[Timed] = []
    due = time.monotonic() + SAVE_SECONDS
    for game in games:
        batch.append(game)
        if time.monotonic() >= due:
            yield batch
            batch, due = [], time.monotonic() + SAVE_SECONDS
    if batch:
        yield batch

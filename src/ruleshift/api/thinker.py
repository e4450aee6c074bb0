"""A search that runs beside its caller: it reports as it deepens, and can be stopped."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeAlias

from ruleshift.api.analysis import Analysis, blank_analysis, filled
from ruleshift.api.options import checked_options
from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position, load
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import POLL_SECONDS
from ruleshift.players import Player, Thought
from ruleshift.players.limits import Limits
from ruleshift.players.player import Candidate, Resignation
from ruleshift.players.rounds import Rounds, Task, rounds_for
from ruleshift.players.text import own_nodes
from ruleshift.players.usual import usual_player

MAX_MEGABYTES = 1 << 16
Report: TypeAlias = Callable[[Analysis], object]


class Search:
    """One search, on a thread of its own. `Thinker.start` makes it."""

    def __init__(
        self,
        rounds: Rounds,
        task: Task,
        priors: bool,
        report: Report | None,
        after: Self | None,
    ) -> None:
        self.latest: Analysis | None = None
        """What the search has found so far."""
        self._rounds, self._task, self._report = rounds, task, report
        self._error: Exception | None = None
        self._ended = threading.Event()
        self._timer: threading.Timer | None = None
        self.limit(task.limits)
        threading.Thread(target=self._run, args=(priors, after), daemon=True).start()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    def stop(self) -> None:
        """End the search at once. It still has a move to play."""
        self._task.stop[0] = 1

    def limit(self, limits: Limits) -> None:
        """Replace the limits. Times count from now; nodes and depth apply from the next round."""
        self._task.limits, self._since = limits, time.monotonic()
        if self._timer:
            self._timer.cancel()
        if limits.seconds is not None and self._rounds.is_timed and not self.done:
            timer = threading.Timer(min(limits.seconds, threading.TIMEOUT_MAX), self.stop)
            timer.daemon, self._timer = True, timer
            timer.start()

    def wait(self) -> Analysis:
        """The last word, once the search has ended. Raises whatever error ended it."""
        try:
            while not self._ended.wait(POLL_SECONDS):
                pass
        finally:  # On Ctrl-C.
            self.stop()
        if self._error:
            raise self._error
        return self.latest or blank_analysis(self._task.position)

    def _end(self) -> None:
        self.stop()
        self._ended.wait()

    def _run(self, priors: bool, after: Self | None) -> None:
        try:
            if after:
                after._end()
            if self._task.codes:
                with suppress(Resignation):
                    self._deepen(priors)
        except Exception as error:
            self._error = error
        finally:
            self._ended.set()
            if self._timer:
                self._timer.cancel()

    def _deepen(self, priors: bool) -> None:
        task, blank = self._task, blank_analysis(self._task.position)
        known = self._rounds.priors(task.position) if priors else {}
        with closing(self._rounds.run(task)) as thoughts:
            for thought in thoughts:
                whole = _with_every_move(thought, task.codes, known) if priors else thought
                self.latest = filled(blank, task.position, whole, task.lines)
                if self._report:
                    self._report(self.latest)
                enough = task.limits.enough
                if task.stop[0] or (enough is not None and time.monotonic() > self._since + enough):
                    return


def _with_every_move(thought: Thought, codes: list[int], priors: dict[int, float]) -> Thought:
    """A move that the network never considers has the prior 0."""
    priors = priors or {c.code: c.prior for c in thought.candidates if c.prior is not None}
    listed = {each.code for each in thought.candidates}
    rest = sorted((c for c in codes if c not in listed), key=lambda code: -priors.get(code, 0))
    every = [*thought.candidates, *map(Candidate, rest)]
    if priors:
        every = [replace(each, prior=priors.get(each.code, 0.0)) for each in every]
    return replace(thought, candidates=every)


class Thinker:
    """A player that searches in the background, one position at a time."""

    def __init__(
        self,
        rules: str | Path | Game,
        player: str | Player | None = None,
        *,
        threads: int = 1,
        megabytes: int | None = None,
        seed: int = 0,
    ) -> None:
        """player: by default `model`. If the rules have none, an ancestor's model stands in for it,
            or else a search that needs none.
        megabytes: for alpha-beta's table, or for the trees of all threads together.
            By default 64 for a table, and for trees 512 or what the player's own nodes take.
        """
        checked_options(threads=threads, seed=seed)
        if megabytes is not None and not 1 <= megabytes <= MAX_MEGABYTES:
            raise InputError(f"megabytes must be from 1 to {MAX_MEGABYTES:,}, not {megabytes}.")
        self.game, is_open = load(rules), False
        if isinstance(player, Player):
            player.check_game(self.game)
            self.player, self.note = player, f"{player.name} plays {self.game.name}."
        else:
            text = "model" if player is None else player
            self.player, self.note = usual_player(self.game, text)
            is_open = own_nodes(text) is None
        size = megabytes and megabytes << 20
        self._rounds = rounds_for(self.player.fresh(new_dice(seed)), threads, size)
        self.limits = self._rounds.limits
        """The player's own, defaults included."""
        self.level = Limits() if is_open else self.limits
        """The same if they were asked for, as in `model,nodes=100`; otherwise none."""
        self.searches_each_line = self._rounds.searches_each_line
        self._search: Search | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(
        self,
        position: Position,
        limits: Limits | None = None,
        *,
        lines: int = 1,
        moves: Iterable[str] | None = None,
        priors: bool = False,
        report: Report | None = None,
    ) -> Search:
        """Stop any earlier search, start another, and return at once.

        limits: by default the player's own.
        lines: how many of the best moves get a value and a line.
        moves: choose only among these. Raises IllegalMove.
        priors: list every move, with the network's prior if there is one.
        report: is called after each round, on the search's thread.
        """
        self.player.check_game(position.game)
        if lines < 1:
            raise InputError(f"a search needs 1 line or more, not {lines}.")
        codes = list(dict.fromkeys(map(position.code, moves or ()))) or position.codes
        task = Task(position, codes, min(lines, len(codes)), limits or self.limits)
        with self._lock:
            self._search = Search(self._rounds, task, priors, report, self._search)
            return self._search

    def prepare(self, priors: bool = False) -> None:
        """Compile or load the kernels now, so that no search spends its time on that."""
        if self._rounds.is_timed:
            self.start(self.game.start(), Limits(nodes=2), priors=priors).wait()

    def new_game(self) -> None:
        """Stop any search, and forget what earlier ones found."""
        with self._lock:
            if self._search:
                self._search._end()
            self._rounds.forget()

    def close(self) -> None:
        """Stop any search, and end the programs that the player started."""
        if self._search:
            self._search.stop()
        self.player.close()

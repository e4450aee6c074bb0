"""What the players that search have in common: limits on nodes and time."""

import dataclasses
import time
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag
from ruleshift.players.player import Candidate, Player, Thought
from ruleshift.players.searchers import AlphaBetaSearcher, Searcher

Result = TypeVar("Result")
SURVEYED_MOVES = 5
NODES_PER_MS = 10_000
"""More than any search reaches; sizes the memory of a search by the clock."""


class SearchPlayer(Player):
    """Thinks for `nodes` nodes or `ms` milliseconds, whichever ends first."""

    def __init__(
        self, game: Game, name: str, nodes: int | None, ms: float | None, seed: int
    ) -> None:
        super().__init__(game, name, seed)
        self.ms = ms
        self.nodes = nodes or max(2, int(NODES_PER_MS * (ms or 0)))
        self._searcher: Searcher | None = None

    @abstractmethod
    def new_searcher(self) -> Searcher: ...

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin._searcher = None
        return twin

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        searcher = self._searcher = self._searcher or self.new_searcher()
        return self._timed(lambda flag: searcher.pick(position, variety, flag), stop)

    def think(self, position: Position, stop: Array) -> Thought:
        searcher = self._searcher = self._searcher or self.new_searcher()
        return self._timed(lambda flag: searcher.think(position, flag), stop)

    def survey(self, position: Position, stop: Array) -> Thought:
        thought = self.think(position, stop)
        if not isinstance(self._searcher, AlphaBetaSearcher):
            return thought
        others: list[Candidate] = []
        nodes, best = thought.nodes, thought.candidates[0]
        while len(others) + 1 < min(SURVEYED_MOVES, len(position.codes)) and not stop[0]:
            self._searcher.ban([each.code for each in (best, *others)])
            more = self.think(position, stop)
            others += more.candidates
            nodes += more.nodes
        self._searcher.ban([])
        others.sort(key=lambda each: -(each.value or 0))
        return dataclasses.replace(thought, candidates=[best, *others], nodes=nodes)

    def _timed(self, search: Callable[[Array], Result], stop: Array) -> Result:
        if self.ms is None:
            return search(stop)
        time_is_up, end = new_stop_flag(), time.monotonic() + self.ms / 1000
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(search, time_is_up)
            while not (future.done() or stop[0]) and (left := end - time.monotonic()) > 0:
                wait([future], min(left, POLL_SECONDS))
            time_is_up[0] = 1
            return future.result()

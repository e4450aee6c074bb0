"""What the players that search have in common: limits on nodes and time."""

import time
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import POLL_SECONDS, new_stop_flag
from ruleshift.players.player import Player, Thought
from ruleshift.players.searchers import Searcher, most_tree_nodes

Result = TypeVar("Result")
NODES_PER_MS = 10_000
"""More than any search reaches; sizes the memory of a search by the clock."""


class SearchPlayer(Player):
    """Thinks for `nodes` nodes or `ms` milliseconds, whichever ends first."""

    plays_out = False
    """Whether a node includes a game to its end."""

    def __init__(
        self, game: Game, name: str, nodes: int | None, ms: float | None, seed: int
    ) -> None:
        super().__init__(game, name, seed)
        self.ms = ms
        self.nodes = nodes or max(2, int(NODES_PER_MS * (ms or 0)))
        self._searcher: Searcher | None = None

    @property
    def plies_per_move(self) -> float:
        return self.nodes * (self.game.family.typical_plies if self.plays_out else 1)

    @abstractmethod
    def new_searcher(self) -> Searcher: ...

    def check_tree_fits(self) -> None:
        """By the clock a full tree just ends the search, but a number of nodes is a promise."""
        if not self.ms and self.nodes > (most := most_tree_nodes(self.game)):
            raise InputError(
                f"a tree of {self.game.name} has room for {most:,} nodes, not {self.nodes:,}."
            )

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin._searcher = None
        return twin

    def resized(self, nodes: int, dice: Array) -> Self:
        """A twin whose only limit is `nodes`."""
        twin = self.fresh(dice)
        twin.nodes, twin.ms = nodes, None
        return twin

    def choose(self, position: Position) -> str:
        if self.ms and not self._searcher:
            self.warm_up()  # Loading the kernels must not use up the first move's time.
        self._searcher = None  # A caller's positions need not be one game's.
        return super().choose(position)

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        searcher = self._searcher = self._searcher or self.new_searcher()
        if self.ms is None:
            return searcher.pick(position, variety, stop)
        return _timed(self.ms, lambda flag: searcher.pick(position, variety, flag), stop)

    def think(self, position: Position, stop: Array) -> Thought:
        searcher = self._searcher = self._searcher or self.new_searcher()
        if self.ms is None:
            return searcher.think(position, stop)
        return _timed(self.ms, lambda flag: searcher.think(position, flag), stop)


def _timed(ms: float, search: Callable[[Array], Result], stop: Array) -> Result:
    time_is_up, end = new_stop_flag(), time.monotonic() + ms / 1000
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(search, time_is_up)
            while not (future.done() or stop[0]) and (left := end - time.monotonic()) > 0:
                wait([future], min(left, POLL_SECONDS))
        finally:
            time_is_up[0] = 1
        return future.result()

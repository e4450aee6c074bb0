"""What a search in rounds is asked for, and what every such search can do."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ruleshift.games.game import Position
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.limits import Limits
from ruleshift.players.player import Thought
from ruleshift.players.searchers import Searcher
from ruleshift.players.searching import SearchPlayer

ENDLESS = 2**62
FIRST_ROUND = 32
"""The simulations that count as depth 1. Each further ply of depth is twice as many."""


def depth_of(simulations: int) -> int:
    return max(1, (simulations // FIRST_ROUND).bit_length())


@dataclass
class Task:
    position: Position
    codes: list[int]
    """The moves to choose among."""
    lines: int
    """How many of the best are to have a value and a line; at most len(codes)."""
    limits: Limits
    """They may be replaced while the search runs."""
    stop: Array = field(default_factory=new_stop_flag)

    @property
    def nodes(self) -> int:
        return min(self.limits.nodes or ENDLESS, ENDLESS)

    @property
    def simulations(self) -> int:
        """The limits on nodes and on depth as one, for a search that has no plies of depth."""
        return min(self.nodes, FIRST_ROUND << min(self.limits.depth or 64, 64) - 1)

    @property
    def is_restricted(self) -> bool:
        return len(self.codes) < len(self.position.codes)


class Rounds(ABC):
    """The memory of one game's searches, which run one at a time."""

    limits = Limits()
    """The player's own."""
    is_timed = True
    """Whether a search that is stopped still has an answer worth playing."""
    searches_each_line = False
    """Whether each further line costs as much as the first."""

    @abstractmethod
    def run(self, task: Task) -> Generator[Thought, None, None]:
        """Yield at least once, and end at the limits on nodes and depth, or when stopped."""

    def priors(self, position: Position) -> dict[int, float]:
        """The network's prior for each move that it considers, if the thoughts leave them out."""
        return {}

    def forget(self) -> None:  # noqa: B027
        """Drop what earlier searches found."""


def limits_of(player: SearchPlayer) -> Limits:
    return Limits(nodes=player.nodes, seconds=player.ms and player.ms / 1000)


def searchers_of(player: SearchPlayer, threads: int, nodes: int) -> list[Searcher]:
    """One for each thread. The first rolls the player's own dice."""
    others = [new_dice(int(player.dice[0]), thread) for thread in range(1, threads)]
    return [player.resized(nodes, dice).new_searcher() for dice in (player.dice, *others)]


@contextmanager
def alongside(jobs: Iterable[Callable[[], object]]) -> Iterator[None]:
    """Run each job on a thread while the block runs, and then wait for them."""
    # A pool's threads would keep Python from exiting in the middle of an endless search.
    threads = [threading.Thread(target=job, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        for thread in threads:
            thread.join()

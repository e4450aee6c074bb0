"""Games, spent on the settings that are still close."""

import functools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruleshift.arena.games import Played, play_game
from ruleshift.balance.findings import Tally
from ruleshift.compute.executor import Executor, Job
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.players.model import ModelPlayer
from ruleshift.tuning.tally import tally

FIRST_PASS = 8
GROWTH = 0.4
"""Each further pass adds this share of a setting's games."""
PASS_GAMES_PER_THREAD = 4
"""By the clock. In fixed work the passes decide the result, so they cannot follow the threads."""


@dataclass
class Race:
    """Each player plays itself. Every game has a seed of its own, in this race and among races."""

    players: Mapping[int, ModelPlayer]
    """By setting."""
    seed: int
    executor: Executor
    max_moves: int | None
    deadline: float = math.inf
    """By time.monotonic. A game that has started is finished, so long ones are never dropped."""
    played: dict[int, list[Played]] = field(default_factory=dict)
    """It may begin with the games of the same race, from before a stop."""

    def tallies(self, most: Mapping[int, int] | None = None) -> dict[int, Tally]:
        """most: count only so many games of each setting."""
        games = {i: self.played.get(i, [])[: (most or {}).get(i)] for i in self.players}
        return {i: tally(games[i], each.nodes, self._cap(each)) for i, each in self.players.items()}

    def run(
        self,
        close: Callable[[dict[int, Tally]], Sequence[int]],
        most: int,
        tell: Callable[[int, Played], None],
    ) -> None:
        """Play in passes until those that `close` names have `most` games each, or time is up.

        After a stop the same passes are made again, and those that have their games cost nothing.
        tell: is given each new game, after its setting.
        """
        running: Sequence[int] = list(self.players)
        due = dict.fromkeys(running, 0)
        while any(due[index] < most for index in running):
            busy = PASS_GAMES_PER_THREAD * self.executor.threads * (self.deadline < math.inf)
            least = max(FIRST_PASS, busy // len(running))
            for index in running:
                due[index] = min(due[index] + max(least, math.ceil(GROWTH * due[index])), most)
            wanted = {i: range(len(self.played.setdefault(i, [])), due[i]) for i in running}
            for index, game in self.executor.run(self._jobs(wanted)):
                self.played[index].append(game)
                tell(index, game)
            if time.monotonic() >= self.deadline:
                return
            running = [index for index in close(self.tallies(due)) if index in self.players]

    def _jobs(self, wanted: Mapping[int, range]) -> Iterator[Job[tuple[int, Played]]]:
        """In turn, so that a deadline leaves the settings level. Each gets one game at least."""
        turns = sorted((n - ns.start, index, n) for index, ns in wanted.items() for n in ns)
        seeds = {index: int(new_dice(self.seed, index)[0]) for index in wanted}
        for _, index, number in turns:
            if number == 0 or time.monotonic() < self.deadline:
                player = self.players[index]
                yield functools.partial(
                    _play, index, player, number, seeds[index], self._cap(player)
                )

    def _cap(self, player: ModelPlayer) -> int:
        return self.max_moves or player.game.default_max_moves


def _play(
    setting: int, player: ModelPlayer, number: int, seed: int, cap: int, stop: Array
) -> tuple[int, Played]:
    return setting, play_game(player.game, (player, player), number, stop, seed=seed, max_moves=cap)

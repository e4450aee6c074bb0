"""Rounds for the players that cannot go on from where they stopped. They use one thread."""

from collections.abc import Generator
from dataclasses import replace

from ruleshift.games.game import Position
from ruleshift.players.player import Candidate, Player, Thought
from ruleshift.players.rounds.task import FIRST_ROUND, Rounds, Task, depth_of, limits_of
from ruleshift.players.searching import NODES_PER_MS, SearchPlayer
from ruleshift.players.syntax import MAX_NODES


class OneRound(Rounds):
    """A player without a search of ours, such as an outside engine. It keeps its own limits."""

    is_timed = False

    def __init__(self, player: Player) -> None:
        self._player = player

    def run(self, task: Task) -> Generator[Thought, None, None]:
        yield _think(self._player, task)

    def forget(self) -> None:
        self._player = self._player.fresh(self._player.dice)


class Restarts(Rounds):
    """Each round is a new search, twice as long. One whose length is known is done at once."""

    def __init__(self, player: SearchPlayer) -> None:
        self._player, self.limits = player, limits_of(player)

    def run(self, task: Task) -> Generator[Thought, None, None]:
        limits, nodes, last = task.limits, FIRST_ROUND, 0
        if limits.enough is None and limits.seconds is not None:
            nodes = max(2, int(1000 * limits.seconds * NODES_PER_MS))
        elif limits.enough is None and (limits.nodes or limits.depth):
            nodes = MAX_NODES
        while True:
            most = min(task.simulations, MAX_NODES)
            thought = _think(self._player.resized(min(nodes, most), self._player.dice), task)
            if thought.nodes >= last:
                yield replace(thought, depth=depth_of(thought.nodes))
            if task.stop[0] or thought.nodes < nodes or nodes >= most:
                return
            nodes, last = 2 * nodes, nodes


def _think(player: Player, task: Task) -> Thought:
    """Some players choose among a position's codes; the others' opinions are sifted."""
    if not task.is_restricted:
        return player.think(task.position, task.stop)
    narrowed = Position(task.position.game, task.position.state, task.position.history)
    narrowed.codes = task.codes
    thought = player.think(narrowed, task.stop)
    if thought.candidates[0].code not in task.codes:
        thought = replace(thought, line=[], value=None)
    allowed = [each for each in thought.candidates if each.code in task.codes]
    return replace(thought, candidates=allowed or [Candidate(task.codes[0])])

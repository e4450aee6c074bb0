"""Alpha-beta, one ply of depth a round.

Further threads search the same position and share only the table (Lazy SMP): what they leave
there spares the first thread work, and only its results are used.
"""

import functools
from collections.abc import Generator, Iterator
from typing import cast

import numpy as np

from ruleshift.games.game import Position
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.nets.untrained import Material
from ruleshift.players.limits import Limits
from ruleshift.players.player import Thought
from ruleshift.players.rounds.task import (
    ENDLESS,
    Rounds,
    Task,
    alongside,
    limits_of,
    searchers_of,
)
from ruleshift.players.searchers import AlphaBetaSearcher, Scored, TreeSearcher
from ruleshift.players.searching import SearchPlayer
from ruleshift.search.alphabeta import MAX_DEPTH
from ruleshift.search.frames import NODES, REACHED, SETTLED
from ruleshift.search.table import new_table, table_within


class AlphaBetaRounds(Rounds):
    searches_each_line = True

    def __init__(self, player: SearchPlayer, threads: int, size: int | None) -> None:
        self._table = new_table(ENDLESS) if size is None else table_within(size)
        self._searchers = cast(list[AlphaBetaSearcher], searchers_of(player, threads, 2))
        for searcher in self._searchers:
            searcher.work = searcher.work._replace(table=self._table)
        self._main, *self._helpers = self._searchers
        self.limits = limits_of(player) & Limits(depth=self._main.depth)

    def run(self, task: Task) -> Generator[Thought, None, None]:
        barred = sorted(set(task.position.codes) - set(task.codes))
        share, halt = task.nodes // len(self._searchers), new_stop_flag()
        for helper in self._helpers:
            helper.ban(barred)
            helper.work.counts[NODES] = 0
        with alongside(
            functools.partial(helper.deepen, task.position, share, MAX_DEPTH, halt)
            for helper in self._helpers
            if share
        ):
            try:
                yield from self._rounds(task, barred)
            finally:
                halt[0] = 1

    def priors(self, position: Position) -> dict[int, float]:
        main = self._main
        if isinstance(main.net, Material):
            return {}
        bare = TreeSearcher(main.game, main.net, 1, main.dice)
        choice = bare.pick(position, 0.0, new_stop_flag())
        candidates = bare.read(choice).candidates if choice in position.codes else []
        return {each.code: each.prior or 0.0 for each in candidates}

    def forget(self) -> None:
        # Writing every page now also keeps the cost of their first use off the clock.
        self._table.view(np.uint8).fill(0)
        for searcher in self._searchers:
            searcher.work.frames["killer"] = 0

    def _rounds(self, task: Task, barred: list[int]) -> Iterator[Thought]:
        """Each line is a search of its own, without the moves of the lines before it."""
        main, counts = self._main, self._main.work.counts
        best: list[Scored] = []
        spent = 0
        for depth in range(1, MAX_DEPTH + 1):
            found: list[Scored] = []
            finished = settled = True
            while finished and len(found) < task.lines:
                main.ban(barred + [each.line[0] for each in found])
                last = next(iter(_others(best, found)), None)
                left = task.nodes - task.nodes // len(self._searchers) * len(self._helpers) - spent
                found.append(main.deepen(task.position, left, depth, task.stop, last))
                spent += int(counts[NODES])
                finished, settled = counts[REACHED] == depth, settled and bool(counts[SETTLED])
            whole = len(found) - (not finished)
            found[:whole] = sorted(found[:whole], key=lambda each: -each.score)
            if not (best or finished):  # A line that was barely begun has no value.
                found = found[: max(1, whole)]
            best = [*found, *_others(best, found)][: task.lines]
            yield self._thought(best, spent, depth if finished else depth - 1)
            if settled or not finished or depth >= (task.limits.depth or MAX_DEPTH):
                return

    def _thought(self, best: list[Scored], spent: int, depth: int) -> Thought:
        candidates = [each.candidate() for each in best]
        nodes = spent + sum(int(helper.work.counts[NODES]) for helper in self._helpers)
        return Thought(candidates, best[0].line, nodes, candidates[0].value, depth)


def _others(earlier: list[Scored], found: list[Scored]) -> list[Scored]:
    taken = {each.line[0] for each in found}
    return [each for each in earlier if each.line[0] not in taken]

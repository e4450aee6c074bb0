"""Claims about positions, put to the search under a budget."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ruleshift.games.game import Position
from ruleshift.games.referee import SETTLED, STAGE
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.players.player import Player, Thought
from ruleshift.progress import Progress, Reporter, quiet
from ruleshift.solving import search
from ruleshift.solving.keeping import Keeper
from ruleshift.solving.search import MAX_PLY, NO_HORIZON, TOO_DEEP, TRIED, UNSEEN, WANTS_ADVICE
from ruleshift.solving.sketches.contract import OPEN, WIN, YES, Sketch
from ruleshift.solving.table import new_table

SLICES_PER_SECOND = 20
"""The search returns this often, for the clock and for Ctrl-C."""
ADVICE_SECONDS = 0.01
"""A guide is asked where the search below is likely to take this long."""


class Spent(Exception):
    """The time or the nodes have run out."""


class TooDeep(Exception):
    """A line of play outgrew the search's memory."""


class Prover:
    """Answers questions about one game, and remembers what it has found."""

    def __init__(
        self,
        sketch: Sketch,
        position: Position,
        nodes: int,
        seconds: float = math.inf,
        progress: Reporter = quiet,
        guide: Player | None = None,
        keeper: Keeper | None = None,
    ) -> None:
        self.sketch, self.progress, self.guide = sketch, progress, guide
        self.most_nodes, self.seconds, self.deadline = nodes, seconds, time.monotonic() + seconds
        self.work = 0
        """The logarithm of the nodes behind the last answer, if it came from the table."""
        self._search = search.new_search(sketch.state(position), sketch.max_moves, new_table(nodes))
        self._status = self._search.status[0]
        self._status.advice_from = int(ADVICE_SECONDS * sketch.pace) if guide else UNSEEN
        self._keeper = keeper
        if keeper:
            self._status.nodes = keeper.restore(self._search.table)

    @property
    def nodes(self) -> int:
        return int(self._status.nodes)

    @contextmanager
    def within(self, nodes: float) -> Iterator[None]:
        """Leave the block, quietly, once it has taken so many nodes or the budget is spent."""
        most = self.most_nodes
        self.most_nodes = int(min(most, self.nodes + nodes))
        try:
            yield
        except (Spent, TooDeep):
            pass
        finally:
            self.most_nodes = most

    def extend(self, seconds: float) -> None:
        """Make sure that about so many seconds of the budget are left."""
        self.most_nodes = max(self.most_nodes, self.nodes + int(seconds * self.sketch.pace))
        self.deadline = max(self.deadline, time.monotonic() + seconds)

    def expects_loss(self, position: Position) -> bool:
        """Whether the guide thinks that the mover is behind."""
        return bool(self.guide and (self._think(position).value or 0) < 0)

    def _think(self, position: Position) -> Thought:
        assert self.guide
        return self.guide.fresh(new_dice(0)).think(position, new_stop_flag())

    def holds(
        self,
        position: Position,
        seat: int,
        need: int,
        horizon: int = NO_HORIZON,
        effort: float = math.inf,
    ) -> bool | None:
        """Whether `seat` can force what it needs, within `horizon` plies if there is one.

        None if `effort` nodes do not tell. Raises Spent and TooDeep.
        """
        self.work = 0
        if position.result is not None:
            return position.result * (1 - 2 * seat) >= need
        if self.sketch.knows_pie_rule or position.state[STAGE] == SETTLED:
            return self._ask(position, seat, need, horizon, effort)
        # The swap is listed last, and is the first thing to try.
        decisive, unknown = position.mover == seat, False
        for code in reversed(position.codes):
            answer = self.holds(position.play_code(code), seat, need, horizon, effort)
            if answer == decisive:
                return answer
            unknown |= answer is None
        return None if unknown else not decisive

    def _ask(
        self, position: Position, seat: int, need: int, horizon: int, effort: float
    ) -> bool | None:
        work, status, claims = self._search, self._status, position.mover == seat
        work.states[0] = self.sketch.state(position)
        root = work.nodes[0]
        root.need, root.claims = self.sketch.need(position, need if claims else WIN - need), claims
        status.ply, status.horizon, status.earlier = -1, horizon, len(position.history)
        history = np.concatenate([position.history, np.zeros(MAX_PLY, np.uint64)])
        enough, answer = self.nodes + effort, OPEN
        while answer == OPEN and self.nodes < enough:
            if self.nodes >= self.most_nodes or time.monotonic() >= self.deadline:
                raise Spent
            until = min(self.nodes + self.sketch.pace // SLICES_PER_SECOND, enough, self.most_nodes)
            answer = search.search(self.sketch.tables, work, history, int(until))
            if answer == WANTS_ADVICE:
                self._advise(position)
                answer = OPEN
            if answer == OPEN:
                self._report()
                if self._keeper:
                    self._keeper.save_if_due(work.table, self.nodes)
        if answer == TOO_DEEP:
            raise TooDeep
        self.work = int(status.work)
        return None if answer == OPEN else (answer == YES) == claims

    def _advise(self, position: Position) -> None:
        """Put the newest frame's children in the guide's order, as far as it has one."""
        work, code = self._search, self.sketch.code
        for frame in work.frames[1 : self._status.ply + 1]:
            position = position.play_code(code(int(work.nodes[frame.node].move)))
        thought = self._think(position)
        ranks = {c.code: rank for rank, c in enumerate(reversed(thought.candidates), 1)}
        frame = work.frames[self._status.ply]
        for child in work.nodes[frame.first : frame.end]:
            if child.order > TRIED:
                child.order += ranks.get(code(int(child.move)), 0) << 24

    def _report(self) -> None:
        left = self.deadline - time.monotonic()
        timed = left < math.inf
        done = 1 - left / self.seconds if timed else self.nodes / self.most_nodes
        detail = f"{self.nodes:,} positions"
        self.progress(
            Progress("Solving", min(max(done, 0), 1), max(left, 0) if timed else None, detail)
        )

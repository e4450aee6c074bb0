"""The answer to one `go`: lines of `info` as the search deepens, and then exactly one move."""

import threading
import time

import ruleshift
from ruleshift.protocols.engine import Engine, reason_for


class Reply:
    def __init__(
        self,
        engine: Engine,
        position: "ruleshift.Position",
        limits: "ruleshift.Limits",
        moves: list[str],
        lines: int,
        is_held: bool,
    ) -> None:
        """is_held: the move must wait for `stop` or `release`, even if the search has ended."""
        self._engine, self._position, self._began = engine, position, time.monotonic()
        self._released = threading.Event()
        if not is_held:
            self._released.set()
        self._search = engine.thinker().start(
            position, limits, lines=lines, moves=moves, report=self._report
        )
        self._announcer = threading.Thread(target=self._announce, daemon=True)
        self._announcer.start()

    @property
    def is_held(self) -> bool:
        return not self._released.is_set()

    @property
    def is_searching(self) -> bool:
        return not self._search.done

    def release(self, limits: "ruleshift.Limits") -> None:
        self._search.limit(limits)
        self._released.set()

    def stop(self) -> None:
        self._search.stop()
        self._released.set()
        self.wait()

    def wait(self) -> None:
        """Until the move has been sent."""
        self._announcer.join()

    def _report(self, analysis: "ruleshift.Analysis") -> None:
        seconds = max(time.monotonic() - self._began, 1e-6)
        work = f"nodes {analysis.nodes} nps {analysis.nodes / seconds:.0f} time {seconds * 1e3:.0f}"
        lines = []
        for place, move in enumerate((move for move in analysis.moves if move.line), 1):
            if move.value is None and place == 1:  # A bare network values only the position.
                move = move.model_copy(update={"value": analysis.value})
            facts = f"info depth {max(analysis.depth, 1)} multipv {place}", _score(move), work
            lines.append(" ".join(filter(None, [*facts, "pv", *move.line])))
        self._engine.console.send(*lines)
        if self._engine.console.is_deaf:
            raise BrokenPipeError

    def _announce(self) -> None:
        try:
            line = self._search.wait().line
        except Exception as error:
            self._engine.complain(reason_for(error))
            line = self._search.latest.line if self._search.latest else []
        result = self._position.result
        if result is not None:
            outcome = -result if self._position.mover else result
            self._engine.console.send("info depth 0" + _ENDINGS[outcome])
        self._released.wait()
        best, *replies = line or self._position.moves()[:1] or ["(none)"]
        self._engine.console.send(f"bestmove {best}" + (f" ponder {replies[0]}" if replies else ""))


_ENDINGS = {-1: " score mate 0", 0: " score cp 0", 1: ""}
"""UCI has no score for a game that the mover has already won."""


def _score(move: "ruleshift.MoveValue") -> str:
    if move.proof_plies and move.value:
        return f"score mate {'-' * (move.value < 0)}{(move.proof_plies + 1) // 2}"
    return "" if move.value is None else f"score cp {move.centipawns}"

"""What UCI and GTP players share: a pool of processes, lent out for one game at a time."""

import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from ruleshift.errors import InputError
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import interruptible
from ruleshift.players.engines.process import Process, Stopped
from ruleshift.players.player import Candidate, EngineError, Player, Thought

GREETING_SECONDS = 10.0


@dataclass(frozen=True)
class Request:
    """An engine as PLAYER text asks for it."""

    name: str
    command: Sequence[str]
    options: Mapping[str, str]
    nodes: int | None = None
    ms: float | None = None
    depth: int | None = None
    timeout: float | None = None

    def error(self, reason: str) -> InputError:
        return InputError(f"player '{self.name}': {reason}")


class Engine(ABC):
    """One process, and the protocol that it speaks."""

    gives_values: ClassVar[bool]
    patience: ClassVar[float]
    """The seconds to wait for an answer, beyond any time that the engine was told to take."""

    def __init__(self, request: Request, game: Game, arguments: Sequence[str] = ()) -> None:
        self.request, self.game = request, game
        self.seconds = (request.timeout or self.patience) + (request.ms or 0) / 1000
        self.greeting_seconds = request.timeout or GREETING_SECONDS
        self.process = Process([*request.command, *arguments], request.name)

    @classmethod
    @abstractmethod
    def check(cls, request: Request, game: Game) -> None:
        """Raise InputError if the protocol cannot express these rules or limits."""

    @abstractmethod
    def set_up(self, stop: Array) -> None:
        """Greet the engine, and give it the rules and the options."""

    @abstractmethod
    def new_game(self, seed: int, stop: Array) -> None: ...

    @abstractmethod
    def think(self, position: Position, stop: Array) -> Thought: ...

    def illegal(self, move: str, position: Position) -> EngineError:
        return self.process.error(f"played an illegal move, {move!r:.40}, in {position}")


def path_to(position: Position) -> list[Position]:
    """The positions from where the history starts to this one."""
    path = [position]
    while path[-1].previous is not None:
        path.append(path[-1].previous)
    return path[::-1]


class _Pool:
    """As many engines as are ever in use at once."""

    def __init__(self, start: Callable[[], Engine]) -> None:
        self._start = start
        self._running: list[Engine] = []
        self._idle: list[Engine] = []
        # Re-entrant, since the garbage collector may give an engine back at any time.
        self._lock = threading.RLock()
        weakref.finalize(self, _shut_down, self._running)

    def borrow(self, stop: Array) -> Engine:
        with self._lock:
            if stop[0]:
                raise Stopped
            if self._idle:
                return self._idle.pop()
            engine = self._start()
            self._running.append(engine)
        try:
            engine.set_up(stop)
        except BaseException:
            self.discard(engine)
            raise
        return engine

    def holds(self, engine: Engine) -> bool:
        return engine in self._running

    def give_back(self, engine: Engine) -> None:
        with self._lock:
            if self.holds(engine):
                self._idle.append(engine)

    def discard(self, engine: Engine) -> None:
        engine.process.close()
        with self._lock:
            if self.holds(engine):
                self._running.remove(engine)

    def close(self) -> None:
        with self._lock:
            self._idle.clear()
            _shut_down(self._running)


def _shut_down(engines: list[Engine]) -> None:
    for engine in engines:
        engine.process.ask_to_quit()
    while engines:
        engines.pop().process.close()


class EnginePlayer(Player):
    """Each twin keeps one engine for as long as it lives, so a game has an engine to itself."""

    def __init__(self, game: Game, kind: type[Engine], request: Request, seed: int) -> None:
        super().__init__(game, request.name, seed)
        if game.swap or game.referee.misere:
            rule = "the pie rule" if game.swap else "misère"
            raise request.error(f"an outside engine cannot be told of {rule}.")
        kind.check(request, game)
        self._gives_values = kind.gives_values
        self._pool = _Pool(lambda: kind(request, game))
        self._engine: Engine | None = None
        # Started at once, so that a wrong option or variant is refused before any game.
        try:
            self._pool.give_back(interruptible(self._pool.borrow))
        except BaseException:
            self.close()
            raise

    def fresh(self, dice: Array) -> Self:
        twin = super().fresh(dice)
        twin._engine = None
        return twin

    def warm_up(self) -> None:
        """There is nothing to compile."""

    def close(self) -> None:
        self._pool.close()

    def value(self, position: Position, stop: Array) -> float | None:
        return super().value(position, stop) if self._gives_values else None

    def pick(self, position: Position, variety: float, stop: Array) -> int:
        return self.think(position, stop).candidates[0].code

    def think(self, position: Position, stop: Array) -> Thought:
        try:
            return self._ask(position, stop)
        except Stopped:  # Whoever set the flag has no more use for the answer.
            return Thought([Candidate(position.codes[0])])

    def _ask(self, position: Position, stop: Array) -> Thought:
        is_new = self._engine is None or not self._pool.holds(self._engine)
        if self._engine is None or is_new:
            self._engine = self._pool.borrow(stop)
            weakref.finalize(self, self._pool.give_back, self._engine)
        try:
            if is_new:
                self._engine.new_game(int(self.dice[0]) % 2**31, stop)
            return self._engine.think(position, stop)
        except (Stopped, EngineError):
            # It may still be thinking, and would answer the next question with this move.
            self._pool.discard(self._engine)
            raise

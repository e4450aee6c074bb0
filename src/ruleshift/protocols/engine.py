"""What the two protocols share: loading in the background, and a loop that no command can end."""

import contextlib
import gc
import sys
import threading
import traceback
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import ruleshift
from ruleshift.errors import InputError
from ruleshift.protocols.console import Command, Console, remark

NAME = "ruleshift"
DEFAULT_SECONDS = 1.0
"""For a move, when neither the controller nor the PLAYER sets a limit."""
CHECK_SECONDS = 1.0
"""How long `quit` waits to learn whether the command line was right."""


@dataclass(frozen=True)
class Setup:
    """The command line."""

    offered: "dict[str, ruleshift.Rules]"
    """By name; RULES come first."""
    player: str
    threads: int
    seed: int
    version: str

    @property
    def rules(self) -> "ruleshift.Rules":
        return next(iter(self.offered.values()))


class Room(NamedTuple):
    threads: int
    megabytes: int | None


class CannotStart(Exception):
    """The rules or the player of the command line are wrong."""


class Engine(ABC):
    def __init__(self, setup: Setup, megabytes: int | None = None) -> None:
        self.setup, self.console = setup, Console()
        self.has_quit = False
        self.loaded, self._checked = threading.Event(), threading.Event()
        self._room = Room(setup.threads, megabytes)
        self._thinker: ruleshift.Thinker | None = None
        self._failure: Exception | None = None
        self._note: str | None = None
        self._level: ruleshift.Limits

    @abstractmethod
    def obey(self, command: Command) -> None:
        """Carry out one line. Any exception is passed to `complain`."""

    @abstractmethod
    def complain(self, reason: str) -> None:
        """Tell the controller that its last command failed."""

    @abstractmethod
    def tell(self, note: str) -> None:
        """Say something to the user that no command asked for."""

    def finish(self) -> None:  # noqa: B027
        """The input has ended."""

    def run(self) -> None:
        """Obey commands until `quit` or the end of the input. Raises whatever stopped loading."""
        with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(CannotStart):
            threading.Thread(target=self._load, daemon=True).start()
            for command in self.console:
                try:
                    self.obey(command)
                except CannotStart:
                    raise
                except Exception as error:
                    self.complain(reason_for(error))
                if self.has_quit:
                    break
            self.finish()
            self._checked.wait(CHECK_SECONDS if self.has_quit else None)
        if self._thinker:
            self._thinker.close()
        if self._failure:
            raise self._failure

    def thinker(
        self, game: "ruleshift.Game | None" = None, room: Room | None = None
    ) -> "ruleshift.Thinker":
        """The thinker, once its kernels are loaded. Another game or room replaces it."""
        self.loaded.wait()
        if self._thinker is None or self._failure:
            raise CannotStart
        game, room = game or self._thinker.game, room or self._room
        if game is not self._thinker.game or room != self._room:
            old = self._thinker
            self._adopt(self._thinker_or_usual(game, room))
            self._room = room
            old.close()
        return self._thinker

    def introduce(self) -> None:
        """Say who plays, if that is news. Controllers expect remarks only during a search."""
        if (note := self.thinker().note) != self._note:
            self._note = note
            self.tell(remark(note))

    def level(self, asked: "ruleshift.Limits | None") -> "ruleshift.Limits":
        """The limits for a move: the controller's time, within those that the PLAYER names."""
        self.thinker()
        if asked is None and self._level == ruleshift.Limits():
            return ruleshift.Limits(seconds=DEFAULT_SECONDS)
        return self._level & (asked or self._level)

    def _load(self) -> None:
        try:
            game = ruleshift.load(self.setup.rules)
            thinker = self._new_thinker(game, self.setup.player, self._room)
            self._level = thinker.level  # It also holds for a player that stands in later.
            self._checked.set()
            self._adopt(thinker)
            # Collecting among Numba's objects would pause a move for a tenth of a second.
            gc.freeze()
        except Exception as error:
            self._failure = error
            self.console.end()
        finally:
            self._checked.set()
            self.loaded.set()

    def _thinker_or_usual(self, game: "ruleshift.Game", room: Room) -> "ruleshift.Thinker":
        try:
            return self._new_thinker(game, self.setup.player, room)
        except InputError as error:  # Such as a model of another board.
            self.tell(remark(error))
            return self._new_thinker(game, None, room)

    def _new_thinker(
        self, game: "ruleshift.Game", player: str | None, room: Room
    ) -> "ruleshift.Thinker":
        return ruleshift.Thinker(
            game, player, threads=room.threads, megabytes=room.megabytes, seed=self.setup.seed
        )

    def _adopt(self, thinker: "ruleshift.Thinker") -> None:
        thinker.prepare()
        thinker.new_game()
        self._thinker = thinker


def reason_for(error: Exception) -> str:
    """One line for the controller. Only our own bugs leave a traceback, on stderr."""
    if not isinstance(error, InputError | OSError | MemoryError):
        traceback.print_exception(error)
    return remark(error) or type(error).__name__

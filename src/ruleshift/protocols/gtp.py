"""The Go Text Protocol, version 2, for Go and Hex. Failures are worded as it prescribes."""

import inspect
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import ruleshift
from ruleshift.errors import InputError
from ruleshift.protocols.console import Command, remark
from ruleshift.protocols.engine import NAME, Engine, Setup
from ruleshift.protocols.gtp_clock import Clock

BLACK, WHITE = 0, 1
MOST_CUSTOMARY = 9
HANDICAP_NODES = 100
"""For each free handicap stone that has no customary point."""
_COLOURS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}
_IGNORED = re.compile(r"#.*|[\x00-\x08\x0a-\x1f\x7f]")
_SYNTAX_ERROR = "syntax error"


class Gtp(Engine):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._board: ruleshift.Goban | None = None
        self._time: tuple[float, float, int] | None = None
        self._clocks: dict[int, Clock] = {}
        self._id = ""
        self._handlers: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: NAME,
            "version": lambda: setup.version,
            "known_command": lambda name: str(name.lower() in self._handlers).lower(),
            "list_commands": lambda: "\n".join(self._handlers),
            "quit": self._quit,
            "boardsize": self._resize,
            "rectangular_boardsize": self._resize,
            "clear_board": self._clear,
            "komi": self._set_komi,
            "play": self._play,
            "genmove": self._generate_and_play,
            "reg_genmove": lambda colour: self._generate(_colour(colour)),
            "undo": self._undo,
            "time_settings": self._set_time,
            "time_left": self._set_time_left,
            "final_score": self._score,
            "showboard": lambda: f"\n{self._goban.position.draw()}",
            "loadsgf": self._load_sgf,
        }
        if setup.rules.family == "go":
            self._handlers |= {
                "fixed_handicap": self._fixed_handicap,
                "place_free_handicap": self._free_handicap,
                "set_free_handicap": self._set_handicap,
                "final_status_list": self._list_stones,
            }

    def obey(self, command: Command) -> None:
        words = _IGNORED.sub("", command.text).split()
        if not words:
            return
        self._id = words.pop(0) if words[0].isascii() and words[0].isdigit() else ""
        handler = self._handlers.get("".join(words[:1]).lower())
        if handler is None:
            raise InputError("unknown command")
        try:
            inspect.signature(handler).bind(*words[1:])
        except TypeError:
            raise InputError(_SYNTAX_ERROR) from None
        self.console.send(f"={self._id} {handler(*words[1:]) or ''}", "")

    def complain(self, reason: str) -> None:
        self.console.send(f"?{self._id} {reason}", "")

    def tell(self, note: str) -> None:
        print(note, file=sys.stderr, flush=True)

    @property
    def _goban(self) -> "ruleshift.Goban":
        """Waiting for the kernels here spares `genmove`, the one command that is on the clock."""
        if self._board is None:
            game = self.thinker().game
            self._board = ruleshift.Goban(game)
        return self._board

    @contextmanager
    def _failing_with(self, words: str) -> Iterator[None]:
        """Controllers know a failure by its exact words, so the reason goes to stderr."""
        try:
            yield
        except (InputError, OSError) as error:
            self.tell(remark(error))
            raise InputError(words) from None

    def _quit(self) -> None:
        self.has_quit = True

    def _resize(self, width: str, height: str | None = None) -> None:
        size = _whole(width), _whole(height or width)
        with self._failing_with("unacceptable size"):
            self._goban.resize(*size)
        self._start_game()

    def _clear(self) -> None:
        self._goban.clear()
        self._start_game()

    def _start_game(self) -> None:
        self.thinker(self._goban.game).new_game()
        self._start_clocks()

    def _set_komi(self, komi: str) -> None:
        with self._failing_with(_SYNTAX_ERROR):
            self._goban.set_komi(_number(komi))
        self.thinker(self._goban.game)

    def _load_sgf(self, path: str, move_number: str | None = None) -> None:
        moves = None if move_number is None else max(_whole(move_number) - 1, 0)
        with self._failing_with("cannot load file"):
            self._goban.load(path, moves)
        self._start_game()

    def _play(self, colour: str, move: str) -> None:
        side = _colour(colour)
        with self._failing_with("illegal move"):
            self._goban.play(side, move)

    def _undo(self) -> None:
        if not self._goban.undo():
            raise InputError("cannot undo")

    def _generate(self, colour: int) -> str:
        position, clock = self._goban.turn_of(colour), self._clocks.get(colour)
        limits = self.level(clock.limits(position) if clock else None)
        search = self.thinker(position.game).start(position, limits)
        self.introduce()
        best = search.wait().best or "resign"
        return "swap-sides" if best == "swap" else best

    def _generate_and_play(self, colour: str) -> str:
        side, began = _colour(colour), time.monotonic()
        move = self._generate(side)
        if move != "resign":
            self._goban.play(side, move)
        if side in self._clocks:
            self._clocks[side].spend(time.monotonic() - began)
        return move

    def _set_time(self, main: str, period: str, stones: str) -> None:
        times = max(0.0, _number(main)), max(0.0, _number(period)), _whole(stones)
        # A period with no stones is the protocol's way to say "no limit".
        self._time = times if (times[2] if times[1] else times[0]) else None
        self._start_clocks()
        self.thinker()

    def _start_clocks(self) -> None:
        self._clocks = {side: Clock(*self._time) for side in (BLACK, WHITE)} if self._time else {}

    def _set_time_left(self, colour: str, seconds: str, stones: str) -> None:
        side, left, stones_left = _colour(colour), _number(seconds), _whole(stones)
        clock = self._clocks.setdefault(side, Clock(left))
        clock.left, clock.stones_left = left, stones_left

    def _score(self) -> str:
        lead = self._goban.score()
        if lead is None:
            raise InputError("cannot score")
        margin = f"{abs(lead):g}" if self.setup.rules.family == "go" else ""
        return f"{'B' if lead > 0 else 'W'}+{margin}" if lead else "0"

    def _list_stones(self, status: str) -> str:
        """The rules count every stone on the board as alive."""
        if status.lower() not in ("alive", "dead", "seki"):
            raise InputError(_SYNTAX_ERROR)
        return " ".join(self._goban.stones()) if status.lower() == "alive" else ""

    def _empty_goban(self) -> "ruleshift.Goban":
        if self._goban.stones():
            raise InputError("board not empty")
        return self._goban

    def _fixed_handicap(self, count: str) -> str:
        stones, goban = _whole(count), self._empty_goban()
        with self._failing_with("invalid number of stones"):
            points = goban.handicap_points(stones)
            goban.set_handicap(points)
        return " ".join(points)

    def _free_handicap(self, count: str) -> str:
        """The customary points as far as they go, and then the player's own choices."""
        stones, goban = _whole(count), self._empty_goban()
        if not 2 <= stones < len(goban.turn_of(BLACK).codes) - 1:
            raise InputError("invalid number of stones")
        for customary in range(min(stones, MOST_CUSTOMARY), 1, -1):
            with suppress(InputError):  # Small and even boards have fewer.
                goban.set_handicap(goban.handicap_points(customary))
                break
        for _ in range(stones - len(goban.stones())):
            position, limits = goban.turn_of(BLACK), ruleshift.Limits(nodes=HANDICAP_NODES)
            moves = [move for move in position.moves() if move != "pass"]
            search = self.thinker(goban.game).start(position, limits, moves=moves)
            goban.play(BLACK, search.wait().best or moves[0])
        goban.set_handicap(goban.stones())
        return " ".join(goban.stones())

    def _set_handicap(self, *points: str) -> None:
        goban = self._empty_goban()
        with self._failing_with("bad vertex list"):
            goban.set_handicap(points)


def _colour(word: str) -> int:
    if word.lower() not in _COLOURS:
        raise InputError(_SYNTAX_ERROR)
    return _COLOURS[word.lower()]


def _whole(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", word):
        raise InputError(_SYNTAX_ERROR)
    return int(word)


def _number(word: str) -> float:
    if not re.fullmatch(r"[+-]?([0-9]{1,10}\.?[0-9]*|\.[0-9]+)", word):
        raise InputError(_SYNTAX_ERROR)
    return float(word)

"""The Universal Chess Interface, with Fairy-Stockfish's way of naming variants."""

import time
from collections.abc import Callable
from dataclasses import replace

import ruleshift
from ruleshift.errors import IllegalMove, InputError
from ruleshift.protocols.console import Command, remark
from ruleshift.protocols.engine import NAME, Engine, Room, Setup, reason_for
from ruleshift.protocols.uci_options import Choice, Go, Options, read_go
from ruleshift.protocols.uci_reply import Reply

Handler = Callable[[list[str]], object]
MATE_MARGIN = 8
"""The plies that `go mate` adds to the mate's own, since unlikely moves get less depth."""


class Uci(Engine):
    def __init__(self, setup: Setup) -> None:
        if setup.rules.settings.get("swap"):
            raise InputError(f"UCI cannot express the pie rule, which {setup.rules.name} has.")
        self._options = Options(list(setup.offered), setup.threads)
        super().__init__(setup, self._options.megabytes.value)
        self._applied = self._options.choice
        self._path: _Path | None = None
        self._reply: Reply | None = None
        self._after_ponder: ruleshift.Limits | None = None
        self._has_searched, self._heard = False, 0.0
        self._handlers: dict[str, Handler] = {
            "uci": self._greet,
            "isready": self._get_ready,
            "setoption": self._options.set,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponder_hit,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def obey(self, command: Command) -> None:
        words, self._heard = command.text.split(), command.heard
        if words and words[0].lower() == "quit":
            self.has_quit = True
            return
        # The protocol has an engine pass over unknown words, and read the rest of the line.
        for index, word in enumerate(words):
            if word.lower() in self._handlers:
                self._handlers[word.lower()](words[index + 1 :])
                return
        if words:
            raise InputError(f"unknown command '{words[0]:.40}'.")

    def complain(self, reason: str) -> None:
        self.tell(f"error: {reason}")

    def tell(self, note: str) -> None:
        self.console.send(f"info string {remark(note)}")

    def finish(self) -> None:
        """Commands from a file or a pipe end before their last search does, so that goes on."""
        if self._reply and not (self.has_quit or self._reply.is_held):
            self._reply.wait()
        self._stop([])

    def _greet(self, _: list[str]) -> None:
        identity = f"id name {NAME} {self.setup.version}", f"id author The {NAME} contributors"
        self.console.send(*identity, *self._options.declarations, "uciok")

    def _get_ready(self, _: list[str]) -> None:
        """All that is slow is done here, where no clock is running."""
        if not (self._reply and self._reply.is_searching):
            self._current_path()
        self.console.send("readyok")

    def _new_game(self, _: list[str]) -> None:
        self._stop([])
        if self._has_searched:
            self.thinker().new_game()
        self._has_searched, self._path = False, None

    def _current_path(self) -> "_Path":
        """The last position, under the rules that the options now name."""
        old, variant = self._path, self._applied.variant
        try:
            self._apply(self._options.choice)
        except (InputError, MemoryError) as error:
            self.complain(f"the options stay as they were: {reason_for(error)}")
            self._options.choice = self._applied
        game = self.thinker().game
        if self._path is None or self._path.game is not game:
            self._path = _Path(game)
            if old and variant == self._applied.variant:
                self._follow(self._path, old.words)
        return self._path

    def _apply(self, choice: Choice) -> None:
        game = None
        if (choice.variant, choice.chess960) != (self._applied.variant, self._applied.chess960):
            rules = self.setup.offered[choice.variant]
            is_respelt = choice.chess960 and not rules.settings.get("chess960")
            game = ruleshift.load(rules, chess960=True) if is_respelt else ruleshift.load(rules)
        self.thinker(game, Room(choice.threads, choice.megabytes))
        self._applied = choice

    def _set_position(self, words: list[str]) -> None:
        self._follow(self._current_path(), words)

    def _follow(self, path: "_Path", words: list[str]) -> None:
        try:
            path.follow(words)
        except InputError as error:
            self.complain(f"position: {error}")

    def _go(self, words: list[str]) -> None:
        self._stop([])
        go, position = read_go(words, self.complain), self._current_path().end
        limits, is_pondering = self._limits(go, position), "ponder" in go.flags
        self._after_ponder = limits if is_pondering and "infinite" not in go.flags else None
        if is_pondering:
            limits = replace(limits, seconds=None, enough=None)
        self.introduce()
        moves, lines = self._legal(position, go.moves), self._options.lines.value
        self._reply = Reply(self, position, limits, moves, lines, is_held=bool(go.flags))
        self._has_searched = True

    def _legal(self, position: "ruleshift.Position", moves: list[str]) -> list[str]:
        legal = []
        for move in dict.fromkeys(moves):
            try:
                position.code(move)
                legal.append(move)
            except IllegalMove as error:
                self.complain(f"searchmoves: {error}")
        return legal

    def _limits(self, go: Go, position: "ruleshift.Position") -> "ruleshift.Limits":
        counts, timed = go.counts, self._time_limits(go, position)
        work = {key: max(1, counts[key]) for key in ("nodes", "depth") if key in counts}
        if "mate" in counts:
            work.setdefault("depth", 2 * counts["mate"] + MATE_MARGIN)
        if work or "infinite" in go.flags:
            asked = ruleshift.Limits(**work)
            return asked & timed if timed and "infinite" not in go.flags else asked
        return self.level(timed)

    def _time_limits(self, go: Go, position: "ruleshift.Position") -> "ruleshift.Limits | None":
        counts, side = go.counts, "wb"[position.mover]
        overhead, limits = self._options.overhead_ms.value / 1000, None
        if f"{side}time" in counts:
            left = counts[f"{side}time"] / 1000 - (time.monotonic() - self._heard)
            increment, moves = counts.get(f"{side}inc", 0) / 1000, counts.get("movestogo")
            limits = ruleshift.Limits.on_clock(position, left, increment, moves, overhead)
        if "movetime" in counts:
            seconds = counts["movetime"] / 1000
            fixed = ruleshift.Limits(seconds=seconds - min(overhead, seconds / 10))
            limits = fixed & (limits or fixed)
        return limits

    def _stop(self, _: list[str]) -> None:
        if self._reply:
            self._reply.stop()
        self._reply = self._after_ponder = None

    def _ponder_hit(self, _: list[str]) -> None:
        limits, self._after_ponder = self._after_ponder, None
        if self._reply and limits:
            # By now a round is long, so there is no waiting for its end.
            seconds = limits.seconds if limits.enough is None else limits.enough
            self._reply.release(replace(limits, seconds=seconds))


class _Path:
    """The positions of the last `position` command. The next one mostly repeats its moves."""

    def __init__(self, game: "ruleshift.Game") -> None:
        self.game = game
        self.words: list[str] = []
        self._start: list[str] = []
        self._moves: list[str] = []
        self._positions: list[ruleshift.Position] = []
        self.follow(["startpos"])

    @property
    def end(self) -> "ruleshift.Position":
        return self._positions[-1]

    def follow(self, words: list[str]) -> None:
        """A bad start changes nothing. A bad move leaves the position before it."""
        split = [*map(str.lower, words), "moves"].index("moves")
        start, moves = words[:split], words[split + 1 :]
        if start != self._start or not start:
            self._positions = [ruleshift.play_on(self._root(start))]
            self._start, self._moves = start, []
        self.words = words
        pairs = enumerate(zip(moves, self._moves))
        known = next((ply for ply, (a, b) in pairs if a != b), min(len(moves), len(self._moves)))
        del self._moves[known:], self._positions[known + 1 :]
        for ply, move in enumerate(moves[known:], known + 1):
            try:
                # Claiming a draw is the controller's business.
                self._positions.append(ruleshift.play_on(self.end.play(move)))
            except IllegalMove as error:
                raise IllegalMove(f"stopped before move {ply}: {error}") from None
            self._moves.append(move)

    def _root(self, words: list[str]) -> "ruleshift.Position":
        game, kind = self.game, "".join(words[:1]).lower()
        if kind == "fen":
            return game.position(" ".join(words[1:]))
        if kind != "startpos" or words[1:]:
            raise InputError("write startpos or fen FEN, and then moves MOVE... if there are any.")
        if len(game.starts) == 1:
            return game.start()
        return game.position(ruleshift.load(game, shuffle=False).start())

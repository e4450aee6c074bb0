"""A Go or Hex engine, through the Go Text Protocol."""

import itertools
from pathlib import Path
from typing import Any, cast

from ruleshift.errors import IllegalMove, suggestion
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.players.engines.player import Engine, Request, path_to
from ruleshift.players.player import Candidate, Resignation, Thought

COLOURS = ("b", "w")
# Two passes end a game here with every stone counted as alive, so dead ones must be captured.
_GNU_GO = ("--mode", "gtp", "--chinese-rules", "--capture-all-dead", "--positional-superko")
_ONLY_IN_GO = {"fixed_handicap", "place_free_handicap", "set_free_handicap"}
_SET_BY_THE_RULES = {"boardsize", "komi", "play", "genmove", "clear_board", "quit", *_ONLY_IN_GO}


class GtpEngine(Engine):
    gives_values = False
    patience = 60.0

    def __init__(self, request: Request, game: Game) -> None:
        self._family = cast(StoneFamily, game.family)
        self._settings = cast(Any, game.family.settings)
        self._is_go = game.rules.family == "go"
        arguments: list[str] = []
        if Path(request.command[0]).name.lower().startswith("gnugo"):
            arguments += _GNU_GO
            arguments += ["--allow-suicide"] if self._is_go and self._settings.suicide else []
        super().__init__(request, game, arguments)
        self._commands: list[str] = []
        self._board: list[str] = []
        """The moves that the engine has on its board, as `play` takes them."""

    @classmethod
    def check(cls, request: Request, game: Game) -> None:
        if game.rules.family not in ("go", "hex"):
            raise request.error(f"GTP engines play Go and Hex, not {game.name}.")
        if request.nodes or request.depth:
            raise request.error(
                "GTP cannot limit nodes or depth. Use ms, or an option of the engine's own, "
                "as in gtp:gnugo,level=5."
            )
        if request.ms and request.ms % 1000:
            raise request.error("GTP counts whole seconds, so ms must be a multiple of 1000.")
        for name in request.options:
            if name.lower() in _SET_BY_THE_RULES:
                raise request.error(f"'{name}' follows from the rules. Change those with --set.")

    def set_up(self, stop: Array) -> None:
        self._commands = self._ask("list_commands", stop, self.greeting_seconds)[1].split()
        if not self._is_go and _ONLY_IN_GO.intersection(self._commands):
            raise self.request.error("this engine plays Go, not Hex.")
        for command in (*self._rule_commands(), *self._option_commands()):
            accepted, answer = self._ask(command, stop)
            if not accepted:
                raise self.request.error(f"this engine refused '{command}': {answer!r:.100}.")

    def new_game(self, seed: int, stop: Array) -> None:
        self._clear(stop)
        if "set_random_seed" in self._commands and "set_random_seed" not in self.request.options:
            self._order(f"set_random_seed {seed or 1}", stop)

    def think(self, position: Position, stop: Array) -> Thought:
        moves = self._moves_to(position)
        if moves[: len(self._board)] != self._board:
            self._clear(stop)
        for move in moves[len(self._board) :]:
            self._order(f"play {move}", stop)
        self._board = moves
        colour = COLOURS[self._family.colour(position.state)]
        answer = self._order(f"genmove {colour}", stop)
        if answer.lower() == "resign":
            raise Resignation(f"the engine '{self.request.name}' resigns")
        try:
            code = position.code(answer)
        except IllegalMove:
            raise self.illegal(answer, position) from None
        self._board.append(f"{colour} {self.game.spell_move(code)}")
        return Thought([Candidate(code)], [code])

    def _rule_commands(self) -> list[str]:
        width, height = self._family.width, self._family.height
        size = f"boardsize {width}"
        if width != height:  # GTP has square boards only; these are KataGo's and MoHex's forms.
            size = f"{'rectangular_' if self._is_go else ''}boardsize {width} {height}"
        return [size, f"komi {self._settings.komi:g}"] if self._is_go else [size]

    def _option_commands(self) -> list[str]:
        known = {name.lower(): name for name in self._commands}
        ms = self.request.ms
        commands = [f"time_settings 0 {round(ms / 1000)} 1"] if ms else []
        for name, value in self.request.options.items():
            word, *rest = name.split() or [""]
            if word.lower() not in known:
                fix = suggestion(word, [*self._commands, "ms", "timeout"])
                raise self.request.error(f"this engine has no command '{word}'.{fix}")
            commands.append(" ".join([known[word.lower()], *rest, value]))
        return commands

    def _moves_to(self, position: Position) -> list[str]:
        """Stones of the start are played too: a part of a legal position captures nothing."""
        family, path = self._family, path_to(position)
        moves = [
            (colour, family.code(*point))
            for colour, points in enumerate(family.stones(path[0].state))
            for point in points
        ]
        moves += [(family.colour(at.state), to.last_code) for at, to in itertools.pairwise(path)]
        return [f"{COLOURS[colour]} {self.game.spell_move(code)}" for colour, code in moves]

    def _clear(self, stop: Array) -> None:
        self._order("clear_board", stop)
        self._board = []

    def _order(self, command: str, stop: Array) -> str:
        accepted, answer = self._ask(command, stop)
        if not accepted:
            raise self.process.error(f"refused '{command}': {answer!r:.100}")
        return answer

    def _ask(self, command: str, stop: Array, seconds: float | None = None) -> tuple[bool, str]:
        """An answer starts with = or ?, and ends with an empty line."""
        self.process.send(command)
        lines = self.process.lines(seconds or self.seconds, stop)
        first = next(line for line in lines if line.startswith(("=", "?")))
        rest = iter(lines.__next__, "")
        return first[0] == "=", " ".join([first[1:], *rest]).strip()

"""The family of games that designers write in Python."""

from ruleshift.errors import PositionError
from ruleshift.games.custom.blocks import lay_out_features
from ruleshift.games.custom.faults import Fault
from ruleshift.games.custom.kernels import player_of
from ruleshift.games.custom.layout import header_of
from ruleshift.games.custom.machine import Machine
from ruleshift.games.custom.parameters import chosen
from ruleshift.games.custom.source import Design
from ruleshift.games.custom.trial import Trial, try_out
from ruleshift.games.family import Family
from ruleshift.kernel import Array
from ruleshift.rules import Rules
from ruleshift.rules.program import split_program

# Every load plays a little, so that a broken game fails before a run starts, and to size buffers.
TRIAL_PLIES, TRIAL_GAMES = 1000, 100
MOST_MOVES_TO_TRY = 64
"""Features that play every move first are kept to games where that is quick."""


class Custom(Family):
    cpu_only = "a game written in Python runs on the CPU, since a GPU cannot check its indices"

    def __init__(self, rules: Rules) -> None:
        program, written = split_program(rules)
        self.design = design = Design(program)
        self.settings, self._values = chosen(written, design.parameters)
        self.machine = machine = Machine(design, self._values)
        self.board, self.tables = machine.board, machine.tables
        self.symmetries = len(machine.images)
        usual = machine.state(machine.start, 0)
        # A variant keeps its parent's features, wherever it starts.
        trial = try_out(machine, usual, TRIAL_PLIES, TRIAL_GAMES)
        plain_board = self.board is not None and not trial.extra_turns
        machine.layout.looks_ahead = not plain_board and trial.most_moves <= MOST_MOVES_TO_TRY
        shape = self.board.shape if self.board else ""
        self.features, self.move_features = lay_out_features(machine.layout, shape)
        self.starts, room = [usual], self._room(trial)
        if self.settings.start is not None:
            self.starts = [self.read_state(self.settings.start)]
            trial = try_out(machine, self.starts[0], TRIAL_PLIES, TRIAL_GAMES)
        self.max_moves = machine.layout.max_moves = max(room, self._room(trial))
        self.typical_plies = max(1, round(trial.plies / trial.games))

    def _room(self, trial: Trial) -> int:
        if self.design.names.get("MAX_MOVES"):
            return int(self.machine.layout.max_moves)
        if self.board and trial.only_cells:
            return self.board.cells + 1
        return 2 * trial.most_moves + 16

    def spell_move(self, move: int) -> str:
        return self.machine.spell_move(int(move))

    def read_state(self, text: str) -> Array:
        try:
            return self.machine.after(self.machine.state(*self.machine.notation.read(text)))[0]
        except Fault as fault:
            raise PositionError(f"the rules cannot play this position. {fault}") from None

    def spell_state(self, state: Array) -> str:
        return self.machine.spell_state(state)

    def draw(self, state: Array) -> str:
        array = self.machine.array(state)
        if self.design.defines("draw"):
            return str(self.design.call("draw", self.machine.game, array))
        return self.machine.notation.draw(array)

    def describe(self) -> dict[str, str]:
        topics = {"Rules": " ".join(self.design.doc.split()) or "Written in Python."}
        if self.board:
            board = self.board
            side = len(board.rows[0])
            size = f"{side} cells a side" if board.shape == "hexagon" else f"{side}x{board.height}"
            topics["Board"] = f"{board.shape.capitalize()} grid, {size}."
        for name, value in self._values.items():
            about = self.design.parameters[name].about
            topics[name] = f"{about}: {str(value).lower()}." if about else f"{str(value).lower()}."
        if self.settings.start is not None:
            topics["Start"] = self.spell_state(self.starts[0])
        return topics

    def ending(self, state: Array, move_count: int) -> str:
        if not self.design.defines("ending"):
            return "win" if header_of(state).outcome else "draw"
        player = int(player_of(self.machine.colour(state)))
        return str(self.design.call("ending", self.machine.game, self.machine.array(state), player))

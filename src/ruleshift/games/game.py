"""A game and its positions, as the Python API offers them."""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ruleshift.errors import IllegalMove, InputError, PositionError, RulesError, suggestion
from ruleshift.games import referee
from ruleshift.games.family import Family
from ruleshift.games.features import Block, Features
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.games.referee import MAY_SWAP, OPENING, SETTLED, STAGE, SWAP, SWAPPED, Referee
from ruleshift.kernel import Array
from ruleshift.kernel.direct import Direct
from ruleshift.kernel.stopping import interruptible
from ruleshift.rules import Rules, read_rules

# Imported on use, so that one family's start-up never pays for another's.
FAMILIES = {
    "chess": "ruleshift.games.chess.family:Chess",
    "connect-four": "ruleshift.games.lines.family:ConnectFour",
    "mnk": "ruleshift.games.lines.family:Mnk",
    "go": "ruleshift.games.go.family:Go",
    "hex": "ruleshift.games.hex.family:Hex",
    "othello": "ruleshift.games.othello.family:Othello",
    "python": "ruleshift.games.custom.family:Custom",
}
MAX_PERFT_DEPTH = 1000
NO_HISTORY = np.zeros(0, np.uint64)
# The word that ends a position's text under the pie rule, by stage and exchange of colours.
_SWAP_WORDS = {(OPENING, 0): "opening", (MAY_SWAP, 0): "may-swap", (SETTLED, 1): "swapped",
               (SETTLED, 0): "not-swapped"}  # fmt: skip


def load(rules: "str | Path | Rules | Game", /, **changes: Any) -> "Game":
    """The game that RULES names, with `changes` laid over it. Raises RulesError."""
    if isinstance(rules, Game):
        return load(rules.rules, **changes) if changes else rules
    found = rules if isinstance(rules, Rules) else read_rules(rules)
    return Game(found.changed(changes) if changes else found)


class Game:
    """A rule set, checked and ready to play."""

    def __init__(self, rules: Rules, family: Family | None = None) -> None:
        self.rules = rules
        self.name = rules.name
        try:
            self.family = family = family or _family_class(rules)(rules)
        except PositionError as error:
            raise RulesError(f"{rules.source_of('start')}: 'start': {error}") from None
        self.swap = family.settings.swap
        self.max_moves = family.max_moves + 2
        """Room for every legal move, for SWAP, and for noticing that there were more."""
        self.default_max_moves = max(200, 8 * family.typical_plies)
        """The plies after which a game is left unfinished; few real games come near."""
        own, moves = family.features, family.move_features
        self.features = Features([*own.blocks, Block("pie rule", {"stage": 2})], own.slots + 1)
        self.move_features = Features([*moves.blocks, Block("pie rule", {"swap": 1})], moves.slots)
        self.referee = Referee(family.tables, family.settings.misere, own.size, moves.size)
        stage = OPENING if self.swap else SETTLED
        self.starts = np.stack([self._whole_state(start, stage, 0) for start in family.starts])
        self.spell_move = functools.cache(
            lambda move: "swap" if move == SWAP else family.spell_move(move)
        )
        self.direct: Callable[[Any, type], Direct] = functools.cache(lambda entry, _: Direct(entry))
        """A search's entry, for calls with this game and this class of evaluator."""
        self._advance = Direct(referee.advance)
        self._meanings: dict[str, int] = {}
        """What each spelling last meant. Only a guess: e1g1 may be castling or a rook's move."""

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def start(self, index: int = 0) -> "Position":
        """The start position; `index` chooses where the rules have several."""
        return Position(self, self.starts[index].copy())

    def position(self, text: "str | Position") -> "Position":
        """The position that a FEN describes, with no history. Raises PositionError."""
        text = str(text).strip()
        board, _, word = text.rpartition(" ")
        marks = {name: mark for mark, name in _SWAP_WORDS.items()}
        if self.swap and word in marks:
            return Position(self, self._whole_state(self.family.read_state(board), *marks[word]))
        state = self._whole_state(self.family.read_state(text), SETTLED, 0)
        if self.swap and self.family.spell_state(state) in map(
            self.family.spell_state, self.starts
        ):
            state[STAGE] = OPENING
        return Position(self, state)

    def describe(self) -> dict[str, str]:
        """The rules in plain words, by topic."""
        topics = self.family.describe()
        if self.swap:
            topics["Pie rule"] = "After the first turn, the second player may swap sides."
        if self.referee.misere:
            topics["Misère"] = "The result is reversed: whoever would have won, loses."
        return topics

    def is_akin(self, other: "Game") -> bool:
        """Whether the two have the same board and aim, so that one's model helps the other."""
        return (
            self.rules.family == other.rules.family
            and self.referee.misere == other.referee.misere
            and self.family.kinship == other.family.kinship
        )

    def _whole_state(self, own: Array, stage: int, swapped: int) -> Array:
        per_word = max(1, 8 // own.itemsize)
        state = np.zeros(-(-(len(own) + referee.OWN_ELEMENTS) // per_word) * per_word, own.dtype)
        state[: len(own)] = own
        state[STAGE], state[SWAPPED] = stage, swapped
        return state


def _family_class(rules: Rules) -> type[Family]:
    if rules.family not in FAMILIES:
        raise RulesError(
            f"{rules.source}: unknown family '{rules.family}'.{suggestion(rules.family, FAMILIES)}"
        )
    module, name = FAMILIES[rules.family].split(":")
    return getattr(importlib.import_module(module), name)


class Position:
    """A moment of a game. It is immutable, and knows the positions that came before it."""

    def __init__(
        self, game: Game, state: Array, history: Array = NO_HISTORY, move: int = NO_MOVE
    ) -> None:
        """Take ownership of `state`, and play `move` on it if one is given."""
        moves = np.empty(game.max_moves, np.int32)
        count, outcome, mover, self.hash = game._advance.call(
            game.referee, state, history, int(move), moves
        )
        self.game = game
        self.state = state
        self.history = history
        self._move_count = count
        self.previous: Position | None = None
        """The position that `last_code` was played in, unless this is where the history starts."""
        self.last_code = move
        self._path = NO_HISTORY
        self.mover: int = int(mover)
        """The seat to move: 0 or 1."""
        self.result: int | None = None if outcome == ONGOING else int(outcome)
        """None while playing; 1, 0 or -1 for the first seat."""
        self.codes: list[int] = moves[:count].tolist() if outcome == ONGOING else []
        """The legal moves as kernels know them."""

    def moves(self) -> list[str]:
        """The legal moves; none once the game is over."""
        return list(map(self.game.spell_move, self.codes))

    def play(self, move: str) -> "Position":
        """The position after `move`. Raises IllegalMove."""
        return self.play_code(self.code(move))

    def code(self, move: str) -> int:
        """The kernels' number for a legal move. Raises IllegalMove."""
        text, meanings = str(move).strip(), self.game._meanings
        if (guess := meanings.get(text)) is not None and guess in self.codes:
            return guess
        spelt = self.moves()
        if text in spelt:
            meanings.update(zip(spelt, self.codes))
            return self.codes[spelt.index(text)]
        if self.result is not None:
            raise IllegalMove(f"'{text}' cannot be played: the game is over ({self.ending()}).")
        plain = [code for code in self.codes if code != SWAP]
        code = self.game.family.read_move(self.state, text, plain)
        if code is not None:
            return code
        alike = [code for code, name in zip(self.codes, spelt) if name.lower() == text.lower()]
        if len(alike) == 1:
            return alike[0]
        some = " ".join(sorted(spelt)[:12]) + (" ..." if len(spelt) > 12 else "")
        raise IllegalMove(f"'{text:.40}' is not a legal move in {self}. Legal moves: {some}")

    def play_code(self, code: int) -> "Position":
        """The position after a move from `codes`."""
        # A game's positions share one growing array of hashes; only a side line copies it.
        ply, path = len(self.history), vars(self).pop("_path", NO_HISTORY)
        if len(path) <= ply:
            path = np.concatenate([self.history, np.empty(ply + 16, np.uint64)])
        path[ply] = self.hash
        history = path[: ply + 1]
        after = Position(self.game, self.state.copy(), history, code)
        after.previous, after._path = self, path
        return after

    def perft(self, depth: int) -> int:
        """Count move sequences, ignoring draws by repetition, move count and material."""
        if not 0 <= depth <= MAX_PERFT_DEPTH:
            raise InputError(f"perft needs a depth from 0 to {MAX_PERFT_DEPTH}, not {depth}.")
        if depth == 0:
            return 1
        states = np.tile(self.state, (depth, 1))
        history = np.concatenate([self.history, np.zeros(depth, np.uint64)])
        moves, left = np.empty((depth, self.game.max_moves), np.int32), np.zeros(depth, np.int64)
        rules = self.game.referee
        return int(
            interruptible(lambda stop: referee.perft(rules, states, history, moves, left, stop))
        )

    def ending(self) -> str | None:
        """Why the game ended, or None while playing."""
        if self.result is None:
            return None
        return self.game.family.ending(self.state, self._move_count)

    def fen(self) -> str:
        """The text that `Game.position` reads: FEN for chess, and the like for other games."""
        text = self.game.family.spell_state(self.state)
        if self.game.swap:
            text += " " + _SWAP_WORDS[int(self.state[STAGE]), int(self.state[SWAPPED])]
        return text

    def draw(self) -> str:
        """A picture for a terminal."""
        return self.game.family.draw(self.state)

    def __str__(self) -> str:
        return self.fen()

    def __repr__(self) -> str:
        return f"<Position of {self.game.name}: {self}>"

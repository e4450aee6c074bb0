"""The chess family, as the rest of the package sees it."""

import functools
import warnings
from collections.abc import Sequence

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.chess.fen import SIDES, Fen, spell_piece
from ruleshift.games.chess.inputs import move_features, position_features
from ruleshift.games.chess.layout import (
    CHECKS,
    EMPTY,
    EXPLODED,
    EXTINCTION,
    FLAG,
    LINE,
    NO_SQUARE,
    PASSES,
    WALL,
    ChessTables,
    Record,
    state_of,
)
from ruleshift.games.chess.notation import Notation
from ruleshift.games.chess.settings import ChessSettings
from ruleshift.games.chess.starts import start_fens
from ruleshift.games.chess.tables import Tables
from ruleshift.games.chess.variant import COLOURS, FILES, Variant
from ruleshift.games.chess.words import describe
from ruleshift.games.family import Family
from ruleshift.kernel import Array
from ruleshift.rules import Rules

_REASONS = {
    EXTINCTION: "extinction",
    FLAG: "goal reached",
    CHECKS: "checks",
    LINE: "line",
    PASSES: "both passed",
    EXPLODED: "explosion",
}
_UNBOUNDED = 2**31


class Chess(Family):
    settings: ChessSettings
    colours = SIDES
    playouts_tell = False  # They are draws, whatever is hanging.

    def __init__(self, rules: Rules) -> None:
        self.variant = variant = Variant(rules)
        self.settings, self.width, self.height = variant.settings, variant.width, variant.height
        built = Tables(variant)
        self._t: Record = built.t
        self.tables = ChessTables(built.memory)
        self._fen = Fen(variant, self.tables, _UNBOUNDED)
        self.starts = self._read_starts()
        first = state_of(self.starts[0])
        self._t.has_king = first.king != NO_SQUARE
        if not self.settings.chess960 and not self.settings.shuffle:
            self._fen.fix_castling(self.starts[0])
        armies = [self._army(first, colour) for colour in COLOURS]
        self.max_moves = self._fen.max_moves = self._most_moves(armies, built.most_moves)
        # A rule of thumb, which gives chess 96.
        self.typical_plies = max(variant.squares + sum(map(len, armies)), 2)
        self._notation = Notation(variant, self.tables, self.max_moves)
        by_colour = variant.is_lopsided or set(armies[0]) != set(armies[1])
        self.features = position_features(variant, self._t, by_colour)
        self.move_features = move_features(variant, self._t)
        self.symmetries = 2 if variant.has_mirror else 1
        self._warn_of_absent_pieces(rules, armies)

    @property
    def kinship(self) -> object:
        """The same board, and the same broad aim."""
        aim = bool(self.variant.royal), self.settings.checks, bool(self._t.wants_to_lose)
        return self.width, self.height, aim

    def _read_starts(self) -> list[Array]:
        try:
            return [self._fen.read(text) for text in start_fens(self.variant)]
        except PositionError as error:
            if self.settings.start is not None:
                raise
            raise self.variant.error("back_rank", f"cannot be played: {str(error)[:-1]}") from None

    def _army(self, s: Record, colour: int) -> list[str]:
        pieces = [*s.board.tolist(), *np.repeat(np.arange(WALL), s.hand).tolist()]
        letters = self.variant.pieces
        return [letters[piece] for piece in pieces if piece in letters and piece & 1 == colour]

    def _warn_of_absent_pieces(self, rules: Rules, armies: list[list[str]]) -> None:
        """Defining a piece does not put it on the board, which is easy to overlook."""
        v = self.variant
        known = "".join(rules.parent.settings.get("pieces", ())) if rules.parent else v.letters
        present = set().union(*armies, *v.promotions, v.upgrades.values())
        for letter in sorted(set(v.letters) - present - set(map(str.lower, known))):
            warnings.warn(
                f"{rules.source}: the new piece '{letter}' never comes into play. "
                "Put it in 'back_rank', 'start' or 'promotion.to'.",
                stacklevel=1,
            )

    def _most_moves(self, armies: list[list[str]], per_piece: int) -> int:
        """Every piece as mobile as the best. A FEN may add pieces, so at least sixteen count."""
        sizes = [len(army) for army in armies]
        pieces = max(16, sum(sizes) if self.settings.drops.captured else max(sizes))
        drops = len(self.variant.hand_letters) * self.variant.squares
        return min(pieces, self.variant.squares) * per_piece + drops + 2

    def spell_move(self, move: int) -> str:
        return self._notation.uci(move)

    def read_move(self, state: Array, text: str, legal: Sequence[int]) -> int | None:
        return self._notation.read_move(state, text)

    def read_san_line(self, state: Array, tokens: Sequence[str]) -> list[int]:
        """The moves of a written game, which may go on past a draw. Raises IllegalMove."""
        return self._notation.read_line(state, tokens)

    def spell_san_line(self, state: Array, codes: Sequence[int]) -> list[str]:
        """A game's moves in standard algebraic notation."""
        return self._notation.spell_line(state, codes)

    def move_number(self, state: Array) -> int:
        return int(state_of(state).number)

    def colour(self, state: Array) -> int:
        """0 if White is to move, 1 if Black is."""
        return int(state_of(state).colour)

    def read_state(self, text: str) -> Array:
        return self._fen.read(text)

    def spell_state(self, state: Array) -> str:
        return self._fen.spell(state)

    def draw(self, state: Array) -> str:
        s = state_of(state)
        cells = ["." if p == EMPTY else spell_piece(p) for p in s.board.tolist()]
        row = functools.partial(_row, max(map(len, cells)))
        lines = [
            row(str(rank + 1), cells[rank * self.width : (rank + 1) * self.width])
            for rank in reversed(range(self.height))
        ]
        lines.append(row("", FILES[: self.width]))
        hands = [self._fen.hand(s, colour) for colour in COLOURS]
        lines += [f"{side} holds {hand}" for side, hand in zip(SIDES, hands) if hand]
        return "\n".join(lines)

    def describe(self) -> dict[str, str]:
        start = self.spell_state(self.starts[0])
        return describe(self.variant, self._t, state_of(self.starts[0]), start, len(self.starts))

    def ending(self, state: Array, move_count: int) -> str:
        s = state_of(state)
        if s.reason in _REASONS:
            return _REASONS[s.reason]
        if move_count == 0:
            return (
                "stalemate" if not s.check else "mate by a drop" if s.barred_drop else "checkmate"
            )
        if s.dead:
            return "insufficient material"
        if 0 < self._t.clock_limit <= s.clock:
            return f"{self.settings.move_rule}-move rule"
        return "repetition"


def _row(cell_width: int, label: str, cells: Sequence[str]) -> str:
    return f"{label:>2} " + " ".join(cell.rjust(cell_width) for cell in cells)

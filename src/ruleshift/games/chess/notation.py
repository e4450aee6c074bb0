"""Moves as text: UCI, and standard algebraic notation (SAN) for any pieces."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from ruleshift.errors import IllegalMove
from ruleshift.games.chess import clerk
from ruleshift.games.chess.clerk import ANY, SAME_FILE, SAME_RANK
from ruleshift.games.chess.generate import castled_squares
from ruleshift.games.chess.layout import (
    CASTLE,
    DROP,
    EMPTY,
    NORMAL,
    PASS,
    UPGRADED,
    ChessTables,
    new_piece_of,
    origin_of,
    piece_code,
    piece_letter,
    sort_of,
    state_of,
    tables_of,
    target_of,
)
from ruleshift.games.chess.sets import get, has
from ruleshift.games.chess.variant import COLOURS, FILES, Variant
from ruleshift.kernel import Array

Pattern = tuple[int, ...]
"""The columns of `clerk`'s patterns."""
_NO_MOVE: Pattern = (ANY, ANY, ANY, ANY, ANY, ANY, EMPTY)
_MARKS = re.compile(r"(\s*e\.?p\.?)?[+#!?]*$")
_CASTLING = re.compile(r"[O0o]-?[O0o](-?[O0o])?")
_RANK = "[1-9]0?"
_DROP = re.compile(rf"([A-Za-z]?)@([a-l]{_RANK})")
_STEP = re.compile(
    rf"\+?([A-Zm-wyz])?([a-l])?({_RANK})?[-x:]?([a-l]{_RANK})(?:[=/]?\(?([A-Za-z])\)?)?"
)
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBN" * 2, "♙♟")
_CHECK_MARKS = ("", "+", "#")
_MAX_TOKEN = 40
_WHICH = "add the file or rank that the piece starts from, or the piece that it promotes to"


class Notation:
    def __init__(self, variant: Variant, tables: ChessTables, max_moves: int) -> None:
        self._variant, self._tables, self._max_moves = variant, tables, max_moves
        self._squares = {name: square for square, name in enumerate(variant.names)}
        # The piece that SAN writes without a letter.
        self._pawn = piece_code(variant.pawns[0] if variant.pawns else "p")
        self._has_pawn = bool(variant.pawns)
        # Games repeat the same few thousand moves.
        self._pattern = functools.lru_cache(1 << 15)(self._read_pattern)
        self._san = functools.lru_cache(1 << 15)(self._spell_san)

    def uci(self, move: int) -> str:
        names, new = self._variant.names, new_piece_of(move)
        origin, target = origin_of(move), target_of(move)
        if sort_of(move) == DROP:
            return f"{piece_letter(new).upper()}@{names[target]}"
        if sort_of(move) == CASTLE:
            return self._castling(origin, target)
        suffix = "" if new == EMPTY else "+" if new & UPGRADED else piece_letter(new)
        return names[origin] + names[target] + suffix

    def _castling(self, king: int, rook: int) -> str:
        """The first of the king's move, king takes rook and O-O that no other move can share."""
        v, t = self._variant, tables_of(self._tables.memory)
        end, _ = castled_squares(t, int(king >= v.width), king, rook)
        steps = 0
        for colour in COLOURS:
            if has(v.rank(colour * (v.height - 1)), king):
                for letter in v.castling_kings[colour]:
                    steps |= get(v.reach(letter, colour), king)
        one_end = t.castling_files[0] == t.castling_files[1]
        if not (v.settings.chess960 or one_end or end == king or has(steps, end)):
            return v.names[king] + v.names[end]
        if not (v.settings.self_capture and has(steps, rook)):
            return v.names[king] + v.names[rook]
        return "O-O" if rook > king else "O-O-O"

    def read_move(self, state: Array, text: str) -> int | None:
        played, found = self._follow(state, [self._pattern(text)])
        if not played and found[0, clerk.MOVE] == clerk.AMBIGUOUS:
            raise IllegalMove(f"'{text}' is ambiguous: {_WHICH}.")
        return int(found[0, clerk.MOVE]) if played else None

    def read_line(self, state: Array, tokens: Sequence[str]) -> list[int]:
        played, found = self._follow(state, list(map(self._pattern, tokens)))
        if played < len(tokens):
            ambiguous = found[played, clerk.MOVE] == clerk.AMBIGUOUS
            reason = f"is ambiguous: {_WHICH}" if ambiguous else "is not a legal move"
            raise IllegalMove(f"{_ply_name(state, played)} '{tokens[played]:.40}' {reason}.")
        return found[:, clerk.MOVE].tolist()

    def spell_line(self, state: Array, codes: Sequence[int]) -> list[str]:
        patterns = np.zeros((len(codes), len(_NO_MOVE)), np.int32)
        patterns[:, clerk.CODE] = codes
        played, found = self._follow(state, patterns)
        if played < len(codes):
            raise IllegalMove(f"{_ply_name(state, played)} is not a legal move.")
        return [self._san(*facts) for facts in found.tolist()]

    def _follow(self, state: Array, patterns: list[Pattern] | Array) -> tuple[int, Array]:
        rows = np.asarray(patterns, np.int32).reshape(-1, len(_NO_MOVE))
        found = np.empty((len(rows), clerk.CHECK + 1), np.int32)
        moves = np.empty(self._max_moves, np.int32)
        return clerk.follow(self._tables, state.copy(), rows, found, moves), found

    def _read_pattern(self, token: str) -> Pattern:
        if len(token) > _MAX_TOKEN:
            return _NO_MOVE
        text = _MARKS.sub("", token.strip().translate(_FIGURINES), count=1)
        if text in ("--", "Z0", "pass"):
            return ANY, PASS, ANY, ANY, ANY, ANY, EMPTY
        if match := _CASTLING.fullmatch(text):
            return ANY, CASTLE, ANY, ANY, ANY, int(not match[1]), EMPTY
        if match := _DROP.fullmatch(text):
            piece = piece_code(match[1].lower()) if match[1] else self._pawn
            return ANY, DROP, piece, ANY, ANY, self._squares.get(match[2], ANY), EMPTY
        if not (match := _STEP.fullmatch(text)):
            return _NO_MOVE
        letter, file, rank, target, new = match.groups()
        return (
            ANY,
            NORMAL,
            piece_code(letter.lower()) if letter else ANY if file and rank else self._pawn,
            FILES.index(file) if file else ANY,
            int(rank) - 1 if rank else ANY,
            self._squares.get(target, ANY),
            piece_code(new.lower()) if new else EMPTY,
        )

    def _spell_san(self, move: int, mover: int, captures: int, rivals: int, check: int) -> str:
        variant, sort, new = self._variant, sort_of(move), new_piece_of(move)
        if sort == CASTLE:
            return ("O-O" if target_of(move) > origin_of(move) else "O-O-O") + _CHECK_MARKS[check]
        if sort in (DROP, PASS):
            return (self.uci(move) if sort == DROP else "--") + _CHECK_MARKS[check]
        origin = variant.names[origin_of(move)]
        if self._has_pawn and mover == self._pawn:
            # A rank alone would read as a move number.
            start = origin if rivals & SAME_FILE else origin[0] if captures or rivals else ""
        else:
            start = piece_letter(mover).upper() + _distinction(origin, rivals)
        promotion = f"={variant.pieces[new].upper()}" if new != EMPTY else ""
        end = variant.names[target_of(move)] + promotion + _CHECK_MARKS[check]
        return start + "x" * captures + end


def _distinction(origin: str, rivals: int) -> str:
    if not rivals & SAME_FILE:
        return origin[0] if rivals else ""
    return origin if rivals & SAME_RANK else origin[1:]


def _ply_name(state: Array, plies_on: int) -> str:
    s = state_of(state)
    later, colour = divmod(int(s.colour) + plies_on, 2)
    return f"move {int(s.number) + later}{'...' if colour else '.'}"

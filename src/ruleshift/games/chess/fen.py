"""Positions as FEN, with the extensions that variants use.

rnb+fkbnr/pppp*ppp/8/8/8/8/PPPPPPPP/RNBQ~KBNR[Nn] w KQkq - 3+3 0 1
   |          |                        |      |            checks still to give
   upgraded   blocked square     once a pawn  hands
"""

import functools
import itertools
import re
from collections import Counter

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.chess.attacks import far_reach
from ruleshift.games.chess.clerk import settle
from ruleshift.games.chess.generate import skipped_squares
from ruleshift.games.chess.layout import (
    EMPTY,
    EX_PAWN,
    MAX_SQUARES,
    NO_SQUARE,
    QUIET,
    UPGRADED,
    WALL,
    ChessTables,
    Record,
    blank_state,
    piece_code,
    piece_letter,
    state_of,
    tables_of,
)
from ruleshift.games.chess.play import MAX_CLOCK, MAX_MOVE_NUMBER
from ruleshift.games.chess.sets import get, has, members
from ruleshift.games.chess.settings import MAX_COUNT
from ruleshift.games.chess.variant import COLOURS, FILES, Variant
from ruleshift.kernel import Array

MAX_LENGTH = 2000
SIDES = ("White", "Black")
_CELL = re.compile(r"[0-9]+|\+?[A-Za-z]~?|.")
_PLACEMENT = re.compile(r"([^\[\]]*)(?:\[([^\[\]]*)\])?")
_FIELDS = re.compile(
    r"""(?:(?P<colour>[wbWB])(?:\ |$))?
        (?:(?P<rights>-|[KQkqA-La-l]+)(?:\ |$))?
        (?:(?P<passant>-|(?:[a-lA-L][0-9]{1,2})+)(?:\ |$))?
        (?:(?P<white_left>[0-9]+)\+(?P<black_left>[0-9]+)(?:\ |$))?
        (?:(?P<clock>[0-9]+)(?:\ |$))?
        (?:(?P<number>[0-9]+)(?:\ |$))?
        (?:\+(?P<white_given>[0-9]+)\+(?P<black_given>[0-9]+)$)?""",
    re.VERBOSE,
)


def spell_piece(piece: int) -> str:
    if piece == WALL:
        return "*"
    letter = piece_letter(piece) if piece & 1 else piece_letter(piece).upper()
    return "+" * bool(piece & UPGRADED) + letter + "~" * bool(piece & EX_PAWN)


class Fen:
    def __init__(self, variant: Variant, tables: ChessTables, max_moves: int) -> None:
        self._variant, self._tables, self.max_moves = variant, tables, max_moves
        self._t: Record = tables_of(tables.memory)
        self._spelling = {piece: spell_piece(piece) for piece in (*variant.pieces, WALL)}
        # Where nothing turns on it, a piece that was once a pawn is a plain one.
        self._codes = {f"{self._spelling[p]}~": p for p in variant.pieces if p < WALL}
        self._codes |= {text: piece for piece, text in self._spelling.items()}
        self._homes: dict[int, tuple[int, int]] = {}
        self._kings, self._rooks = (
            [{piece_code(letter, colour) for letter in letters[colour]} for colour in COLOURS]
            for letters in (variant.castling_kings, variant.castling_rooks)
        )
        # Positions have most of their ranks in common.
        self._rank = functools.lru_cache(1 << 12)(self._read_rank)
        royal, upgrade = self._t.royal, self._t.upgrade
        sides = [[piece for piece in variant.pieces if piece & 1 == colour] for colour in COLOURS]
        self._royals = [[piece for piece in side if royal[piece]] for side in sides]
        self._heirs = [[p for p in side if royal[p] or royal[upgrade[p]]] for side in sides]

    def fix_castling(self, start: Array) -> None:
        """From now on, a right that `start` has belongs only to a king and rook on its squares."""
        s = state_of(start)
        self._homes = {
            right: (s.castling_king[right // 2], s.castling_rook[right])
            for right in range(4)
            if s.rights >> right & 1
        }

    def read(self, text: str) -> Array:
        if len(text) > MAX_LENGTH:
            raise PositionError(f"a FEN may have at most {MAX_LENGTH} characters.")
        try:
            return self._read(*" ".join(text.lstrip("\ufeff").split()).partition(" ")[::2])
        except PositionError as error:
            raise PositionError(f"FEN '{' '.join(text.split()):.120}' {error}.") from None

    def _read(self, placement: str, rest: str) -> Array:
        state = blank_state()
        s = state_of(state)
        self._read_placement(s, placement)
        fields = _FIELDS.match(rest)
        assert fields is not None  # every part is optional
        if unread := rest[fields.end() :] or ("" if fields["colour"] else rest):
            raise PositionError(
                f"has '{unread.split()[0]:.20}' out of place. After the board come the side "
                "to move (w or b), castling rights, the en passant square and two move counts"
            )
        s.colour = (fields["colour"] or "w").lower() == "b"
        self._read_counts(s, fields)
        for colour, is_own in enumerate((str.isupper, str.islower)):
            if letters := "".join(filter(is_own, fields["rights"] or "")):
                self._read_rights(s, colour, letters.lower())
        self._read_en_passant(s, (fields["passant"] or "").strip("-").lower())
        self._check_kings(s)
        count, exposed = settle(self._tables, state, np.empty(1, np.int32))
        if exposed:
            raise PositionError(
                f"has {SIDES[1 - s.colour]} in check with {SIDES[s.colour]} to move"
            )
        if count > self.max_moves:
            raise PositionError(f"has {count} legal moves; this game allows {self.max_moves}")
        return state

    def _read_placement(self, s: Record, text: str) -> None:
        v = self._variant
        if not (match := _PLACEMENT.fullmatch(text)):
            raise PositionError("should have its pieces in hand in one [...] after the board")
        rows, hands = match[1].split("/") if match[1] else [], match[2] or ""
        if len(rows) == v.height + 1 and v.hand_letters and not hands:
            hands = rows.pop()
        if len(rows) != v.height:
            raise PositionError(f"has {len(rows)} ranks, but the board's height is {v.height}")
        ranks = list(map(self._rank, range(1, v.height + 1), reversed(rows)))
        s.board[: v.squares] = np.frombuffer(b"".join(ranks), np.uint8)
        held = Counter(hands.strip("-"))
        if held.total() + np.count_nonzero(s.board) > MAX_COUNT:
            raise PositionError(f"has more than {MAX_COUNT} pieces")
        for letter, count in held.items():
            if piece_letter(self._code(letter)) not in v.hand_letters:
                raise PositionError(f"has '{letter}' in hand, which these rules do not allow")
            s.hand[self._code(letter)] = count

    def _read_rank(self, number: int, text: str) -> bytes:
        cells: list[int] = []
        for cell in _CELL.findall(text):
            is_gap = cell.isascii() and cell.isdigit()
            cells += [EMPTY] * min(int(cell), MAX_SQUARES) if is_gap else [self._code(cell)]
        if len(cells) != (width := self._variant.width):
            raise PositionError(
                f"has {len(cells)} squares on rank {number}, but the width is {width}"
            )
        return bytes(cells)

    def _code(self, text: str) -> int:
        if text not in self._codes:
            known = " ".join(self._variant.letters)
            raise PositionError(f"has '{text}', which is not among the pieces ({known})")
        return self._codes[text]

    def _read_counts(self, s: Record, fields: re.Match[str]) -> None:
        clock, number = int(fields["clock"] or 0), int(fields["number"] or 1)
        if clock > MAX_CLOCK or number > MAX_MOVE_NUMBER:
            raise PositionError(f"has move counts above {MAX_CLOCK:,} and {MAX_MOVE_NUMBER:,}")
        s.clock, s.number = clock, max(number, 1)
        if needed := self._variant.settings.checks_to_win:
            for colour, side in enumerate(("white", "black")):
                left = int(fields[f"{side}_left"] or needed - int(fields[f"{side}_given"] or 0))
                if not 0 <= left <= MAX_COUNT:
                    raise PositionError(f"should leave each side 0 to {MAX_COUNT} checks to give")
                s.checks_left[colour] = left

    def _home_squares(self, s: Record, colour: int, codes: list[set[int]]) -> list[int]:
        """Where a colour has such pieces on its first rank."""
        v = self._variant
        first = colour * (v.squares - v.width)
        row = s.board[first : first + v.width].tolist()
        return [first + file for file, piece in enumerate(row) if piece in codes[colour]]

    def _castlers(self, s: Record, colour: int) -> list[int]:
        """The squares of the kings that could have a colour's rights."""
        kings = self._home_squares(s, colour, self._kings)
        if len(kings) > 1:
            return [x for x in kings if any(x == home for home, _ in self._homes.values())] or kings
        return kings

    def _read_rights(self, s: Record, colour: int, letters: str) -> None:
        """Of several kings, the one whose file comes first castles, or else the middle one."""
        width, kings = self._variant.width, self._castlers(s, colour)
        if len(kings) > 1:
            named = [king for king in kings if FILES[king % width] == letters[0] and letters[1:]]
            kings = named or [king for king in kings if king % width == width // 2]
            letters = letters[len(named) :]
        for king, letter in itertools.product(kings, letters):
            self._read_right(s, colour, king, letter)

    def _read_right(self, s: Record, colour: int, king: int, letter: str) -> None:
        """A right without its king and rook is dropped, as is any in a game without castling."""
        v, rooks = self._variant, self._home_squares(s, colour, self._rooks)
        if letter in "kq":
            outermost = rooks[-1:] if letter == "k" else rooks[:1]
            rooks = [rook for rook in outermost if (rook > king) == (letter == "k")]
        else:
            rooks = [rook for rook in rooks if FILES[rook % v.width] == letter]
        if not rooks or king == rooks[0]:
            return
        right, pair = 2 * colour + (rooks[0] > king), (king, rooks[0])
        king_file = self._t.castling_files[right % 2]
        if not (0 <= king_file < v.width and 0 <= king_file + 1 - 2 * (right % 2) < v.width):
            key = "castling_kingside" if right % 2 else "castling_queenside"
            raise v.error(key, "leaves no room on the board for the king and rook")
        if self._homes.get(right, pair) == pair:
            s.rights |= 1 << right
            s.castling_king[colour], s.castling_rook[right] = pair

    def _double_steps(self, s: Record, square: int) -> list[tuple[int, int]]:
        """The double steps across a square that could just have been made: (from, to)."""
        v, t, them = self._variant, self._t, 1 - int(s.colour)
        board = s.board[: v.squares].tolist()
        occupied = sum(1 << i for i, piece in enumerate(board) if piece != EMPTY)
        return [
            (start, end)
            for end, piece in enumerate(board)
            if piece & 1 == them and t.skips[piece]
            for start in members(v.double_step[them] & ~occupied)
            if has(skipped_squares(t, start, end), square)
            and has(far_reach(t, QUIET + piece, start, occupied), end)
            and not has(get(t.span, QUIET + piece, start), end)
        ]

    def _read_en_passant(self, s: Record, text: str) -> None:
        """The field names the skipped squares, and the piece too if they leave a doubt."""
        v = self._variant
        s.skipper = s.skipped_from = NO_SQUARE
        names = re.findall(r"[a-l]\d+", text)
        if off := set(names) - set(v.names):
            raise PositionError(f"has the en passant square {min(off)}, which is off the board")
        squares = [v.names.index(name) for name in names]
        skipped = [square for square in squares if s.board[square] == EMPTY]
        if not squares or not any(v.double_step):
            return
        steps = self._double_steps(s, skipped[0]) if skipped else []
        steps = [
            (start, end)
            for start, end in steps
            if all(x == end or has(skipped_squares(self._t, start, end), x) for x in squares)
        ]
        if not steps:
            raise PositionError(f"has en passant on {text}, but no double step can have led there")
        if len({end for _, end in steps}) > 1:
            example = text + v.names[steps[0][1]]
            raise PositionError(f"should name the piece that passed {text} too, as in {example}")
        s.skipped_from, s.skipper = min(steps, key=lambda step: abs(step[0] - step[1]))

    def _check_kings(self, s: Record) -> None:
        t, count = self._t, s.board.tobytes().count
        for colour in COLOURS:
            if sum(map(count, self._heirs[colour])) > 1:
                raise PositionError(f"gives {SIDES[colour]} more than one king")
            if (
                t.has_king[colour]
                and not t.explosions
                and not any(map(count, self._royals[colour]))
            ):
                raise PositionError(f"gives {SIDES[colour]} no king")

    def spell(self, state: Array) -> str:
        v, s = self._variant, state_of(state)
        cells = [self._spelling.get(piece, " ") for piece in s.board[: v.squares].tolist()]
        rows = ["".join(cells[i : i + v.width]) for i in range(0, v.squares, v.width)]
        placement = re.sub(" +", lambda gap: str(len(gap[0])), "/".join(reversed(rows)))
        if v.hand_letters:
            placement += f"[{self.hand(s, 0)}{self.hand(s, 1)}]"
        fields = [placement, "wb"[s.colour], self._spell_rights(s), self._spell_en_passant(s)]
        if v.settings.checks_to_win:
            fields.append(f"{s.checks_left[0]}+{s.checks_left[1]}")
        return " ".join([*fields, str(s.clock), str(s.number)])

    def hand(self, s: Record, colour: int) -> str:
        pieces = [piece_code(letter, colour) for letter in reversed(self._variant.hand_letters)]
        return "".join(self._spelling[piece] * s.hand[piece] for piece in pieces)

    def _spell_rights(self, s: Record) -> str:
        """X-FEN: a right is named by its rook's file only if another rook stands further out."""
        v, text = self._variant, ""
        for colour in COLOURS:
            letters = ""
            for right in (2 * colour + 1, 2 * colour):
                if s.rights >> right & 1:
                    rook = s.castling_rook[right]
                    outermost = self._home_squares(s, colour, self._rooks)[-(right % 2)]
                    letters += "qk"[right % 2] if rook == outermost else FILES[rook % v.width]
            if letters and len(self._castlers(s, colour)) > 1:
                letters = FILES[s.castling_king[colour] % v.width] + letters
            text += letters if colour else letters.upper()
        return text or "-"

    def _spell_en_passant(self, s: Record) -> str:
        if s.skipper == NO_SQUARE:
            return "-"
        squares = list(members(skipped_squares(self._t, int(s.skipped_from), int(s.skipper))))
        if len({end for _, end in self._double_steps(s, squares[0])}) > 1:
            squares.append(s.skipper)
        return "".join(self._variant.names[square] for square in sorted(squares))

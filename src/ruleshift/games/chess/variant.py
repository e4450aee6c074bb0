"""A variant's keys, checked against each other and resolved to letters, codes and square sets."""

import functools
import re
import warnings
from collections.abc import Iterable

from ruleshift.errors import RulesError
from ruleshift.games.chess.gaits import lay_out
from ruleshift.games.chess.layout import (
    BLACK,
    EX_PAWN,
    MAX_HEIGHT,
    MAX_WIDTH,
    UPGRADED,
    WHITE,
    piece_code,
)
from ruleshift.games.chess.sets import Squares, members
from ruleshift.games.chess.settings import ChessSettings, Mirrored, Sides
from ruleshift.games.family import checked
from ruleshift.kernel import Array
from ruleshift.rules import Rules
from ruleshift.rules.betza import BetzaError, Term, parse

FILES = "abcdefghijkl"
COLOURS = (WHITE, BLACK)
Region = tuple[Squares, Squares]
"""White's squares and Black's."""
_AREA = re.compile(r"(?:\*|([a-l])(?:-([a-l]))?)(?:\*|(10|[1-9]|last)(?:-(10|[1-9]|last))?)")


class Variant:
    """Pieces are named by lower-case letters."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.settings = keys = checked(rules, ChessSettings)
        self.width, self.height = keys.width, keys.height
        self.squares = keys.width * keys.height
        self.board: Squares = (1 << self.squares) - 1
        self.names = [f"{FILES[i % self.width]}{i // self.width + 1}" for i in range(self.squares)]
        self._read_pieces()
        self._read_regions()
        self._read_promotions()
        self.pieces = self._piece_forms()
        """The code of every piece that can stand on the board, and the letter that it moves as."""
        self.hand_letters: list[str] = []
        """The pieces that a hand can hold."""
        if keys.drops.allowed or keys.drops.captured:
            self.hand_letters = [x for x in self.letters if x not in self.royal]
        self._check_promotions()
        if keys.repetitions == 1:
            raise self.error("repetitions", "should be 2 or more, or 0 to switch the rule off")

    def error(self, key: str, reason: str) -> RulesError:
        return RulesError(f"{self.rules.source_of(*key.split('.'))}: '{key}' {reason}.")

    def chosen(self, key: str, text: str | None, default: Iterable[str] = ()) -> list[str]:
        """The pieces that a key lists. Those that a child has removed drop out of the list."""
        if text is None:
            return list(default)
        letters = set(re.sub(r"[\s,]", "", text.lower()))
        if letters == {"*"}:
            return list(self.letters)
        for letter in sorted(letters - self._declared):
            pieces = " ".join(self.letters)
            raise self.error(key, f"names '{letter}', which is not among the pieces ({pieces})")
        return [letter for letter in self.letters if letter in letters]

    def chosen_by_side(self, key: str, sides: Sides) -> list[list[str]]:
        return [self.chosen(key, sides.white), self.chosen(key, sides.black)]

    def region(self, key: str, sides: Sides) -> Region:
        white, black = self._area(key, sides.white), self._area(key, sides.black)
        return white, self.flipped(black) if isinstance(sides, Mirrored) else black

    def flipped(self, squares: Squares) -> Squares:
        return sum(1 << self.flip(square) for square in members(squares))

    def flip(self, square: int) -> int:
        """The square with the ranks reversed."""
        return (self.height - 1 - square // self.width) * self.width + square % self.width

    def mirror(self, square: int) -> int:
        """The square with the files reversed."""
        return square + self.width - 1 - 2 * (square % self.width)

    def rank(self, index: int) -> Squares:
        return (1 << self.width) - 1 << index * self.width

    def _area(self, key: str, text: str) -> Squares:
        found = 0
        for word in text.lower().replace(",", " ").split():
            match = _AREA.fullmatch("**" if word == "*" else word)
            if not match:
                raise self.error(
                    key,
                    f"has '{word:.20}', which is not a square (e4), rank (*2, *last), file (a*) or "
                    f"range (*2-4) of a board up to {MAX_WIDTH}x{MAX_HEIGHT}",
                )
            files = [FILES.index(x) for x in match.group(1, 2) if x] or [0, MAX_WIDTH]
            ranks = [self.height if x == "last" else int(x) for x in match.group(3, 4) if x]
            row = (2 << max(files)) - (1 << min(files)) & self.rank(0)
            for rank in range(min(ranks, default=1) - 1, max(ranks, default=self.height)):
                found |= row << rank * self.width
        return found & self.board

    def _read_pieces(self) -> None:
        keys = self.settings
        self.betza: dict[str, str] = {}
        for name, betza in keys.pieces.items():
            if not re.fullmatch("[a-zA-Z]", name):
                raise self.error(f"pieces.{name}", "should be named by one letter, a to z")
            try:
                parse(betza or "")
            except BetzaError as error:
                raise self.error(f"pieces.{name}", f"is not Betza notation: {error}") from None
            self.betza.pop(name.lower(), None)
            if betza is not None:
                self.betza[name.lower()] = "".join(betza.split())
        self._declared = {name.lower() for name in keys.pieces}
        self.letters = sorted(self.betza, key=lambda x: (x == "k", -"qrbnp".find(x), x))
        if not self.letters:
            raise self.error("pieces", "is empty. Give the game at least one piece")
        self.terms: dict[str, tuple[Term, ...]] = {x: parse(self.betza[x]) for x in self.letters}
        self.royal = self.chosen("royal", keys.royal)
        self.pawns = sorted(self.chosen("pawns", keys.pawns), key=keys.pawns.lower().find)
        """The first is the one that notation leaves unnamed and that promoted pieces revert to."""
        self.extinct = self.chosen("extinction.pieces", keys.extinction.pieces)
        self.whole_army_dies = keys.extinction.pieces.strip() == "*"
        self.flag_pieces = self.chosen_by_side("flag.pieces", keys.flag.pieces)
        self.castling_kings = self._castlers("castling_king", keys.castling_king)
        self.castling_rooks = self._castlers("castling_rooks", keys.castling_rooks)
        self.may_pass = [keys.pass_when_stuck in (True, side) for side in ("white", "black")]

    def _castlers(self, key: str, sides: Sides) -> list[list[str]]:
        """A game need not have the pieces that castle by default."""
        if not self.settings.castling:
            return [[], []]
        if key in self.settings.model_fields_set:
            return self.chosen_by_side(key, sides)
        return [[letter for letter in self.letters if letter == sides.white]] * 2

    def _read_regions(self) -> None:
        keys = self.settings
        self.double_step = self.region("double_step", keys.double_step)
        self.en_passant = self.region("en_passant", keys.en_passant)
        self.drop_region = self.region("drops.region", keys.drops.region)
        self.zone = self.region("promotion.region", keys.promotion.region)
        self.flag = self.region("flag.region", keys.flag.region)
        self.confined = {
            letter: self.region(f"confine.{name}", sides)
            for name, sides in keys.confine.items()
            for letter in self.chosen(f"confine.{name}", name)
        }
        self._warn_if_off_board(keys.flag.region, self.flag, "goal", "reaches it")

    def _warn_if_off_board(self, sides: Sides, region: Region, name: str, loss: str) -> None:
        for side, text, squares in zip(("White", "Black"), (sides.white, sides.black), region):
            if text.strip() and not squares:
                warnings.warn(
                    f"{self.rules.source}: {side}'s {name} ({text}) lies off the "
                    f"{self.width}x{self.height} board, so {side} never {loss}.",
                    stacklevel=1,
                )

    def _read_promotions(self) -> None:
        promotion = self.settings.promotion
        self.promotions = self.chosen_by_side("promotion.to", promotion.to)
        self.upgrades: dict[str, str] = {}
        for name, text in promotion.upgrades.items():
            key = f"promotion.upgrades.{name}"
            if len(results := self.chosen(key, text)) > 1:
                raise self.error(key, "should be one piece")
            self.upgrades |= {old: new for old in self.chosen(key, name) for new in results}
        if self.upgrades or (self.pawns and any(self.promotions)):
            self._warn_if_off_board(promotion.region, self.zone, "promotion region", "promotes")

    def _check_promotions(self) -> None:
        """No promotion may take a side's king away, give it a second, or repeat another."""
        royal, choices = set(self.royal), {*self.promotions[WHITE], *self.promotions[BLACK]}
        instead = "To let kings change, use 'extinction.royal' in place of 'royal'"
        if royal & choices:
            raise self.error("promotion.to", "names a royal piece, but a side has only one king")
        if choices and royal & set(self.pawns):
            raise self.error("pawns", f"has a royal piece, which promotion would end. {instead}")
        renewable = {*choices, *self.hand_letters, *self.upgrades.values()} - royal
        for old, new in self.upgrades.items():
            key = f"promotion.upgrades.{old}"
            if old in royal and new not in royal:
                raise self.error(key, f"would leave its side without a king. {instead}")
            if old in renewable and new in royal:
                raise self.error(key, f"could give a side a second king. {instead}")
            if old in self.pawns and new in choices:
                raise self.error(key, "repeats a choice in 'promotion.to'. Remove one of them")

    def _piece_forms(self) -> dict[int, str]:
        forms = {piece_code(letter): letter for letter in self.letters}
        forms |= {piece_code(old, form=UPGRADED): new for old, new in self.upgrades.items()}
        if self.settings.drops.captured and self.pawns:
            forms |= {piece_code(x, form=EX_PAWN): x for side in self.promotions for x in side}
        return {code | colour: letter for code, letter in forms.items() for colour in COLOURS}

    def room(self, letter: str, colour: int) -> Squares:
        """Where a piece may go."""
        return self.confined[letter][colour] if letter in self.confined else self.board

    def reach(self, letter: str, colour: int) -> Array:
        """uint64[squares, 2]: all that a piece could reach from each square, by any move."""
        home = self.double_step[colour]
        return lay_out(self.terms[letter], 1 - 2 * colour, self.width, self.height, home).everything

    @functools.cached_property
    def regions(self) -> list[Region]:
        every = self.double_step, self.en_passant, self.drop_region, self.zone, self.flag
        return [*every, *self.confined.values()]

    @functools.cached_property
    def is_handed(self) -> bool:
        """Whether some piece moves differently to the left and to the right."""
        ways = [
            {(x, y, term.style, term.limit, term.moves, term.captures, term.first_only)
             for term in terms for x, y in term.directions}
            for terms in self.terms.values()
        ]  # fmt: skip
        return any(way != {(-x, *rest) for x, *rest in way} for way in ways)

    @property
    def has_mirror(self) -> bool:
        """Whether the rules are the same with the files reversed, castling aside."""
        even = all(
            squares == sum(1 << self.mirror(square) for square in members(squares))
            for region in self.regions
            for squares in region
        )
        # A pass is named for the first piece, which a mirror changes.
        return even and not self.is_handed and not self.settings.pass_when_stuck

    @property
    def is_lopsided(self) -> bool:
        """Whether White's rules differ from Black's, each seen from their own side."""
        keys = self.settings
        castlers = self.castling_kings, self.castling_rooks
        lists = self.promotions, self.flag_pieces, self.may_pass, *castlers
        return (
            any(self.flipped(white) != black for white, black in self.regions)
            or any(white != black for white, black in lists)
            or self.is_handed
            or keys.flag.reply
            or keys.drops.gravity
        )

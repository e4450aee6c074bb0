"""A variant in the terms of variants.ini: its parent's values, with a section's keys laid over."""

import copy
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruleshift.errors import RulesError, suggestion
from ruleshift.rules.ini.pieces import CUSTOM, NAMED, TYPES, checked_betza
from ruleshift.rules.ini.syntax import ENGINE, MAX_RANK, Line, Section

SIDES = ("White", "Black")
EVERY = "*"
"""Stands for all piece types, or all squares."""

# The keys, by the kind of their value, with their defaults. A pair is White's and Black's.
BOOLEANS = {
    "doubleStep": True, "castling": True, "checking": True, "dropChecks": True,
} | dict.fromkeys(
    ("chess960", "mandatoryPiecePromotion", "immobilityIllegal", "mustCapture", "blastOnCapture",
     "flyingGeneral", "perpetualCheckIllegal", "checkCounting", "extinctionPseudoRoyal",
     "extinctionClaim", "flagMove", "flagPieceSafe", "flagPieceBlockedWin", "pieceDrops",
     "capturesToHand", "mustDrop", "shogiPawnDropMateIllegal"),
    False,
)  # fmt: skip
NUMBERS = {"nMoveRule": 50, "nFoldRule": 3, "extinctionPieceCount": 0, "flagPieceCount": 1,
           "extinctionOpponentPieceCount": 0, "connectN": 0}  # fmt: skip
FILE_KEYS = {"maxFile": 8, "castlingKingsideFile": 7, "castlingQueensideFile": 3}
OUTCOMES = {"stalemateValue": "draw", "nFoldValue": "draw", "extinctionValue": "none"}
PIECE_SETS: dict[str, tuple[str, ...]] = {"extinctionPieceTypes": (), "dropNoDoubled": ()}
SIDED_PIECE_SETS = {
    "promotionPieceTypes": (), "castlingKingPiece": ("king",), "castlingRookPieces": ("rook",),
    "flagPiece": (EVERY,), "nMoveRuleTypes": ("pawn",),
}  # fmt: skip
REGIONS = {
    "promotionRegion": (("*8",), ("*1",)), "doubleStepRegion": (("*2",), ("*7",)),
    "dropRegion": ((EVERY,), (EVERY,)), "enPassantRegion": ((EVERY,), (EVERY,)),
    "flagRegion": ((), ()),
}  # fmt: skip
MOBILITY = {f"mobilityRegion{side}{name[0].upper()}{name[1:]}" for side in SIDES for name in TYPES}
OLD_SPELLINGS = {
    "whiteFlag": "flagRegionWhite", "blackFlag": "flagRegionBlack",
    "whiteDropRegion": "dropRegionWhite", "blackDropRegion": "dropRegionBlack",
    "castlingRookPiece": "castlingRookPieces",
}  # fmt: skip
IGNORED = {"pieceToCharTable", "variantTemplate", "pocketSize", "pieceValueMg", "pieceValueEg"}
"""They concern only the engine's display and search."""
_SHARED = [*SIDED_PIECE_SETS, "passOnStalemate", "enPassantRegion", "flagRegion"]
"""The sided keys that can also be set for both sides at once."""
_SIDED = [*SIDED_PIECE_SETS, "passOnStalemate", *REGIONS]
KEYS = {
    *BOOLEANS, *NUMBERS, *FILE_KEYS, *OUTCOMES, *PIECE_SETS, *MOBILITY, *OLD_SPELLINGS, *IGNORED,
    *TYPES, *_SHARED, *(key + side for key in _SIDED for side in SIDES), "maxRank", "startFen",
    "pawnTypes", "promotedPieceType", "promotionRank", "enclosingDrop",
}  # fmt: skip
_SINGLE = ("castlingKingPiece", "flagPiece", "dropNoDoubled")


def _defaults() -> dict[str, Any]:
    sided = {key: (types, types) for key, types in SIDED_PIECE_SETS.items()} | REGIONS
    return {
        **BOOLEANS, **NUMBERS, **FILE_KEYS, **OUTCOMES, **PIECE_SETS,
        **{key + side: pair[i] for key, pair in sided.items() for i, side in enumerate(SIDES)},
        "passOnStalemateWhite": False, "passOnStalemateBlack": False, "maxRank": 8,
        "startFen": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "pawnTypes": ("pawn",), "enclosingDrop": "none",
    }  # fmt: skip


@dataclass
class Definition:
    """Pieces are held by type, such as "rook" or "customPiece1", whatever their letters become."""

    values: dict[str, Any] = field(default_factory=_defaults)
    letters: dict[str, str] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)
    upgrades: dict[str, str] = field(default_factory=dict)
    en_passant_types: set[str] = field(default_factory=set)

    def child(self, section: Section) -> "Definition":
        """Raises RulesError. The keys take effect in a fixed order, not as they were written."""
        if section.faults:
            raise RulesError(section.faults[0])
        if unknown := [line for key, line in section.lines.items() if key not in KEYS]:
            raise _unsupported(unknown)
        lines = {OLD_SPELLINGS[k]: line for k, line in section.lines.items() if k in OLD_SPELLINGS}
        lines |= section.lines
        child = copy.deepcopy(self)
        for name in TYPES:
            if name in lines:
                child._set_piece(name, lines[name])
        child._set_shorthands(lines)
        # A key for both sides is shorter than its forms for one, which must override it.
        for key in sorted(lines, key=len):
            for target in [key + side for side in SIDES] if key in _SHARED else [key]:
                child._set(target, lines[key])
        child._settle_double_step()
        return child

    def _remove(self, name: str) -> None:
        """The type stops being a promotion, even if it comes back under the same letter."""
        self.letters.pop(name, None)
        for side in SIDES:
            key = f"promotionPieceTypes{side}"
            self.values[key] = tuple(other for other in self.values[key] if other != name)

    def _set_piece(self, name: str, line: Line) -> None:
        if line.value.strip() == "-":
            self._remove(name)
            return
        match = re.fullmatch(r"([A-Za-z])(?::(.*))?", line.value.strip())
        if not match or (match[2] is None if name in CUSTOM else match[2] and name in NAMED):
            form = "a letter" if name in NAMED else "a letter and its moves, such as a:BN"
            raise line.error(f"should be {form}, or - for none")
        for holder in [x for x, letter in self.letters.items() if letter == match[1].lower()]:
            self._remove(holder)
        self.letters[name] = match[1].lower()
        self.moves[name] = (
            NAMED.get(name, "K") if match[2] is None else checked_betza(line, match[2])
        )
        if name in CUSTOM and "e" in self.moves[name]:
            self.en_passant_types.add(name)

    def _set_shorthands(self, lines: dict[str, Line]) -> None:
        """Keys that set several others, which can in turn override them."""
        if "pawnTypes" in lines:
            types = self.values["pawnTypes"] = self._types(
                lines["pawnTypes"], lines["pawnTypes"].value
            )
            self.values |= {f"nMoveRuleTypes{side}": types for side in SIDES}
            self.en_passant_types = set(types)
        if "promotionRank" in lines:
            # The engine reads this before the section's own maxRank.
            first, height = lines["promotionRank"].number(1, MAX_RANK), self.values["maxRank"]
            ranks = range(first, MAX_RANK + 1), range(1, height + 2 - first)
            for side, numbers in zip(SIDES, ranks):
                self.values[f"promotionRegion{side}"] = tuple(f"*{rank}" for rank in numbers)

    def _set(self, key: str, line: Line) -> None:
        stem = key.removesuffix("White").removesuffix("Black")
        if key in BOOLEANS or stem == "passOnStalemate":
            self.values[key] = line.boolean()
        elif key in NUMBERS:
            self.values[key] = line.number()
        elif key in FILE_KEYS:
            self.values[key] = line.file()
        elif key in OUTCOMES:
            self.values[key] = line.word(
                "win", "loss", "draw", *["none"] * (key == "extinctionValue")
            )
        elif stem in PIECE_SETS or stem in SIDED_PIECE_SETS:
            self.values[key] = self._types(line, line.value)
            if stem in _SINGLE and len(self.values[key]) > 1:
                raise line.error(f"should be one piece; {ENGINE} reads only the first")
        elif stem in REGIONS or key in MOBILITY:
            self.values[key] = line.squares()
        elif key == "maxRank":
            self.values[key] = line.number(1, MAX_RANK)
        elif key == "startFen":
            self.values[key] = line.value.strip()
        elif key == "promotedPieceType":
            self._set_upgrades(line)
        elif key == "enclosingDrop":
            if line.value not in ("top", "none"):
                raise line.error(f"is '{line.value:.20}', but only top and none can be played")
            self.values[key] = line.value

    def _set_upgrades(self, line: Line) -> None:
        if not re.fullmatch(r"(\s*[A-Za-z]\s*:\s*[A-Za-z-])+\s*|-\s*", line.value):
            raise line.error("should be pairs of letters, such as p:g s:g")
        for old, new in re.findall(r"([A-Za-z])\s*:\s*(.)", line.value):
            (name,) = self._types(line, old)
            self.upgrades.pop(name, None)
            self.upgrades |= dict.fromkeys([name] * (new != "-"), "".join(self._types(line, new)))

    def _types(self, line: Line, text: str) -> tuple[str, ...]:
        letters = "".join(text.lower().split())
        if letters in ("-", EVERY):
            return (EVERY,) if letters == EVERY else ()
        by_letter = {letter: name for name, letter in self.letters.items()}
        for letter in letters:
            if letter not in by_letter:
                known = " ".join(sorted(by_letter))
                raise line.error(f"names '{letter}', which is not among the pieces ({known})")
        return tuple(by_letter[letter] for letter in dict.fromkeys(letters))

    def _settle_double_step(self) -> None:
        """Switching it off clears its regions and the reverse, for the section's children too."""
        keys = [f"doubleStepRegion{side}" for side in SIDES]
        if not self.values["doubleStep"] or not any(self.values[key] for key in keys):
            self.values |= {"doubleStep": False} | dict.fromkeys(keys, ())

    def sided(self, key: str) -> Iterator[Any]:
        """White's value, then Black's."""
        return (self.values[key + side] for side in SIDES)


def _unsupported(lines: list[Line]) -> RulesError:
    first = lines[0]
    by_lower = {key.lower(): key for key in KEYS}
    if first.key.lower() in by_lower:
        return first.error(f"should be '{by_lower[first.key.lower()]}'; keys are case-sensitive")
    # Many real keys resemble those that can be played, so only a near miss is called a typo.
    meant = difflib.get_close_matches(first.key[:60], KEYS, n=1, cutoff=0.9)
    others = ", ".join(f"'{line.key:.40}'" for line in lines[1:6])
    return RulesError(
        f"{first.where}: '{first.key:.60}' is not a key that ruleshift can play"
        f"{f' (nor {others})' if others else ''}.{suggestion(first.key, meant)}"
    )

"""A definition in the keys of the chess family."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ruleshift.rules.ini.definition import EVERY, SIDES, Definition
from ruleshift.rules.ini.pieces import MINOR, ORTHODOX
from ruleshift.rules.ini.syntax import ENGINE, FILES

_RENAMED = {
    "maxFile": "width", "maxRank": "height", "castling": "castling", "chess960": "chess960",
    "mustCapture": "must_capture", "blastOnCapture": "explosions", "checking": "checks",
    "stalemateValue": "stalemate", "nMoveRule": "move_rule", "nFoldValue": "repetition_result",
    "perpetualCheckIllegal": "perpetual_check_loses", "connectN": "line",
}  # fmt: skip


class Untranslatable(ValueError):
    """The message names the key and the reason."""


def changes(definition: Definition, inherited: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that turn `inherited` into the definition."""
    keys = _Translation(definition).settings()
    for table, lower in (
        (keys["pieces"], inherited.get("pieces")),
        (keys["confine"], inherited.get("confine")),
    ):
        gone = False if table is keys["pieces"] else EVERY
        table |= {letter: gone for letter in lower or () if letter not in table}
    upgrades = keys["promotion"]["upgrades"]
    upgrades |= dict.fromkeys(
        inherited.get("promotion", {}).get("upgrades", {}).keys() - upgrades, False
    )
    if definition.letters.keys() <= ORTHODOX and "minor_pieces" not in inherited:
        del keys["minor_pieces"]
    found = _difference(keys, inherited, _DEFAULTS)
    return found | ({"shuffle": False} if inherited.get("shuffle") else {})


def _difference(keys: Mapping[str, Any], inherited: Any, defaults: Any) -> dict[str, Any]:
    found = {}
    for key, value in keys.items():
        # A table of White's and Black's values is one value.
        if isinstance(value, dict) and "white" not in value:
            if inner := _difference(value, inherited.get(key, {}), defaults.get(key, {})):
                found[key] = inner
        elif value != inherited.get(key, defaults.get(key)):
            found[key] = value
    return found


def _pair(white: str, black: str) -> str | dict[str, str]:
    return white if white == black else {"white": white, "black": black}


class _Translation:
    def __init__(self, definition: Definition) -> None:
        self.definition, self.values = definition, definition.values

    def letters(self, types: Iterable[str]) -> str:
        known = self.definition.letters | {EVERY: EVERY}
        return "".join(known[name] for name in dict.fromkeys(types) if name in known)

    def letters_by_side(self, key: str) -> str | dict[str, str]:
        return _pair(*map(self.letters, self.definition.sided(key)))

    def region(self, white: Iterable[str], black: Iterable[str]) -> str | dict[str, str]:
        """One text where Black's squares mirror White's."""
        height = self.values["maxRank"]
        mirrored = {re.sub(r"\d+", lambda rank: str(height + 1 - int(rank[0])), x) for x in white}
        if mirrored != set(black):
            return {"white": " ".join(white), "black": " ".join(black)}
        return " ".join("*last" if word == f"*{height}" else word for word in white)

    def sided_region(self, key: str) -> str | dict[str, str]:
        return self.region(*self.definition.sided(key))

    def settings(self) -> dict[str, Any]:
        values, passes = self.values, list(self.definition.sided("passOnStalemate"))
        return {
            **{ours: values[theirs] for theirs, ours in _RENAMED.items()},
            "start": values["startFen"],
            **self._pieces(),
            **self._castling(),
            "double_step": self.sided_region("doubleStepRegion"),
            "en_passant": self.sided_region("enPassantRegion"),
            "dead_ends": not values["immobilityIllegal"],
            "kings_may_face": not values["flyingGeneral"],
            "pass_when_stuck": passes[0] if passes[0] == passes[1] else SIDES[passes[1]].lower(),
            "repetitions": 2 if values["nFoldRule"] == 1 else values["nFoldRule"],
            "checks_to_win": self._checks_to_win(),
            "promotion": self._promotion(),
            "drops": self._drops(),
            "extinction": self._extinction(),
            "flag": self._flag(),
        }

    def _pieces(self) -> dict[str, Any]:
        definition, values = self.definition, self.values
        pieces, confine = {}, {}
        for name, letter in definition.letters.items():
            betza = definition.moves[name]
            if name == "pawn" or name in definition.en_passant_types:
                pieces[letter] = "e" + betza if "c" in betza and "e" not in betza else betza
            else:
                pieces[letter] = betza.replace("e", "")
            keys = [f"mobilityRegion{side}{name[0].upper()}{name[1:]}" for side in SIDES]
            if any(values.get(key) for key in keys):
                confine[letter] = self.region(*(values.get(key) or (EVERY,) for key in keys))
        resets = self.letters_by_side("nMoveRuleTypes")
        if not isinstance(resets, str):
            raise Untranslatable("'nMoveRuleTypes' must be the same for both sides")
        found = {
            "pieces": pieces,
            "confine": confine,
            "royal": self.letters(["king"]),
            "pawns": self.letters([*values["pawnTypes"], "pawn"]),
            "move_rule_pieces": resets,
            "minor_pieces": self.letters(name for name in definition.letters if name in MINOR),
        }
        return found | ({"blast_proof": self.letters(["pawn"])} if values["blastOnCapture"] else {})

    def _castling(self) -> dict[str, Any]:
        if not self.values["castling"]:
            return {}
        return {
            "castling_king": self.letters_by_side("castlingKingPiece"),
            "castling_rooks": self.letters_by_side("castlingRookPieces"),
            "castling_queenside": FILES[self.values["castlingQueensideFile"] - 1],
            "castling_kingside": FILES[self.values["castlingKingsideFile"] - 1],
        }

    def _promotion(self) -> dict[str, Any]:
        letters = self.definition.letters
        return {
            "region": self.sided_region("promotionRegion"),
            "to": self.letters_by_side("promotionPieceTypes"),
            "forced": self.values["mandatoryPiecePromotion"],
            "upgrades": {
                letters[old]: letters[new]
                for old, new in self.definition.upgrades.items()
                if old in letters and new in letters
            },
        }

    def _drops(self) -> dict[str, Any]:
        values = self.values
        table = {"allowed": values["pieceDrops"], "captured": values["capturesToHand"]}
        if values["pieceDrops"]:
            table |= {
                "region": self.sided_region("dropRegion"),
                "forced": values["mustDrop"],
                "checks": values["dropChecks"],
                "gravity": values["enclosingDrop"] == "top",
                "inner_ranks": self.letters(["pawn"]),
                "one_per_file": self.letters(values["dropNoDoubled"]),
                "no_mate": self.letters(["shogiPawn"] * values["shogiPawnDropMateIllegal"]),
            }
        return table

    def _extinction(self) -> dict[str, Any]:
        values = self.values
        types, value = values["extinctionPieceTypes"], values["extinctionValue"]
        royal = values["extinctionPseudoRoyal"]
        if not types or (value == "none" and not royal):
            return {"pieces": ""}
        if value == "none" and values["blastOnCapture"]:
            raise Untranslatable("'extinctionValue' must say what blowing up a royal piece does")
        if len(self.letters(types)) < len(types) and (values["blastOnCapture"] or not royal):
            raise Untranslatable(
                f"'extinctionPieceTypes' still holds a piece that was removed, so {ENGINE} would "
                "end the game at once. List the pieces again"
            )
        return {
            "pieces": self.letters(types),
            "result": "loss" if value == "none" else value,
            "count": values["extinctionPieceCount"],
            "royal": royal,
            "opponent_count": values["extinctionOpponentPieceCount"],
            "reply": values["extinctionClaim"],
        }

    def _flag(self) -> dict[str, Any]:
        values = self.values
        return {
            "region": self.sided_region("flagRegion"),
            "pieces": self.letters_by_side("flagPiece"),
            "count": max(values["flagPieceCount"], 1),
            "reply": values["flagMove"],
            "safe": values["flagPieceSafe"],
            "blocked": values["flagPieceBlockedWin"],
        }

    def _checks_to_win(self) -> int:
        """The start position gives the number; without one, the first check wins."""
        if not self.values["checkCounting"]:
            return 0
        counts = re.search(r" (\+?)(\d{1,9})\+(\d{1,9})", self.values["startFen"])
        return 1 if not counts else 3 if counts[1] else max(int(counts[2]), int(counts[3]), 1)


# What the family assumes for a key that no file sets. A key that is absent here is always written.
_DEFAULTS: dict[str, Any] = {
    "castling": True, "checks": True, "dead_ends": True, "kings_may_face": True,
    "chess960": False, "must_capture": False, "explosions": False, "pass_when_stuck": False,
    "perpetual_check_loses": False, "repetition_result": "draw", "line": 0, "checks_to_win": 0,
    "en_passant": EVERY, "castling_queenside": "c",
    "promotion": {"forced": False},
    "drops": {"allowed": False, "captured": False, "region": EVERY, "forced": False,
              "checks": True, "gravity": False, "one_per_file": "", "no_mate": ""},
    "extinction": {"pieces": "", "count": 0, "royal": False, "opponent_count": 0, "reply": False},
    "flag": {"region": "", "pieces": EVERY, "count": 1, "reply": False, "safe": False,
             "blocked": False},
}  # fmt: skip

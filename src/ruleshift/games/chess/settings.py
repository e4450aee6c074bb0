"""The keys of a chess-family rules file. docs/rules.md explains each one."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from ruleshift.games.chess.layout import MAX_HEIGHT, MAX_WIDTH
from ruleshift.games.family import Settings, Table

MAX_COUNT = 250
"""Counts are kept in bytes."""


def _both(value: Any) -> Any:
    if isinstance(value, bool):
        value = "*" if value else ""
    if isinstance(value, str):
        return both(value)
    if not isinstance(value, dict):
        raise ValueError('it should be text in quotes, or { white = "...", black = "..." }')
    return value


def _text_or_false(value: Any) -> Any:
    if value is False or isinstance(value, str):
        return None if value is False else value
    raise ValueError("it should be text in quotes, or false for none")


class Sides(Table):
    white: str
    black: str


class Mirrored(Sides):
    """One text for both sides. As a region, Black's is White's upside down."""


def both(text: str) -> Sides:
    return Mirrored(white=text, black=text)


BySide = Annotated[Sides, BeforeValidator(_both)]
Removable = Annotated[str | None, BeforeValidator(_text_or_false)]
Letters = Annotated[str, BeforeValidator(lambda value: "" if value is False else value)]
Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
File = Annotated[str, StringConstraints(pattern="^[a-lA-L]$")]
Outcome = Literal["win", "draw", "loss"]


class Promotion(Table):
    region: BySide = both("*last")
    to: BySide = both("")
    upgrades: dict[str, Removable] = Field(default_factory=dict)
    forced: bool = False


class Drops(Table):
    allowed: bool = False
    captured: bool = False
    region: BySide = both("*")
    forced: bool = False
    checks: bool = True
    gravity: bool = False
    inner_ranks: Letters | None = None
    one_per_file: Letters = ""
    no_mate: Letters = ""


class Extinction(Table):
    pieces: Letters = ""
    result: Outcome = "loss"
    count: Count = 0
    royal: bool = False
    opponent_count: Count = 0
    reply: bool = False


class Flag(Table):
    region: BySide = both("")
    pieces: BySide = both("*")
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = 1
    reply: bool = False
    safe: bool = False
    blocked: bool = False


class ChessSettings(Settings):
    """Where letters default to None, the pawns are meant; minor pieces go by their moves."""

    width: Annotated[int, Field(ge=1, le=MAX_WIDTH)] = 8
    height: Annotated[int, Field(ge=1, le=MAX_HEIGHT)] = 8
    back_rank: BySide | None = None
    shuffle: bool = False

    pieces: dict[str, Removable]
    royal: Letters = ""
    pawns: Letters = ""
    confine: dict[str, BySide] = Field(default_factory=dict)
    dead_ends: bool = True
    double_step: BySide = both("*2")
    en_passant: BySide = both("*")
    promotion: Promotion = Promotion()

    castling: bool = True
    castling_king: BySide = both("k")
    castling_rooks: BySide = both("r")
    castling_queenside: File | None = None
    castling_kingside: File | None = None
    castling_from_move: Annotated[int, Field(ge=1, le=10_000)] = 1
    chess960: bool = False

    self_capture: bool = False
    must_capture: bool = False
    explosions: bool = False
    blast_proof: Letters | None = None
    checks: bool = True
    kings_may_face: bool = True
    pass_when_stuck: Literal[True, False, "white", "black"] = False
    drops: Drops = Drops()

    stalemate: Outcome = "draw"
    move_rule: Annotated[int, Field(ge=0, le=10_000)] = 50
    move_rule_pieces: Letters | None = None
    repetitions: Count = 3
    repetition_result: Outcome = "draw"
    perpetual_check_loses: bool = False
    material_draw: bool = True
    minor_pieces: Letters | None = None
    checks_to_win: Count = 0
    line: Annotated[int, Field(ge=0, le=MAX_WIDTH)] = 0
    extinction: Extinction = Extinction()
    flag: Flag = Flag()

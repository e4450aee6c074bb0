"""Rules: Betza notation, variants.ini and TOML."""

import re
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import ruleshift
from benchmarks.fuzz.playing import use_game, without_programs
from benchmarks.fuzz.target import Target, choosing, chosen
from ruleshift.games.chess.settings import ChessSettings
from ruleshift.rules import ini_sections, reader
from ruleshift.rules.ini import definition, pieces

PLACES = ["chess n", "gardner p", "gardner k", "capablanca a", "crazyhouse p", "atomic q"]
"""A game, and the piece that gets the moves."""
CHESS_MODULES = [f"games.chess.{name}" for name in ("variant", "gaits", "starts", "fen", "words")]
SECTIONS = """
[one:chess]
customPiece1 = a:mRcpR
startFen = rnbakbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBAKBNR w KQkq - 2+2 0 1
checkCounting = true
promotionPieceTypes = aq
mobilityRegionWhiteKing = d* e* *1
[two:one]
flagPiece = k
flagRegionWhite = *8
nMoveRule = 10 # moves
passOnStalemateBlack = true
"""


def betza() -> Target:
    def check(data: bytes, scratch: Path) -> None:
        place, text = chosen(PLACES, data)
        name, letter = place.split()
        use_game(ruleshift.load(name, pieces={letter: text}))

    known = [*pieces.NAMED.values(), "gQ", "NN3", "hlN", "ffrrN", "ifmR4", "fhnZ", "CCJJ GG"]
    seeds = [choosing(PLACES, PLACES[i % len(PLACES)], text) for i, text in enumerate(known)]
    modules = ["rules.betza", *CHESS_MODULES, "games.chess.piece_words", "games.chess.tables"]
    return Target(check, (ruleshift.RulesError,), seeds, "WFDNAHCLZJGKRBQmceinpgfbvlrsh23",
                  modules, 120)  # fmt: skip


def ini() -> Target:
    def check(data: bytes, scratch: Path) -> None:
        (path := scratch / "variants.ini").write_bytes(data)
        name, rules = ini_sections(path)[-1]
        if isinstance(rules, ruleshift.RulesError):
            raise rules
        _use_rules(ruleshift.load(rules), scratch)
        with suppress(ruleshift.RulesError):
            reader.read_rules(f"{path}:{re.sub(r'[/:]', '', name)}")

    parents = (reader.BUNDLED.parent / "ini" / "parents.ini").read_text("utf-8")
    seeds = [SECTIONS, *(f"[my-{text}" for text in parents.split("\n[")[1:])]
    keys = sorted(definition.KEYS - definition.MOBILITY)
    lines = {f"\n{line}\n" for line in parents.splitlines() if " = " in line}
    lines |= {f"\n{key} = {on}\n" for key in definition.BOOLEANS for on in ("true", "false")}
    lines |= {f"\n{key} = {n}\n" for key in definition.NUMBERS for n in (0, 1, 2)}
    lines |= {f"\n{key} = {value}\n" for key in keys for value in ("k", "-")}
    words = [*keys, *sorted(lines), *"=:[]#;*-", "*8", "a*", "e4", "win", "loss", "none", "White"]
    return Target(check, (ruleshift.RulesError,), [seed.encode() for seed in seeds], words,
                  ["rules", *CHESS_MODULES], 2000)  # fmt: skip


def toml() -> Target:
    def check(data: bytes, scratch: Path) -> None:
        (path := scratch / "mine.toml").write_bytes(data)
        with _confined():
            game = ruleshift.load(path)
        _use_rules(game, scratch)

    seeds = [path.read_bytes() for path in sorted(reader.BUNDLED.glob("*.toml"))]
    seeds += [b'parent = "mine.toml"', b'parent = "none.ini:x"\nname = "n\\u00e9"']
    lines = sorted({f"\n{line}\n" for seed in seeds for line in seed.decode().splitlines()})
    words = [*lines, *ChessSettings.model_fields, *"=.{}[],", '""', "true", "1979-05-27"]
    modules = ["rules", "games.family", "games.game", *CHESS_MODULES]
    return Target(check, (ruleshift.RulesError,), seeds, words, modules, 3000)


def _confined() -> ExitStack:
    """A parent may be a bundled game or a file beside its child, and never a program."""
    read = reader._read

    def read_nearby(name: str, folder: Path, children: tuple[Path, ...]) -> ruleshift.Rules:
        if children and re.search(r"[/\\]|^.:", name):
            raise ruleshift.RulesError("this parent is in another folder.")
        return read(name, folder, children)

    patches = ExitStack()
    patches.enter_context(mock.patch.object(reader, "_read", read_nearby))
    patches.enter_context(without_programs())
    return patches


def _use_rules(game: ruleshift.Game, scratch: Path) -> None:
    """Written out as TOML, they must be the same game."""
    use_game(game)
    (path := scratch / "written.toml").write_text(ruleshift.rules_toml(game), "utf-8")
    try:
        again = ruleshift.load(path)
    except ruleshift.RulesError as error:
        raise AssertionError(f"written rules are refused: {error}") from error
    assert again.start().fen() == game.start().fen()
    assert again.describe() == game.describe()

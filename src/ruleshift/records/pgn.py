"""PGN for every chess variant."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from ruleshift.errors import IllegalMove, RecordError
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SWAP
from ruleshift.records.carried import carried_game, carried_text, carry, game_from_text
from ruleshift.records.line import Line, check_length
from ruleshift.records.pgn_syntax import RESULTS, RULES_TAG, SWAP_COMMENT, GameText, split
from ruleshift.records.record import NULL_MOVE, Record, exchange_sides
from ruleshift.rules import bundled_names

if TYPE_CHECKING:
    from ruleshift.games.chess.family import Chess

__all__ = ["ENCODING", "parse", "spell", "split"]

ENCODING = "utf-8-sig"
_USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?",
           "Black": "?"}  # fmt: skip
_DERIVED = {"result", "variant", "setup", "fen", RULES_TAG.lower()}
_ENDINGS = {1: "1-0", -1: "0-1", 0: "1/2-1/2", None: "*"}
_SPECIAL = {SWAP_COMMENT: SWAP, **dict.fromkeys(["--", "Z0", "0000", "@@@@"], NULL_MOVE)}
# The Variant tags that other programs know, where they are not the bundled names.
_VARIANT_TAGS = {"chess960": "Chess960", "3check": "Three-check", "antichess": "Antichess",
                 "kingofthehill": "King of the Hill", "racingkings": "Racing Kings",
                 "atomic": "Atomic", "crazyhouse": "Crazyhouse", "horde": "Horde"}  # fmt: skip
_ALIASES = {
    "chess": ["", "standard", "normal", "classical", "fromposition", "orthodox"],
    "chess960": ["fischerandom", "fischerrandom", "fischerrandomchess", "frc", "960"],
    "3check": ["threecheck"],
    "kingofthehill": ["koth"],
    "crazyhouse": ["zh"],
}
_WRAP = re.compile(r"(.{1,79})(?: |$)")


def _chess(game: Game) -> "Chess":
    if game.rules.family != "chess":
        raise RecordError(f"PGN holds chess variants, and {game.name} is not one.")
    return cast("Chess", game.family)


# ---- Reading


def parse(text: GameText, game: Game | None) -> Record:
    if "\0" in "".join(text.words[:3]):
        raise RecordError("it is not UTF-8 text. Save the file as UTF-8.")
    if text.fault:
        raise RecordError(text.fault)
    check_length(len(text.words))
    tags = {name.lower(): value.strip() for name, value in text.tags.items()}
    game = game or _game_of(tags)
    line = Line(_start(game, tags.get("fen")), len(text.words))
    codes = _read_moves(line, text.words)
    stated = RESULTS.get(tags.get("result", "*"))
    result = RESULTS[text.ending or "*"] if stated is None else stated
    text.tags.pop(RULES_TAG, None)
    return Record(
        line.start, codes, exchange_sides(result, line.start, codes), text.tags, line.jumps
    )


def _game_of(tags: dict[str, str]) -> Game:
    if RULES_TAG.lower() in tags:
        return game_from_text(tags[RULES_TAG.lower()])
    variant = tags.get("variant", "")
    name = _variant_names().get(_letters(variant), variant)
    # Only Chess960 writes castling rights as files, and some programs leave out its Variant tag.
    if name == "chess" and re.search(r" [wb] [KQkq]*[A-Ha-h]", tags.get("fen", "")):
        name = "chess960"
    return carried_game(name)


def _letters(name: str) -> str:
    return re.sub(r"[\s_?-]", "", name.lower())


@functools.cache
def _variant_names() -> dict[str, str]:
    names = {_letters(name): name for name in bundled_names()}
    names |= {alias: name for name, aliases in _ALIASES.items() for alias in aliases}
    return {f"{alias}chess": name for alias, name in names.items()} | names


@functools.lru_cache(maxsize=64)
def _start(game: Game, fen: str | None) -> Position:
    _chess(game)
    if fen:
        return game.position(fen)
    if len(game.starts) == 1:
        return game.start()
    usual = game.position(_USUAL_START)
    if not (game.starts == usual.state).all(axis=1).any():
        raise RecordError(f"{game.name} has many starts, so the game needs a FEN tag.")
    return usual


def _read_moves(line: Line, words: list[str]) -> list[int]:
    """SAN is the family's business; the swap and null moves between its runs are read here."""
    family, first = _chess(line.game), 0
    for index in [index for index, word in enumerate(words) if word in _SPECIAL]:
        line.play(family.read_san_line(line.state, words[first:index]))
        if _SPECIAL[words[index]] == NULL_MOVE:
            _skip_turn(line)
        elif not line.play([SWAP]):
            raise RecordError(f"the sides cannot be swapped in {line.position()}.")
        first = index + 1
    return line.codes + family.read_san_line(line.state, words[first:])


def _skip_turn(line: Line) -> None:
    """A pass where the rules have one, and a null move anywhere else."""
    family = _chess(line.game)
    try:
        line.play(family.read_san_line(line.state, ["--"]))
    except IllegalMove:
        line.codes.append(NULL_MOVE)
        line.jump(family.read_state(_after_null_move(family.spell_state(line.state))))


def _after_null_move(fen: str) -> str:
    board, colour, castling, _, *checks, clock, number = fen.split()
    counters = str(int(clock) + 1), str(int(number) + (colour == "b"))
    return " ".join([board, "w" if colour == "b" else "b", castling, "-", *checks, *counters])


# ---- Writing


def spell(record: Record) -> str:
    ending = _ENDINGS[exchange_sides(record.result, record.start, record.codes)]
    own = {re.sub(r"\W", "_", name, flags=re.ASCII): value for name, value in record.tags.items()}
    tags = {name: own.pop(name, unknown) for name, unknown in _ROSTER.items()}
    tags |= {"Result": ending, **_rules_tags(record.game), **_start_tags(record.start)}
    tags |= {name: value for name, value in own.items() if name.lower() not in _DERIVED}
    head = "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
    moves = _WRAP.sub("\\1\n", " ".join([*_spell_moves(record), ending]))
    return f"{head}\n{moves}\n"


def _escaped(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]", " ", value))


@functools.lru_cache(maxsize=64)
def _rules_tags(game: Game) -> dict[str, str]:
    name = carry(game.rules)
    if not isinstance(name, str):
        return {"Variant": game.name, RULES_TAG: carried_text(game)}
    return {} if name == "chess" else {"Variant": _VARIANT_TAGS.get(name, name)}


def _start_tags(start: Position) -> dict[str, str]:
    game = start.game
    fen = game.family.spell_state(start.state)
    # Other programs do not know the word that the pie rule adds, so it is written only if needed.
    if game.swap and game.position(fen).fen() != start.fen():
        return {"SetUp": "1", "FEN": start.fen()}
    if fen == _USUAL_START and [fen] == list(map(game.family.spell_state, game.starts[:2])):
        return {}
    return {"SetUp": "1", "FEN": fen}


def _spell_moves(record: Record) -> Iterator[str]:
    codes, first = record.codes, 0
    if any(codes[ply - 1] != NULL_MOVE for ply in record.jumps):
        raise RecordError("PGN cannot change the position in mid-game. Write a .jsonl file.")
    line = Line(record.start, len(codes))
    for index in [index for index, code in enumerate(codes) if code in (SWAP, NULL_MOVE)]:
        null = codes[index] == NULL_MOVE
        yield from _numbered(line, codes[first:index], ["--"] if null else [])
        if null:
            line.codes.append(NULL_MOVE)
            line.jump(record.jumps[index + 1])
        else:
            line.play(codes[first : index + 1])
            yield SWAP_COMMENT
        first = index + 1
    yield from _numbered(line, codes[first:], [])


def _numbered(line: Line, codes: Sequence[int], then: list[str]) -> Iterator[str]:
    family = _chess(line.game)
    words = family.spell_san_line(line.state, list(codes)) + then
    first = 2 * family.move_number(line.state) + family.colour(line.state)
    if words and first % 2:
        yield f"{first // 2}..."
    for ply, word in enumerate(words, first):
        yield word if ply % 2 else f"{ply // 2}. {word}"

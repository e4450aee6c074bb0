"""A record to SGF."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from ruleshift.errors import RecordError
from ruleshift.games.game import Game, Position
from ruleshift.games.referee import SWAP
from ruleshift.kernel import Array
from ruleshift.records import sgf_terms as terms
from ruleshift.records.carried import carried_text
from ruleshift.records.line import Line
from ruleshift.records.record import NULL_MOVE, Record, exchange_sides
from ruleshift.records.sgf_syntax import spell_property
from ruleshift.records.sgf_terms import COLOURS, board_of

if TYPE_CHECKING:
    from ruleshift.games.go.family import Go

_NODES_A_LINE = 12
_PROPERTY_NAMES = {tag: name for name, tag in terms.TAG_NAMES.items()}


def spell(record: Record) -> str:
    if NULL_MOVE in record.codes:
        raise RecordError("SGF has no null move. Write a .jsonl file.")
    line = Line(record.start, len(record.codes))
    nodes: list[str] = []
    for end in sorted({*record.jumps, len(record.codes)}):
        codes = record.codes[len(line.codes) : end]
        nodes += _moves(record.game, line.state, codes)
        line.play(codes)
        if end in record.jumps:
            nodes += filter(None, [_set_up(record.game, line.state, record.jumps[end])])
            line.jump(record.jumps[end])
    rows = [
        _game_properties(record.game) + _start_properties(record.start),
        _tag_properties({**record.tags, "Result": _result(record, line)}),
        *(
            ";" + ";".join(nodes[i : i + _NODES_A_LINE])
            for i in range(0, len(nodes), _NODES_A_LINE)
        ),
    ]
    return "(;" + "\n".join(rows) + ")\n"


@functools.lru_cache(maxsize=64)
def _game_properties(game: Game) -> str:
    board, family = board_of(game), game.rules.family
    size = str(board.width) if board.width == board.height else f"{board.width}:{board.height}"
    komi = f"KM[{cast('Go', board).settings.komi:g}]" if family == "go" else ""
    rules = spell_property(terms.RULES, carried_text(game))
    return f"FF[4]GM[{terms.GAME_NUMBERS[family]}]CA[UTF-8]SZ[{size}]{komi}{rules}"


def _start_properties(start: Position) -> str:
    game = start.game
    stones = _set_up(game, terms.empty_board(game).state, start.state)
    if stones or (start.state != game.starts[0]).any():
        return stones + spell_property(terms.START, start.fen())
    return ""


def _tag_properties(tags: dict[str, str]) -> str:
    known = [
        spell_property(_PROPERTY_NAMES[tag], str(value))
        for tag, value in tags.items()
        if tag in _PROPERTY_NAMES
    ]
    own = [
        f"{tag.replace(':', '_')}:{value}"
        for tag, value in tags.items()
        if tag not in _PROPERTY_NAMES
    ]
    return "".join(known) + (spell_property(terms.TAG, *own) if own else "")


def _result(record: Record, line: Line) -> str:
    for_black = exchange_sides(record.result, record.start, record.codes)
    stated = str(record.tags.get("Result", ""))
    if stated and terms.read_result(stated) == for_black and stated != "*":
        return stated
    if not for_black:
        return "?" if for_black is None else "0"
    margin = ""
    if record.game.rules.family == "go" and line.position().result == record.result:
        margin = f"{abs(cast('Go', record.game.family).score(line.state)):g}"
    return f"{COLOURS[for_black < 0]}+{margin}"


def _moves(game: Game, state: Array, codes: Sequence[int]) -> Iterator[str]:
    colour = board_of(game).colour(state)
    for code in codes:
        if code != SWAP:
            yield f"{COLOURS[colour]}[{_spell_move(game, code)}]"
            colour = 1 - colour
        elif game.rules.family == "hex":
            yield f"{COLOURS[colour]}[swap-sides]"
        else:
            # SGF has no swap for Go, and other programs would take one for a bad move.
            yield f"{terms.SWAP_NODE}[]C[The players swap sides.]"


@functools.lru_cache(maxsize=4096)
def _spell_move(game: Game, code: int) -> str:
    return terms.spell_point(game, board_of(game).point(code))


def _set_up(game: Game, before: Array, after: Array) -> str:
    """The properties that turn one position into another."""
    board = board_of(game)
    old_black, old_white = map(set, board.stones(before))
    black, white = map(set, board.stones(after))
    changes = {
        "AB": black - old_black,
        "AW": white - old_white,
        "AE": (old_black | old_white) - black - white,
    }
    text = "".join(
        spell_property(name, *(terms.spell_point(game, point) for point in sorted(points)))
        for name, points in changes.items()
        if points
    )
    if text or board.colour(before) != board.colour(after):
        text += f"PL[{COLOURS[board.colour(after)]}]"
    return text

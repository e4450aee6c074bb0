"""The main line of an SGF game to a record."""

import re
from collections.abc import Iterable
from itertools import groupby, takewhile

import numpy as np

from ruleshift.errors import RecordError
from ruleshift.games.boards.board import Point
from ruleshift.games.game import Game
from ruleshift.games.referee import SWAP
from ruleshift.records import sgf_terms as terms
from ruleshift.records.carried import carried_game, game_from_text
from ruleshift.records.line import Line, check_length
from ruleshift.records.record import Record, exchange_sides
from ruleshift.records.sgf_syntax import GameText, read_number, read_text, values
from ruleshift.records.sgf_terms import COLOURS, board_of, codes_of, points_of

_SETUP = ("AB", "AW", "AE", "PL")
_STEPS = {*COLOURS, *_SETUP, terms.SWAP_NODE}
_USUAL_SIZES = {"go": "19", "hex": "11"}
_MIRRORING_SWAPS = ("swap-pieces", "swap")


class _Unplayable(RecordError):
    """A move that the rules refuse, whatever came before it."""


def parse(text: GameText, game: Game | None) -> Record:
    if text.fault:
        raise RecordError(text.fault)
    steps = [step for step in text.properties if step[0] in _STEPS]
    check_length(len(steps))
    info = _info(text)
    game = game or (game_from_text(info[terms.RULES]) if terms.RULES in info else None)
    if game:
        _check_board(game, info)
        walk = _Walk(game, info, steps)
    else:
        walk = _walk_by_guessed_rules(info, steps)
    line = walk.line
    result = terms.read_result(info["RE"]) if "RE" in info else walk.resigned
    if not walk.mirrored:
        result = exchange_sides(result, line.start, line.codes)
    return Record(line.start, line.codes, result, _tags(text, info), line.jumps)


def _info(text: GameText) -> dict[str, str]:
    """The first value of each property that describes the game."""
    first = dict(reversed(text.properties))
    # Later comments are about moves.
    if "C" not in dict(takewhile(lambda pair: pair[0] not in ("B", "W"), text.properties)):
        first.pop("C", None)
    wanted = ["GM", "SZ", "KM", terms.RULES, terms.START, *terms.TAG_NAMES]
    charset = first.get("CA", "utf-8").strip()
    info = {name: read_text(values(first[name])[0], charset) for name in wanted if name in first}
    return info | {"CA": charset}


def _tags(text: GameText, info: dict[str, str]) -> dict[str, str]:
    tags = {tag: info[name] for name, tag in terms.TAG_NAMES.items() if name in info}
    for value in [v for name, own in text.properties if name == terms.TAG for v in values(own)]:
        name, _, tags_value = read_text(value, info["CA"]).partition(":")
        tags[name] = tags_value
    return tags


def _family_and_size(info: dict[str, str]) -> tuple[str, int, int]:
    number = info.get("GM", "").strip() or "1"
    family = next((name for name, known in terms.GAME_NUMBERS.items() if known == number), None)
    if family is None:
        raise RecordError(f"GM[{number:.20}] is neither Go (1) nor Hex (11).")
    text = info.get("SZ", "").strip() or _USUAL_SIZES[family]
    size = re.fullmatch(r"(\d{1,4})(?:\s*:\s*(\d{1,4}))?", text)
    if not size:
        raise RecordError(f"SZ[{text:.20}] is not a board size like SZ[19] or SZ[9:13].")
    return family, int(size[1]), int(size[2] or size[1])


def _check_board(game: Game, info: dict[str, str]) -> None:
    board, (family, width, height) = board_of(game), _family_and_size(info)
    if (family, width, height) != (game.rules.family, board.width, board.height):
        raise RecordError(
            f"it is {family} on {width}x{height}, and {game.name} is "
            f"{game.rules.family} on {board.width}x{board.height}."
        )


def _walk_by_guessed_rules(info: dict[str, str], steps: list[tuple[str, str]]) -> "_Walk":
    """SGF states the board and the komi. Whether suicide or a swap is allowed shows in the play."""
    family, width, height = _family_and_size(info)
    # Spelt as the bundled files spell it, so that the same rules get the same digest.
    changes: dict[str, object] = {"width": width} | ({"height": height} if height != width else {})
    name = f"{family}-{width}x{height}"

    def walk(name: str, **more: object) -> _Walk:
        game = carried_game({"name": name, "parent": family, "changes": changes | more})
        return _Walk(game, info, steps)

    if family == "hex":
        swap = any(value.strip().lower().startswith("swap") for _, value in steps)
        return walk(f"{name} (swap)", swap=True) if swap else walk(name)
    komi = read_number("KM", info.get("KM", "").strip() or "0")
    try:
        return walk(f"{name} (komi {komi:g})", komi=komi)
    except _Unplayable:
        return walk(f"{name} (komi {komi:g}, suicide)", komi=komi, suicide=True)


class _Walk:
    """Plays a main line: by the rules where they allow it, and by a jump where they do not."""

    def __init__(self, game: Game, info: dict[str, str], steps: list[tuple[str, str]]) -> None:
        self._game, self._board, self._codes = game, board_of(game), codes_of(game)
        start = terms.empty_board(game)
        if terms.START in info:
            start = game.position(info[terms.START])
            # The stones before the first move are only there for other programs.
            steps = steps[len(list(takewhile(lambda step: step[0] in _SETUP, steps))) :]
        self.line = Line(start, len(steps))
        self.mirrored = False
        """Whether the file's swap mirrored the board and kept the colours; ours does neither."""
        self.resigned: int | None = None
        """The result for Black, if a move says that its player gave up."""
        self._colour = self._board.colour(start.state)
        self._waiting: list[int] = []
        for is_setup, run in groupby(steps, lambda step: step[0] in _SETUP):
            if is_setup:
                self._set_up(run)
            else:
                self._moves(*zip(*run))

    def _moves(self, names: tuple[str, ...], texts: tuple[str, ...]) -> None:
        turns = (COLOURS * len(names))[self._colour :][: len(names)]
        if "".join(names) == turns and not self.mirrored and self._codes.keys() >= set(texts):
            # Nearly every game is plain points in turn, which need no loop in Python.
            self._waiting = list(map(self._codes.__getitem__, texts))
            self._colour ^= len(names) % 2
        else:
            for name, text in zip(names, texts):
                self._move(name, text)
        self._play_waiting()

    def _move(self, name: str, text: str) -> None:
        if text not in self._codes or name == terms.SWAP_NODE:
            text = "swap-sides" if name == terms.SWAP_NODE else text.strip().lower()
            if text not in self._codes:
                self._move_in_words(name, text)
                return
        colour = int((name == "W") ^ self.mirrored)
        if colour != self._colour:
            self._play_waiting()
            self._keep_stones(colour)
        code = self._board.code(*self._point(text)) if self.mirrored else self._codes[text]
        self._waiting.append(code)
        self._colour = 1 - colour

    def _move_in_words(self, name: str, text: str) -> None:
        self._play_waiting()
        where = f"move {len(self.line.codes) + 1}, {name}[{text:.20}],"
        if text in ("resign", "forfeit"):
            self.resigned = -1 if name == "B" else 1
        elif text not in ("swap-sides", *_MIRRORING_SWAPS):
            raise RecordError(f"{where} is not a point of the board.")
        elif text in _MIRRORING_SWAPS and self._board.width != self._board.height:
            raise RecordError(f"{where} needs a board with equal sides.")
        elif not self.line.play([SWAP]):
            raise RecordError(f"{where} is a swap, which {self._game.name} does not allow there.")
        else:
            self.mirrored = text in _MIRRORING_SWAPS

    def _play_waiting(self) -> None:
        line, waiting, self._waiting = self.line, np.array(self._waiting, np.int32), []
        played = line.play(waiting)
        while played < len(waiting):
            # Forgetting the past allows play after two passes, and under any ko rule.
            colour = self._board.colour(line.state)
            self._keep_stones(colour)
            more = line.play(waiting[played:])
            if not more:
                text = terms.spell_point(self._game, self._board.point(int(waiting[played])))
                raise _Unplayable(
                    f"move {len(line.codes) + 1}, {COLOURS[colour]}[{text}], is not legal."
                )
            played += more

    def _keep_stones(self, colour: int) -> None:
        self.line.jump(self._board.setup_state(*self._board.stones(self.line.state), colour))

    def _set_up(self, steps: Iterable[tuple[str, str]]) -> None:
        """Take the steps together, since a group may lack liberties half way through."""
        stones = [set(points) for points in self._board.stones(self.line.state)]
        for name, text in steps:
            if name == "PL":
                self._colour = int((text.strip().upper() in ("W", "2")) ^ self.mirrored)
                continue
            points = {point for value in values(text) for point in self._rectangle(value)}
            stones = [own - points for own in stones]
            if name != "AE":
                stones[(name == "AW") ^ self.mirrored] |= points
        self.line.jump(self._board.setup_state(stones[0], stones[1], self._colour))

    def _rectangle(self, value: str) -> list[Point]:
        """A point, or the rectangle between two: aa:bc is six points."""
        if not value.strip():
            return []
        columns, rows = zip(*map(self._point, value.split(":", 1)))
        return [
            (column, row)
            for column in range(min(columns), max(columns) + 1)
            for row in range(min(rows), max(rows) + 1)
        ]

    def _point(self, text: str) -> Point:
        point = points_of(self._game).get(text.strip().lower())
        if point is None:
            raise RecordError(f"[{text:.20}] is not a point of the board.")
        return point[::-1] if self.mirrored else point

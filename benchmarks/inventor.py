"""Rule sets drawn at random, over every family and every key. Some of them do not load."""

import functools
import random
import re
import string
from typing import Any

from ruleshift.games.chess.variant import FILES, Variant
from ruleshift.rules import bundled_names, read_rules

Keys = dict[str, Any]
OUTCOMES = ("win", "draw", "loss")
ORTHODOX = {"p": "fmWfceFifmnD", "n": "N", "b": "B", "r": "R", "q": "Q", "k": "K"}
MOST_MOBILE = ("QNNCCZZ", "KNDAHCZG", "QpQgQ", "nNnCnZnGnHnDnA", "QimNN")
CHESS_SHARE = 0.6


def invent(dice: random.Random) -> tuple[str, Keys]:
    """A bundled game, and the keys that change it."""
    if dice.random() < CHESS_SHARE:
        parent, keys = _Chess(dice).invent()
    else:
        parent, keys = dice.choice([_lines, _lines, _hex, _othello, _go, _go, _designed])(dice)
    return parent, keys | {"swap": dice.random() < 0.25, "misere": dice.random() < 0.15}


def _between(dice: random.Random, low: int, high: int) -> int:
    """Each limit gets a sixth of the draws."""
    return dice.choice([low, high, *[dice.randint(low, high)] * 4])


def _stones(dice: random.Random, width: int, height: int, gravity: bool = False) -> Keys:
    """A start with no stones, with a few, or with no room left."""
    if dice.random() < 0.6:
        return {}
    share = dice.choice([0.05, 0.3, 0.6, 0.9, 1])
    weights = [1 - share, *dice.choice([(share / 2, share / 2)] * 3 + [(share, 0)])]
    columns = [dice.choices(".xo", weights, k=height) for _ in range(width)]
    if gravity:
        columns = [sorted(column, key=lambda cell: cell != ".") for column in columns]
    return {"start": "/".join(map("".join, zip(*columns))) + " " + dice.choice("xo")}


def _lines(dice: random.Random) -> tuple[str, Keys]:
    parent = dice.choice(["connect-four", "mnk"])
    width, height = _between(dice, 1, 26), _between(dice, 1, 26)
    line = _between(dice, 2, max(2, dice.choice([5, width, height])))
    start = _stones(dice, width, height, gravity=parent == "connect-four")
    return parent, {"width": width, "height": height, "line": line} | start


def _sides(dice: random.Random, low: int, high: int, step: int = 1) -> Keys:
    width, other = (step * _between(dice, low // step, high // step) for _ in range(2))
    return {"width": width, "height": dice.choice([width, other])}


def _hex(dice: random.Random) -> tuple[str, Keys]:
    sides = _sides(dice, 1, 26)
    return "hex", sides | _stones(dice, **sides)


def _othello(dice: random.Random) -> tuple[str, Keys]:
    sides = _sides(dice, 4, 26, step=2)
    return "othello", sides | _stones(dice, **sides)


def _go(dice: random.Random) -> tuple[str, Keys]:
    sides = _sides(dice, 2, 19)
    start = _stones(dice, **sides)
    if not start and min(sides.values()) >= 7 and dice.random() < 0.5:
        start = {"handicap": _between(dice, 2, 9)}
    komi = dice.choice([7.5, 0, _between(dice, -2000, 2000) / 2])
    return "go", sides | start | {"komi": komi, "suicide": dice.random() < 0.5}


def _designed(dice: random.Random) -> tuple[str, Keys]:
    """The bundled games that are written in Python."""
    pits, size, boxes = _between(dice, 1, 20), _between(dice, 2, 13), _sides(dice, 1, 12)
    mancala = {"pits": pits, "seeds": _between(dice, 1, 50), "captures": dice.random() < 0.5}
    holes = ",".join(str(dice.randrange(9)) for _ in range(2 * pits + 2))
    widths = [2 * size - 1 - abs(row) for row in range(1 - size, size)]
    hexagon = "/".join("".join(dice.choices("......xo", k=width)) for width in widths)
    # Every second row has dots, and between them lines, of which some are drawn.
    dots = "#" + "".join(dice.choice("..#") + "#" for _ in range(boxes["width"]))
    grid = f"/{len(dots)}/".join([dots] * (boxes["height"] + 1))
    parent, keys, start = dice.choice(
        [
            ("mancala", mancala, holes),
            ("havannah", {"size": size}, hexagon),
            ("dots-and-boxes", boxes, grid),
        ]
    )
    return parent, keys | ({"start": f"{start} second"} if dice.random() < 0.3 else {})


def _betza_term(dice: random.Random) -> str:
    atom, style = dice.choice("WFDNAHCZGWFNKRBQ"), dice.choice(["", "", "", "", "n", "p", "g"])
    if style == "n" and atom in "RBQ":
        style = ""
    rides = style != "n" and (style != "" or dice.random() < 0.2)
    length = dice.choice([atom, str(dice.randint(2, 9))]) if rides else ""
    use = dice.choice(["", "", "", "", "m", "c", "ce", "e", "i", "im"])
    sides = dice.choice(["", "", "", "", "f", "b", "l", "s", "v", "fs", "fr", "lb", "fh", "hr"])
    return sides + use + style + atom + length


@functools.cache
def _variants() -> list[Variant]:
    return [Variant(rules) for rules in map(read_rules, bundled_names()) if rules.family == "chess"]


class _Chess:
    """Either a bundled variant with a few changes, or a new game with a board and pieces."""

    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.width, self.height, self.letters, self.royal = 8, 8, "".join(ORTHODOX), "k"

    def invent(self) -> tuple[str, Keys]:
        dice = self.dice
        if dice.random() < 0.25:
            parent = dice.choice(_variants())
            self.width, self.height = parent.width, parent.height
            self.letters, self.royal = "".join(parent.letters), "".join(parent.royal)
            return parent.rules.name, self._some(self._rules(), 0.1)
        self.width = dice.choice([8, 12, _between(dice, 1, 12), _between(dice, 4, 12)])
        self.height = dice.choice([8, 10, _between(dice, 1, 10), _between(dice, 4, 10)])
        keys = {"width": self.width, "height": self.height} | self._pieces()
        keys |= self._some(self._rules(), dice.choice([0.05, 0.2, 0.5]))
        keys["promotion"] = {"to": self._commoners(), **keys.get("promotion", {})}
        if self.height >= 4 and dice.random() < 0.4:
            return "chess", keys | {"back_rank": self._back_rank(), "shuffle": self._chance(0.15)}
        return "chess", keys | {"start": self._fen(keys)}

    def _chance(self, share: float) -> bool:
        return self.dice.random() < share

    def _some(self, keys: Keys, share: float) -> Keys:
        """This share of the keys. A table that is chosen keeps its first, and half of the rest."""
        chosen = {key: value for key, value in keys.items() if self._chance(share)}
        for name in ("promotion", "drops", "extinction", "flag"):
            if self._chance(min(0.5, 2 * share)):
                first, *rest = keys[name].items()
                chosen[name] = dict([first, *(item for item in rest if self._chance(0.5))])
            else:
                chosen.pop(name, None)
        return chosen

    def _pieces(self) -> Keys:
        dice = self.dice
        more = dice.sample(string.ascii_lowercase, dice.choice([0, 1, 3, 6, 26]))
        pieces: Keys = ORTHODOX | {letter: self._betza(len(more) < 26) for letter in more}
        pieces |= {letter: self._betza(True) for letter in ORTHODOX if self._chance(0.15)}
        pieces |= {letter: False for letter in "nbq" if self._chance(0.1)}
        self.letters = "".join(letter for letter, moves in pieces.items() if moves is not False)
        self.royal = dice.choice(["k"] * 8 + ["", "", "k" + self._letters(1), self._letters(1)])
        pawns = dice.choice(["p"] * 5 + ["", "p" + self._commoners()[:2]])
        return {"pieces": pieces, "royal": self.royal, "pawns": pawns}

    def _betza(self, lavish: bool) -> str:
        dice = self.dice
        if lavish and self._chance(0.15):
            return dice.choice([*MOST_MOBILE, ""])
        return "".join(_betza_term(dice) for _ in range(dice.randint(1, 4 if lavish else 1)))

    def _letters(self, most: int = 4) -> str:
        count = min(self.dice.randint(1, most), len(self.letters))
        return "".join(self.dice.sample(self.letters, count))

    def _list(self) -> str:
        return self.dice.choice([self._letters(), self._letters(1), self._letters(1), "*", ""])

    def _commoners(self) -> str:
        return "".join(x for x in self._letters(self.dice.choice([4, 26])) if x not in self.royal)

    def _area(self) -> str:
        dice = self.dice
        left, right = (dice.choice(FILES[: self.width]) for _ in range(2))
        low, high = (dice.randint(1, self.height) for _ in range(2))
        block, ranks = f"{left}-{right}{low}-{high}", f"*{low}-{high}"
        return dice.choice(
            ["*", "", "*last", f"{left}*", f"{left}{low} {right}{high}", block, ranks]
        )

    def _sided(self, draw: Any) -> Any:
        return {"white": draw(), "black": draw()} if self._chance(0.2) else draw()

    def _rules(self) -> Keys:
        """A value for each key that is not about the board, the pieces or the start."""
        dice, on = self.dice, self._chance

        def region() -> Any:
            return self._sided(self._area)

        def count() -> int:
            return dice.choice([1, 1, 2, 2, 3, 5, 250])

        return {
            "confine": {letter: region() for letter in self._letters(2)},
            "dead_ends": False,
            "double_step": region(),
            "en_passant": region(),
            "promotion": {
                "upgrades": dict(zip(self._letters(), self._commoners() + self._letters(1))),
                "region": region(),
                "to": self._sided(self._commoners),
                "forced": True,
            },
            "castling": on(0.7),
            "castling_king": self._sided(self._letters),
            "castling_rooks": self._sided(self._letters),
            "castling_queenside": dice.choice(FILES[: self.width]),
            "castling_kingside": dice.choice(FILES[: self.width]),
            "castling_from_move": _between(dice, 1, dice.choice([20, 10_000])),
            "chess960": True,
            "self_capture": True,
            "must_capture": True,
            "explosions": True,
            "blast_proof": self._list(),
            "checks": False,
            "kings_may_face": False,
            "pass_when_stuck": dice.choice([True, "white", "black"]),
            "drops": {
                "allowed": on(0.9),
                "captured": True,
                "region": region(),
                "forced": on(0.5),
                "checks": False,
                "gravity": on(0.5),
                "inner_ranks": self._list(),
                "one_per_file": self._list(),
                "no_mate": self._list(),
            },
            "stalemate": dice.choice(OUTCOMES),
            "move_rule": dice.choice([0, 1, 10, 10_000]),
            "move_rule_pieces": self._list(),
            "repetitions": dice.choice([0, 2, 5, 250]),
            "repetition_result": dice.choice(OUTCOMES),
            "perpetual_check_loses": True,
            "material_draw": False,
            "minor_pieces": self._list(),
            "checks_to_win": count(),
            "line": _between(dice, 1, 12),
            "extinction": {
                "pieces": self._list(),
                "result": dice.choice(OUTCOMES),
                "count": count() - 1,
                "royal": True,
                "opponent_count": count(),
                "reply": True,
            },
            "flag": {
                "region": region(),
                "pieces": self._sided(self._list),
                "count": count(),
                "reply": True,
                "safe": True,
                "blocked": True,
            },
        }

    def _back_rank(self) -> str:
        """With gaps, and rooks where they can castle."""
        dice, others = self.dice, [x for x in self.letters + "...rr" if x not in self.royal]
        rank = dice.choices(others, k=self.width)
        if "r" not in self.royal and self._chance(0.7):
            rank[0] = rank[-1] = "r"
        rank[dice.randrange(self.width)] = self.royal[:1] or "k"
        return "".join(rank)

    def _fen(self, keys: Keys) -> str:
        """From bare kings to a full board, with walls, promoted pieces and full hands."""
        dice, width, squares = self.dice, self.width, self.width * self.height
        commoners = [x for x in self.letters if x not in self.royal] or ["p"]
        upgrades = keys["promotion"].get("upgrades", {})
        kinds = dice.choice([commoners, commoners, dice.choices(commoners, k=2)])
        kinds = [*kinds, *(f"+{x}" for x in upgrades if x in commoners), "*", kinds[0] + "~"]
        share, apart = dice.choice([0.05, 0.15, 0.4, 0.7, 1]), self._chance(0.6)
        cells = [dice.choice(kinds) if self._chance(share) else " " for _ in range(squares)]
        for square in range(squares):
            if square >= squares // 2 if apart else self._chance(0.5):
                cells[square] = cells[square].upper()
        for first, spell in ((0, str.lower), (squares - width, str.upper)):
            if self._chance(0.5):
                cells[first : first + width] = spell(self._back_rank()).replace(".", " ")
            elif self.royal:
                cells[first + dice.randrange(width)] = spell(self.royal[0])
        rows = "/".join("".join(cells[i : i + width]) for i in range(0, squares, width))
        fen = re.sub(" +", lambda gap: str(len(gap[0])), rows)
        if keys.get("drops", {}).get("allowed"):
            held = dice.choice([0, 3, 30, 250 - squares])
            fen += f"[{''.join(dice.choices(commoners + [x.upper() for x in commoners], k=held))}]"
        clock = dice.choice([0, 0, 0, 90])
        return f"{fen} {dice.choice('wwb')} KQkq - {clock} {dice.choice([1, 50, 1_000_000])}"

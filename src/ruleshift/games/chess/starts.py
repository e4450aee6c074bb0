"""Start positions as FEN: the one given, a back rank behind pawns, or its Chess960 shuffles."""

import itertools
import math
import re
from collections import Counter

from ruleshift.games.chess.settings import Sides
from ruleshift.games.chess.variant import Variant
from ruleshift.rules import Rules

MAX_STARTS = 960
"""A wider board has far more shuffles; this many are taken, spread over them all."""
_STRIDE = 1_000_003
"""A prime above every factor of the number of shuffles, so that its multiples never repeat."""


def start_fens(variant: Variant) -> list[str]:
    keys = variant.settings
    if keys.start is not None:
        if _set_later(variant.rules, "back_rank", "start") or (
            keys.shuffle and _set_later(variant.rules, "shuffle", "start")
        ):
            key = "back_rank" if _set_later(variant.rules, "back_rank", "start") else "shuffle"
            raise variant.error(key, "has no effect, since a parent sets 'start'. Set that instead")
        return [keys.start]
    if keys.back_rank is None:
        raise variant.error("start", "is missing. Give the start position as a FEN")
    white, black = _back_ranks(variant, keys.back_rank)
    if not keys.shuffle:
        return [_behind_pawns(variant, white, black)]
    if white != black:
        raise variant.error("shuffle", "needs the same 'back_rank' for both sides")
    return [_behind_pawns(variant, rank, rank) for rank in _shuffles(variant, white)]


def _set_later(rules: Rules | None, key: str, other: str) -> bool:
    while rules and other not in rules.changes:
        if key in rules.changes:
            return True
        rules = rules.parent
    return False


def _back_ranks(variant: Variant, sides: Sides) -> list[str]:
    ranks = ["".join(text.lower().split()) for text in (sides.white, sides.black)]
    fix = "Change it, or give the whole position as 'start'"
    for rank in ranks:
        if len(rank) != variant.width:
            raise variant.error(
                "back_rank", f"has {len(rank)} pieces, but 'width' is {variant.width}. {fix}"
            )
        for letter in sorted(set(rank) - {*variant.letters, "."}):
            raise variant.error(
                "back_rank",
                f"has '{letter}', which is not among the pieces. Change it, or give the piece its "
                f'moves, as in pieces.{letter} = "BN"',
            )
    if variant.height < (4 if variant.pawns else 2):
        raise variant.error("height", "leaves no room for the armies. Give the position as 'start'")
    return ranks


def _behind_pawns(variant: Variant, white: str, black: str) -> str:
    front = [variant.pawns[0] * variant.width] if variant.pawns else []
    middle = ["." * variant.width] * (variant.height - 2 - 2 * len(front))
    rows = "/".join([black, *front, *middle, *map(str.upper, front), white.upper()])
    return re.sub(r"\.+", lambda gap: str(len(gap[0])), rows) + " w KQkq - 0 1"


def _shuffles(variant: Variant, rank: str) -> list[str]:
    """Bishops go on opposite colours, and king and rooks keep their order. Chess960's numbering."""
    castlers = [x for x in rank if x in variant.castling_kings[0] + variant.castling_rooks[0]]
    counts = Counter(letter for letter in rank if letter not in castlers)
    # Each placing is a letter, how many of it, and the colour of its squares if that is fixed.
    placings: list[tuple[str, int, int | None]] = []
    for letter, count in sorted(counts.items(), key=lambda item: (item[1], item[0])):
        terms = variant.terms.get(letter, ())
        if count == 2 and terms and all(sum(term.leap) % 2 == 0 for term in terms):
            placings = [(letter, 1, 1), (letter, 1, 0), *placings]
        else:
            placings.append((letter, count, None))
    total = _arrange(variant.width, placings, castlers, 0)[1]
    numbers = range(total) if total <= MAX_STARTS else range(0, MAX_STARTS * _STRIDE, _STRIDE)
    return [_arrange(variant.width, placings, castlers, number % total)[0] for number in numbers]


def _arrange(
    width: int, placings: list[tuple[str, int, int | None]], rest: list[str], number: int
) -> tuple[str, int]:
    """The arrangement with this number, and how many there are."""
    row, total = [""] * width, 1
    for letter, count, shade in placings:
        free = [x for x in range(width) if not row[x] and shade in (None, x % 2)]
        ways = math.comb(len(free), count)
        number, choice = divmod(number, ways)
        total *= ways
        for file in next(itertools.islice(itertools.combinations(free, count), choice, None)):
            row[file] = letter
    others = iter(rest)
    return "".join(letter or next(others) for letter in row), total

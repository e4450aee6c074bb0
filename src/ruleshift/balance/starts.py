"""Other starts for a game: a set opening, and the other side to move."""

import copy
import re
from collections.abc import Sequence

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.game import Game, Position


def read_opening(text: str | Sequence[str]) -> tuple[str, ...]:
    """Moves in one string or a list, with or without move numbers."""
    words = text if isinstance(text, str) else " ".join(text)
    return tuple(re.sub(r"(?<![^\s,])\d+\.+|,", " ", words).split())


def codes_of(position: Position, moves: Sequence[str]) -> list[int]:
    """Raises IllegalMove."""
    codes = []
    for move in moves:
        position = position.play(move)
        codes.append(position.last_code)
    return codes


def starting_from(game: Game, positions: Sequence[Position]) -> Game:
    """The same rules and features, so that the same players can play it."""
    other = copy.copy(game)
    other.starts = np.stack([position.state for position in positions])
    return other


def with_turn_reversed(game: Game) -> Game | None:
    """The game with the other side to start, if the two sides' armies or set-ups differ."""
    if game.rules.family != "chess" or game.swap or len(game.starts) > 1:
        return None
    placement, colour, rights, _, *counts = game.start().fen().split()
    if _is_mirrored(placement):
        return None
    try:
        start = game.position(" ".join([placement, "bw"[colour == "b"], rights, "-", *counts]))
    except PositionError:  # The side that would wait is in check.
        return None
    return starting_from(game, [start]) if start.result is None else None


def _is_mirrored(placement: str) -> bool:
    """Whether a reflection or a half turn of the board exchanges the colours."""
    board, _, hands = placement.partition("[")
    spread = re.sub(r"\d+", lambda gap: "." * int(gap[0]), board)
    ranks = [re.findall(r"\+?.~?", rank) for rank in spread.split("/")]
    exchanged = [[cell.swapcase() for cell in rank] for rank in ranks]
    sideways = [rank[::-1] for rank in exchanged]
    same_hands = sorted(hands) == sorted(hands.swapcase())
    return same_hands and ranks in (exchanged[::-1], sideways, sideways[::-1])

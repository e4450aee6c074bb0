"""A game that shows a proved value. Its moves are played by the game's own rules."""

from collections.abc import Iterator

from ruleshift.games.game import Position
from ruleshift.solving.prover import Prover
from ruleshift.solving.search import NO_HORIZON
from ruleshift.solving.sketches.contract import WIN

GLANCE = 1000
"""Nodes: enough to find an answer that the table holds."""
MOST_CHILDREN = 10_000
"""A line is cut short after looking at so many positions, which takes about a second."""


def best_line(prover: Prover, position: Position, value: int, horizon: int) -> Iterator[Position]:
    """The positions after each move. `horizon` is the one that `value` was proved with."""
    looked_at = 0
    for _ in range(position.game.default_max_moves):
        looked_at += len(position.codes)
        if position.result is not None or looked_at > MOST_CHILDREN:
            return
        seat = position.mover
        own = value * (1 - 2 * seat)
        children = [position.play_code(code) for code in position.codes]
        if own < 0:
            position = _resist(prover, children, 1 - seat, horizon)
        else:
            ends = (c for c in children if c.result is not None and c.result == value)
            position = next(ends, None) or _keep(prover, children, seat, own, horizon)
        yield position


def _keep(prover: Prover, children: list[Position], seat: int, need: int, horizon: int) -> Position:
    """The child where `seat` gets what it needs soonest, or else with the least proving."""
    waiting = dict.fromkeys([*range(1, horizon), NO_HORIZON], children)
    effort = GLANCE
    while any(waiting.values()):
        for plies, some in waiting.items():
            answers = [(prover.holds(c, seat, need, plies, effort), prover.work, c) for c in some]
            if good := [(work, child) for holds, work, child in answers if holds]:
                return min(good, key=lambda pair: pair[0])[1]
            waiting[plies] = [child for holds, _, child in answers if holds is None]
        effort *= 4
    raise AssertionError("no move keeps a value that was proved")


def _resist(prover: Prover, children: list[Position], winner: int, horizon: int) -> Position:
    """The child where the win takes longest, or else the most proving."""
    children = [child for child in children if child.result is None] or children
    if horizon != NO_HORIZON:
        for plies in range(1, horizon):
            lasting = [c for c in children if not prover.holds(c, winner, WIN, plies, GLANCE)]
            if len(lasting) <= 1:
                return (lasting or children)[0]
            children = lasting
        return children[0]
    children.sort(key=lambda c: (prover.holds(c, winner, WIN, effort=GLANCE) is True, -prover.work))
    return next((child for child in children if not _ends_at_once(child, winner)), children[0])


def _ends_at_once(position: Position, winner: int) -> bool:
    return any(position.play_code(code).result == 1 - 2 * winner for code in position.codes)

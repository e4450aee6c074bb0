"""The value of a game under perfect play."""

import math
import time
from pathlib import Path

from ruleshift.games.game import Game, Position
from ruleshift.players.player import Player
from ruleshift.progress import Reporter, quiet
from ruleshift.solving.keeping import Keeper
from ruleshift.solving.lines import best_line
from ruleshift.solving.prover import Prover, TooDeep
from ruleshift.solving.results import Proof
from ruleshift.solving.search import MAX_PLY, NO_HORIZON
from ruleshift.solving.sketches.choice import sketch_of
from ruleshift.solving.sketches.contract import DRAW, WIN
from ruleshift.solving.twins import twins

DEFAULT_SECONDS = 60
ENDLESS_NODES = 1 << 60
# Allowances in seconds, which `Sketch.pace` turns into nodes.
HOPELESS_SECONDS = 0.8
"""Even a vast game may have a quick win."""
LINE_SECONDS = 2
FIRST_MOVES_SECONDS = 5


def prove(
    subject: Game | Position,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    first_moves: bool = False,
    guide: Player | None = None,
    progress: Reporter = quiet,
    keep_in: Path | None = None,
) -> Proof:
    """Solve a position, or a game if all of its starts have one value; the line is the first's.

    guide: a quick player, such as a model at 1,000 nodes. It only orders moves.
    keep_in: a file for this game alone. A long proof saves to it, and goes on from it.

    The line may take two seconds past the budget, and is cut short if that is not enough.
    """
    began = time.monotonic()
    game = subject if isinstance(subject, Game) else subject.game
    start = subject.start() if isinstance(subject, Game) else subject
    if start.result is not None:
        return Proof(start.result)
    sketch = sketch_of(game)
    hopeful = sketch.is_hopeful(start)
    most = ENDLESS_NODES if nodes is None else nodes
    if not hopeful:
        most = min(most, int(HOPELESS_SECONDS * sketch.pace))
    if seconds is None:
        seconds = DEFAULT_SECONDS if nodes is None else math.inf
    keeper = Keeper(keep_in) if keep_in else None
    prover = Prover(sketch, start, most, seconds, progress, guide, keeper)
    value, horizon = None, NO_HORIZON
    with prover.within(most):
        found, horizon = settle(prover, start)
        others = range(1, len(game.starts) if subject is game else 1)
        value = found if all(settle(prover, game.start(i))[0] == found for i in others) else None
    if value is None:
        seconds = time.monotonic() - began
        return Proof(None, [], {}, "budget" if hopeful else "hopeless", prover.nodes, seconds)
    line = spelt_line(prover, start, value, horizon)
    values = _first_moves(prover, start, value) if first_moves else {}
    return Proof(value, line, values, None, prover.nodes, time.monotonic() - began)


def settle(prover: Prover, position: Position) -> tuple[int, int]:
    """The value for the first seat, and the horizon that proved it. Raises Spent and TooDeep."""
    if position.result is not None:
        return position.result, NO_HORIZON
    if not prover.sketch.needs_horizon(position):
        # If the favourite's win is proved, the other question need not be asked.
        favourite = position.mover ^ prover.expects_loss(position)
        # On a large board, a short win is easier found by steps, so half is kept for those.
        hopeful = prover.sketch.is_hopeful(position)
        with prover.within(math.inf if hopeful else HOPELESS_SECONDS * prover.sketch.pace / 2):
            for seat in (favourite, 1 - favourite):
                if prover.holds(position, seat, WIN):
                    return 1 - 2 * seat, NO_HORIZON
            return 0, NO_HORIZON
    return _deepen(prover, position)


def _deepen(prover: Prover, position: Position) -> tuple[int, int]:
    """A game that never ends is not a draw: each side must be able to force an ending."""
    safe, hopeful = [False, False], prover.sketch.is_hopeful(position)
    for horizon in range(1, MAX_PLY):
        for seat in (0, 1):
            if not safe[1 - seat] and prover.holds(position, seat, WIN, horizon):
                return 1 - 2 * seat, horizon
            if hopeful and not safe[seat]:
                safe[seat] = bool(prover.holds(position, seat, DRAW, horizon))
        if all(safe):
            return 0, horizon
    raise TooDeep


def spelt_line(prover: Prover, start: Position, value: int, horizon: int) -> list[str]:
    prover.extend(LINE_SECONDS)
    line = []
    with prover.within(LINE_SECONDS * prover.sketch.pace + prover.nodes):
        for position in best_line(prover, start, value, horizon):
            line.append(start.game.spell_move(position.last_code))
    return line


def _first_moves(prover: Prover, start: Position, value: int) -> dict[str, int]:
    """Every move gets the same, growing, effort, so that the hard ones do not starve the rest."""
    spell = start.game.spell_move
    if value * (1 - 2 * start.mover) < 0:
        return dict.fromkeys(start.moves(), value)
    values: dict[int, int] = {}
    total = FIRST_MOVES_SECONDS * prover.sketch.pace
    with prover.within(total):
        for effort in (total // 4**power for power in reversed(range(6))):
            for codes in twins(start):
                if codes[0] not in values:
                    with prover.within(effort):
                        values |= dict.fromkeys(codes, settle(prover, start.play_code(codes[0]))[0])
    return {spell(code): values[code] for code in start.codes if code in values}

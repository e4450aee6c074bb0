"""An analysis as a page shows it: lines by name, and shares as heat on the board."""

import time
from collections.abc import Iterator, Mapping

from ruleshift import drawing
from ruleshift.api.analysis import Analysis
from ruleshift.api.playroom.forms import BestLine, Insight, Leaning, Stop
from ruleshift.api.thinker import Thinker
from ruleshift.games.game import Position
from ruleshift.players import Player
from ruleshift.players.limits import Limits

LIMITS = Limits(nodes=200_000, seconds=5.0)
MEGABYTES = 256
LINES, LINE_PLIES = 3, 8
LEAST_HEAT = 0.005
SECONDS_BETWEEN = 0.1


def insights(position: Position, analyst: str, player: Player, stop: Stop) -> Iterator[Insight]:
    """Ever deeper looks at a position."""
    with Thinker(position.game, player, megabytes=MEGABYTES) as thinker:
        thinker.prepare(priors=True)
        search, shown, done = thinker.start(position, LIMITS, lines=LINES, priors=True), None, False
        while not (done or stop.flag[0]):
            time.sleep(SECONDS_BETWEEN)
            done = search.done
            latest = search.wait() if done else search.latest
            if latest and latest is not shown:
                yield _insight(position, analyst, shown := latest)


def _insight(position: Position, analyst: str, analysis: Analysis) -> Insight:
    def for_first_seat(value: float | None) -> float | None:
        return -value if value and position.mover else value

    return Insight(
        analyst=analyst,
        nodes=analysis.nodes,
        value=for_first_seat(analysis.value),
        lines=[
            BestLine(move=each.move, names=_names(position, each.line), value=value)
            for each in analysis.moves[:LINES]
            if (value := for_first_seat(each.value)) is not None
        ],
        instinct=_leaning(position, _priors(analysis)),
        search=_leaning(position, _visits(analysis)),
    )


def _priors(analysis: Analysis) -> dict[str, float]:
    likeliest = sorted(analysis.moves, key=lambda each: -(each.prior or 0))
    return {each.move: each.prior for each in likeliest if each.prior}


def _visits(analysis: Analysis) -> dict[str, float]:
    """A proof ends a search at once, and alpha-beta counts no visits: then the choice has all."""
    best = analysis.moves[0]
    if best.proof_plies or not best.visits:
        return {best.move: 1}
    return {each.move: each.visits for each in analysis.moves if each.visits}


def _names(position: Position, moves: list[str]) -> list[str]:
    names = []
    for move in moves[:LINE_PLIES]:
        code = position.code(move)
        names.append(drawing.move_view(position, code).name)
        position = position.play_code(code)
    return names


def _leaning(position: Position, weights: Mapping[str, float]) -> Leaning | None:
    """weights: the leading move first."""
    if not (total := sum(weights.values())):
        return None
    shares = {move: weight / total for move, weight in weights.items()}
    leaders = list(shares)[:LINES]
    views = [drawing.move_view(position, position.code(move)) for move in leaders]
    return Leaning(
        heat=[heat for heat in drawing.heat_view(position, shares) if heat[1] >= LEAST_HEAT],
        favourite=views[0].cells,
        leaders=[(view.name, shares[move]) for view, move in zip(views, leaders)],
    )

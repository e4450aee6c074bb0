"""The games that the page lets a reader step through."""

from collections.abc import Sequence

from ruleshift import drawing, measures
from ruleshift.balance.findings import BestPlay, Exhibit, Review
from ruleshift.balance.starts import codes_of
from ruleshift.balance.wording import percent
from ruleshift.drawing.views import GameView
from ruleshift.games.game import Game, Position
from ruleshift.measures.results import Example
from ruleshift.records import Record

MOST_PLIES = 600
"""Of a game that never ends, this much shows the point."""
KINDS = {1: "first-player win", 0: "draw", -1: "second-player win", None: "unfinished game"}
FLAWS = {
    "short_win": "A short forced win",
    "dominant_opening": "One dominant opening",
    "mirroring": "Mirroring works",
    "endless": "Games that never end",
    "unused_piece": "A piece that is never used",
    "unused_rule": "A rule that is never used",
}


def exhibits(
    game: Game, best: BestPlay, review: Review, records: Sequence[Record]
) -> list[Exhibit]:
    """The flaws come in the order of `review.flaws`."""
    found = [
        Exhibit(kind="flaw", title=FLAWS[f.kind], game=_spelt(game.position(f.start), f.moves))
        for f in review.flaws
    ]
    if best.line and len(game.starts) == 1:
        title = "Best play" if best.proven else "The deepest game"
        found.append(Exhibit(kind="best_play", title=title, game=_spelt(game.start(), best.line)))
    use = review.rule_use
    if use and use.used and use.withheld and use.used.games > use.withheld.games:
        found += _new_rule("The new rule in play", use.used.example, 1, records)
    elif use and use.withheld:
        found += _new_rule("Here the baseline has another move", use.withheld.example, 0, records)
    for typical in measures.typical_games(records)[:3]:
        record = records[typical.index]
        title = f"A typical {KINDS[typical.result]} ({percent(typical.share)})"
        view = drawing.game_view(record.start, record.codes[:MOST_PLIES])
        found.append(Exhibit(kind="typical", title=title, game=view, ply=len(view.steps)))
    return found


def _new_rule(
    title: str, at: Example | None, later: int, records: Sequence[Record]
) -> list[Exhibit]:
    if at is None or at.ply >= MOST_PLIES:
        return []
    record = records[at.index]
    ply = min(at.ply + later, len(record.codes))
    view = drawing.game_view(record.start, record.codes[:MOST_PLIES], marked=[at.ply] * later)
    return [Exhibit(kind="new_rule", title=title, game=view, ply=ply)]


def move_names(position: Position) -> dict[str, str]:
    """As players write them, where that differs: Nf3 for g1f3."""
    names = (drawing.game_view(position, [code]).steps[0][0] for code in position.codes)
    return {move: name for move, name in zip(position.moves(), names) if move != name}


def _spelt(start: Position, moves: Sequence[str]) -> GameView:
    return drawing.game_view(start, codes_of(start, moves[:MOST_PLIES]))

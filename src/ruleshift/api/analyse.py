"""analyse: what a player makes of one position."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ruleshift.api.analysis import Analysis, blank_analysis
from ruleshift.api.match import ready_player
from ruleshift.api.options import checked_options
from ruleshift.api.positions import position_after
from ruleshift.api.thinker import Thinker
from ruleshift.games.game import Game, Position, load
from ruleshift.players import Player

ALPHABETA_LINES = 5
"""Alpha-beta values only the moves that it searches for, and each gets the player's limits."""


def analyse(
    rules: str | Path | Game,
    *,
    player: str | Player = "model",
    position: str | Position | None = None,
    moves: str | Sequence[str] = (),
    seed: int = 0,
) -> Analysis:
    """Search the position that `moves` reach from `position`, or from the start."""
    checked_options(seed=seed)
    game = load(rules)
    at = position_after(game, position, moves)
    if at.result is not None:
        return blank_analysis(at)
    with Thinker(game, ready_player(player, game, seed), seed=seed) as thinker:
        lines = min(ALPHABETA_LINES, len(at.codes)) if thinker.searches_each_line else 1
        nodes, seconds = thinker.limits.nodes, thinker.limits.seconds
        limits = replace(
            thinker.limits, nodes=nodes and nodes * lines, seconds=seconds and seconds * lines
        )
        thinker.prepare()
        return thinker.start(at, limits, lines=lines).wait()

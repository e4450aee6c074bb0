"""analyse: what a player makes of one position."""

from collections.abc import Sequence
from pathlib import Path

import pydantic

from ruleshift.api.match import ready_player
from ruleshift.api.options import checked_options, position_after
from ruleshift.games.game import Game, Position, load
from ruleshift.kernel.dice import new_dice
from ruleshift.kernel.stopping import interruptible
from ruleshift.players import Player


class MoveValue(pydantic.BaseModel):
    """A field is None where the player has nothing to say."""

    move: str
    value: float | None
    prior: float | None
    visits: int | None


class Analysis(pydantic.BaseModel):
    """Values run from -1 to 1, for the mover."""

    position: str
    mover: int
    result: int | None
    """For the first seat, if the game is over; then there is nothing more."""
    best: str | None = None
    value: float | None = None
    nodes: int = 0
    line: list[str] = []
    moves: list[MoveValue] = []
    """The best first."""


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
        return Analysis(position=at.fen(), mover=at.mover, result=at.result)
    with ready_player(player, game, seed) as ready:
        thinker = ready.fresh(new_dice(seed))
        thought = interruptible(lambda stop: thinker.survey(at, stop))
    values = [
        MoveValue(move=game.spell_move(c.code), value=c.value, prior=c.prior, visits=c.visits)
        for c in thought.candidates
    ]
    return Analysis(
        position=at.fen(),
        mover=at.mover,
        result=None,
        best=values[0].move,
        value=thought.value,
        nodes=thought.nodes,
        line=list(map(game.spell_move, thought.line)),
        moves=values,
    )

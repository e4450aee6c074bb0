"""What a player makes of a position, as `analyse` and a `Thinker` report it."""

import math

import pydantic

from ruleshift.games.game import Position
from ruleshift.players import Thought
from ruleshift.players.engines.uci import CENTIPAWNS_PER_UNIT

NEARLY_CERTAIN = 1 - 1e-9


class MoveValue(pydantic.BaseModel):
    """A field is None where the player has nothing to say."""

    move: str
    value: float | None
    prior: float | None
    visits: int | None
    line: list[str] = []
    """The play that is expected, from this move on. Only the best few moves have one."""
    proof_plies: int | None = None
    """If the move is proven to win or to lose: the plies until the end, this one included."""

    @property
    def centipawns(self) -> int | None:
        """The value on the scale of chess engines."""
        if self.value is None:
            return None
        value = max(-NEARLY_CERTAIN, min(self.value, NEARLY_CERTAIN))
        return round(CENTIPAWNS_PER_UNIT * math.atanh(value))


class Analysis(pydantic.BaseModel):
    """Values run from -1 to 1, for the mover."""

    position: str
    mover: int
    result: int | None
    """For the first seat, if the game is over; then there is nothing more."""
    best: str | None = None
    """None if the game is over, or if the player resigns."""
    value: float | None = None
    nodes: int = 0
    depth: int = 0
    """Alpha-beta's, in plies. For other searches, each doubling of the nodes adds one."""
    line: list[str] = []
    moves: list[MoveValue] = []
    """The best first."""


def blank_analysis(position: Position) -> Analysis:
    return Analysis(position=position.fen(), mover=position.mover, result=position.result)


def filled(blank: Analysis, position: Position, thought: Thought, lines: int) -> Analysis:
    """`blank` with what a thought holds. Each of the best `lines` moves gets a line."""
    spell = position.game.spell_move
    moves = [
        MoveValue(
            move=spell(each.code),
            value=each.value,
            prior=each.prior,
            visits=each.visits,
            line=list(map(spell, each.line or [each.code])) if place < lines else [],
            proof_plies=each.proof_plies,
        )
        for place, each in enumerate(thought.candidates)
    ]
    moves[0].line = list(map(spell, thought.line)) or moves[0].line
    facts = {"value": thought.value, "nodes": thought.nodes, "depth": thought.depth}
    best = {"best": moves[0].move, "line": moves[0].line, "moves": moves}
    return blank.model_copy(update=facts | best)

"""What a search may ask of an evaluator: a NamedTuple that one thread owns and may write."""

from typing import Any

from ruleshift.games.referee import Referee
from ruleshift.kernel import Array, hook

NOTE = 64
"""The numbers that an evaluator may keep with a position, from its value until its moves."""


@hook
def defer(evaluator: Any, game: Referee, state: Array, history: Array) -> bool:
    """Whether the tree search must pause before it asks about this position.

    An evaluator that works on batches notes the position here, and has its answers ready when the
    search is resumed.
    """
    return False


@hook
def advantage(evaluator: Any, game: Referee, state: Array, history: Array) -> float:
    """How good an unfinished position is for its mover. Its tanh is the value, in [-1, 1].

    history: as for the game's hooks.
    """
    return 0.0


@hook
def move_logits(
    evaluator: Any, game: Referee, state: Array, moves: Array, count: int, logits: Array
) -> None:
    """Write logits[:count]: float32, the log of each move's prior plus any constant."""
    for i in range(count):
        logits[i] = 0.0


@hook
def take_note(evaluator: Any, note: Array) -> None:
    """Just after `advantage`, write to note: float32[NOTE] whatever helps `noted_logits`."""


@hook
def noted_logits(
    evaluator: Any, game: Referee, state: Array, moves: Array, count: int, note: Array, out: Array
) -> None:
    """As `move_logits`, for a position of which a note was taken."""
    move_logits(evaluator, game, state, moves, count, out)

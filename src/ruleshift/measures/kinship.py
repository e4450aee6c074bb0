"""Whether the positions and moves of one rule set mean anything in another."""

from ruleshift.games.game import Game, Position


def why_unrelated(game: Game, other: Game) -> str | None:
    """A sentence, unless the two are played on the same board by rules of the same sort."""
    same_code = type(game.family.tables) is type(other.family.tables)
    if game.rules.family != other.rules.family or not same_code:
        return f"{game.name} and {other.name} are different kinds of game."
    if _board(game) != _board(other):
        return f"{game.name} and {other.name} are played on different boards."
    return None


def same_starts(game: Game, other: Game) -> bool:
    """Whether two related games set out the same pieces, with the same side to move."""
    return len(game.starts) == len(other.starts) and all(
        _looks(game.start(index)) == _looks(other.start(index)) for index in range(len(game.starts))
    )


def _board(game: Game) -> object:
    family = game.family
    points = getattr(getattr(family, "board", None), "points", None)
    return getattr(family, "width", 0), getattr(family, "height", 0), points, len(game.starts[0])


def _looks(position: Position) -> object:
    return position.draw(), position.mover

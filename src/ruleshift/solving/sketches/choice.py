"""The best sketch of a game."""

import importlib

from ruleshift.games.game import Game
from ruleshift.solving.sketches.contract import Sketch
from ruleshift.solving.sketches.plain import Plain

# Imported on use, as the families are.
BITBOARDS = {
    "connect-four": ("gravity", "Gravity"),
    "mnk": ("rows", "Rows"),
    "hex": ("hex", "Hex"),
    "othello": ("othello", "Othello"),
}


def sketch_of(game: Game) -> Sketch:
    """A family's own sketch if the board fits in it and the aim is the usual one."""
    if game.rules.family in BITBOARDS and not game.referee.misere:
        module, name = BITBOARDS[game.rules.family]
        kind = getattr(importlib.import_module(f"ruleshift.solving.sketches.{module}"), name)
        if kind.fits(game.family):
            return kind(game.family)
    return plain_sketch(game, foresees=True)


def plain_sketch(game: Game, foresees: bool) -> Plain:
    if game.rules.family != "go":
        return Plain(game, foresees)
    from ruleshift.solving.sketches.go import Go

    return Go(game, foresees)

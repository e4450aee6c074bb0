"""Who plays a game when no player is named, or when its rules have no model of their own."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ruleshift.errors import RulesError
from ruleshift.games.game import Game
from ruleshift.players.syntax import PlayerText
from ruleshift.runs.models import kept_model


class UsualPlayer(NamedTuple):
    text: str
    """As PLAYER text."""
    note: str
    """A sentence that says who plays, and why."""


def usual_player(game: Game, text: str = "model") -> UsualPlayer:
    """The game's model, else the nearest ancestor's that fits, else a player that needs none.

    text: a PLAYER. `model` without a path passes its options on; any other is taken as it is.
    """
    given = PlayerText(text)
    if given.kind != "model" or given.target:
        return UsualPlayer(text, f"{given.text} plays {game.name}.")
    if kept_model(game):
        return UsualPlayer(text, f"The model of {game.name} plays.")
    options = {key.lower(): f",{key}={value}" for key, value in given.given.items()}
    lack = f"There is no model for {game.name}"
    for ancestor in _ancestors(game):
        model = kept_model(ancestor)
        if model and model.fits(game) and game.is_akin(ancestor):
            text = "".join([f"model:{model.source}", *options.values()])
            return UsualPlayer(text, f"{lack}, so that of {ancestor.name} plays.")
    options.pop("search", None)
    kind = "uct" if game.family.playouts_tell else "alphabeta"
    note = f"{lack}, so {kind} plays. 'ruleshift train' makes one."
    return UsualPlayer("".join([kind, *options.values()]), note)


def _ancestors(game: Game) -> Iterator[Game]:
    rules = game.rules
    while rules.parent:
        rules = rules.parent
        with contextlib.suppress(RulesError):  # It may be only keys for its children to complete.
            yield Game(rules)

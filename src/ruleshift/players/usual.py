"""Who plays a game when no player is named, or when its rules have no model of their own."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ruleshift.errors import RulesError
from ruleshift.games.game import Game
from ruleshift.nets.adapting import adapted
from ruleshift.nets.model import Model
from ruleshift.players.player import Player
from ruleshift.players.syntax import PlayerText
from ruleshift.players.text import model_player, player
from ruleshift.runs.models import kept_model


class UsualPlayer(NamedTuple):
    player: Player
    note: str
    """A sentence that says who plays, and why."""


class Borrowed(NamedTuple):
    ancestor: Game
    model: Model
    """It fits the game that borrows it."""


def usual_player(game: Game, text: str = "model") -> UsualPlayer:
    """The game's model, else an ancestor's, else a player that needs none.

    text: a PLAYER. `model` without a path passes its options on; any other is taken as it is.
    """
    given = PlayerText(text)
    if given.kind != "model" or given.target:
        return UsualPlayer(player(text, game), f"{given.text} plays {game.name}.")
    if kept := kept_model(game):
        return UsualPlayer(model_player(kept, given, game), f"The model of {game.name} plays.")
    lack = f"There is no model for {game.name}"
    if borrowed := borrowed_model(game, kept_model):
        note = f"{lack}, so that of {borrowed.ancestor.name} plays."
        return UsualPlayer(model_player(borrowed.model, given, game), note)
    kind = untrained_kinds(game)[0]
    options = [f"{key}={value}" for key, value in given.given.items() if key.lower() != "search"]
    note = f"{lack}, so {kind} plays. 'ruleshift train' makes one."
    return UsualPlayer(player(",".join([kind, *options]), game), note)


def untrained_kinds(game: Game) -> tuple[str, str]:
    """The searches that need no model, the better first."""
    return ("uct", "alphabeta") if game.family.playouts_tell else ("alphabeta", "uct")


def borrowed_model(game: Game, model_of: Callable[[Game], Model | None]) -> Borrowed | None:
    """That of the nearest ancestor with the same board and aim, and most of the same features."""
    for ancestor in filter(game.is_akin, _ancestors(game)):
        if (model := model_of(ancestor)) and model.covers(game):
            model.check_shapes()
            return Borrowed(ancestor, model if model.fits(game) else adapted(model, game))
    return None


def _ancestors(game: Game) -> Iterator[Game]:
    rules = game.rules
    while rules.parent:
        rules = rules.parent
        with contextlib.suppress(RulesError):  # It may be only keys for its children to complete.
            yield Game(rules)

"""The models that are found by their rules alone."""

import contextlib
from pathlib import Path

from ruleshift.errors import ModelError
from ruleshift.files import cache_folder
from ruleshift.games.game import Game
from ruleshift.nets.model import Model, load_model
from ruleshift.rules import Rules


def _cached_file(rules: Rules) -> Path:
    return cache_folder() / "models" / f"{rules.digest}.safetensors"


def kept_model(game: Game) -> Model | None:
    """The most trained model that is kept for exactly these rules."""
    with contextlib.suppress(ModelError):
        model = load_model(_cached_file(game.rules))
        if model.fits(game):
            return model
    return None


def keep_model(game: Game, model: Model) -> None:
    """Cache a model, unless one with more training is kept. The cache is only a convenience."""
    kept = kept_model(game)
    if kept is None or kept.card.positions <= model.card.positions:
        with contextlib.suppress(OSError):
            model.save(_cached_file(game.rules))

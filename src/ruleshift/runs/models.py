"""The models that are found by their rules alone: bundled ones, and those that a user trained."""

import contextlib
from pathlib import Path

from ruleshift.errors import ModelError
from ruleshift.files import cache_folder
from ruleshift.games.game import Game
from ruleshift.nets.model import Model, load_model
from ruleshift.rules import Rules, read_rules

BUNDLED = Path(__file__).parent / "bundled"
"""Each file is named for the bundled rules that it learned."""
CLEAR_GAIN = 1.25
"""A little more training can leave a long-trained model slightly weaker, so it replaces nothing."""


def _cached_file(rules: Rules) -> Path:
    return cache_folder() / "models" / f"{rules.digest}.safetensors"


def _models_of(rules: Rules, cached: bool) -> list[Model]:
    """The most trained first."""
    files = [f for f in BUNDLED.glob("*.safetensors") if read_rules(f.stem).digest == rules.digest]
    models = [load_model(file) for file in files]
    if cached:
        with contextlib.suppress(ModelError):  # A cache may be absent or damaged.
            models.append(load_model(_cached_file(rules)))
    return sorted(models, key=lambda model: -model.card.positions)


def kept_model(game: Game) -> Model | None:
    """The most trained model for exactly these rules."""
    return next((model for model in _models_of(game.rules, True) if model.fits(game)), None)


def starting_model(game: Game, cached: bool) -> Model | None:
    """The most trained model, of the game or an ancestor, that its training can start from.

    Work that must repeat exactly leaves out the cached ones, since every run adds to them.
    """
    models: list[Model] = []
    rules: Rules | None = game.rules
    while rules:
        found = [model for model in _models_of(rules, cached) if model.covers(game)]
        if found and (rules is game.rules or game.is_akin(Game(rules))):
            models += found
        rules = rules.parent
    return max(models, key=lambda model: model.positions_for(game), default=None)


def keep_model(game: Game, model: Model) -> None:
    """Cache a model, if it has clearly more training than the one that is kept."""
    kept = kept_model(game)
    if model.card.games and (
        kept is None or CLEAR_GAIN * kept.card.positions <= model.card.positions
    ):
        with contextlib.suppress(OSError):  # The cache is only a convenience.
            model.save(_cached_file(game.rules))

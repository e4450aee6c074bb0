"""A sparse model made to play a variant with other features, with no training."""

from dataclasses import replace

import numpy as np

from ruleshift.games.game import Game
from ruleshift.nets.model import Model, common_rows, layout


def adapted(model: Model, game: Game) -> Model:
    """A new piece gets its stand-in's rows, and any other new feature counts for nothing."""
    tensors = dict(model.tensors)
    for name, stored, features in (
        ("rows", model.card.features, game.features),
        ("move_rows", model.card.move_features, game.move_features),
    ):
        old, new = common_rows(stored, features, borrow=True)
        tensors[name] = np.zeros((features.size, model.tensors[name].shape[1]), np.float32)
        tensors[name][new] = model.tensors[name][old]
    layouts = {"features": layout(game.features), "move_features": layout(game.move_features)}
    return replace(model, tensors=tensors, card=model.card.model_copy(update=layouts))

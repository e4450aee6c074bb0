"""Models with random weights, for tests that need a network and no training."""

import numpy as np

from ruleshift.nets.model import Model, card_for, tensor_shapes


def random_model(game, seed=0, widths=(64, 32, 32), spread=0.1):
    random = np.random.default_rng(seed)
    shapes = tensor_shapes(game.features.size, game.move_features.size, *widths)
    # Multiples of 1/512 are exact in every precision that a model passes through.
    tensors = {
        name: (np.rint(random.normal(0, spread, shape) * 512) / 512).astype(np.float32)
        for name, shape in shapes.items()
    }
    tensors["rows"][0] = tensors["move_rows"][0] = 0
    return Model(tensors, card_for(game))

"""The residual network on one core: what batching across games makes of its speed."""

import functools
from collections.abc import Iterator
from typing import cast

import ruleshift
from benchmarks.measure import Options, Row, rate
from ruleshift.kernel.stopping import new_stop_flag
from ruleshift.learning.recipe import MOST_CORE_GAMES, recipe_for

LONE_NODES = 200


def residual(options: Options) -> Iterator[Row]:
    """Self-play of the default network, untrained, beside that network alone and a lone search."""
    for name in options.among(["connect-four", "chess"]):
        yield from _rows(ruleshift.load(name), options)


def _rows(game: ruleshift.Game, options: Options) -> Iterator[Row]:
    import torch

    from ruleshift.kernel.launch import Device
    from ruleshift.learning.batchplay import Hall
    from ruleshift.learning.blueprint import DEPTH, WIDTH, Blueprint
    from ruleshift.learning.tensor_learner import TensorLearner
    from ruleshift.nets.inputs import features_of
    from ruleshift.nets.playing import Answerer
    from ruleshift.nets.residual import ResidualModel
    from ruleshift.players.residual import ResidualPlayer

    recipe, cpu, stop, games = recipe_for(game), Device(), new_stop_flag(), MOST_CORE_GAMES
    model = TensorLearner(game, recipe, options.seed, Blueprint((WIDTH, DEPTH)), cpu).playable()
    answerer = Answerer(game, model, cpu)
    # Games of four plies end together, so the batch stays full, as in most of a generation.
    style = recipe.style._replace(max_plies=4, random_plies=0)
    features = torch.from_numpy(features_of(game, [game.starts[0]] * games))
    lone = ResidualPlayer(game, cast(ResidualModel, model), LONE_NODES, None)
    speed = functools.partial(rate, seconds=options.seconds)
    played = speed(lambda: Hall(answerer, style, 0, games).play(range(games), 1.0, stop).nodes)
    alone = speed(lambda: len(answerer(features)[0]))
    what = f"{game.name}, {DEPTH}x{WIDTH} residual"
    yield Row(f"{what}, self-play", played, "nodes/s", "its network alone", alone)
    yield Row(f"{what}, one search", speed(lambda: lone.think(game.start(), stop).nodes), "nodes/s")

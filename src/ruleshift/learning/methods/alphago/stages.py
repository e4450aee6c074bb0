"""AlphaGo's stages, in order. Each ends in a file that plays, and goes on from that file."""

import math
from collections.abc import Callable

import numpy as np

from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.kernel.stopping import interruptible, new_stop_flag
from ruleshift.learning.methods.alphago.fitting import fit, judge
from ruleshift.learning.methods.alphago.lessons import Lessons
from ruleshift.learning.methods.alphago.playing import Plan, play
from ruleshift.learning.methods.alphago.pupils import Linear, Network, Tensors
from ruleshift.learning.methods.alphago.reinforce import reinforce
from ruleshift.learning.methods.alphago.run import Run, Stage
from ruleshift.learning.methods.alphago.samples import load_samples, play_samples
from ruleshift.learning.played import Games
from ruleshift.nets.alphago import AlphaGo, alphago_model, policy_view
from ruleshift.nets.file import MODEL_FILE, read_model_file
from ruleshift.nets.model import Model, load_model
from ruleshift.nets.sparse import pack

Experts = Callable[[], Lessons]
"""Reads the records, once. A run that is past the stages that need them never does."""
REINFORCED_SHARE = 0.25
"""Of --games."""


def train_stages(run: Run, experts: Experts) -> None:
    game, view = run.order.game, policy_view(run.order.game)
    games = run.order.games or math.inf
    rollout = _rollout(run, experts)
    policy = supervised = _supervised(run, experts)
    if view is not game:
        policy = _local(run, experts, rollout)
    spare = games - run.log.stages["games"].games
    reinforced = _reinforced(run, policy, rollout, min(np.ceil(REINFORCED_SHARE * games), spare))
    with run.stage("games") as stage:
        if not stage.log.complete:
            run.log.stages["value"].rate_cuts = 0
            weights = policy.weights_for(view), reinforced.weights_for(view)
            play_samples(stage, view, *weights, games - run.log.stages["reinforced"].games)
    value = _value(run, supervised, stage)
    AlphaGo(rollout, policy, value).save(game, run.order.folder.path / MODEL_FILE)


def _stored(stage: Stage) -> AlphaGo:
    return alphago_model(read_model_file(stage.file), stage.game)


def _stored_policy(stage: Stage) -> Model:
    policy = _stored(stage).policy
    assert policy is not None
    return policy


def _is_done(stage: Stage) -> bool:
    return stage.log.complete and stage.file.exists()


def _rollout(run: Run, experts: Experts) -> Array:
    with run.stage("rollout") as stage:

        def keep(tensors: Tensors) -> None:
            AlphaGo(tensors["rollout"]).save(stage.game, stage.file)

        if not _is_done(stage):
            pupil = Linear(stage.game, _stored(stage).rollout if stage.file.exists() else None)
            marks = fit(stage, pupil, experts(), keep)
            stage.log.accuracy = marks.accuracy if marks else None
    return _stored(stage).rollout


def _supervised(run: Run, experts: Experts) -> Model:
    """A sparse network like any other, so that AlphaZero can start from it. Its value is 0."""
    with run.stage("supervised") as stage:

        def keep(tensors: Tensors) -> None:
            pupil.model(tensors, positions=len(experts().training)).save(stage.file)

        if not _is_done(stage):
            start = load_model(stage.file) if stage.file.exists() else None
            pupil = Network(stage.game, run.order.seed, start)
            marks = fit(stage, pupil, experts(), keep)
            stage.log.accuracy = marks.accuracy if marks else None
    return load_model(stage.file)


def _local(run: Run, experts: Experts, rollout: Array) -> Model:
    with run.stage("local") as stage:

        def keep(tensors: Tensors) -> None:
            AlphaGo(rollout, pupil.model(tensors)).save(stage.game, stage.file)

        if not _is_done(stage):
            start = _stored_policy(stage) if stage.file.exists() else None
            pupil = Network(policy_view(stage.game), run.order.seed, start)
            marks = fit(stage, pupil, experts(), keep)
            stage.log.accuracy = marks.accuracy if marks else None
    return _stored_policy(stage)


def _reinforced(run: Run, policy: Model, rollout: Array, games: float) -> Model:
    """It starts again from the supervised policy if more time has improved that."""
    with run.stage("reinforced") as stage:

        def keep(tensors: Tensors) -> None:
            AlphaGo(rollout, pupil.model(tensors)).save(stage.game, stage.file)
            stage.log.source = policy.digest

        if not _is_done(stage):
            goes_on = stage.file.exists() and stage.log.source == policy.digest
            start, view = _stored_policy(stage) if goes_on else policy, policy_view(stage.game)
            pupil = Network(view, run.order.seed, start, averaged=False)
            reinforce(stage, pupil, policy.weights_for(view), games, keep)
    return _stored_policy(stage)


def _value(run: Run, supervised: Model, games: Stage) -> Model:
    """It also learns the reinforced policy's next move, so it too is a whole sparse network."""
    with run.stage("value") as stage:

        def keep(tensors: Tensors) -> None:
            positions = supervised.card.positions + len(samples.training)
            pupil.model(tensors, games=games.log.games, positions=positions).save(stage.file)

        if not _is_done(stage):
            start = load_model(stage.file) if stage.file.exists() else supervised
            pupil, samples = Network(stage.game, run.order.seed, start), load_samples(games)
            if marks := fit(stage, pupil, samples, keep, lambda marks: marks.value_error):
                stage.log.value_error, stage.log.blind_error = marks.value_error, marks.blind_error
    return load_model(stage.file)


def warm_up(game: Game) -> None:
    """Compile or load every kernel that training needs."""

    def rehearse(_: Array) -> None:
        pupils, first = [Linear(game), Network(policy_view(game), 0)], np.zeros(1, np.int64)
        weights, view = pack(pupils[1].tensors()), pupils[1].view
        played = play(view, weights, weights, Plan(first, first), [0], new_stop_flag()).played
        games = Games(game, game.starts, played)
        for pupil in pupils:
            pupil.learn(pupil.examples(games.rows(first)), 1.0)
            judge(pupil, pupil.tensors(), games, first)

    interruptible(rehearse)

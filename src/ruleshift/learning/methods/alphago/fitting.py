"""Supervised learning: fit a pupil to some positions until other games stop gaining from it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ruleshift.arena.estimate import Estimate
from ruleshift.kernel import Array
from ruleshift.kernel.dice import new_dice
from ruleshift.learning.methods.alphago.lessons import Lessons
from ruleshift.learning.methods.alphago.pupils import BATCH, Pupil, Tensors
from ruleshift.learning.methods.alphago.run import Stage
from ruleshift.learning.methods.alphago.summary import MOST_CUTS
from ruleshift.learning.played import Games
from ruleshift.learning.saving import Saver
from ruleshift.measures.intervals import rate

LEAST_ROUND, LARGEST_ROUND = 32 * BATCH, 400 * BATCH
"""The positions between two validations. Within these, it is one pass over them all."""
MOST_JUDGED = 20_000
LEAST_GAIN = 0.001
"""A round that lowers the validation loss by less than this share halves the rate."""
BLIND_PASSES = 8
"""Made where there are no games to validate with."""


class Marks(NamedTuple):
    policy_loss: float
    """The cross-entropy, in nats."""
    accuracy: Estimate
    """The share of the moves that the policy puts first."""
    value_error: float
    """The mean squared error."""
    blind_error: float
    """The same for a value that is always 0."""


def judge(pupil: Pupil, tensors: Tensors, games: Games, plies: Array) -> Marks:
    """Mark the tensors on the first MOST_JUDGED of some plies, as they were played."""
    rows, losses, hits, values = games.rows(plies[:MOST_JUDGED]), [], [], []
    for batch in rows.batches(BATCH):
        examples = pupil.examples(batch)
        found, logits = pupil.outputs(tensors, examples)
        first, counts = examples.first_move[:-1], np.diff(examples.first_move)
        logits -= np.repeat(np.maximum.reduceat(logits, first), counts)
        best, shares = (logits == 0).astype(np.float32), examples.shares
        # A move that no search would try, such as filling an eye, has no share: it is a miss.
        listed, played, mass, chosen, tied = (
            np.add.reduceat(column, first)
            for column in (shares, shares * logits, np.exp(logits), shares * best, best)
        )
        losses.append(listed * np.log(mass) - played)
        hits.append(chosen / tied)
        values.append(found)
    # The moves of one game are alike, so the interval counts games.
    owners = np.unique(rows.games, return_inverse=True)[1]
    return Marks(
        float(np.concatenate(losses).mean()),
        rate(np.bincount(owners, np.concatenate(hits)), np.bincount(owners), most=1.0),
        float(np.square(np.concatenate(values) - rows.values).mean()),
        float(np.square(rows.values).mean()),
    )


def fit(
    stage: Stage,
    pupil: Pupil,
    lessons: Lessons,
    keep: Callable[[Tensors], None],
    loss_of: Callable[[Marks], float] = lambda marks: marks.policy_loss,
) -> Marks | None:
    """Train, and `keep` each best result. Returns its marks in the held-out games, if any."""
    (games, training, validation, held_out), log = lessons, stage.log

    def validate(tensors: Tensors) -> float:
        return loss_of(judge(pupil, tensors, games, validation)) if len(validation) else math.inf

    if not stage.file.exists():  # What the log counts has gone with it.
        log.positions = log.rate_cuts = 0
    best = pupil.tensors()
    lowest = validate(best) if stage.file.exists() and log.rate_cuts < MOST_CUTS else math.inf
    size, is_kept = int(np.clip(len(training), LEAST_ROUND, LARGEST_ROUND)), True

    def keep_best() -> None:
        nonlocal is_kept
        if not is_kept:
            keep(best)
        is_kept = True

    with stage.teaching(pupil, keep_best) as saver:
        while len(training) and log.rate_cuts < MOST_CUTS and stage.has_time():
            _learn_round(stage, pupil, lessons, size - log.positions % size, saver)
            tensors = pupil.tensors()
            loss = validate(tensors)
            if len(validation):
                log.rate_cuts += stage.has_time() and loss >= (1 - LEAST_GAIN) * lowest
            elif log.positions >= BLIND_PASSES * len(training):
                log.rate_cuts = MOST_CUTS
            if loss <= lowest:
                best, lowest, is_kept = tensors, loss, False
    if not stage.file.exists():
        keep(best)
    return judge(pupil, best, games, held_out) if len(held_out) else None


def _learn_round(stage: Stage, pupil: Pupil, lessons: Lessons, size: int, saver: Saver) -> None:
    """Learn from the next `size` positions of an endless series of shuffled passes."""
    log, count = stage.log, len(lessons.training)
    passes = range(log.positions // count, (log.positions + size - 1) // count + 1)
    shuffles = [np.random.default_rng([*stage.keys, n]).permutation(count) for n in passes]
    chosen = np.concatenate(shuffles)[log.positions % count :][:size]
    dice = new_dice(*stage.keys, log.positions)
    for batch in lessons.games.rows(lessons.training[chosen]).batches(BATCH):
        saver.save_if_due()
        pupil.learn(pupil.examples(batch, dice), 0.5**log.rate_cuts)
        log.positions += len(batch.moves)
        stage.report(f"{log.positions:,} positions")
        if not stage.has_time():
            break

"""Policy gradient (REINFORCE): the policy plays its earlier versions, and repeats what wins."""

import functools
from collections.abc import Callable

import numpy as np

from ruleshift.games.game import Game
from ruleshift.kernel.dice import new_dice
from ruleshift.learning.methods.alphago.playing import Batch, Plan, play
from ruleshift.learning.methods.alphago.pupils import BATCH, Network, Tensors
from ruleshift.learning.methods.alphago.run import Stage
from ruleshift.learning.played import Games, Rows, joined
from ruleshift.nets.sparse import Weights, pack

JOBS, PLIES_PER_JOB = 16, 1024
"""Of one round. Each job has an opponent of its own."""
PACE_PLIES, MOST_PACE = 3.5, 0.2
"""The rate is the supervised one times this over a game's plies, since a result says less about
each move of a longer game. On Go 9x9 that is 0.027; at 0.2 the policy soon played far worse."""
MOST_VERSIONS = 16
"""A full pool drops every other version, and takes new ones half as often."""


def reinforce(
    stage: Stage, pupil: Network, first: Weights, games: float, keep: Callable[[Tensors], None]
) -> None:
    """Play until the stage holds `games`, against a pool that starts with the `first` version."""
    view, log, pool, rounds, every = pupil.view, stage.log, [first], 0, 1
    size = 2 * max(1, PLIES_PER_JOB // (2 * view.family.typical_plies))
    with stage.teaching(pupil, lambda: keep(pupil.tensors())) as saver:
        while log.games < games and stage.has_time():
            random, current = np.random.default_rng([*stage.keys, log.games]), pack(pupil.tensors())
            end, jobs = int(min(log.games + JOBS * size, games)), []
            for start in range(log.games, end, size):
                seats = np.arange(start, min(start + size, end)) % 2
                plan = Plan(seats, np.full_like(seats, view.default_max_moves))
                opponent, keys = pool[random.integers(len(pool))], [*stage.keys, start]
                jobs.append(functools.partial(play, view, opponent, current, plan, keys))
            batches = list(stage.play(jobs))
            rows = _own_moves(stage.game, batches)
            _learn(pupil, rows.take(random.permutation(len(rows.moves))), [*stage.keys, end])
            with saver.changing():
                log.positions += len(rows.moves)
                for batch in batches:
                    stage.count(batch)
            if (rounds := rounds + 1) % every == 0:
                pool.append(current)
            if len(pool) > MOST_VERSIONS:
                pool, every = pool[::2], 2 * every
            saver.save_if_due()


def _own_moves(game: Game, batches: list[Batch]) -> Rows:
    """The current policy's moves. Each value is the result less a baseline: its seat's mean."""
    played = joined([batch.played for batch in batches])
    seats = np.concatenate([batch.plan.seats for batch in batches])
    means = np.bincount(seats, played.results, 2) / np.bincount(seats, minlength=2).clip(1)
    surprises = (played.results - means[seats]).astype(np.float32)
    games = Games(game, game.starts, played._replace(results=surprises))
    rows = games.rows(np.arange(len(played.moves)))
    return rows.take(rows.movers == seats[rows.games])


def _learn(pupil: Network, rows: Rows, keys: list[int]) -> None:
    """The gradient of value * log(the move's chance) is that of a weighted cross-entropy."""
    dice, pace = new_dice(*keys, 2), min(PACE_PLIES / pupil.view.family.typical_plies, MOST_PACE)
    for batch in rows.batches(BATCH):
        examples = pupil.examples(batch._replace(values=np.zeros_like(batch.values)), dice)
        examples.shares[:] *= np.repeat(batch.values, np.diff(examples.first_move))
        pupil.learn(examples, pace)

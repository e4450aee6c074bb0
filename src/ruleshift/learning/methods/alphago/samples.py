"""The value network's data: one position from each game, since those of one game are too alike.

As in the paper, the supervised policy opens, one move is made at random, and the reinforced policy
plays on. The position after the random move is kept, as the moves that lead to it and the next.
"""

import functools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from ruleshift.compute.executor import Job
from ruleshift.errors import InputError
from ruleshift.files import write_file
from ruleshift.games.game import Game
from ruleshift.learning.methods.alphago.games import PARTS, Games, Lessons, Played, joined, split
from ruleshift.learning.methods.alphago.playing import NOBODY, Batch, Plan, play
from ruleshift.learning.methods.alphago.run import Stage
from ruleshift.nets.sparse import Weights

FORMAT = 1
PLIES_PER_JOB = 8192
MOST_GAMES, MOST_PLIES = 2_000_000, 100_000_000
"""They hold the samples to about 300 MB."""


def play_samples(
    stage: Stage, view: Game, supervised: Weights, reinforced: Weights, games: float
) -> None:
    """Play until the stage holds `games`."""
    log, typical = stage.log, view.family.typical_plies
    size, end = (
        math.ceil(PLIES_PER_JOB / typical),
        int(min(games, MOST_GAMES, MOST_PLIES // typical)),
    )

    def jobs() -> Iterator[Job[Batch]]:
        for start in range(log.games, end, size):
            if not stage.has_time():
                return
            keys, count = [*stage.keys, start], min(size, end - start)
            plan = Plan(
                np.full(count, NOBODY),
                np.random.default_rng([*keys, 2]).integers(0, typical, count),
            )
            yield functools.partial(play, view, supervised, reinforced, plan, keys)

    unsaved: list[Played] = []
    try:
        for batch in stage.play(jobs()):
            unsaved.append(cut_short(batch))
            if stage.save_is_due():
                _store(stage, unsaved)
    finally:
        _store(stage, unsaved)


def cut_short(batch: Batch) -> Played:
    """Each game up to the answer to its random move. Those that ended sooner are dropped."""
    played, wanted = batch.played, batch.plan.random_plies + 2
    kept = wanted <= played.plies
    ends = np.cumsum(played.plies) - played.plies + wanted * kept
    moves = played.moves[np.arange(len(played.moves)) < np.repeat(ends, played.plies)]
    return Played(played.starts[kept], wanted[kept], moves, played.results[kept])


def _shard(stage: Stage, number: int) -> Path:
    return stage.file.parent / "games" / f"{number:06}.safetensors"


def _store(stage: Stage, unsaved: list[Played]) -> None:
    """Games are written before the log that counts them."""
    if unsaved:
        shard = safetensors.numpy.save(joined(unsaved)._asdict(), {"format": str(FORMAT)})
        write_file(_shard(stage, stage.log.shards), shard)
        stage.log.shards += 1
        unsaved.clear()
    stage.save()


def load_samples(stage: Stage) -> Lessons:
    parts = []
    for path in (_shard(stage, number) for number in range(stage.log.shards)):
        try:
            parts.append(Played(**safetensors.numpy.load_file(path)))
        except (safetensors.SafetensorError, FileNotFoundError, TypeError):
            raise InputError(
                f"{path}: damaged or missing. Start again with another --out."
            ) from None
    games = Games(stage.game, stage.game.starts, joined(parts))
    last = games.first[1:] - 1
    return split(games, last, np.arange(len(last)) % PARTS)

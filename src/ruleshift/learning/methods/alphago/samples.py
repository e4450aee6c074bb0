"""The value network's data: one position from each game, since those of one game are too alike.

As in the paper, the supervised policy opens, one move is made at random, and the reinforced policy
plays on. The position after the random move is kept, as the moves that lead to it and the next.
"""

import functools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ruleshift.compute.executor import Job
from ruleshift.games.game import Game
from ruleshift.learning.methods.alphago.lessons import PARTS, Lessons, split
from ruleshift.learning.methods.alphago.playing import NOBODY, Batch, Plan, play
from ruleshift.learning.methods.alphago.run import Stage
from ruleshift.learning.played import Games, Played, joined
from ruleshift.learning.saving import Saver, read_columns, write_arrays
from ruleshift.nets.sparse import Weights

PLIES_PER_JOB = 8192
MOST_GAMES, MOST_PLIES = 2_000_000, 100_000_000
"""They hold the samples to about 300 MB."""


def play_samples(
    stage: Stage, view: Game, supervised: Weights, reinforced: Weights, games: float
) -> None:
    """Play until the stage holds `games`."""
    log, typical = stage.log, view.family.typical_plies
    size, first = math.ceil(PLIES_PER_JOB / typical), max(log.games, log.next_game)
    end = first + int(min(games, MOST_GAMES, MOST_PLIES // typical)) - log.games

    def jobs() -> Iterator[Job[Batch]]:
        for start in range(first, end, size):
            if not stage.has_time():
                return
            keys, count = [*stage.keys, start], min(size, end - start)
            plan = Plan(
                np.full(count, NOBODY),
                np.random.default_rng([*keys, 2]).integers(0, typical, count),
            )
            yield functools.partial(play, view, supervised, reinforced, plan, keys)

    unsaved: list[Played] = []
    with Saver(lambda: _store(stage, unsaved)) as saver:
        for number, batch in enumerate(stage.play(jobs()), 1):
            samples = cut_short(batch)
            with saver.changing():
                unsaved.append(samples)
                stage.count(batch)
                log.next_game = min(first + number * size, end)
            saver.save_if_due()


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
        write_arrays(_shard(stage, stage.log.shards), joined(unsaved)._asdict())
        stage.log.shards += 1
        unsaved.clear()
    stage.save()


def load_samples(stage: Stage) -> Lessons:
    paths = (_shard(stage, number) for number in range(stage.log.shards))
    parts = [Played(*read_columns(path, Played._fields)) for path in paths]
    games = Games(stage.game, stage.game.starts, joined(parts))
    last = games.first[1:] - 1
    return split(games, last, np.arange(len(last)) % PARTS)

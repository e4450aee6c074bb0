"""What a training run keeps on disk in order to go on exactly where it stopped.

    checkpoint.safetensors     the learner, and the log
    replay/N.safetensors       games, from position number N on
    draft.safetensors          any work since: see `draft`

Games are written before the checkpoint that lists them, so a kill at any moment leaves a whole run.
Those of a last, partial generation are not listed: a run that goes on plays them again.
"""

from pathlib import Path

import pydantic

from ruleshift.learning.recipe import Recipe
from ruleshift.learning.saving import (
    CHECKPOINT_FILE,
    Arrays,
    read_columns,
    read_logged,
    write_arrays,
)
from ruleshift.learning.selfplay import Experience
from ruleshift.learning.summary import Point


class Log(pydantic.BaseModel):
    """Where a run stands."""

    recipe: Recipe
    started_from: str | None = None
    """The name of the rules whose model gave the first weights."""
    inherited_positions: int = 0
    seconds: float = 0.0
    games: int = 0
    positions: int = 0
    steps: int = 0
    nodes: int = 0
    cpu_seconds: float = 0.0
    """Of self-play."""
    seconds_per_step: float = 0.0
    positions_per_game: float
    """Lately."""
    shards: list[int] = []
    """The first position number of each file of games."""
    curve: list[Point] = []


def _shard_file(folder: Path, first: int) -> Path:
    return folder / "replay" / f"{first:012}.safetensors"


def save_shard(folder: Path, log: Log, new: Experience) -> list[int]:
    """Write the latest games, if they hold positions, and return the number of the first."""
    if not new.positions:
        return []
    first = log.positions - new.positions
    write_arrays(_shard_file(folder, first), new._asdict())
    return [first]


def save_checkpoint(folder: Path, log: Log, learner: Arrays, new: Experience) -> None:
    """new: the games since the last checkpoint. Drops those that have left the replay window."""
    log.shards += save_shard(folder, log, new)
    oldest = log.positions - log.recipe.window(log.positions)
    while len(log.shards) > 1 and log.shards[1] <= oldest:
        del log.shards[0]
    write_arrays(folder / CHECKPOINT_FILE, learner, log)
    listed = {_shard_file(folder, first) for first in log.shards}
    for stale in set(folder.glob("replay/*.safetensors")) - listed:
        stale.unlink()


def load_checkpoint(folder: Path) -> tuple[Log, Arrays] | None:
    path = folder / CHECKPOINT_FILE
    return read_logged(path, Log) if path.exists() else None


def _read_shard(path: Path) -> Experience:
    return Experience(*read_columns(path, Experience._fields))


def load_shard(folder: Path, first: int) -> Experience:
    return _read_shard(_shard_file(folder, first))


def load_shards(folder: Path, first: int = 0) -> list[Experience]:
    """The games that the folder keeps from position number `first` on, oldest first."""
    paths = sorted(folder.glob("replay/[0-9]*.safetensors"))
    return [_read_shard(path) for path in paths if path >= _shard_file(folder, first)]

"""What a training run keeps on disk in order to go on exactly where it stopped.

    checkpoint.safetensors     the learner, and the log
    replay/N.safetensors       games, from position number N on

Games are written before the checkpoint that lists them, so a kill at any moment leaves a whole run.
Those of a last, partial generation are not listed: a run that goes on plays them again.
"""

from pathlib import Path

import pydantic
import safetensors
import safetensors.numpy

from ruleshift.errors import InputError
from ruleshift.files import write_file
from ruleshift.kernel import Array
from ruleshift.learning.recipe import Recipe
from ruleshift.learning.selfplay import Experience
from ruleshift.learning.summary import Point

FORMAT = 1
CHECKPOINT_FILE = "checkpoint.safetensors"


class Log(pydantic.BaseModel):
    """Where a run stands."""

    format: int = FORMAT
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


def _read(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    try:
        with safetensors.safe_open(path, "numpy") as stored:
            return {name: stored.get_tensor(name) for name in stored.keys()}, stored.metadata()  # noqa: SIM118
    except (safetensors.SafetensorError, FileNotFoundError):
        raise InputError(f"{path}: damaged or missing. Start again with another --out.") from None


def save_shard(folder: Path, log: Log, new: Experience) -> list[int]:
    """Write the latest games, if they hold positions, and return the number of the first."""
    if not new.positions:
        return []
    first, shard = log.positions - new.positions, new._asdict()
    write_file(_shard_file(folder, first), safetensors.numpy.save(shard, {"format": str(FORMAT)}))
    return [first]


def save_checkpoint(folder: Path, log: Log, learner: dict[str, Array], new: Experience) -> None:
    """new: the games since the last checkpoint. Drops those that have left the replay window."""
    log.shards += save_shard(folder, log, new)
    oldest = log.positions - log.recipe.window(log.positions)
    while len(log.shards) > 1 and log.shards[1] <= oldest:
        del log.shards[0]
    metadata = {"format": str(FORMAT), "log": log.model_dump_json()}
    write_file(folder / CHECKPOINT_FILE, safetensors.numpy.save(learner, metadata))
    listed = {_shard_file(folder, first) for first in log.shards}
    for stale in set(folder.glob("replay/*.safetensors")) - listed:
        stale.unlink()


def load_checkpoint(folder: Path) -> tuple[Log, dict[str, Array]] | None:
    path = folder / CHECKPOINT_FILE
    if not path.exists():
        return None
    learner, metadata = _read(path)
    if int(metadata["format"]) > FORMAT:
        raise InputError(f"{path}: a newer ruleshift wrote this run. Upgrade to go on with it.")
    return Log.model_validate_json(metadata["log"]), learner


def load_shard(folder: Path, first: int) -> Experience:
    return Experience(**_read(_shard_file(folder, first))[0])


def load_shards(folder: Path) -> list[Experience]:
    """All the games that the folder keeps, oldest first."""
    return [
        Experience(**_read(path)[0]) for path in sorted(folder.glob("replay/[0-9]*.safetensors"))
    ]

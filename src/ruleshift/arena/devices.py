"""What a command checks, and says, about the device that it was given."""

from collections.abc import Iterable

from ruleshift.compute.executor import Executor
from ruleshift.games.game import Game
from ruleshift.nets.devices import may_use_gpu
from ruleshift.players.gathering import SHALLOW_NODES

GPU_UNUSED = (
    "These games are played on the CPU: a GPU takes only a model's tree searches, "
    f"and a sparse model's only up to {SHALLOW_NODES:,} nodes."
)


def has_gpu_for(games: Iterable[Game], executor: Executor, device: str) -> bool:
    """Raises InputError where "cuda" has no GPU, or a game cannot run on one."""
    return all(may_use_gpu(game, device, executor.gpus is not None) for game in games)


def check_gpu(games: Iterable[Game], executor: Executor, device: str) -> None:
    if device == "cuda":
        has_gpu_for(games, executor, device)

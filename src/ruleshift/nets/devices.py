"""What `--device` names. PyTorch is imported only once a device is wanted."""

import functools
import importlib
from typing import TYPE_CHECKING

from ruleshift.errors import InputError
from ruleshift.extras import missing
from ruleshift.games.game import Game

if TYPE_CHECKING:
    from ruleshift.kernel.launch import Device

DEVICES = ("auto", "cpu", "cuda")


def check_device(device: str, on_cluster: bool = False) -> None:
    """Raise InputError for an unknown device, or for a GPU that this machine lacks and needs."""
    if device not in DEVICES:
        raise InputError(f"--device must be auto, cpu or cuda, not {device!r:.40}.")
    if device == "cuda" and not on_cluster:
        open_device(device)


def open_device(device: "str | Device") -> "Device":
    """The CPU or, for "cuda", this process's GPU. Raises NoGpu."""
    return _opened(device) if isinstance(device, str) else device


@functools.cache
def _opened(name: str) -> "Device":
    from ruleshift.kernel.gpu import Gpu
    from ruleshift.kernel.launch import Device

    return Gpu() if name == "cuda" else Device()


def gpu_at_hand() -> bool:
    """Whether `auto` has a GPU to choose."""
    return gpu_obstacle() is None


def gpu_obstacle() -> str | None:
    """Why it has none. PyTorch is asked only once the driver has found a card."""
    if reason := missing("numba_cuda", "cuda"):
        return reason
    if not _has_card():
        return "NVIDIA's driver finds no card. Check that nvidia-smi lists one."
    from ruleshift.kernel.gpu import obstacle

    return obstacle()


@functools.cache
def _has_card() -> bool:
    driver = importlib.import_module("cuda.bindings.driver")
    try:
        return driver.cuInit(0) == (driver.CUresult.CUDA_SUCCESS,)
    except RuntimeError:  # There is no driver.
        return False


def may_use_gpu(game: Game, device: str, on_cluster: bool) -> bool:
    """Whether there is a GPU for this game. Raises InputError if "cuda" has none.

    on_cluster: whether a cluster has lent one.
    """
    if device != "cuda":
        return device == "auto" and not game.family.cpu_only and (on_cluster or gpu_at_hand())
    if game.family.cpu_only:
        raise InputError(
            f"{game.name} cannot run on a GPU: {game.family.cpu_only}. Use --device cpu."
        )
    check_device(device, on_cluster)
    return True

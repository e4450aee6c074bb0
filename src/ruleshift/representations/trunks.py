"""What running a trunk takes, in pretraining and in probes alike."""

import copy
from collections.abc import Callable
from typing import TypeVar

import torch
from torch import nn
from torch.nn import functional

from ruleshift.nets.file import FileCard

KIND = "trunk"
GRID = 2
"""A layer is read as its means over so many parts of the board, each way."""
Module = TypeVar("Module", bound=nn.Module)


class TrunkCard(FileCard):
    kind: str = KIND
    planes: list[str]
    seed: int
    """It gives the weights that pretraining began with."""


def seeded(seed: int, make: Callable[[], Module]) -> Module:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return make()


def pooled(layer: torch.Tensor) -> torch.Tensor:
    """[B, features] from a layer's output."""
    if layer.ndim == 4:
        grid = min(GRID, layer.shape[2]), min(GRID, layer.shape[3])
        layer = functional.adaptive_avg_pool2d(layer, grid)
    return layer.reshape(len(layer), -1)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware, where it halves the time of a convolution. Elsewhere it is far slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(False)
    return torch.cpu.get_capabilities().get("avx512_bf16", False)


def quickly(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


@torch.no_grad()
def settled(module: Module, run: Callable[[Module], object]) -> Module:
    """A copy for evaluation, whose normalisations have the statistics of what `run` feeds it."""
    module = copy.deepcopy(module).train()
    for layer in module.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.reset_running_stats()
            layer.momentum = None
    run(module)
    return module.eval()

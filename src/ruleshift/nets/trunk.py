"""The residual trunk: plain PyTorch, for boards and images alike."""

import copy
import itertools
from collections.abc import Iterator
from typing import TypeVar

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

MAX_WIDTH, MAX_DEPTH = 1024, 80
Module = TypeVar("Module", bound=nn.Module)


class _Layer(nn.Module):
    """A 3x3 convolution and its batch normalisation."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, width, 3, padding=1, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.norm(self.convolution(x))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _Layer(width, width), _Layer(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(x).relu_()).add_(x).relu_()


class Trunk(nn.Module):
    """[B, inputs, H, W] to [B, width, H, W], through a stem and `depth` residual blocks."""

    def __init__(self, inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.inputs, self.width, self.depth = inputs, width, depth
        self.stem = _Layer(inputs, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(depth))

    def layers(self, planes: torch.Tensor) -> Iterator[torch.Tensor]:
        """The output of the stem, and then of each block."""
        first = self.stem(planes).relu_()
        return itertools.accumulate(self.blocks, lambda x, block: block(x), initial=first)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        x = self.stem(planes).relu_()
        for block in self.blocks:
            x = block(x)
        return x


def folded(module: Module) -> Module:
    """A copy for evaluation only, with each trunk's normalisations merged into its convolutions."""
    module = copy.deepcopy(module).eval().requires_grad_(False)
    for layer in list(module.modules()):
        if isinstance(layer, _Layer) and isinstance(layer.norm, nn.BatchNorm2d):
            layer.convolution = fuse_conv_bn_eval(layer.convolution, layer.norm)
            layer.norm = nn.Identity()
    return module

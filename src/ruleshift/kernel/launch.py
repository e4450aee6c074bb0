"""Running one kernel for each game of a batch, over PyTorch's tensors.

    @per_game
    def count_moves(i, game, states, histories, moves, counts):
        counts[i] = referee.legal_moves(game, states[i], histories[i], moves[i])

    device.launch(count_moves, len(states), device.put(game.referee), states, ...)

`Device` is the CPU, where a launch is a compiled loop. `gpu.Gpu` gives each game a thread.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch

from ruleshift.kernel.compiler import Array, Function, entry, inline


class PerGame:
    """A kernel `f(i, *args)` that writes only to rows of its own game, in any order of games."""

    def __init__(self, function: Callable[..., None]) -> None:
        self.body = body = inline(function)

        def loop(count: int, args: Any) -> None:
            for i in range(count):
                body(i, *args)

        self._function = function
        self.loop = entry(self.lend_name(loop))

    def lend_name(self, wrapper: Function) -> Function:
        """Have `wrapper` pass for the kernel, so that the disk cache follows its sources."""
        for name in ("__module__", "__name__", "__qualname__"):
            setattr(wrapper, name, getattr(self._function, name))
        return wrapper


per_game = PerGame


@dataclass(frozen=True)
class Records:
    """An array of a structured dtype, which PyTorch lacks."""

    memory: torch.Tensor
    """uint8[*shape, dtype.itemsize]"""
    dtype: np.dtype[Any]


Memory: TypeAlias = torch.Tensor | Records


def map_arrays(convert: Callable[[Any], Any], value: Any) -> Any:
    """`value` with each array in it converted, through tuples and NamedTuples."""
    if isinstance(value, tuple):
        rebuild = getattr(value, "_make", tuple)
        return rebuild(map_arrays(convert, item) for item in value)
    return convert(value) if isinstance(value, np.ndarray | Memory) else value


def tensor_of(memory: Memory) -> torch.Tensor:
    return memory.memory if isinstance(memory, Records) else memory


def on_host(memory: Memory) -> Array:
    """The same memory if the CPU holds it, and else a copy."""
    array = tensor_of(memory).detach().cpu().numpy()
    return array.view(memory.dtype)[..., 0] if isinstance(memory, Records) else array


class Device:
    """The CPU, and the interface of every device."""

    name = "cpu"
    torch = torch.device("cpu")
    """Where the tensors of a launch must be."""

    def zeros(self, shape: tuple[int, ...], dtype: Any) -> Any:
        """A tensor of a NumPy dtype, or `Records` if that is structured."""
        dtype = np.dtype(dtype)
        if dtype.names:
            return Records(self.zeros((*shape, dtype.itemsize), np.uint8), dtype)
        kind = torch.from_numpy(np.zeros(0, dtype)).dtype
        return torch.zeros(shape, dtype=kind, device=self.torch)

    def put(self, value: Any) -> Any:
        """`value`, such as a `Referee`, with its NumPy arrays copied to tensors."""

        def copy(array: Array) -> Memory:
            if array.dtype.names:
                return Records(copy(array[..., None].view(np.uint8)), array.dtype)  # type: ignore[arg-type]
            return torch.tensor(np.ascontiguousarray(array), device=self.torch)

        return map_arrays(copy, value)

    def get(self, value: Any) -> Any:
        """`value` with its tensors copied to NumPy arrays, once all launches have ended."""
        self.check()
        return map_arrays(lambda memory: on_host(memory).copy(), value)

    def launch(self, kernel: PerGame, count: int, *args: Any) -> None:
        """Run `kernel(i, *args)` for each i below `count`.

        args: contiguous tensors, `Records`, numbers, and tuples or NamedTuples of these.
        """
        self.bind(kernel, count, *args)()

    def bind(self, kernel: PerGame, count: int, *args: Any) -> Callable[[], None]:
        """A launch to repeat, whose arguments are checked and converted only once."""
        return functools.partial(kernel.loop, count, self._arguments(on_host, args))

    def graph(self, work: Callable[[], None]) -> Callable[[], None]:
        """A faster way to call `work` many times.

        It may hold only launches and PyTorch's operations, on the same tensors and with the same
        Python numbers each time, and may not read a tensor from Python.
        """
        return work

    def check(self) -> None:
        """Wait for all launches, and raise if a kernel did."""

    def _arguments(self, convert: Callable[[Memory], Any], args: tuple[Any, ...]) -> Any:
        def checked(memory: Memory) -> Any:
            tensor = tensor_of(memory)
            if not (
                isinstance(tensor, torch.Tensor)
                and tensor.device == self.torch
                and tensor.is_contiguous()
            ):
                raise TypeError(f"a launch takes only contiguous tensors on {self.torch}")
            return convert(memory)

        return map_arrays(checked, args)

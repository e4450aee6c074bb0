"""A per-game kernel as a CUDA kernel: all that is asked of numba-cuda."""

import functools
import importlib.metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numba import config, cuda

from ruleshift.kernel.cache import EntryCache
from ruleshift.kernel.compiler import Array, as_int
from ruleshift.kernel.launch import Memory, PerGame, Records, tensor_of
from ruleshift.kernel.twins import Constant

BLOCK = 64
"""Threads in a block. Few, so that even 4,096 games spread over most of a large GPU."""
if not config.ENABLE_CUDASIM:
    from numba.cuda.typing.typeof import typeof_impl

    typeof_impl.register(Constant)(lambda constant, _: constant.kind)
    # A few thousand games keep a residual network busy, and Numba would call that too small a grid.
    cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False


class _CubinCache(EntryCache):
    def _target(self, codegen: Any) -> Any:
        capability = tuple(cuda.get_current_device().compute_capability)
        return importlib.metadata.version("numba-cuda"), capability, Path(__file__).read_bytes()

    def _reduce(self, result: Any) -> Any:
        return result._reduce_states()

    def _rebuild(self, context: Any, parts: Any) -> Any:
        context.refresh()
        return cuda.dispatcher._Kernel._rebuild(**parts)


def device_array(memory: Memory) -> Any:
    """Numba's view of a contiguous tensor. Making it neither copies nor waits."""
    tensor = tensor_of(memory)
    if isinstance(memory, Records):
        shape, dtype = tensor.shape[:-1], memory.dtype
    else:
        shape, dtype = tensor.shape, torch.empty(0, dtype=tensor.dtype, device="cpu").numpy().dtype
    data = (tensor.data_ptr(), False)
    interface = {"version": 2, "shape": tuple(shape), "typestr": dtype, "data": data}
    return cuda.from_cuda_array_interface(interface, owner=tensor)


@functools.cache
def _threads(kernel: PerGame) -> Any:
    body = kernel.body

    def thread(count: int, running: Array, args: Any) -> None:
        i = as_int(cuda.grid(1))
        if i < count:
            # An exception ends its thread in silence, and so leaves a count above zero.
            cuda.atomic.add(running, i % len(running), np.int32(1))
            body(i, *args)
            cuda.atomic.sub(running, i % len(running), np.int32(1))

    if config.ENABLE_CUDASIM:
        return cuda.jit(thread)
    # It is one program already, which link-time optimisation would only compile again.
    threads = cuda.jit(kernel.lend_name(thread), lto=False)
    threads._cache = _CubinCache(thread)
    return threads


def launch(kernel: PerGame, count: int, stream: int, running: Any, args: Any) -> None:
    """Queue `count` threads on the CUDA stream with this handle."""
    if count:
        queue = cuda.external_stream(stream) if stream else 0
        _threads(kernel)[-(-count // BLOCK), min(count, BLOCK), queue](count, running, args)

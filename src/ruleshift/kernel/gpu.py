"""An NVIDIA GPU as a `Device`. PyTorch owns its memory and its streams, and Numba only launches.

With NUMBA_ENABLE_CUDASIM=1 and NUMBA_DISABLE_JIT=1 it is Numba's simulator, over CPU tensors.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
import torch

from ruleshift.errors import InputError
from ruleshift.extras import missing
from ruleshift.kernel.launch import Device, PerGame, on_host

LEAST_CAPABILITY = (7, 5)
"""CUDA 13 compiles for nothing older."""
SIMULATED_BYTES = 2**24
_COUNTERS = 1024
"""Enough that threads seldom wait for each other to count."""
_one_at_a_time = threading.RLock()
"""The simulator runs one launch at a time, and PyTorch captures one graph at a time."""


class NoGpu(InputError):
    """There is no GPU that kernels can run on."""


class KernelFailed(RuntimeError):
    """A kernel raised an exception on the GPU, which cannot say which."""


def obstacle() -> str | None:
    """Why no GPU can be used, and the fix. It may end with a command, so nothing may follow it."""
    if numba.config.ENABLE_CUDASIM:
        return None if numba.config.DISABLE_JIT else "Numba's simulator needs NUMBA_DISABLE_JIT=1."
    if reason := missing("numba_cuda", "cuda"):
        return reason
    if not (torch.version.cuda or "").startswith("13."):
        return f"PyTorch {torch.__version__} is not built for CUDA 13. Install a build that is."
    if not torch.cuda.is_available():
        return "PyTorch finds none. Check that nvidia-smi lists one, with a driver for CUDA 13."
    if torch.cuda.get_device_capability() < LEAST_CAPABILITY:
        return f"{torch.cuda.get_device_name()} is older than compute capability 7.5."
    return None


@contextmanager
def within_memory() -> Iterator[None]:
    """Sizes follow the free memory, but a wide network or another program can still use it up."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise InputError(
            "the GPU ran out of memory. Free some, or use a smaller network or --device cpu."
        ) from None


class Gpu(Device):
    """PyTorch's current GPU. Raises NoGpu."""

    def __init__(self) -> None:
        if reason := obstacle():
            raise NoGpu(f"No GPU can be used, only --device cpu: {reason}")
        from ruleshift.kernel import grid  # Importing numba.cuda takes a second.

        self._grid = grid
        self.simulated = bool(numba.config.ENABLE_CUDASIM)
        self.name = "CUDA simulator" if self.simulated else torch.cuda.get_device_name()
        if not self.simulated:
            self.torch = torch.device("cuda", torch.cuda.current_device())
        self._running = self.zeros((_COUNTERS,), np.int32)

    def free_bytes(self) -> int:
        """What new tensors can have."""
        if self.simulated:
            return SIMULATED_BYTES
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(self.torch)[0]

    def bind(self, kernel: PerGame, count: int, *args: Any) -> Callable[[], None]:
        """Each call queues the launch on PyTorch's current stream, without waiting for it."""
        convert = on_host if self.simulated else self._grid.device_array
        converted = self._arguments(convert, (self._running, args))

        def launch() -> None:
            stream = 0 if self.simulated else torch.cuda.current_stream(self.torch).cuda_stream
            with _one_at_a_time:
                self._grid.launch(kernel, count, stream, *converted)

        return launch

    def graph(self, work: Callable[[], None]) -> Callable[[], None]:
        return work if self.simulated else _Graph(work)

    def check(self) -> None:
        if self._running.any():
            self._running.zero_()
            raise KernelFailed("a kernel failed on the GPU; --device cpu will show the reason")


class _Graph:
    """Does its work once for each call: plainly, until a thread calls again, and then as a graph.

    cuBLAS and cuDNN set themselves up anew for each thread, which they cannot do in a capture.
    """

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._stream = torch.cuda.Stream()
        self._warmed_on: threading.Thread | None = None
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        if self._graph is None:
            if self._warmed_on is not threading.current_thread():
                self._warm_up()
                return
            graph = torch.cuda.CUDAGraph()
            # Other threads may go on using the GPU meanwhile.
            capture = torch.cuda.graph(
                graph, stream=self._stream, capture_error_mode="thread_local"
            )
            with _one_at_a_time, capture:
                self._work()
            self._graph = graph
        self._graph.replay()

    def _warm_up(self) -> None:
        """Compile the kernels, and let libraries set up their memory for the capturing stream."""
        current = torch.cuda.current_stream()
        self._stream.wait_stream(current)
        with torch.cuda.stream(self._stream):
            self._work()
        current.wait_stream(self._stream)
        self._warmed_on = threading.current_thread()

"""A mock of `torch.cuda` over CPU tensors, whose graphs have the limits of real ones.

A replay repeats the recorded operations on the recorded memory, and runs none of the Python that
made them. Whatever would wait for the GPU during a capture, or leave its stream, is an error.
"""

import contextlib
import itertools

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from emulation.driver import MEMORY

WAITING = {
    *("_local_scalar_dense", "equal", "is_nonzero"),
    *("nonzero", "masked_select", "bincount", "_unique2", "unique_consecutive", "unique_dim"),
}
"""Operations that give Python a number, or whose shape depends on the data."""
HARMLESS_CALLS = {"cuCtxGetCurrent", "cuCtxGetDevice", "cuLaunchKernelEx"}
"""All that the driver may be asked during a capture."""


class CaptureError(RuntimeError):
    pass


def waits(operation, args):
    name = operation.overloadpacket.__name__
    if name.removesuffix("_") in ("index", "index_put"):
        return any(index is not None and index.dtype == torch.bool for index in args[1])
    if name == "lift_fresh":  # torch.tensor([...]) copies from the host.
        return args[0].dim() > 0
    return name in WAITING or str(operation) == "aten.repeat_interleave.Tensor"


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.steps = []
        self._ran_in_capture = True

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if waits(operation, args):
            raise CaptureError(f"{operation} would wait for the GPU during a capture")
        made = operation(*args, **kwargs or {})

        def again():
            for old, new in zip(tree_leaves(made), tree_leaves(operation(*args, **kwargs or {}))):
                if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                    old.data.copy_(new)

        self.steps.append(again)
        return made

    def replay(self):
        """Recording needs the shapes of results, so it has done the first replay's work."""
        if not self._ran_in_capture:
            with torch.inference_mode():
                for step in self.steps:
                    step()
        self._ran_in_capture = False


class Stream:
    _handles = itertools.count(0x1000, 0x10)

    def __init__(self, handle=None):
        self.cuda_stream = next(self._handles) if handle is None else handle

    def wait_stream(self, other):
        pass


class Cuda:
    """What `kernel/gpu.py` asks of `torch.cuda`."""

    Stream, CUDAGraph = Stream, Graph

    def __init__(self, driver):
        self._driver, self._current, self._capture = driver, Stream(0), None
        driver.submit = self._submit

    def _submit(self, stream, run):
        assert (stream or 0) == self._current.cuda_stream, "a launch left PyTorch's stream"
        if self._capture:
            self._capture.steps.append(run)
        run()

    @contextlib.contextmanager
    def stream(self, stream):
        before, self._current = self._current, stream
        try:
            yield
        finally:
            self._current = before

    @contextlib.contextmanager
    def graph(self, graph, stream, capture_error_mode):
        self._capture, first = graph, len(self._driver.calls)
        try:
            with self.stream(stream), graph:
                yield
        finally:
            self._capture = None
        if others := set(self._driver.calls[first:]) - HARMLESS_CALLS:
            raise CaptureError(f"{others} during a capture")

    def current_stream(self, device=None):
        return self._current

    def is_available(self):
        return True

    def current_device(self):
        return 0

    def get_device_name(self):
        return "emulated GPU"

    def get_device_capability(self):
        return self._driver.capability

    def mem_get_info(self, device):
        return MEMORY, MEMORY

    def empty_cache(self):
        pass

"""A GPU for tests: the real one if there is one, and else the real compiler over a mock driver."""

import contextlib
import os
import sys
from shutil import which
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

from emulation.driver import installed, is_installed
from emulation.streams import Cuda
from ruleshift.kernel import gpu

CAPABILITY = (9, 0)


def games_to_test(always, more):
    """Each family takes up to a minute to compile, so most wait for a real GPU or for a request."""
    every = os.environ.get("RULESHIFT_EVERY_GAME") or not gpu.obstacle()
    return always + more if every else always


@contextlib.contextmanager
def any_gpu():
    """Within this, `Gpu()` succeeds. Gives the mock driver, or None if no mock is needed."""
    if not gpu.obstacle():
        yield None
        return
    if not (is_installed("numba-cuda", "nvidia-nvvm") and sys.platform == "linux" and which("cc")):
        pytest.skip("needs numba-cuda and NVVM, and a GPU or else Linux with a C compiler")
    driver = installed(CAPABILITY)
    stand_in = SimpleNamespace(
        cuda=Cuda(driver),
        version=SimpleNamespace(cuda="13.0"),
        device=lambda *_: torch.device("cpu"),
    )
    with mock.patch.object(gpu, "torch", stand_in):
        try:
            yield driver
        finally:
            faults, driver.faults = driver.faults, []
            if faults:
                raise faults[0]

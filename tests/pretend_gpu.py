"""The CPU, taken for a GPU: all of the device code above the launches then runs, compiled."""

import pytest

from ruleshift.kernel.gpu import Gpu
from ruleshift.kernel.launch import Device
from ruleshift.nets import devices


class PretendGpu(Gpu):
    name, free, launches = "a pretend GPU", 1 << 26, 0
    graph, check = Device.graph, Device.check

    def __init__(self):
        pass

    def free_bytes(self):
        return self.free

    def bind(self, kernel, count, *args):
        self.launches += 1
        return Device.bind(self, kernel, count, *args)


@pytest.fixture
def gpu(monkeypatch):
    gpu = PretendGpu()
    monkeypatch.setattr(devices, "_opened", {"cuda": gpu, "cpu": Device()}.get)
    return gpu

import pytest
from emulation import any_gpu

from ruleshift.kernel.gpu import Gpu


@pytest.fixture
def driver():
    with any_gpu() as mock:
        yield mock


@pytest.fixture
def gpu(driver):
    return Gpu()
